"""Find the Cuties data that the user put in `data/`."""

from pathlib import Path

from gridmedal.cuties.data.oxford import ANNOTATIONS, PHOTOS
from gridmedal.errors import UserError

COMPETITION = "neoai-2026-day-1-cv"
DATA = Path("data")


def is_oxford(path: Path) -> bool:
    return any((path / name).exists() for name in (PHOTOS, ANNOTATIONS)) and not (path / "train.csv").exists()


def supplied() -> Path | None:
    """The Kaggle zip, else its unpacked folder, else Oxford's archives. None only if there is nothing at all."""
    entries = sorted(DATA.glob("[!.]*")) if DATA.is_dir() else []
    entries = [e for e in entries if not e.name.lower().startswith(("robots", "readme", "thumbs.db", "desktop.ini"))]
    folders = [entry for entry in entries if entry.is_dir()]
    zips = [entry for entry in entries if entry.suffix.lower() == ".zip"]
    for found in (
        [path for path in zips if path.stem == COMPETITION],
        zips,
        [DATA] * (DATA / "train.csv").exists(),
        [folder for folder in folders if any(folder.rglob("train.csv"))],
        [folder for folder in (DATA, *folders) if is_oxford(folder)],
    ):
        if len(found) > 1:
            raise UserError(f"Both {found[0]} and {found[1]} could be the Cuties data. Name one in cuties_data.")
        if found:
            return found[0]
    if entries:
        raise UserError(
            f"{entries[0]} is not the contest's zip, its unpacked folder or Oxford's two archives. "
            "Complete or remove it, or set cuties_data to a path or to `practice`."
        )
    return None
