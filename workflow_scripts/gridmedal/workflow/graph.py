"""The words in which a rule declares its stage, and the jobs that follow from those declarations.

An artifact's path holds its identity, which depends on all before it. So an input cannot be a path: it names a rule,
and the graph works the path out, through `rules.NAME.input` and `rules.NAME.params`.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from string import Formatter
from types import SimpleNamespace
from typing import Any

from gridmedal.cache import explain, store
from gridmedal.cache.job import Job, Source
from gridmedal.common.own_files import module_file
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.workflow import edges, until
from gridmedal.workflow.execution import Execution

Find = Callable[[Any], Any]
InputFunction = Callable[[Any], list[str]]


class Asking(SimpleNamespace):
    """Wildcards without a key. Given these, an input function says what it stands for, in `role` and `found`."""


def asked(function: InputFunction, **wildcards: str) -> tuple[str, Any]:
    question = Asking(**wildcards)
    function(question)
    return question.role, question.found


def _filled(value: Any, wildcards: Any) -> Any:
    value = value(wildcards) if callable(value) else value
    return value.format(**vars(wildcards)) if isinstance(value, str) else value


def _as_list(found: Any) -> list[Any]:
    return [] if found is None else list(found) if isinstance(found, list | tuple) else [found]


class Graph:
    def __init__(self, rules: Any, results: Path, execution: Execution) -> None:
        self._rules, self._results, self._execution = rules, results, execution
        self._labels: dict[str, str] = {}
        self._defaults: dict[str, dict[str, str]] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._twinned: list[str] = []
        self.data: dict[str, Callable[[], str]] = {}
        """For each task, what kind of data it runs on."""

    def artifact(self, pattern: str, **defaults: str) -> str:
        """`output:`, for RULE/LABEL. The label has the rule's wildcards, some of which may have `defaults`."""
        rule, _, self._labels[rule] = pattern.partition("/")
        self._defaults[rule] = defaults
        return f"{self._results}/cache/{{stage,{rule}}}/{self._labels[rule]}-{{key,[0-9a-f]+}}{store.STAMP}"

    def log_of(self, rule: str) -> str:
        return f"{self._results}/logs/{{stage}}/{self._labels[rule]}-{{key}}.log"

    def script(self, *modules: str | Find) -> InputFunction:
        """The stage's module, then any that it loads by name. Each is one of this package, or else the user's."""

        def find(wildcards: Any) -> list[str]:
            names = (name for module in modules for name in _as_list(_filled(module, wildcards)))
            return [f"gridmedal.{name}" if module_file(f"gridmedal.{name}") else name for name in names]

        return self._input("script", find)

    def made_by(self, *rules: str | Find, when: Find | None = None, **given: Any) -> InputFunction:
        """Those rules' artifacts. Wildcards pass on unless `given`, where a list gives an artifact for each value."""
        return self._input("input", lambda w: self._find(rules, given, w) if when is None or when(w) else None)

    def after(self, *rules: str, **given: Any) -> InputFunction:
        """A check: it must finish first, but is no part of the identity."""
        return self._input("after", lambda w: self._find(rules, given, w))

    def data_from(self, source: Callable[[Any], Source | None]) -> InputFunction:
        """Supplied or generated data, identified by its content."""
        return self._input("input", source)

    def _find(self, rules: tuple[str | Find, ...], given: Mapping[str, Any], wildcards: Any) -> Job | list[Job]:
        values = vars(wildcards) | {name: _filled(value, wildcards) for name, value in given.items()}
        jobs = []
        for rule in (name for named in rules for name in _as_list(_filled(named, wildcards))):
            if rule not in self._labels:
                raise UserError(
                    f"An input is made_by('{rule}'), but no rule has artifact('{rule}/…'). Correct the name."
                )
            names = [name for _, name, _, _ in Formatter().parse(self._labels[rule]) if name]
            known = self._defaults[rule] | values
            if missing := [name for name in names if name not in known]:
                raise UserError(f"made_by('{rule}') needs a value for its wildcard, as in {missing[0]}='…'.")
            for choice in product(*(_as_list(known[name]) for name in names)):
                jobs.append(self.job(rule, **dict(zip(names, choice, strict=True))))
        several = (
            len(rules) > 1 or callable(rules[0]) or any(isinstance(value, list | tuple) for value in values.values())
        )
        return jobs if several else jobs[0]

    def _input(self, role: str, find: Find) -> InputFunction:
        def function(wildcards: Any) -> list[str]:
            if isinstance(wildcards, Asking):
                wildcards.role, wildcards.found = role, find(SimpleNamespace(**vars(wildcards)))
                return []
            if self._execution.on_node:
                return []
            with exit_on_user_error():
                job = self._of(wildcards)
                if self._follows_a_twin(job):
                    return [str(until.twin_stamp(job)), *edges.again([job.stamp], needed=True)] * (role == "script")
                if role == "script":
                    return edges.again([job.stamp], needed=not job.done)
                found = _as_list(find(SimpleNamespace(**dict(wildcards.items()))))
                makers = (item.maker if isinstance(item, Source) else item for item in found)
                return self._edges(filter(None, makers), job)

        return function

    def _edges(self, makers: Iterable[Job], job: Job) -> list[str]:
        if job.done:
            return edges.toward(makers, job.stamp, done=True)
        return [str(until.twin_stamp(maker) if self._follows_a_twin(maker) else maker.stamp) for maker in makers]

    def twin_rules(self) -> list[str]:
        """See `until.py`."""
        rules = [rule for rule in self._execution.until() if rule in self._labels]
        self._twinned = rules if len(rules) > 1 else []
        return until.twin_rules({rule: self._labels[rule] for rule in self._twinned})

    def _follows_a_twin(self, job: Job) -> bool:
        return job.rule in self._twinned and not job.done

    def followers(self, job: Job) -> list[str]:
        """Inputs that keep the jobs of `--until` in the DAG, though nothing else depends on them."""
        return [str(other.stamp) for other in job.pending() if self._follows_a_twin(other)] if self._twinned else []

    def all_inputs(self, wildcards: Any) -> list[str]:
        if self._execution.on_node:
            return []
        job = self._of(wildcards)
        return [*self._edges(job.before, job), *edges.again([until.twin_stamp(job)], needed=True)]

    @cached_property
    def _forced(self) -> set[str]:
        return {name for given in self._execution.forced() for name in (given, os.path.abspath(given))}

    def job(self, rule: str, **wildcards: str) -> Job:
        wildcards = self._defaults[rule] | wildcards
        label = self._labels[rule].format(**wildcards)
        if (rule, label) not in self._jobs:
            declared, inputs = getattr(self._rules, rule), {}
            others: dict[str, list[Any]] = {"script": [], "after": []}
            for name, function in declared.input.items():
                if not callable(function):
                    raise UserError(f"The input `{name}` of {rule} is a path. Use made_by(…), or just open the file.")
                role, found = asked(function, **wildcards)
                if role in others:
                    others[role] += _as_list(found)
                elif found is not None:
                    inputs[name] = found
            if not others["script"]:
                raise UserError(f"The rule {rule} has no script. Add the input script=script('MODULE').")
            settings = _filled(declared.params.settings, SimpleNamespace(**wildcards))
            job = Job(self._results / "cache", rule, label, others["script"], inputs, settings, others["after"])
            job.hints = _filled(getattr(declared.params, "hints", {}), SimpleNamespace(**wildcards))
            kind = self.data.get(rule.partition("_")[0])
            job.data = kind() if kind else " and ".join(dict.fromkeys(maker.data for maker in job.makers))
            job.environment = self._execution.environment_file(rule) if self._execution.in_conda else None
            job.forced = bool(self._forced) and bool(self._forced & {"*", rule, os.path.abspath(job.stamp)})
            self._jobs[rule, label] = job
        return self._jobs[rule, label]

    def _of(self, wildcards: Any) -> Job:
        """The job of a path. A cluster's job starts here, with nothing but its own wildcards."""
        job = self.job(wildcards.stage, **{name: v for name, v in wildcards.items() if name not in ("stage", "key")})
        if job.identity != wildcards.key:
            sys.exit(f"error: the code, settings or data of {job.rule} changed during the run. Run the workflow again.")
        return job

    def _spec(self, wildcards: Any, may_force: bool) -> str:
        with exit_on_user_error():
            job = self._of(wildcards)
            return json.dumps(job.spec() | {"forced": job.forced and may_force})

    # Snakemake does not compare a parameter that takes `input` with its earlier value.
    def twin_spec(self, wildcards: Any, input: Any) -> str:
        return self._spec(wildcards, may_force=True)

    def twin_why(self, wildcards: Any, input: Any) -> str:
        job = self._of(wildcards)
        return f"{job.rule} {job.label}: {explain.why(job)}"

    def spec(self, wildcards: Any, input: Any) -> str:
        return self._spec(wildcards, may_force=wildcards.stage not in self._twinned)

    def why(self, wildcards: Any, input: Any) -> str:
        job = self._of(wildcards)
        return f"{job.rule} {job.label}: stop here" if self._follows_a_twin(job) else self.twin_why(wildcards, input)
