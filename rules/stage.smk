# The rule that every stage's rule inherits. The plan gives the inputs, and the job that a key stands for.
rule stage:
    input:
        wiring.inputs,
    output:
        wiring.artifact("none"),
    log:
        f"{wiring.config.results}/logs/{{stage}}/{{key}}.log",
    conda:
        wiring.environment()
    threads: wiring.one_core
    resources:
        **wiring.resources(mem_mb=4000, runtime=30),
    params:
        python=wiring.python,
        spec=wiring.spec,
        why=wiring.why,
        threads=wiring.real_threads,
        device=wiring.device,
    message:
        "{wildcards.stage} {wildcards.key}: {params.why}"
    shell:
        "exec {params.python} gridmedal.cache.runner {params.spec:q} --threads {params.threads} "
        "--device {params.device} --parent $PPID --log {log:q}"
