"""Run one planned job: check that its code and data are still the planned ones, reuse or build it, and record how."""

import argparse
import json
import os
import platform
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from gridmedal.cache import pins, raw, reads, record, reuse, store
from gridmedal.cache.code import code_hashes
from gridmedal.cache.reuse import Spec
from gridmedal.cache.watch import Watch
from gridmedal.common import atomic, own_files
from gridmedal.common.digests import digest
from gridmedal.errors import UserError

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


def _require_same_data(spec: Spec) -> None:
    for paths, signature in spec["watched"]:
        if raw.signature([Path(path) for path in paths]) != signature:
            raise UserError(f"{paths[0]} changed during the run. Run the workflow again.")


def _inputs(spec: Spec) -> tuple[dict[str, dict[str, str]], reads.Reads]:
    """The identity of each input and the hash of its bytes, and what their stages read."""
    _require_same_data(spec)
    inputs = {}
    read_before: reads.Reads = {}
    for name, (identity, maker, part) in spec["inputs"].items():
        made = record.verified(Path(spec["cache"], maker)) if maker else None
        if maker and not made:
            raise UserError(f"The input {maker} was removed or changed during the run. Run the workflow again.")
        content = reuse.content(made, part) if made else identity
        inputs[name] = {"identity": maker if maker and not part else identity, "content": content}
        read_before |= record.all_reads(made or {})
    return inputs, read_before


def _resumable(attempt: Path, key: str) -> reads.Reads:
    """What an interrupted attempt read. Its state is dropped unless it had the very same inputs."""
    with suppress(OSError, ValueError):
        known, read = json.loads(attempt.read_bytes())
        if known == key and not reads.changed(read):
            return dict(read)
    store.remove(attempt.parent)
    return {}


def _computed(spec: Spec, out: Path, key: str, code: dict[str, str], parent: int) -> record.Record:
    from pydantic import validate_call  # Slow to import, and reuse does without.

    attempt, environment = out / store.RESUME / "attempt.json", reuse.environment(spec)
    key = digest([key, environment and pins.pins_of(environment)])
    earlier = _resumable(attempt, key)

    def note(read: reads.Reads) -> None:
        atomic.write(attempt, json.dumps([key, earlier | read]).encode())

    note({})
    watch, loaded = Watch(out / store.RESUME / "seconds.json", parent), set(sys.modules)
    paths = {
        name: [*map(Path, given)] if isinstance(given, list) else Path(given) for name, given in spec["paths"].items()
    }
    listener = reads.Listener(code, [Path(spec["cache"]), *(p for p in paths.values() if isinstance(p, Path))], note)
    try:
        run = own_files.function(spec["modules"][0], "run")
        notes = validate_call(run)(out, **paths, **spec["settings"], **spec["hints"])
    finally:
        listener.listening = False
        watch.stop()
    return {
        # A file that is gone again was the stage's own scratch.
        "read": {name: known for name, known in (earlier | listener.reads).items() if not known or Path(name).exists()},
        "files": (files := store.sealed_files(out)),
        "content": digest(files),
        "python": {"version": platform.python_version(), "prefix": sys.prefix},
        "libraries": pins.loaded_versions(),
        "environment": environment and environment.name,
        "pins": environment and pins.used_pins(environment, sys.modules.keys() - loaded),
        "threads": int(os.environ.get("OMP_NUM_THREADS", 0)),
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
        "seconds": watch.seconds(),
        "peak_mb": round(watch.peak_bytes / 2**20),
        "computed": time.time(),
        "notes": notes or {},
    }


def build(spec: Spec, parent: int) -> None:
    folder, code = Path(spec["cache"], spec["name"]), code_hashes(spec["modules"])
    if digest(code) != spec["code"]:
        raise UserError(f"The code of {folder.parent.name} was edited during the run. Run the workflow again.")
    inputs, read_before = _inputs(spec)
    contents = {name: facts["content"] for name, facts in inputs.items()}
    key = reuse.key(spec, contents)
    # The second lock makes a job that differs only in name wait, and then reuse.
    with store.locked(folder), store.locked(folder.with_name(key)):
        found = None if spec["forced"] else reuse.twin(spec, contents)
        if found:
            original, made = found
            facts = made if original == folder else made | {"reused": made.get("reused", made["name"])}
            if original != folder or made["inputs"] != inputs or made["read_before"] != read_before:
                print(f"{spec['name'].rpartition('-')[0].replace('/', ' ')}: same inputs, reused", file=sys.stderr)
        else:
            facts = _computed(spec, store.fresh_draft(folder), key, code, parent)
            if _inputs(spec)[0] != inputs:
                raise UserError(f"An input of {spec['name']} was rebuilt during the run. Run the workflow again.")
        facts |= {name: spec[name] for name in ("name", "data", "settings", "after")}
        facts |= {"format_version": record.FORMAT_VERSION, "code": code, "inputs": inputs, "reuse_key": key}
        text = json.dumps(facts | {"read_before": read_before, "finished": time.time()}, indent=1).encode()
        if found and original == folder:
            atomic.write(folder / record.FILE, text)
        else:
            if found:
                store.fresh_draft(folder)
                for name in made["files"]:
                    store.link(original / name, folder.with_suffix(store.DRAFT) / name)
            atomic.write(folder.with_suffix(store.DRAFT) / record.FILE, text)
            store.commit(folder.with_suffix(store.DRAFT), folder)
        folder.with_suffix(store.STAMP).touch()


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
        traceback.print_exc(file=log)
        log.write(f"\nerror: {own_files.blame(error)}\nThe traceback is in {options.log}.\n")
        sys.exit(1)


if __name__ == "__main__":
    main()
