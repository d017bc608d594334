"""`python launch.py MODULE ARGS...` is `python -m MODULE ARGS...` with this copy of the package.

Only this package and the user's own files become importable, so a conda job never sees the host's libraries. They are
always compiled from their source: Python trusts cached bytecode by size and whole seconds, and would miss a quick edit.
"""

import os
import runpy
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_library(path: str) -> bool:
    return path.startswith(STANDARD_LIBRARY) or "/site-packages/" in path or "/dist-packages/" in path


class FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Once the hashing is loaded, take the very bytes that it hashed.
        read = getattr(sys.modules.get("gridmedal.cache.code"), "source", Path.read_bytes)
        prepare = getattr(sys.modules.get("gridmedal.cache.listening"), "prepare", lambda source, file: source)
        return compile(prepare(read(Path(self.path)), self.path), self.path, "exec", dont_inherit=True)


class OwnCode:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, [str(Path(__file__).resolve().parents[2])] if name == "gridmedal" else path)
        if not (spec and spec.origin and spec.origin.endswith(".py")):
            return None
        if name.partition(".")[0] == "gridmedal" or not is_library(spec.origin):
            spec.loader = FromSource(name, spec.origin)
        return spec


def compile_from_source() -> None:
    if OwnCode not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), OwnCode)


if __name__ == "__main__":
    compile_from_source()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
