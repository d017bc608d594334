"""What a rule's `input:` can hold.

An artifact's path holds its cache key, which depends on all that comes before it. So an input cannot be a path. It
is an object that the graph can `resolve` to jobs, and that Snakemake can call like any input function.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from gridmedal.cache.job import Job, Source
from gridmedal.common.own_files import module_file
from gridmedal.engine.task import JobName
from gridmedal.errors import UserError

if TYPE_CHECKING:
    from gridmedal.workflow.graph import Graph

Wildcards = Mapping[str, Any]


def evaluate(value: Any, wildcards: Wildcards) -> Any:
    """Call a function of the wildcards, and fill the wildcards into a text."""
    if callable(value):
        value = value(SimpleNamespace(**wildcards))
    return value.format(**wildcards) if isinstance(value, str) else value


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


@dataclass(eq=False)
class RuleInput:
    graph: "Graph" = field(repr=False)

    def resolve(self, wildcards: Wildcards) -> Any:
        raise NotImplementedError

    def __call__(self, wildcards: Any) -> list[str]:
        return self.graph.paths_for_snakemake(self, wildcards)


@dataclass(eq=False)
class Script(RuleInput):
    """The stage's module, then any that it loads by name. Each is one of this package, or else the user's."""

    modules: Sequence[Any]

    def resolve(self, wildcards: Wildcards) -> list[str]:
        names = [name for module in self.modules for name in as_list(evaluate(module, wildcards))]
        return [f"gridmedal.{name}" if module_file(f"gridmedal.{name}") else name for name in names]


@dataclass(eq=False)
class MadeBy(RuleInput):
    """The artifacts of other rules. Wildcards pass on unless they are `given`, where a list gives several jobs."""

    rules: Sequence[str]
    given: Mapping[str, Any]
    when: Callable[[Any], bool] | None = None

    def resolve(self, wildcards: Wildcards) -> Job | list[Job] | None:
        if self.when and not evaluate(self.when, wildcards):
            return None
        values = {**wildcards, **{name: evaluate(value, wildcards) for name, value in self.given.items()}}
        jobs = []
        for rule in self.rules:
            output = self.graph.output_of(rule)
            known = output.defaults | values
            if missing := [name for name in output.wildcards if name not in known]:
                raise UserError(f"made_by('{rule}') needs a value for its wildcard, as in {missing[0]}='…'.")
            for choice in product(*(as_list(known[name]) for name in output.wildcards)):
                jobs.append(self.graph.job(rule, **dict(zip(output.wildcards, choice, strict=True))))
        gives_a_list = len(self.rules) > 1 or any(isinstance(value, list | tuple) for value in values.values())
        return jobs if gives_a_list else jobs[0]


class After(MadeBy):
    """A check: it must pass first, but is no part of the cache key."""


@dataclass(eq=False)
class JobsNamed(RuleInput):
    """The artifact of a job that a task names, or those of a list of jobs."""

    names: Callable[[Any], JobName | list[JobName]]

    def resolve(self, wildcards: Wildcards) -> Job | list[Job]:
        named = evaluate(self.names, wildcards)
        if isinstance(named, JobName):
            return self.graph.job(named.rule, **named.wildcards)
        return [self.graph.job(name.rule, **name.wildcards) for name in named]


@dataclass(eq=False)
class DataFrom(RuleInput):
    """Supplied or generated data, identified by its content."""

    source: Callable[[Any], Source | None]

    def resolve(self, wildcards: Wildcards) -> Source | None:
        return evaluate(self.source, wildcards)
