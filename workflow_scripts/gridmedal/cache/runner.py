"""The process that Snakemake starts for one job. It sets up the threads, the device and the log, then builds."""

import argparse
import gc
import os
import sys
import traceback
from pathlib import Path
from typing import Any, TextIO

from gridmedal.cache.build import build
from gridmedal.cache.spec import Spec
from gridmedal.common import own_files, typed_json
from gridmedal.errors import UserError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
SHORT_WAITS = {"GOMP_SPINCOUNT": "20000", "KMP_BLOCKTIME": "1"}
"""A thread spins before it sleeps. On a busy machine, that takes the core from the thread that it waits for.

GNU OpenMP's default is 300,000 spins. A count as low as 3,000 slows some trainings on an idle machine.
"""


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--parent", type=int, default=os.getppid())
    parser.add_argument("--log", type=Path, required=True)
    options = parser.parse_args()
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else options.threads
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(min(options.threads, cpus))), GRIDMEDAL_DEVICE=options.device)
    for name, value in SHORT_WAITS.items():
        os.environ.setdefault(name, value)
    log = options.log.open("w", buffering=1, encoding="utf-8")
    sys.stdout, sys.stderr = Tee(sys.stdout, log), Tee(sys.stderr, log)
    try:
        build(typed_json.decode(options.spec, Spec), options.parent)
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
    # Importing torch makes many objects that stay. So search for garbage less often, and skip them at the exit.
    gc.set_threshold(20_000)
    main()
    gc.freeze()
