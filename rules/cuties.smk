# A rule without `threads` or `resources` has those of `stage`: one core, 4,000 MB and 30 minutes.
use rule stage as cuties_practice with:
    output:
        wiring.artifact("cuties_practice"),
    threads: wiring.all_cores


use rule stage as cuties_replica with:
    output:
        wiring.artifact("cuties_replica"),
    threads: wiring.all_cores
    resources:
        **wiring.resources(mem_mb=4000, runtime=60),


use rule stage as cuties_check with:
    output:
        wiring.artifact("cuties_check"),
    threads: wiring.all_cores


use rule stage as cuties_features with:
    output:
        wiring.artifact("cuties_features"),
    threads: wiring.all_cores
    resources:
        **wiring.resources(mem_mb=4000, runtime=60),


use rule stage as cuties_split with:
    output:
        wiring.artifact("cuties_split"),


use rule stage as cuties_train with:
    output:
        wiring.artifact("cuties_train"),
    conda:
        wiring.environment(trains=True)
    threads: wiring.all_cores
    resources:
        **wiring.resources(mem_mb=8000, runtime=480, trains=True),


use rule stage as cuties_predict with:
    output:
        wiring.artifact("cuties_predict"),
    threads: wiring.all_cores


use rule stage as cuties_submission with:
    output:
        wiring.artifact("cuties_submission"),
    threads: wiring.all_cores


use rule stage as cuties_score_holdout with:
    output:
        wiring.artifact("cuties_score_holdout"),


use rule stage as cuties_score_test with:
    output:
        wiring.artifact("cuties_score_test"),
    threads: wiring.all_cores


use rule stage as cuties_ablation with:
    output:
        wiring.artifact("cuties_ablation"),


use rule stage as cuties_section with:
    output:
        wiring.artifact("cuties_section"),
