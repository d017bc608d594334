use rule stage as report with:
    output:
        wiring.artifact("report"),


# One rule for each documented result, as listed in gridmedal/results.py.
for result in wiring.results.values():

    rule:
        name:
            f"publish_{result.name}"
        input:
            wiring.result_inputs(result),
        output:
            [report(path, category=result.folder.name) for path in result.files],
            str(result.record),
        log:
            f"{wiring.config.results}/logs/publish/{result.name}.log",
        localrule: True
        conda:
            wiring.environment()
        threads: 1
        resources:
            **wiring.resources(mem_mb=500, runtime=5),
        params:
            python=wiring.python,
            spec=wiring.result_spec(result),
        message:
            "show {output[0]}"
        shell:
            "{params.python} gridmedal.cache.publish {params.spec:q} 2>&1 | tee {log:q}"
