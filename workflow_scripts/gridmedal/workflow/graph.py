"""Work out each job from its rule's declaration, and tell Snakemake what it needs to run it."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gridmedal.cache import explain, store
from gridmedal.cache.job import Job, Source
from gridmedal.common import typed_json
from gridmedal.engine.config import Config
from gridmedal.engine.task import JobName
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.workflow import edges
from gridmedal.workflow.execution import Execution
from gridmedal.workflow.rule_inputs import After, DataFrom, JobsNamed, MadeBy, RuleInput, Script, as_list, evaluate

WILDCARD = re.compile(r"\{(\w+)(?:,[^{}]*)?\}")
"""As Snakemake writes one: its name, and perhaps a regular expression for its values."""


@dataclass
class Output:
    """What a rule's `artifact(…)` declared."""

    label: str
    defaults: dict[str, str]
    task: str | None

    @cached_property
    def wildcards(self) -> list[str]:
        return WILDCARD.findall(self.label)

    def fill(self, wildcards: dict[str, str]) -> str:
        return WILDCARD.sub(lambda match: str(wildcards[match[1]]), self.label)


class Graph:
    def __init__(self, get_rule: Callable[[str], Any], config: Config, execution: Execution) -> None:
        self._get_rule, self._config, self._execution = get_rule, config, execution
        self._outputs: dict[str, Output] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self.data = {name: task.data_type(name, config, self.job) for name, task in config.tasks.items()}
        self.task_being_read: str | None = None
        """The Snakefile sets this while it includes a task's rules."""

    # The words that rules are written in. `rule_inputs.py` explains the inputs.

    def artifact(self, pattern: str, **defaults: str) -> str:
        """Declare the `output:` RULE/LABEL. The label holds the rule's wildcards, which may have `defaults`."""
        rule, _, label = pattern.partition("/")
        self._outputs[rule] = Output(label, defaults, self.task_being_read)
        return f"{self._config.results}/cache/{{stage,{rule}}}/{label}-{{key,[0-9a-f]+}}{store.STAMP}"

    def log_of(self, rule: str = "") -> str:
        """Declare the `log:` of a rule. By default it is the one whose artifact was just declared."""
        label = self._outputs[rule or next(reversed(self._outputs))].label
        return f"{self._config.results}/logs/{{stage}}/{label}-{{key}}.log"

    def script(self, *modules: Any) -> Script:
        return Script(self, modules)

    def made_by(self, *rules: str, when: Callable[[Any], bool] | None = None, **given: Any) -> MadeBy:
        return MadeBy(self, rules, given, when)

    def after(self, *rules: str, **given: Any) -> After:
        return After(self, rules, given)

    def jobs_named(self, names: Callable[[Any], JobName | list[JobName]]) -> JobsNamed:
        return JobsNamed(self, names)

    def data_from(self, source: Callable[[Any], Source | None]) -> DataFrom:
        return DataFrom(self, source)

    def own_scripts(self) -> list[str]:
        """List the user's modules that any rule names outright."""
        inputs = [value for rule in self._outputs for value in self._get_rule(rule).input if isinstance(value, Script)]
        names = [name for script in inputs for name in script.modules if isinstance(name, str) and "{" not in name]
        return [module for module in Script(self, names).resolve({}) if not module.startswith("gridmedal.")]

    # From a rule to its job

    def output_of(self, rule: str) -> Output:
        if rule not in self._outputs:
            raise UserError(f"The rule {rule} is needed, but none has artifact('{rule}/…'). Correct the name.")
        return self._outputs[rule]

    def job(self, rule: str, **wildcards: str) -> Job:
        output = self.output_of(rule)
        wildcards = output.defaults | wildcards
        if missing := [name for name in output.wildcards if name not in wildcards]:
            raise UserError(f"The rule {rule} has the wildcard `{missing[0]}`, but was asked for without it.")
        label = output.fill(wildcards)
        if (rule, label) not in self._jobs:
            self._jobs[rule, label] = self._plan(rule, label, wildcards)
        return self._jobs[rule, label]

    def _plan(self, rule: str, label: str, wildcards: dict[str, str]) -> Job:
        declared = self._get_rule(rule)
        modules, checks, inputs = [], [], {}
        for name, rule_input in declared.input.items():
            if not isinstance(rule_input, RuleInput):
                raise UserError(f"The input `{name}` of {rule} is a path. Use made_by(…), or just open the file.")
            found = rule_input.resolve(wildcards)
            if isinstance(rule_input, Script):
                modules += found
            elif isinstance(rule_input, After):
                checks += as_list(found)
            elif found is not None:
                inputs[name] = found
        if not modules:
            raise UserError(f"The rule {rule} has no script. Add the input script=script('MODULE').")
        settings, hints = evaluate(declared.params.settings, wildcards), evaluate(declared.params.hints, wildcards)
        job = Job(self._config.results / "cache", rule, label, modules, inputs, settings, hints, checks, wildcards)
        job.task = self._outputs[rule].task
        kinds = [self.data[job.task].kind()] if job.task else [maker.data for maker in job.makers]
        job.data = " and ".join(dict.fromkeys(kinds))
        job.other_cache = self._config.borrow_from / "cache" if self._config.borrow_from else None
        job.trains = self._execution.trains(rule)
        job.environment = self._execution.environment_file(rule) if self._execution.in_conda else None
        job.forced = bool(self._forced) and not self._forced.isdisjoint({"*", rule, os.path.abspath(job.stamp)})
        return job

    @cached_property
    def _forced(self) -> set[str]:
        names = self._execution.forced()
        return {*names, *map(os.path.abspath, names)}

    # Functions that Snakemake calls with a job's wildcards

    def _job_of(self, wildcards: Any) -> Job:
        """A cluster's job starts here, with nothing but the wildcards of its own path."""
        own = {name: value for name, value in wildcards.items() if name not in ("stage", "key")}
        with exit_on_user_error():
            job = self.job(wildcards.stage, **own)
            if job.identity != wildcards.key:
                sys.exit(f"error: the code, settings or data of {job.rule} changed during the run. Run it again.")
        return job

    def paths_for_snakemake(self, rule_input: RuleInput, wildcards: Any) -> list[str]:
        if self._execution.on_node:
            return []
        job = self._job_of(wildcards)
        with exit_on_user_error():
            if isinstance(rule_input, Script):
                return edges.rerun_marker([job.stamp], needed=not job.done)
            found = as_list(rule_input.resolve(job.wildcards))
            makers = [item.maker if isinstance(item, Source) else item for item in found]
            return edges.stamps_of(filter(None, makers), job.stamp, job.done)

    # These two take `input`, because Snakemake then does not compare them with their earlier values.

    def spec(self, wildcards: Any, input: Any) -> str:
        return typed_json.encode(self._job_of(wildcards).spec())

    def why(self, wildcards: Any, input: Any) -> str:
        job = self._job_of(wildcards)
        return f"{job.rule} {job.label}: {explain.reason_to_run(job)}"
