"""Ask the workflow for jobs that have no documented path, and learn where they lie. Only the rules know that.

A request is a JSON file, which an environment variable names. The workflow writes its answer beside it. The stored
source of a run answers in the same way, so the two forms may gain fields but not lose any.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import Struct

from gridmedal.common import progress, typed_json
from gridmedal.engine import project
from gridmedal.engine.task import JobName, Located
from gridmedal.errors import UserError

VARIABLE, RULE = "GRIDMEDAL_REQUEST", "requested"
LINES_OF_AN_ERROR = 40


class Request(Struct):
    jobs: list[JobName]
    side_by_side: int
    """The most trainings that may share the cores."""
    swept_recipe: str | None = None
    """The recipe whose variations the jobs are, if they compete in a sweep."""


class AnsweredJob(Struct):
    path: str
    inputs: dict[str, Any]
    """The paths that its stage is given."""
    data: str
    done: bool
    run: str | None
    """The id of the run that it is, if it is a holdout score."""


class Answer(Struct):
    jobs: list[AnsweredJob]
    trainings: int
    """How many the cache lacked."""
    error: str | None = None


def read_request() -> Request | None:
    """For the workflow: read what is being asked of it, if anything is."""
    if VARIABLE not in os.environ:
        return None
    return typed_json.decode(Path(os.environ[VARIABLE]).read_bytes(), Request)


def write_answer(answer: Answer) -> None:
    Path(os.environ[VARIABLE]).with_name("answer.json").write_text(typed_json.encode(answer))


@contextmanager
def scratch_folder(prefix: str) -> Iterator[Path]:
    """It is not in the system's temporary folder, which a cluster's nodes do not share."""
    Path(".snakemake").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=Path(".snakemake").resolve()) as name:
        yield Path(name)


def _error_in(console: str) -> str:
    if "error: " in console:
        return console.partition("error: ")[2].replace("\nerror: ", "\n")
    return console[-2000:] or "The workflow failed."


@dataclass
class Workflow:
    """One way to start Snakemake."""

    config: Mapping[str, Any] = field(default_factory=dict)
    """Changes to `config.yaml`."""
    options: Sequence[str] = ()
    folder: Path | None = None
    """Another copy of the workflow, such as a restored run."""

    def _start(self, arguments: Sequence[str], scratch: Path, quiet: bool = False) -> tuple[str, str | None]:
        """Run Snakemake with its console on ours. Return what it printed, and what went wrong if anything did."""
        (scratch / "config.json").write_text(json.dumps(self.config, default=str))
        folder = self.folder or (Path.cwd() if project.has_own_copy() else None)
        arguments = [*arguments, *map(str, self.options), "--configfile", str(scratch / "config.json")]
        environment = os.environ | {VARIABLE: str(scratch / "request.json")}
        in_a_notebook = "ipykernel" in sys.modules
        stream = sys.stdout if in_a_notebook else sys.stderr  # A notebook paints stderr red, like an error.
        if progress.can_show_a_bar() or in_a_notebook:
            environment[progress.VARIABLE] = "bar"
        command, lines = project.snakemake_command(arguments, folder), list[str]()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout is not None
            # A bar's carriage returns are passed on as they are.
            for line in io.TextIOWrapper(process.stdout, errors="replace", newline=""):
                if line.endswith("\n"):
                    lines.append(line)
                # The caller reports an error itself.
                in_an_error = any(seen.startswith("error: ") for seen in lines[-LINES_OF_AN_ERROR:])
                if not (quiet or in_an_error or line.startswith("Using workflow specific profile")):
                    print(line, end="", file=stream, flush=True)
        console = "".join(lines).strip()
        return console, _error_in(console) if process.returncode else None

    def build_target(self, target: Path) -> str:
        """Return what the workflow printed."""
        with scratch_folder("request_") as scratch:
            console, error = self._start([str(target)], scratch)
        if error:
            raise UserError(error)
        return console

    def ask(
        self,
        jobs: Sequence[JobName],
        dry_run: bool = False,
        also_build: Path | None = None,
        swept_recipe: str | None = None,
    ) -> Answer:
        """A wrong request raises an error. A failed job does not stop the others, and shows in the answer."""
        arguments = [RULE, str(also_build), "--keep-going"] if also_build else [RULE, "--keep-going"]
        if dry_run:
            arguments.append("--dry-run")
        request = Request(list(jobs), min(len(jobs), os.cpu_count() or 1), swept_recipe)
        with scratch_folder("request_") as scratch:
            (scratch / "request.json").write_text(typed_json.encode(request))
            _, error = self._start(arguments, scratch, quiet=dry_run)
            answer = typed_json.read(scratch / "answer.json", Answer)
        if answer is None or (dry_run and error):
            raise UserError(
                error or "The workflow gave no answer. Check that the Snakefile includes rules/results.smk."
            )
        answer.error = error
        return answer

    def locate(self, jobs: Mapping[str, JobName]) -> Located:
        """Build the jobs, and say where they lie."""
        answer = self.ask(list(jobs.values()))
        if answer.error:
            raise UserError(answer.error)
        places = [{"path": job.path, "inputs": job.inputs, "data": job.data} for job in answer.jobs]
        return dict(zip(jobs, places, strict=True))

    def build_job(self, rule: str, **wildcards: str) -> AnsweredJob:
        answer = self.ask([JobName(rule, wildcards)])
        if answer.error:
            raise UserError(answer.error)
        return answer.jobs[0]
