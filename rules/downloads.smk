# Local rules: a cluster's compute nodes are often offline.
rule download_pets:
    log:
        f"{wiring.config.results}/logs/download_pets.log",
    localrule: True
    conda:
        wiring.environment()
    threads: 1
    resources:
        **wiring.resources(mem_mb=1000, runtime=120),
    params:
        python=wiring.python,
        arguments=lambda _: ["gridmedal.cuties.data.download", wiring.config.pets_url, "data"],
    shell:
        "{params.python} {params.arguments:q} 2>&1 | tee {log:q}"


use rule download_pets as download_robots with:
    log:
        f"{wiring.config.results}/logs/download_robots.log",
    params:
        python=wiring.python,
        arguments=["gridmedal.robots.data.download", "data/robots"],
