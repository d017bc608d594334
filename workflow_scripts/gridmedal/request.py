"""Have the workflow build jobs that have no documented path, and say where they lie. The rules alone know that."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmedal import project
from gridmedal.errors import UserError

VARIABLE, RULE = "GRIDMEDAL_REQUEST", "requested"
"""The variable names the request's file. The workflow writes its answer beside that."""

Wanted = tuple[str, Mapping[str, str]]
"""A rule and its wildcards."""


@dataclass
class Answer:
    jobs: list[dict[str, Any]]
    """For each: its `path`, the `inputs`' paths, whether it is `done`, and the `run` that it recorded."""
    trainings: int
    """How many the request needed."""
    error: str | None = None


def answer_file(request: Path) -> Path:
    return request.with_name("answer.json")


def _snakemake(
    arguments: Sequence[str], config: Mapping[str, Any], scratch: Path, folder: Path | None, quiet: bool = False
) -> str | None:
    """Run it with its console on ours, unless `quiet`. Returns what went wrong, if anything did."""
    (scratch / "config.json").write_text(json.dumps(config, default=str))
    if folder is None and project.has_own_copy():
        folder = Path.cwd()
    command = project.snakemake_command([*arguments, "--configfile", str(scratch / "config.json")], folder)
    environment = os.environ | {VARIABLE: str(scratch / "request.json")}
    lines = []
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if not quiet and not any(seen.startswith("error: ") for seen in lines[-40:]):
                print(line, end="", file=sys.stderr, flush=True)
    text = "".join(lines).strip()
    message = text.partition("error: ")[2].replace("\nerror: ", "\n") if "error: " in text else text[-2000:]
    return (message or "The workflow failed.") if process.returncode else None


def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Not in the system's temporary folder, which a cluster's nodes do not share."""
    Path(".snakemake").mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="request_", dir=Path(".snakemake").resolve())


def build_target(target: Path, config: Mapping[str, Any]) -> None:
    with _scratch() as scratch:
        if error := _snakemake([str(target)], config, Path(scratch), None):
            raise UserError(error)


def ask(
    jobs: Sequence[Wanted], config: Mapping[str, Any], options: Sequence[str] = (), *, dry_run: bool = False,
    folder: Path | None = None, side_by_side: int = 1,
) -> Answer:  # fmt: skip
    """A wrong request raises an error. A failed job does not stop the others, and shows in the answer.

    `folder` holds another copy of the workflow. The cores are shared among `side_by_side` trainings.
    """
    with _scratch() as scratch:
        request = Path(scratch, "request.json")
        request.write_text(json.dumps({"jobs": jobs, "side_by_side": side_by_side}))
        arguments = [RULE, "--keep-going", *options, *["--dry-run"] * dry_run]
        error = _snakemake(arguments, config, request.parent, folder, quiet=dry_run)
        if not answer_file(request).exists() or (dry_run and error):
            raise UserError(
                error or "The workflow gave no answer. Check that the Snakefile includes rules/results.smk."
            )
        return Answer(**json.loads(answer_file(request).read_bytes()), error=error)


def built(rule: str, config: Mapping[str, Any], **wildcards: str) -> dict[str, Any]:
    """Says nothing if the job is already done."""
    answer = ask([(rule, wildcards)], config, dry_run=True)
    answer = answer if answer.jobs[0]["done"] else ask([(rule, wildcards)], config)
    if answer.error:
        raise UserError(answer.error)
    return answer.jobs[0]
