"""The outcome of a comparison, as an object, as JSON and as text."""

from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from gridmedal.common.grade import aligned, printable
from gridmedal.experiments import changes
from gridmedal.experiments.history import Run
from gridmedal.report.judging import Why


class Best(NamedTuple):
    """The run with the highest mean over its seeds, on the candidate's holdout."""

    id: str
    recipe: str
    score: float
    seeds: int
    candidate_minus_best: float


@dataclass(repr=False)
class Comparison:
    first: Run
    """The baseline."""
    second: Run
    """The candidate."""
    baseline: str
    """Why `first` is the baseline."""
    scores: tuple[float, float]
    """Each side's mean over its `seeds`."""
    seeds: tuple[list[int | None], list[int | None]]
    folds: int | None
    changed: changes.Changes
    machine: dict[str, list[str]]
    """The device, precision and library versions in which the sides differ."""
    difference: float
    """The second score minus the first."""
    interval: tuple[float, float] | None
    level: float
    verdict: str
    reason: str | None
    """Why the verdict is unclear."""
    explanation: str
    advice: str | None
    """The command that helps."""
    best: Best
    where: pd.DataFrame
    """Where the score changed, as the task breaks it down."""
    examples: tuple[pd.DataFrame, pd.DataFrame]
    """Of each side's first seed."""
    decimals: int

    def diff(self) -> str:
        return changes.diff(self.first, self.second)

    def as_json(self) -> dict[str, Any]:
        facts = {"task": self.first.facts.task, "data": self.first.facts.data.kind, **vars(self)}
        del facts["examples"], facts["decimals"]
        facts |= {"first": self.first.id, "second": self.second.id, "best": self.best._asdict()}
        own_scores = [self.first.facts.score, self.second.facts.score]
        return facts | {"run_scores": own_scores, "where": self.where.to_dict("records")}

    def figure(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.{self.decimals}f}"

    def headline(self) -> str:
        if self.interval is None:
            return "No verdict: unclear"
        low, high = (self.figure(bound, "+") for bound in self.interval)
        level = f"{100 * self.level:.3g} %"
        return f"Difference {self.figure(self.difference, '+')}, {level} interval {low} to {high}: {self.verdict}"

    def sides(self) -> list[tuple[str, ...]]:
        """Make the table of the two sides, with its header."""
        averaged = bool(self.folds) or max(map(len, self.seeds)) > 1
        over = ("trainings", f"over {self.folds} folds") if self.folds else ("seeds", "their mean")
        rows = [("", "run", "recipe", f"holdout score, {self.first.facts.data.kind} data", *over)]
        runs = {"baseline": self.first, "candidate": self.second}
        for (role, run), seeds, mean in zip(runs.items(), self.seeds, self.scores, strict=True):
            figures = self.figure(run.facts.score), str(len(seeds)), self.figure(mean)
            rows.append((role, run.name or run.id, run.recipe, *figures))
        return [row if averaged else row[:-1] for row in rows]

    def remarks(self) -> list[str]:
        """Say which baseline was taken, how the candidate stands against the best, and how the machines differ."""
        lines = [] if self.baseline == "named" else [f"The baseline is {self.baseline}."]
        if self.best.id == self.second.id:
            among = "among the runs with its metric" if self.reason == Why.OTHER_METRIC else "on this holdout"
            lines.append(f"The candidate has the best score so far {among}.")
        else:
            seeds = "one seed" if self.best.seeds == 1 else f"the mean of {self.best.seeds} seeds"
            best = f"{self.best.id} ({self.best.recipe}), with {self.figure(self.best.score)} ({seeds})"
            lines.append(
                f"The best so far is {best}. The candidate is {self.figure(self.best.candidate_minus_best, '+')}."
            )
        if self.machine:
            differences = ", ".join(f"{key} {old} → {new}" for key, (old, new) in self.machine.items())
            lines.append(f"The sides were also trained differently: {differences}.")
        return lines

    def changed_lines(self) -> list[str]:
        lines = [f"{key}: {before} → {after}" for key, (before, after) in self.changed["settings"].items()]
        return [*lines, *self.changed["modules"], *self.changed["files"]] or ["nothing"]

    def where_rows(self) -> list[tuple[str, ...]]:
        """Make the table `where`, with its header."""
        header = tuple({"first": "baseline", "second": "candidate"}.get(name, name) for name in self.where.columns)
        rows = [
            tuple(self.figure(value) if isinstance(value, float) else str(value) for value in row.values())
            for row in self.where.to_dict("records")
        ]
        return [header, *rows] if rows else []

    def as_text(self, with_diff: bool = False) -> str:
        parts = [
            "\n".join([aligned(self.sides()), *map(printable, self.remarks())]),
            "Changed:\n" + "\n".join(f"  {printable(line)}" for line in self.changed_lines()),
            "\n".join(map(printable, self.diff().expandtabs().splitlines())) if with_diff else "",
            aligned(self.where_rows()),
            self.headline() + (f"\n{self.explanation}\n  {self.advice}" if self.advice else ""),
        ]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"<{self.second.id} against {self.first.id}, {self.first.facts.data.kind} data. {self.headline()}>"

    def _repr_html_(self) -> str:
        header, *rows = self.sides()
        sides = pd.DataFrame(rows, columns=header).to_html(index=False)
        lines = [*self.remarks(), f"Changed: {'; '.join(self.changed_lines())}."]
        html = f"<p><b>{escape(self.headline())}</b></p>{sides}<p>{'<br>'.join(map(escape, lines))}</p>"
        if self.advice:
            html += f"<p>{escape(self.explanation)} <code>{escape(self.advice)}</code></p>"
        if where := self.where_rows():
            table = pd.DataFrame(where[1:], columns=where[0]).to_html(index=False)
            html += f"<details><summary>Where it changed</summary>{table}</details>"
        return html
