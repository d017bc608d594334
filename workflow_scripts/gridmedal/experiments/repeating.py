"""Repeat a run under further seeds or on folds, from its own stored source."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gridmedal.cache import reads
from gridmedal.engine.config import Config, Machine
from gridmedal.engine.request import Workflow, scratch_folder
from gridmedal.engine.task import task_class
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError
from gridmedal.experiments import recording, restoring
from gridmedal.experiments.history import Run


class Trial(NamedTuple):
    seed: int | None
    fold: tuple[int, int] | None


def trials_of(runs: list[Run], run: Run) -> dict[Trial, Run]:
    """Find the runs that differ from `run` in their seed or fold alone, by their seeds."""
    found = {Trial(other.seed, other.facts.fold): other for other in runs if other.version == run.version}
    found[Trial(run.seed, run.facts.fold)] = run
    return dict(sorted(found.items(), key=lambda pair: pair[0].seed or 0))


def _cannot_be_repeated(run: Run, why: str) -> UserError:
    return UserError(
        f"The run {run.id} cannot be repeated: {why}. Put that back, or compare without --seeds or --folds."
    )


def _train(config: Config, run: Run, trials: Sequence[Trial], options: Sequence[str]) -> None:
    """The results go into this project's cache."""
    if problem := restoring.problem_with_the_data(run, config):
        raise _cannot_be_repeated(run, problem)
    recipe = Variant.parse(run.facts.recipe).recipe
    jobs = [task_class(run.facts.task).holdout_job(str(Variant(recipe, *trial))) for trial in trials]
    this_machine = config.model_dump(include=set(Machine.model_fields)) | {"results": config.results.resolve()}
    with scratch_folder(f"run_{run.id}_") as folder:
        not_kept = restoring.write_source(run, folder)
        if changed := reads.changed({name: run.facts.read[name] for name in not_kept}):
            raise _cannot_be_repeated(run, f"{changed[0]}, which it read, has changed")
        (folder / ".snakemake").mkdir()
        shared = [name for name in not_kept if os.path.exists(name) and not os.path.isabs(name)]
        for name in (".snakemake/conda", ".snakemake/gridmedal"):
            os.makedirs(name, exist_ok=True)
            with suppress(OSError):  # Some file systems have no links. That costs only time.
                (folder / name).symlink_to(os.path.abspath(name))
        for name in shared:
            restoring.lend(name, folder)
        if error := Workflow(this_machine, options, folder).ask(jobs).error:
            raise UserError(error)


def repeat(config: Config, run: Run, trials: Sequence[Trial], options: Sequence[str]) -> list[Run]:
    """Return a run for each trial. Those that are missing are trained."""
    known = trials_of(recording.all_runs(config.results, run.facts.task), run)
    if missing := [trial for trial in trials if trial not in known]:
        _train(config, run, missing, options)
        known = trials_of(recording.all_runs(config.results, run.facts.task), run)
    if any(trial not in known for trial in trials):
        raise _cannot_be_repeated(run, "its data, or something else that it read, has changed")
    return [known[trial] for trial in trials]
