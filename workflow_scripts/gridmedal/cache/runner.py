"""Run one planned job: check that its code and data are still the planned ones, build it, and record how."""

import argparse
import json
import os
import platform
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from pydantic import validate_call

from gridmedal.cache import draft, raw, record
from gridmedal.cache.code import code_hashes, digest
from gridmedal.cache.watch import Watch
from gridmedal.errors import UserError

LIBRARIES = ("numpy", "pandas", "pyarrow", "torch", "sklearn", "scipy", "PIL", "matplotlib", "msgspec", "safetensors")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Tee:
    """A console stream that also writes to the log."""

    def __init__(self, console: TextIO, log: TextIO) -> None:
        self._console, self._log = console, log

    def write(self, text: str) -> int:
        written = self._console.write(text)
        self._log.write(text)
        return written

    def __getattr__(self, name: str) -> Any:
        return getattr(self._console, name)


def _require_same_data(spec: dict[str, Any]) -> None:
    for paths, signature in spec["watched"]:
        if raw.signature([Path(path) for path in paths]) != signature:
            raise UserError(f"{paths[0]} changed during the run. Run the workflow again.")


def _inputs(spec: dict[str, Any]) -> dict[str, dict[str, str]]:
    """The identity of each input, and the hash of its bytes. For raw data the two are the same."""
    inputs = {}
    for name, identity in spec["inputs"].items():
        made = record.read(Path(spec["cache"], identity)) if "/" in identity else {"content": identity}
        if made is None:
            raise UserError(f"Its input {identity} was removed. Run the workflow again.")
        inputs[name] = {"identity": identity, "content": made["content"]}
    return inputs


def build(spec: dict[str, Any], parent: int) -> None:
    folder, code = Path(spec["cache"], spec["name"]), code_hashes(spec["modules"])
    if digest(code) != spec["code"]:
        raise UserError("Its code was edited during the run. Run the workflow again.")
    with draft.locked(folder):
        if record.read(folder):
            return  # Snakemake removed the record before this job, so another run has built it meanwhile.
        out = draft.fresh(folder)
        watch = Watch(out / draft.RESUME / "seconds.json", parent)
        _require_same_data(spec)
        inputs = _inputs(spec)
        notes = validate_call(import_module(spec["modules"][0]).run)(out, **spec["paths"], **spec["settings"])
        watch.stop()
        _require_same_data(spec)
        files = {
            str(path.relative_to(out)): {"bytes": path.stat().st_size, "sha256": raw.sha256(path)}
            for path in draft.outputs(out)
        }
        facts = {
            "format_version": record.FORMAT_VERSION,
            **{key: spec[key] for key in ("name", "data", "settings", "after")},
            "inputs": inputs,
            "code": code,
            "files": files,
            "content": digest(files),
            "python": {"version": platform.python_version(), "prefix": sys.prefix},
            "libraries": {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules},
            "threads": int(os.environ.get("OMP_NUM_THREADS", 0)),
            "slurm_job": os.environ.get("SLURM_JOB_ID"),
            "seconds": watch.seconds(),
            "peak_mb": round(watch.peak_bytes / 2**20),
            "finished": time.time(),
            "notes": notes or {},
        }
        (out / record.FILE).write_text(json.dumps(facts, indent=1))
        draft.commit(out, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=json.loads)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--parent", type=int, default=os.getppid())
    parser.add_argument("--log", type=Path, required=True)
    options = parser.parse_args()
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else options.threads
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(min(options.threads, cpus))), GRIDMEDAL_DEVICE=options.device)
    log = options.log.open("w", buffering=1, encoding="utf-8")
    sys.stdout, sys.stderr = Tee(sys.stdout, log), Tee(sys.stderr, log)
    try:
        build(options.spec, options.parent)
    except (UserError, OSError) as error:
        log.write(f"\nerror: {error}\n")  # The workflow shows it last, below Snakemake's own report.
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        traceback.print_exc()
        log.write(f"\nerror: {options.spec['name']} failed with {error!r}. The traceback is in {options.log}.\n")
        sys.exit(1)


if __name__ == "__main__":
    main()
