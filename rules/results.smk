# The report, and the rules that bring artifacts to their documented paths.
from gridmedal.workflow.hooks import Hooks
from gridmedal.workflow.targets import Targets

targets = Targets(results)
hooks = Hooks(settings, execution, graph, targets, command_line)
task_of = lambda w: settings.tasks[w.task]


use rule stage as plain_section with:
    """Write the part of the report for a task that has no rule of its own for that."""
    input:
        script=script("report.plain_section"),
        scores=graph.jobs_named(
            lambda w: [*map(task_of(w).holdout_job, task_of(w).variants_of_shown_recipes(settings.report_seeds))]
        ),
    output:
        artifact("plain_section/{task}"),
    log:
        log_of(),
    params:
        settings=lambda w: {
            "recipes": task_of(w).seeds_of_shown_recipes(settings.report_seeds),
            "task": {key: getattr(task_of(w), key) for key in ("name", "title", "metric", "decimals")},
            "data": graph.data[w.task].kind(),
        },


use rule stage as report with:
    """Put the sections of one task, or of all, on one page."""
    input:
        script=script("report.page"),
        sections=graph.jobs_named(lambda w: [settings.tasks[name].section_job() for name in w.tasks.split("+")]),
    output:
        artifact("report/{tasks}"),
    log:
        log_of(),


show("report.html", made_by("report", tasks="+".join(settings.tasks)))
for task_name in settings.tasks:
    show(f"{task_name}/report.html", made_by("report", tasks=task_name))


for result in results.all.values():

    rule:
        """Bring a result to its documented path."""
        name:
            f"publish_{result.name}"
        input:
            targets.inputs(result),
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
            spec=targets.spec(result),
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
