# The words that rules are written in, and the two rules that all others inherit from. docs/architecture.md explains them.
from gridmedal.common.nested import merge
from gridmedal.engine.config import load_config
from gridmedal.engine.variants import Variant, fold_of_label
from gridmedal.errors import exit_on_user_error
from gridmedal.tasks import rule_file
from gridmedal.workflow.command_line import CommandLine
from gridmedal.workflow.execution import Execution
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.results import Results

with exit_on_user_error():
    command_line = CommandLine(workflow.config_settings)
    changes = merge(config, command_line.changes)
    settings = load_config(**changes)

execution = Execution(workflow, settings)
graph = Graph(workflow.get_rule, settings, execution)
results = Results(graph, settings, changes)

script = graph.script
made_by = graph.made_by
after = graph.after
data_from = graph.data_from
artifact = graph.artifact
show = results.show
all_cores = execution.all_cores
shared_cores = execution.shared_cores
needs = execution.resources
log_of = graph.log_of


rule stage:
    """What every stage inherits: one core, 4,000 MB and 30 minutes."""
    output:
        artifact("stage/none"),
    log:
        log_of(),
    conda:
        execution.environment
    threads: execution.one_core
    resources:
        **needs(mem_mb=4000, runtime=30),
    params:
        settings={},
        hints={},
        python=execution.python,
        spec=graph.spec,
        why=graph.why,
        threads=execution.real_threads,
        device=execution.device,
    message:
        "{params.why}"
    shell:
        "exec {params.python} gridmedal.cache.runner {params.spec:q} --threads {params.threads} "
        "--device {params.device} --parent $PPID --log {log:q}"


rule download:
    """What every download inherits. It runs locally, since a cluster's compute nodes are often offline."""
    log:
        f"{settings.results}/logs/download.log",
    localrule: True
    conda:
        execution.environment
    threads: 1
    resources:
        **needs(mem_mb=1000, runtime=120),
    params:
        python=execution.python,
        arguments=[],
    shell:
        "{params.python} {params.arguments:q} 2>&1 | tee {log:q}"
