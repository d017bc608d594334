"""What differs between two runs."""

import difflib
from typing import Any, TypedDict

from gridmedal.common.nested import differing_keys, flatten, list_a_few
from gridmedal.experiments.history import Run
from gridmedal.experiments.sources import files_of_module, stored_name

KIND_KEYS = ("model", "kind")
"""With another kind of model, nearly all its other settings differ too, and listing them would tell nothing."""


class Changes(TypedDict):
    settings: dict[str, list[Any]]
    """The old and the new value of each key."""
    modules: list[str]
    files: list[str]
    """Undeclared files that a stage read."""


def find_changes(old: Run, new: Run) -> Changes:
    before, after = flatten(old.facts.settings), flatten(new.facts.settings)
    return Changes(
        settings={key: [before.get(key), after.get(key)] for key in differing_keys(after, before)},
        modules=differing_keys(new.facts.code, old.facts.code),
        files=differing_keys(new.facts.read, old.facts.read),
    )


def summarise(old: Run, new: Run) -> str:
    """Say in a few words what changed."""
    if new.is_auxiliary and old.family == new.family and old.seed != new.seed:
        return f"seed {new.seed}"
    changes = find_changes(old, new)
    kinds = {key: values for key, values in changes["settings"].items() if key.rpartition(".")[2] in KIND_KEYS}
    words = [f"{key} {before} → {after}" for key, (before, after) in (kinds or changes["settings"]).items()]
    edited = [name for name in changes["modules"] if name in old.facts.code and name in new.facts.code]
    words += [f"{name.removeprefix('gridmedal.')} edited" for name in (*edited, *changes["files"])]
    if words:
        return list_a_few(words)
    return "other modules" if changes["modules"] else "trained again"


def diff(old: Run, new: Run) -> str:
    """Return the unified diff of the modules and files that changed."""
    changes, old_files, new_files = find_changes(old, new), old.source(), new.source()
    names = [name for module in changes["modules"] for name in files_of_module(module)]
    lines: list[str] = []
    for name in [*names, *map(stored_name, changes["files"])]:
        before, after = (files.get(name, b"").decode(errors="replace").splitlines() for files in (old_files, new_files))
        lines += difflib.unified_diff(before, after, f"{old.id}/{name}", f"{new.id}/{name}", lineterm="")
    return "\n".join(lines)
