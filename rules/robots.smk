# A rule without `threads` or `resources` has those of `stage`: one core, 4,000 MB and 30 minutes.
use rule stage as robots_practice with:
    output:
        wiring.artifact("robots_practice"),


use rule stage as robots_snapshots with:
    output:
        wiring.artifact("robots_snapshots"),


use rule stage as robots_missions with:
    output:
        wiring.artifact("robots_missions"),


use rule stage as robots_labels with:
    output:
        wiring.artifact("robots_labels"),


use rule stage as robots_subgoals with:
    output:
        wiring.artifact("robots_subgoals"),


use rule stage as robots_features with:
    output:
        wiring.artifact("robots_features"),


use rule stage as robots_split with:
    output:
        wiring.artifact("robots_split"),


use rule stage as robots_train with:
    output:
        wiring.artifact("robots_train"),
    conda:
        wiring.environment(trains=True)
    threads: wiring.all_cores
    resources:
        **wiring.resources(mem_mb=8000, runtime=120, trains=True),


use rule stage as robots_predict with:
    output:
        wiring.artifact("robots_predict"),


use rule stage as robots_score with:
    output:
        wiring.artifact("robots_score"),


use rule stage as robots_ablation with:
    output:
        wiring.artifact("robots_ablation"),


use rule stage as robots_audit with:
    output:
        wiring.artifact("robots_audit"),


use rule stage as robots_section with:
    output:
        wiring.artifact("robots_section"),
