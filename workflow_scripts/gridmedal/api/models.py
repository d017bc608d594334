"""Which model a command uses when none is named."""

from pathlib import Path

from gridmedal.common.checkpoint import FILE
from gridmedal.errors import UserError
from gridmedal.project import load_config


def default_model(task: str) -> Path:
    """The task's published model: a real one before a practice one, and the demo's last."""
    results = load_config().results
    for path in (
        results / task / FILE,
        results / task / f"practice_{FILE}",
        results / "demo" / task / f"practice_{FILE}",
    ):
        if path.exists():
            return path
    raise UserError(f"There is no trained {task} model in {results}/. Run `gridmedal run` first, or give --model.")
