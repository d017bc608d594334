"""Find the run that a candidate came from."""

from pathlib import Path
from typing import NamedTuple

from gridmedal.common import atomic
from gridmedal.experiments.distance import Distance, distance, least_distance
from gridmedal.experiments.history import Run

FIXED = "baseline.txt"
LOOKED_BACK = 20
"""For a run that never had its baseline noted, the list of runs looks only this far back."""


class Baseline(NamedTuple):
    run: Run
    why: str


def fix(results: Path, task: str, run: Run | None) -> None:
    file = results / "runs" / task / FIXED
    if run:
        atomic.write(file, run.id.encode())
    else:
        file.unlink(missing_ok=True)


def fixed(runs: list[Run]) -> Run | None:
    file = runs[0].folder.with_name(FIXED) if runs else None
    wanted = file.read_text().strip() if file and file.exists() else None
    return next((run for run in runs if run.id == wanted), None)


def _ancestry(run: Run, runs: list[Run]) -> list[Run]:
    """List it, its baseline, that run's baseline, and so on."""
    by_id, line = {other.id: other for other in runs}, [run]
    while (asked := line[-1].asked) and asked.baseline in by_id and by_id[asked.baseline] not in line:
        line.append(by_id[asked.baseline])
    return line


def _nearest(candidate: Run, settings: dict[str, object], others: list[Run]) -> list[tuple[Run, Distance]]:
    """List the runs that differ in the fewest lines and settings."""
    nearest: list[tuple[Run, Distance]] = []
    # The lower bound opens no file, so it spares measuring the runs that cannot be the nearest.
    lower_bounds = {run: least_distance(candidate, settings, run) for run in others}
    for other in sorted(others, key=lambda run: lower_bounds[run]):
        if nearest and lower_bounds[other] > nearest[0][1].lines:
            break
        found = distance(candidate, settings, other)
        if not nearest or found.lines < nearest[0][1].lines:
            nearest = [(other, found)]
        elif found.lines == nearest[0][1].lines:
            nearest.append((other, found))
    return nearest


def _could_have_been_edited(run: Run, candidate: Run) -> bool:
    """A sweep's trial may have been adopted and edited without a run in between."""
    if not run.is_auxiliary:
        return True
    if run.swept is None or candidate.swept or run.seed != candidate.seed:
        return False
    return run.swept.won or run.facts.settings == candidate.facts.settings


def came_from(runs: list[Run], candidate: Run) -> Baseline | None:
    """Of the runs on its holdout, take the one that differs least, and among equals the one last asked for."""
    others = [run for run in runs if run != candidate and run.holdout == candidate.holdout]
    eligible = [run for run in others if _could_have_been_edited(run, candidate)]
    eligible = eligible or [run for run in others if run.family != candidate.family]
    if not eligible:
        return None
    # A sweep's trial came from the recipe that was swept, however near another run may be.
    settings = candidate.swept.origin if candidate.swept else candidate.facts.settings
    nearest = dict(_nearest(candidate, settings, eligible))
    latest = max(nearest, key=lambda run: (not run.is_auxiliary, run.last_asked))
    # If an edit was undone and another made in the same line, the words lead back to where both started.
    chosen = min((run for run in _ancestry(latest, runs) if run in nearest), key=lambda run: nearest[run].words)
    if candidate.swept and nearest[chosen].lines == 0:
        return Baseline(chosen, "the recipe that the sweep started from")
    if len(nearest) > 1 and chosen == latest:
        return Baseline(
            chosen, f"the last asked for of {len(nearest)} earlier runs that differ least from the candidate"
        )
    return Baseline(chosen, "the earlier run that differs least from the candidate")


def choose(runs: list[Run], candidate: Run) -> Baseline | None:
    standing = fixed(runs)
    if standing and standing != candidate and standing.holdout == candidate.holdout:
        return Baseline(standing, f"fixed, until `gridmedal runs {candidate.facts.task} --clear-baseline`")
    return came_from(runs, candidate)


def of_each(runs: list[Run]) -> dict[Run, Run | None]:
    """Give each run's own baseline, in a time that grows only with their number."""
    by_id = {run.id: run for run in runs}
    first_of_family: dict[tuple[str, str], Run] = {}
    selected: dict[str, list[Run]] = {}
    found: dict[Run, Run | None] = {}
    for run in runs:
        first = first_of_family.setdefault(run.family, run)
        earlier = selected.setdefault(run.holdout, [])
        if run.asked:
            found[run] = by_id.get(run.asked.baseline or "")
        elif run.is_auxiliary and first != run:
            found[run] = first
        else:
            settings = run.swept.origin if run.swept else run.facts.settings
            latest_first = earlier[: -LOOKED_BACK - 1 : -1]
            found[run] = min(latest_first, key=lambda other: least_distance(run, settings, other), default=None)
        if not run.is_auxiliary:
            earlier.append(run)
    return found
