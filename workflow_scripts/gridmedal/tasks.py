"""The list of tasks: those that gridmedal ships, and the user's own. No other shared file names a task."""

from pathlib import Path

from gridmedal.common import own_files

SHIPPED = ("cuties", "robots")


def _own_rule_file(name: str) -> Path | None:
    """Find `rules/NAME.smk` in the current folder, or else beside the package."""
    candidates = (root.parent / "rules" / f"{name}.smk" for root in own_files.roots())
    return next((path for path in candidates if path.is_file()), None)


def rule_file(name: str, workflow: Path) -> Path:
    """Find a task's rules. `workflow` is the Snakefile's folder."""
    own = None if name in SHIPPED else _own_rule_file(name)
    return own or workflow / "rules" / f"{name}.smk"


def task_modules() -> dict[str, str]:
    """Map each task's name to the module that defines it.

    A task of the user's is a file `workflow_scripts/NAME/task.py` together with `rules/NAME.smk`.
    """
    folders = sorted({path.parent.name for root in own_files.roots() for path in root.glob("*/task.py")})
    own = {name: f"{name}.task" for name in folders if name not in SHIPPED and _own_rule_file(name)}
    return {name: f"gridmedal.{name}.task" for name in SHIPPED} | own
