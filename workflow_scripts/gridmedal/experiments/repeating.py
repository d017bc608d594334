"""Repeat a run under further seeds, from its own stored source."""

from collections.abc import Sequence

from gridmedal.engine.config import Config, Machine
from gridmedal.engine.request import Workflow, scratch_folder
from gridmedal.engine.task import task_class
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError
from gridmedal.experiments import history, restoring
from gridmedal.experiments.history import Run


def family_by_seed(runs: list[Run], run: Run) -> dict[int | None, Run]:
    """Find the runs that differ from `run` in their seed alone. It comes first itself."""
    others = [other for other in runs if other.family == run.family and other.seed != run.seed]
    return {run.seed: run} | {other.seed: other for other in sorted(others, key=lambda other: other.seed or 0)}


def _train(config: Config, run: Run, seeds: Sequence[int | None], options: Sequence[str]) -> None:
    """The results go into this project's cache."""
    variants = [Variant.parse(run.facts.recipe)._replace(seed=seed) for seed in seeds]
    jobs = [task_class(run.facts.task).holdout_job(str(variant)) for variant in variants]
    this_machine = config.model_dump(include=set(Machine.model_fields)) | {"results": config.results.resolve()}
    with scratch_folder(f"run_{run.id}_") as folder:
        restoring.restore(run, folder)
        (folder / ".snakemake").mkdir()
        for shared in (folder.parent / "conda", folder.parent / "gridmedal"):
            shared.mkdir(exist_ok=True)
            (folder / ".snakemake" / shared.name).symlink_to(shared)
        if error := Workflow(this_machine, options, folder).ask(jobs).error:
            raise UserError(error)


def repeat(config: Config, run: Run, seeds: list[int | None], options: Sequence[str]) -> list[Run]:
    """Return a run for each seed. Those that are missing are trained."""
    known = family_by_seed(history.all_runs(config.results, run.facts.task), run)
    if missing := [seed for seed in seeds if seed not in known]:
        _train(config, run, missing, options)
        known = family_by_seed(history.all_runs(config.results, run.facts.task), run)
    if any(seed not in known for seed in seeds):
        raise UserError(
            f"The run {run.id} cannot be repeated: its data, or a file outside the project that it read, has changed. "
            "Put that back, or compare without --seeds."
        )
    return [known[seed] for seed in seeds]
