# The words that the rules use, and the rule that every stage inherits. Nothing here says what depends on what.
from gridmedal.errors import exit_on_user_error
from gridmedal.project import load_config
from gridmedal.variants import Variant
from gridmedal.workflow.data import Pets, Robots
from gridmedal.workflow.execution import Execution
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.recipes import Recipes
from gridmedal.workflow.results import Results

with exit_on_user_error():
    settings = load_config(**config)  # config.yaml, then --configfile and --config

execution, recipes = Execution(workflow, settings), Recipes(settings)
graph = Graph(rules, settings.results, execution)
results = Results(graph, settings, config)

script, made_by, after, data_from = graph.script, graph.made_by, graph.after, graph.data_from
artifact, log_of, show = graph.artifact, graph.log_of, results.show
all_cores, needs = execution.all_cores, execution.resources


wildcard_constraints:
    recipe=r"[\w+-]+",
    part="train|test|holdout",
    split="train|a|b|public|holdout|grouped|random",
    holdout="all|grouped|random",
    fold=r"train|fold\d+of\d+",
    group=r"\w+",
    colour="|_brightest",


rule stage:
    """What every stage inherits: one core, 4,000 MB and 30 minutes."""
    output:
        artifact("stage/none"),
    log:
        log_of("stage"),
    conda:
        execution.environment
    threads: execution.one_core
    resources:
        **needs(mem_mb=4000, runtime=30),
    params:
        settings={},
        python=execution.launcher,
        spec=graph.spec,
        why=graph.why,
        threads=execution.real_threads,
        device=execution.device,
    message:
        "{params.why}"
    shell:
        "exec {params.python} gridmedal.cache.runner {params.spec:q} --threads {params.threads} "
        "--device {params.device} --parent $PPID --log {log:q}"
