"""The `gridmedal` command. Each module here is a command: its docstring, `arguments(parser)` and `main(options)`.

A command imports slow libraries only when it runs.
"""

import os
import pkgutil
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module, metadata

from gridmedal import api
from gridmedal.cli import run
from gridmedal.engine.project import OWN_PACKAGE, has_own_copy
from gridmedal.errors import exit_on_user_error


def parser() -> ArgumentParser:
    top = ArgumentParser(
        "gridmedal",
        description="Terminal Cuties and Robot Chasing, from raw files to scores.",
        epilog="Exit status: 0 done, 1 an input was refused or a job failed, 2 wrong usage.",
    )
    top.add_argument("--version", action="version", version=f"gridmedal {metadata.version('gridmedal')}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in (found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")):
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=(module.__doc__ or "").splitlines()[0], description=module.__doc__)
        module.arguments(command)
        command.set_defaults(main=module.main)
    return top


def main() -> None:
    arguments = sys.argv[1:]
    if has_own_copy() and arguments[:1] not in (["init"], ["--version"]):
        # A folder from `gridmedal init` runs its own, perhaps edited, code.
        os.execv(
            sys.executable, [sys.executable, "-P", str(OWN_PACKAGE / "cache/launch.py"), "gridmedal.cli", *arguments]
        )
    api.is_current = True
    with exit_on_user_error():
        if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
            run.main(Namespace(arguments=arguments[1:]))
        options, unknown = parser().parse_known_args(arguments)
        if unknown and "passed_on" not in options:
            parser().error(f"unrecognized arguments: {' '.join(unknown)}")
        options.passed_on = unknown
        try:
            sys.exit(options.main(options))
        except KeyboardInterrupt:
            sys.exit(130)
