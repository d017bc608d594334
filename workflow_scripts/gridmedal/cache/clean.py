"""Find and remove the artifacts that no documented result comes from. Only what the workflow wrote is touched."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gridmedal.cache import record, store
from gridmedal.cache.publish import published_record
from gridmedal.errors import UserError


class Entry(NamedTuple):
    action: str
    bytes: int
    name: str
    why: str = ""


def _is_model(folder: Path) -> bool:
    """A finished model, or an interrupted training that can resume."""
    return folder.parent.name.endswith("_train") and (any(folder.glob("*.safetensors")) or any(folder.glob("*/*.pt")))


def _written(cache: Path) -> dict[Path, record.Record | None]:
    """Each build with its record, and each draft."""
    found: dict[Path, record.Record | None] = {}
    for rule in cache.glob("*/"):
        found |= {draft: None for draft in rule.glob(f"*{store.DRAFT}") if store.NAME.fullmatch(draft.name)}
        found |= dict(store.builds(rule))
    return dict(sorted(found.items()))


def _own_bytes(folder: Path, made: record.Record | None) -> int:
    """What its removal frees. A file that another artifact reuses stays on the disk."""
    files = [folder / name for name in made["files"]] if made else folder.rglob("*")
    return sum(stat.st_size for stat in (file.stat() for file in files if file.is_file()) if stat.st_nlink == 1)


def clean(results: Path, models: Sequence[str], dry_run: bool) -> Iterator[Entry]:
    """Yield an entry for each superseded artifact. A model goes only if it is named in `models`."""
    cache = results / "cache"
    written = _written(cache)
    known = {folder.name for folder in written if _is_model(folder)}
    if unknown := sorted(set(models) - known):
        raise UserError(f"There is no model {unknown[0]} in {cache}. There are: {', '.join(sorted(known)) or 'none'}.")
    records = [*results.glob("records/*.json"), *results.glob("*/records/*.json")]
    shown = {name for path in records for name in published_record(path).get("records", ())}
    for folder, made in written.items():
        name, asked = f"{folder.parent.name}/{folder.name}", folder.name in models and _is_model(folder)
        if name in shown and not asked:
            continue
        size = _own_bytes(folder, made)
        if _is_model(folder) and not asked:
            yield Entry("kept", size, name, f"remove it with --model {folder.name}")
            continue
        if not dry_run:
            try:
                with store.locked(folder, wait=False):
                    store.discard(folder, made) if made else store.remove(folder)
                    if not folder.with_suffix("").exists():
                        store.remove(results / "logs" / folder.parent.name / f"{folder.stem}.log")
            except BlockingIOError:
                yield Entry("kept", size, name, "being built")
                continue
        yield Entry("would remove" if dry_run else "removed", size, name)
