"""What differs between two runs."""

import difflib
from pathlib import Path
from typing import Any

from gridmedal.cache.explain import differing, flattened, listed
from gridmedal.common.own_files import FOLDER
from gridmedal.experiments.history import Run
from gridmedal.experiments.sources import Sources


def changed(old: Run, new: Run) -> dict[str, Any]:
    """`settings` has the old and the new value of each key; `files` are undeclared ones that a stage read."""
    before, after = flattened(old.facts["settings"]), flattened(new.facts["settings"])
    return {
        "settings": {key: [before.get(key), after.get(key)] for key in differing(after, before)},
        "modules": differing(new.facts["code"], old.facts["code"]),
        "files": differing(new.facts["read"], old.facts["read"]),
    }


def in_a_few_words(old: Run, new: Run) -> str:
    if new.aside and old.family == new.family and old.seed != new.seed:
        return f"{old.id} with seed {new.seed}"
    found = changed(old, new)
    kinds = {key: values for key, values in found["settings"].items() if key in ("model", "net.kind")}
    words = [f"{key} {before} → {after}" for key, (before, after) in (kinds or found["settings"]).items()]
    edited = [name for name in found["modules"] if name in old.facts["code"] and name in new.facts["code"]]
    words += [f"{name.removeprefix('gridmedal.')} edited" for name in (*edited, *found["files"])]
    return listed(words) or ("other modules" if found["modules"] else "trained again")


def diff(results: Path, old: Run, new: Run) -> str:
    """Of the modules and files that changed."""
    found = changed(old, new)
    lines: list[str] = []
    before, after = (Sources(results).load(run.facts["source"]) for run in (old, new))
    stems = [f"{FOLDER}/{module.replace('.', '/')}" for module in found["modules"]]
    for name in [*(stem + end for stem in stems for end in (".py", "/__init__.py")), *found["files"]]:
        texts = (files.get(name, b"").decode(errors="replace").splitlines() for files in (before, after))
        lines += difflib.unified_diff(next(texts), next(texts), f"{old.id}/{name}", f"{new.id}/{name}", lineterm="")
    return "\n".join(lines)
