"""Build one job: check that its code and data are still the planned ones, reuse or compute it, and record how."""

import os
import platform
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from gridmedal.cache import listening, pins, raw, reads, record, reuse, store
from gridmedal.cache.code import code_hashes
from gridmedal.cache.record import InputFacts, Reads, Record
from gridmedal.cache.spec import Spec
from gridmedal.cache.watch import Watch
from gridmedal.common import atomic, own_files, typed_json
from gridmedal.common.digests import digest
from gridmedal.errors import UserError

READ_LOG = "reads.jsonl"


def _check_inputs(spec: Spec) -> tuple[dict[str, InputFacts], Reads]:
    """Return the identity and the hash of each input, and the undeclared files that their stages read."""
    for signature in spec.watched:
        if changed := raw.first_changed(signature):
            raise UserError(f"{changed} changed during the run. Run the workflow again.")
    inputs = {}
    read_before: Reads = {}
    for name, source in spec.inputs.items():
        if source.maker is None:
            inputs[name] = InputFacts(source.identity, source.identity)
            continue
        built = record.read_verified(Path(spec.cache, source.maker))
        if built is None:
            raise UserError(f"The input {source.maker} was removed or changed during the run. Run the workflow again.")
        inputs[name] = InputFacts(source.identity if source.part else source.maker, built.content_of(source.part))
        read_before |= built.all_reads
    return inputs, read_before


def _drop_unless_resumable(resume: Path, key: str) -> None:
    """An interrupted attempt can be resumed only if it had the very same inputs, and read the same."""
    with suppress(OSError, ValueError):
        if (resume / "key.txt").read_text() == key and not reads.changed(listening.read_log(resume / READ_LOG)):
            return
    store.remove(resume)
    atomic.write(resume / "key.txt", key.encode(), durable=False)


def _compute(spec: Spec, out: Path, reuse_key: str, code: dict[str, str], parent: int) -> Record:
    """Call the stage's `run`. The record still lacks what `build` knows."""
    from pydantic import validate_call  # Slow to import, and reuse does without.

    resume, environment = out / store.RESUME, spec.environment_file
    _drop_unless_resumable(resume, digest([reuse_key, pins.pins_of(environment) if environment else None]))
    paths: dict[str, Path | list[Path]] = {}
    for name, given in spec.paths.items():
        paths[name] = Path(given) if isinstance(given, str) else [Path(path) for path in given]
    declared = [Path(spec.cache), *(path for path in paths.values() if isinstance(path, Path))]
    watch, modules_before = Watch(resume / "seconds.json", parent), set(sys.modules)
    try:
        with listening.Listener(code, declared, resume / READ_LOG):
            listening.note_settings(spec.settings)
            run = own_files.function(spec.modules[0], "run")
            notes = validate_call(run)(out, **paths, **spec.settings, **spec.hints)
    finally:
        watch.stop()
    read = listening.read_log(resume / READ_LOG)
    threads = int(os.environ.get("OMP_NUM_THREADS", 1))
    files = store.seal_files(out, threads)
    return Record(
        name=spec.name,
        inputs={},
        after=[],
        # A file that is gone again was the stage's own scratch.
        read={name: seen for name, seen in read.items() if not seen or reads.fingerprint(name)},
        files=files,
        content=digest(msgspec.to_builtins(files)),
        python={"version": platform.python_version(), "prefix": sys.prefix},
        libraries=pins.loaded_versions(),
        environment=environment.name if environment else None,
        pins=pins.used_pins(environment, sys.modules.keys() - modules_before) if environment else None,
        threads=threads,
        slurm_job=os.environ.get("SLURM_JOB_ID"),
        seconds=watch.seconds(),
        peak_mb=round(watch.peak_bytes / 2**20),
        computed=time.time(),
        notes=notes if isinstance(notes, dict) else {},
    )


def _link_into_draft(original: Path, built: Record, folder: Path) -> None:
    draft = store.fresh_draft(folder)
    for name in built.files:
        store.link(original / name, draft / name)
    built.reused = built.reused or built.name


def build(spec: Spec, parent: int) -> None:
    """`parent` is Snakemake's process id."""
    folder, code = spec.folder, code_hashes(spec.modules)
    if digest(code) != spec.code:
        raise UserError(f"The code of {folder.parent.name} was edited during the run. Run the workflow again.")
    inputs, read_before = _check_inputs(spec)
    contents = {name: facts.content for name, facts in inputs.items()}
    reuse_key = spec.reuse_key(contents)
    # The second lock makes a job that differs only in name wait, and then reuse.
    with store.locked(folder), store.locked(folder.with_name(reuse_key)):
        equivalent = None if spec.forced else reuse.find_equivalent(spec, contents)
        destination = folder.with_suffix(store.DRAFT)
        if equivalent is None:
            built = _compute(spec, store.fresh_draft(folder), reuse_key, code, parent)
            if _check_inputs(spec)[0] != inputs:
                raise UserError(f"An input of {spec.name} was rebuilt during the run. Run the workflow again.")
        else:
            original, built = equivalent
            if (original, built.inputs, built.read_before) != (folder, inputs, read_before):
                print(f"{spec.name.rpartition('-')[0].replace('/', ' ')}: same inputs, reused", file=sys.stderr)
            if original == folder:
                destination = folder
            else:
                _link_into_draft(original, built, folder)
        built.name, built.data, built.trains, built.after = spec.name, spec.data, spec.trains, spec.after
        built.settings, built.code, built.inputs, built.read_before = spec.settings, code, inputs, read_before
        built.reuse_key, built.finished = reuse_key, time.time()
        atomic.write(destination / record.FILE, typed_json.encode(built, indent=1).encode())
        if destination != folder:
            store.commit(destination, folder)
        folder.with_suffix(store.STAMP).touch()
