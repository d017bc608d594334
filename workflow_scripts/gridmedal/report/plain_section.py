"""Stage: the part of the report for a task that writes none of its own."""

from pathlib import Path
from typing import Any

from gridmedal.cache import record
from gridmedal.report import verdicts
from gridmedal.report.markup import Headline, render, write_section


def run(out: Path, scores: list[Path], recipes: verdicts.Seeds, task: dict[str, Any], data: str) -> None:
    """`task` has the `name`, `title`, `metric` and `decimals` of its class."""
    figure, rows = f"{{:.{task['decimals']}f}}".format, []
    for (name, _), folders in zip(recipes, verdicts.by_recipe(scores, recipes), strict=True):
        built = record.read(folders[0])
        assert built is not None
        interval = " to ".join(map(figure, built.notes["interval"]))
        rows.append({"recipe": name, "score": figure(built.notes["score"]), "interval": interval})
    html = render(__file__, rows=rows, verdicts=verdicts.as_html(scores, recipes, task["decimals"]))
    write_section(out, html, Headline(task["name"], task["title"], task["metric"], data, **rows[0]))
