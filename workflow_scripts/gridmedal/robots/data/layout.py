"""Find a data folder's files, in any of the contest's three layouts."""

from collections.abc import Callable
from pathlib import Path

from gridmedal.common.user_files import MARKER
from gridmedal.errors import UserError

DEFAULT = Path("data/robots")
FOLDERS = {"train": "train", "a": "test_leaderboard_a", "b": "test_leaderboard_b", "public": "test_public"}
TEST_SPLITS = ("a", "b", "public")
SNAPSHOTS = "observations.json"
MAX_BYTES = 4 * 2**30


def search_data_folder(is_another_tasks: Callable[[Path], bool]) -> Path | None:
    """Find the data that the user put in `data/`. Return None only if there is nothing like it."""
    if DEFAULT.exists() or DEFAULT.is_symlink():
        return DEFAULT
    patterns = ("[Rr]obots*", f"*/{SNAPSHOTS}", f"*/*/{SNAPSHOTS}", f"*/*/*/{SNAPSHOTS}")
    for stray in (path for pattern in patterns for path in DEFAULT.parent.glob(pattern)):
        if not stray.parts[1].startswith(".") and not is_another_tasks(stray):
            raise UserError(f"{stray} is not in {DEFAULT}. Unpack or move the data there, or set robots_data.")
    return None


def score_name(split: str) -> str:
    """Name the score file of a test split, or of the holdout `grouped` or `random`."""
    holdouts = {"grouped": "holdout", "random": "random_holdout"}
    return (holdouts | {"a": "leaderboard_a", "b": "leaderboard_b", "public": "test_public"}).get(split, split)


def _only(found: list[Path]) -> Path | None:
    if len(found) > 1:
        raise UserError(f"There are both {found[0]} and {found[1]}. Keep one, or give the folder of just one.")
    return found[0] if found else None


def _start_of(file: Path) -> bytes:
    return file.read_bytes()[:200] if file.is_file() else b""


class Layout:
    """The splits may lie up to two folders down, which covers `public/`, `private/` and a folder around them."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            problem = (
                "is a file. Unpack it, and give its folder" if root.exists() else "does not exist. Correct the path"
            )
            raise UserError(f"The robots' data, {root}, {problem}.")
        self.root = root

    def matches(self, pattern: str) -> list[Path]:
        found = (path for depth in range(3) for path in self.root.glob("*/" * depth + pattern))
        return sorted(
            p for p in found if not any(part.startswith((".", "__MACOSX")) for part in p.relative_to(self.root).parts)
        )

    def find(self, name: str) -> Path | None:
        return _only(self.matches(name))

    def marker(self) -> Path | None:
        """Find the file that marks generated data. One that lies anywhere else is another data set's."""
        for snapshots in filter(None, map(self.snapshots, FOLDERS)):
            above = snapshots.parents[1]
            for folder in (
                (above, above.parent) if above.name in ("public", "private") and above != self.root else (above,)
            ):
                beside_other_data = (folder / "test.csv").exists() and b'"simulated"' not in _start_of(folder / MARKER)
                if (folder / MARKER).exists() and not beside_other_data:
                    return folder / MARKER
        return None

    def snapshots(self, split: str) -> Path | None:
        return self.find(f"{FOLDERS[split]}/{SNAPSHOTS}")

    def answers(self, split: str) -> Path | None:
        names = (f"{FOLDERS[split]}_answers.json", f"{FOLDERS[split]}/labels.json")
        return _only([path for name in names if (path := self.find(name))])

    def lacks(self, split: str, labels: bool = False) -> UserError:
        folder = FOLDERS[split]
        wanted = f"{folder}_answers.json or {folder}/labels.json" if labels else f"{folder}/{SNAPSHOTS}"
        return UserError(f"{self.root} has no {wanted}. Add it, or ask for a result that does not need it.")
