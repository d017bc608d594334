# The report, and the rules that bring artifacts to their documented paths.
from gridmedal.workflow.hooks import Hooks

hooks = Hooks(settings, execution, graph, results, recipes, {"cuties": pets, "robots": robots})


use rule stage as report with:
    """Put the sections of one task, or of both, on one page."""
    input:
        script=script("report.page"),
        sections=made_by(lambda w: [f"{task}_section" for task in w.tasks.split("_")]),
    output:
        artifact("report/{tasks}"),
    log:
        log_of("report"),


show("report.html", made_by("report", tasks="cuties_robots"))
show("cuties/report.html", made_by("report", tasks="cuties"))
show("robots/report.html", made_by("report", tasks="robots"))

default_targets = lambda _: results.paths_of(
    lambda: [
        *("cuties_holdout", "cuties_submission", "robots_holdout"),
        *(f"robots_predictions_{split}" for split in robots.test_splits()),
        *(f"robots_{score_name(split)}" for split in robots.test_splits(labelled=True)),
    ]
)


for result in results.all.values():

    rule:
        """Bring a result to its documented path."""
        name:
            f"publish_{result.name}"
        input:
            results.inputs(result),
        output:
            # `update` keeps Snakemake from deleting the file first. It may be the only copy, or the user's own.
            [
                directory(path) if result.is_folder else update(report(path, category=result.tasks[-1]))
                for path in map(str, result.paths)
            ],
        log:
            f"{settings.results}/logs/publish/{result.name}.log",
        localrule: True
        conda:
            execution.environment
        threads: 1
        resources:
            **needs(mem_mb=500, runtime=5),
        params:
            python=execution.python,
            spec=results.spec(result),
        message:
            "show {output[0]}"
        shell:
            "{params.python} gridmedal.cache.publish {params.spec:q} 2>&1 | tee {log:q}"


rule requested:
    """Build what `gridmedal compare`, `sweep` or the API has asked for."""
    input:
        hooks.requested,
    log:
        f"{settings.results}/logs/requested.log",
    localrule: True
    conda:
        execution.environment
    threads: 1
    resources:
        **needs(mem_mb=100, runtime=1),
    shell:
        "echo {input:q} > {log:q}"
