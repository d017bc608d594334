"""Run a notebook as the contest does: by nbconvert, in a folder with the contest's layout."""

import re
import subprocess
import sys
from pathlib import Path

from gridmedal.errors import UserError

READS: list[str] = []
"""This starts nbconvert, which reads only what its caller has laid out."""
LIMIT = 300
NBCONVERT = ("nbconvert", "--to", "notebook", "--execute", "solution.ipynb", "--output", "executed.ipynb")


def _settings(folder: Path) -> dict[str, str]:
    """Keep the kernel from the user's own kernels and start-up files. An isolated job stays isolated."""
    settings = {name: str(folder / ".jupyter") for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR")}
    if sys.flags.isolated:
        settings |= {"PYTHONNOUSERSITE": "1", "PYTHONPATH": ""}
    return settings | {"GRIDMEDAL_PROGRESS": ""}


def execute(folder: Path) -> str:
    """Return the executed notebook's text."""
    command = ["env", *(f"{name}={value}" for name, value in _settings(folder).items()), sys.executable, "-m"]
    try:
        done = subprocess.run([*command, *NBCONVERT], cwd=folder, capture_output=True, text=True, timeout=LIMIT + 60)
    except subprocess.TimeoutExpired:
        raise UserError(f"The notebook did not end within {LIMIT + 60} s. Choose quicker features.") from None
    if done.returncode:
        last = re.sub(r"\x1b\[[0-9;]*m", "", done.stderr).strip().splitlines()[-1]
        raise UserError(f"The notebook failed: {last}. It has only its own code and the contest's files to go on.")
    return (folder / "executed.ipynb").read_text("utf-8")


def rows_trained_on(executed: str) -> tuple[int, int]:
    """Read how many training rows the predictions come from, and how many there were."""
    used, rows = re.findall(r"come from (\d+) of (\d+) training rows", executed)[-1]
    return int(used), int(rows)
