"""Turn holdout scores into runs.

A workflow writes down each run that it expects before its first job, and completes them at its end. If it is killed
in between, whoever next looks at the runs completes those whose score was built.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gridmedal.cache import raw, reads, record
from gridmedal.common import atomic, typed_json
from gridmedal.common.digests import digest
from gridmedal.errors import UserError
from gridmedal.experiments import baselines, history, sources
from gridmedal.experiments.history import Asked, Run, RunFacts, Swept

OF_THE_MACHINE = ("device", "precision")


class Expected(Struct, kw_only=True):
    artifact: str
    """The name of the job that scores."""
    not_before: float
    """A build of it from before this time is out of date."""
    facts: RunFacts
    """Without what only the jobs can tell."""
    generated: list[tuple[str, str | None] | None]
    """For each part of the training set, the artifact and the part of it, unless it is the user's."""
    trainings: list[str]
    source: dict[str, str]
    """Each file's name in `Sources`."""
    asked_at: float | None
    """None unless the user asked for it as the selected recipe."""
    swept: Swept | None


def _folder_of_expected(results: Path) -> Path:
    return results / "runs" / ".expected"


def expect(results: Path, expected: Expected) -> Path:
    file = _folder_of_expected(results) / f"{digest(expected.artifact)}-{os.getpid()}.json"
    atomic.write(file, typed_json.encode(expected).encode(), durable=False)
    return file


def _fill_in(results: Path, expected: Expected, score: record.Record) -> RunFacts:
    facts, cache = expected.facts, results / "cache"
    facts.time, facts.read = score.finished, score.all_reads
    facts.score, facts.interval = score.notes["score"], score.notes["interval"]
    for place, generated in enumerate(expected.generated):
        if generated and (maker := record.read(cache / generated[0])):
            facts.data.content[place] = maker.content_of(generated[1])
    for training in filter(None, (record.read(cache / name) for name in expected.trainings)):
        facts.machine |= {key: training.notes[key] for key in OF_THE_MACHINE if key in training.notes}
        facts.machine |= {"python": training.python["version"], **training.libraries}
    return facts


def _store(results: Path, expected: Expected, facts: RunFacts, examples: Path) -> Run:
    """The same score of the same code, settings and data is one run, however often it is asked for."""
    made_of = [facts.task, facts.settings, facts.fold, facts.code, facts.read, facts.data.content]
    folder = results / "runs" / facts.task / digest([made_of, raw.sha256(examples)])[:8]
    if not (folder / history.FILE).exists():
        store, unchanged = sources.Sources(results), facts.read.keys() - reads.changed(facts.read)
        facts.source = store.put_listing(store.put_files(sources.files_read(unchanged)) | expected.source)
        draft = folder.with_name(f".{folder.name}.{os.getpid()}")
        atomic.write(draft / history.EXAMPLES, examples.read_bytes())
        atomic.write(draft / history.FILE, typed_json.encode(facts, indent=1).encode())
        (draft / history.AUXILIARY).touch()
        with suppress(OSError):  # Another workflow may have recorded it meanwhile.
            draft.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
    return Run(folder, facts)


def note_that_it_was_asked_for(run: Run, recipe: str, time: float) -> None:
    if run.asked:
        baseline = run.asked.baseline
    else:
        found = baselines.choose(history.read_runs(run.results, run.facts.task), run)
        baseline = found.run.id if found else None
    atomic.write(run.folder / history.ASKED, typed_json.encode(Asked(time, recipe, baseline)).encode())
    (run.folder / history.AUXILIARY).unlink(missing_ok=True)


def complete(results: Path, file: Path, expected: Expected) -> Run | None:
    """Return None if the score has not been built."""
    artifact = results / "cache" / expected.artifact
    score = record.read_verified(artifact)
    if score is None or score.finished < expected.not_before:
        return None
    if history.EXAMPLES not in score.files or "score" not in score.notes:
        file.unlink(missing_ok=True)
        raise UserError(f"{score.rule} is a holdout score, so it must end with `return write_holdout_score(…)`.")
    run = _store(results, expected, _fill_in(results, expected, score), artifact / history.EXAMPLES)
    if expected.swept and not run.swept:
        atomic.write(run.folder / history.SWEPT, typed_json.encode(expected.swept).encode())
    if expected.asked_at is not None:
        note_that_it_was_asked_for(run, expected.facts.recipe, expected.asked_at)
    file.unlink(missing_ok=True)
    return run


def complete_leftovers(results: Path) -> None:
    files: Iterable[Path] = _folder_of_expected(results).glob("*.json")
    leftovers = [(file, expected) for file in files if (expected := typed_json.read(file, Expected))]
    for file, expected in sorted(leftovers, key=lambda leftover: leftover[1].asked_at or 0):
        complete(results, file, expected)


def all_runs(results: Path, task: str) -> list[Run]:
    """List a task's runs, oldest first."""
    complete_leftovers(results)
    return history.read_runs(results, task)
