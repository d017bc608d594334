"""`python launch.py MODULE ARGS...` is `python -m MODULE ARGS...` with this copy of the package.

Only this package becomes importable, so a conda job never sees the host's libraries. It is always compiled from its
source: Python trusts cached bytecode by size and whole seconds, and would miss a quick edit.
"""

import runpy
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType


class FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Once the hashing is loaded, take the very bytes that it hashed.
        read = getattr(sys.modules.get("gridmedal.cache.code"), "source", Path.read_bytes)
        return compile(read(Path(self.path)), self.path, "exec", dont_inherit=True)


class OwnPackage:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "gridmedal":
            return None
        spec = PathFinder.find_spec(name, path or [str(Path(__file__).resolve().parents[2])])
        if spec and spec.origin:
            spec.loader = FromSource(name, spec.origin)
        return spec


if __name__ == "__main__":
    sys.meta_path.insert(0, OwnPackage)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
