"""Find and remove the artifacts that no documented result comes from. Only what the workflow wrote is touched."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gridmedal.cache import store
from gridmedal.cache.publish import read_shown
from gridmedal.cache.record import Record
from gridmedal.errors import UserError


class Entry(NamedTuple):
    action: str
    bytes: int
    name: str
    why: str = ""


def _is_model(folder: Path, built: Record | None, training_rules: Collection[str]) -> bool:
    """Tell whether it is a finished training, or an interrupted one that can resume."""
    if built is None:
        return any(folder.glob(f"{store.RESUME}/*.pt"))
    return built.trains or built.rule in training_rules  # Older records do not say that they are of a training.


def _builds_and_drafts(cache: Path) -> dict[Path, Record | None]:
    found: dict[Path, Record | None] = {}
    for rule in cache.glob("*/"):
        found |= {draft: None for draft in rule.glob(f"*{store.DRAFT}") if store.NAME.fullmatch(draft.name)}
        found |= dict(store.builds(rule))
    return dict(sorted(found.items()))


def _bytes_freed(folder: Path, built: Record | None) -> int:
    """A file that another artifact links to stays on the disk, and does not count."""
    files = [folder / name for name in built.files] if built else folder.rglob("*")
    stats = [file.stat() for file in files if file.is_file()]
    return sum(stat.st_size for stat in stats if stat.st_nlink == 1)


def _remove(results: Path, folder: Path, built: Record | None) -> None:
    with store.locked(folder, wait=False):
        if built:
            store.discard(folder, built)
        else:
            store.remove(folder)
        if not folder.with_suffix("").exists():
            store.remove(results / "logs" / folder.parent.name / f"{folder.stem}.log")


def clean(results: Path, training_rules: Collection[str], named: Sequence[str], dry_run: bool) -> Iterator[Entry]:
    """Yield an entry for each superseded artifact. A model is removed only if it is `named`."""
    cache = results / "cache"
    artifacts = _builds_and_drafts(cache)
    models = {folder for folder, built in artifacts.items() if _is_model(folder, built, training_rules)}
    known = sorted(folder.name for folder in models)
    if unknown := sorted(set(named) - set(known)):
        raise UserError(f"There is no model {unknown[0]} in {cache}. There are: {', '.join(known) or 'none'}.")
    published = map(read_shown, [*results.glob("records/*.json"), *results.glob("*/records/*.json")])
    in_use = {name for shown in published if shown for name in shown.records}
    for folder, built in artifacts.items():
        name = f"{folder.parent.name}/{folder.name}"
        asked_for = folder in models and folder.name in named
        if name in in_use and not asked_for:
            continue
        size = _bytes_freed(folder, built)
        if folder in models and not asked_for:
            yield Entry("kept", size, name, f"remove it with --model {folder.name}")
        elif dry_run:
            yield Entry("would remove", size, name)
        else:
            try:
                _remove(results, folder, built)
                yield Entry("removed", size, name)
            except TimeoutError:
                yield Entry("kept", size, name, "being built")
