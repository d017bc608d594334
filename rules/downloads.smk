# Local rules: a cluster's compute nodes are often offline.
rule download_pets:
    """Fetch Oxford-IIIT Pet into data/."""
    log:
        f"{settings.results}/logs/download_pets.log",
    localrule: True
    conda:
        execution.environment
    threads: 1
    resources:
        **needs(mem_mb=1000, runtime=120),
    params:
        python=execution.python,
        arguments=lambda _: ["gridmedal.cuties.data.download", settings.pets_url, "data"],
    shell:
        "{params.python} {params.arguments:q} 2>&1 | tee {log:q}"


use rule download_pets as download_robots with:
    """Fetch the official Robot Chasing data into data/robots."""
    log:
        f"{settings.results}/logs/download_robots.log",
    params:
        python=execution.python,
        arguments=["gridmedal.robots.data.download", "data/robots"],
