"""Find and remove the artifacts that no documented result comes from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gridmedal.cache import draft
from gridmedal.cache.publish import published_record
from gridmedal.errors import UserError


def _is_model(folder: Path) -> bool:
    """A finished model, or an interrupted training that can resume."""
    return folder.parent.name.endswith("_train") and (any(folder.glob("*.safetensors")) or any(folder.glob("*/*.pt")))


def clean(results: Path, models: Sequence[str], dry_run: bool) -> Iterator[str]:
    """Yield a line for each superseded artifact. A model goes only if it is named in `models`."""
    cache = results / "cache"
    folders = sorted(folder for folder in cache.glob("*/*") if folder.is_dir())
    known = {folder.name for folder in folders if _is_model(folder)}
    if unknown := sorted(set(models) - known):
        raise UserError(f"There is no model {unknown[0]} in {cache}. There are: {', '.join(sorted(known)) or 'none'}.")
    records = [*results.glob("records/*.json"), *results.glob("*/records/*.json")]
    shown = {name for path in records for name in published_record(path).get("records", ())}
    freed = 0
    for folder in folders:
        name, asked = f"{folder.parent.name}/{folder.name}", folder.name in models
        if name in shown and not asked:
            continue
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        if _is_model(folder) and not asked:
            yield f"kept          {size / 2**20:9.1f} MB  {name}  (remove it with --model {folder.name})"
            continue
        if not dry_run:
            try:
                with draft.locked(folder, wait=False):
                    draft.remove(folder)
                    draft.remove(results / "logs" / folder.parent.name / f"{folder.stem}.log")
            except BlockingIOError:
                yield f"kept          {size / 2**20:9.1f} MB  {name}  (being built)"
                continue
        freed += size
        yield f"{'would remove' if dry_run else 'removed':12}  {size / 2**20:9.1f} MB  {name}"
    yield f"{freed / 2**20:.1f} MB {'would be ' if dry_run else ''}freed"
