"""Stage: refuse a damaged archive before anything is trained. No PNG is decoded here."""

from pathlib import Path

from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.parallel import thread_map


def run(out: Path, archive: Path, test: Path, test_masks: Path | None = None) -> dict[str, int]:
    """The three paths are the same archive: the check depends on all its parts."""
    source = Archive(archive)
    members = [member for _, *pair in source.train() for member in pair]
    members += [*source.test().values(), *(source.test_masks().values() if test_masks else ())]
    distinct = list(dict.fromkeys(members))
    checked = thread_map(lambda member: images.verify(source.read(member), source.place(member)), distinct, "checking")
    return {"images": len(list(checked))}
