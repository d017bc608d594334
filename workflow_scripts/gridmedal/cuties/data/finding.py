"""Find the Cuties data that the user put in `data/`."""

import re
from collections.abc import Callable
from pathlib import Path

from gridmedal.cuties.data import oxford
from gridmedal.cuties.data.zip_or_folder import Members
from gridmedal.errors import UserError

COMPETITION = "neoai-2026-day-1-cv"
DATA = Path("data")
INCOMPLETE = re.compile(
    rf"{COMPETITION}|oxford|^(images|annotations)\.t|\.zip\.(crdownload|part|download)$", re.IGNORECASE
)
"""The names of what looks like the task's data, half downloaded or half unpacked."""


def is_oxford(path: Path) -> bool:
    return oxford.find_root(path) is not None and not (path / "train.csv").exists()


def _may_be_the_contests(path: Path) -> bool:
    """Another task's data may have a `train.csv` too. A damaged zip counts, so that it is reported."""
    try:
        members = Members(path)
        listing = members.find("train.csv")
        return bool(listing) and (
            any(name.lower().endswith(".png") for name in members.names)
            or b"img" in members.read(str(listing))[:2000].lower()
        )
    except UserError:
        return True


def search_data_folder(is_another_tasks: Callable[[Path], bool]) -> Path | None:
    """Look for the Kaggle zip, then its unpacked folder, then Oxford's archives. Other files are left alone."""
    entries = [entry for entry in sorted(DATA.glob("[!.]*")) if not is_another_tasks(entry)]
    folders = [entry for entry in entries if entry.is_dir()]
    zips = [entry for entry in entries if entry.suffix.lower() == ".zip"]
    unpacked_here = [DATA] if DATA / "train.csv" in entries else []
    for candidates, fits in (
        (zips, lambda path: path.stem == COMPETITION),
        (zips, _may_be_the_contests),
        (unpacked_here, _may_be_the_contests),
        (folders, _may_be_the_contests),
        ([DATA, *(folder for folder in folders if folder != oxford.find_root(DATA))], is_oxford),
    ):
        found = list(filter(fits, candidates))
        if len(found) > 1:
            raise UserError(f"Both {found[0]} and {found[1]} could be the Cuties data. Name one in cuties_data.")
        if found:
            return found[0]
    if incomplete := [entry for entry in entries if INCOMPLETE.search(entry.name)]:
        raise UserError(
            f"{incomplete[0]} is not the contest's zip, its unpacked folder or Oxford-IIIT Pet. "
            "Complete or remove it, or set cuties_data to a path or to `practice`."
        )
    return None
