"""The two folders of a handout."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path

from gridmedal.common.user_files import GENERATED, MARKER, require_empty
from gridmedal.errors import UserError


def require_separate(students: Path, key: Path, data: Path) -> None:
    named = {"the students' folder": students, "the key": key}
    for (inner, path), (outer, around) in permutations(named.items()):
        # In lower case, since a Mac's disk does not tell cases apart.
        if Path(str(path.resolve()).lower()).is_relative_to(str(around.resolve()).lower()):
            raise UserError(f"{path}, {inner}, would lie inside {outer}, {around}. Choose two separate folders.")
    for path in named.values():
        require_empty(path)
        if data.is_dir() and path.resolve().is_relative_to(data.resolve()):
            raise UserError(f"{path} would lie inside the data, {data}, and be taken for a part of it. Choose another.")


@contextmanager
def emptied_on_failure(students: Path, key: Path, kind: str) -> Iterator[None]:
    """Make both folders. Generated data keeps its kind, and nothing else of its marker."""
    try:
        for folder in (students, key):
            folder.mkdir(parents=True, exist_ok=True)
            if kind in GENERATED:
                (folder / MARKER).write_text(json.dumps({"data": kind}))
        yield
    except BaseException:
        for folder in filter(os.path.isdir, (students, key)):
            for entry in list(folder.iterdir()):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        raise
