"""The `gridmedal` command's arguments."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from gridmedal import commands
from gridmedal.cache.code import PACKAGE
from gridmedal.errors import exit_on_user_error
from gridmedal.project import OWN_PACKAGE
from gridmedal.robots.simulator.settings import Simulation

RUN_HELP = "run the workflow: targets and options go to Snakemake, as in `gridmedal run results/report.html -n`"


def parser() -> ArgumentParser:
    top = ArgumentParser(
        "gridmedal",
        description="Terminal Cuties and Robot Chasing, from raw files to scores.",
        epilog="Exit status: 0 done, 1 an input was refused or a job failed, 2 wrong usage.",
    )
    named = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> ArgumentParser:
        return named.add_parser(name, help=text, description=text)

    command("run", RUN_HELP)
    init = command("init", "write an editable copy of the workflow")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: the current folder")

    clean = command("clean", "list and remove the artifacts that no current result comes from; models are kept")
    clean.add_argument("-n", "--dry-run", action="store_true", help="only list them")
    clean.add_argument("--model", action="append", default=[], metavar="NAME", help="also remove this trained model")
    clean.add_argument("--results", type=Path, metavar="FOLDER", help="default: `results` of config.yaml")

    segment = command("segment", "find the pet in contest renders or ordinary photos")
    segment.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    segment.add_argument(
        "--out",
        type=Path,
        default=Path("segmented"),
        help="folder for NAME_mask.png and NAME_overlay.png (default: segmented)",
    )
    segment.add_argument("--print", action="store_true", help="also print the pet, in colour")
    segment.add_argument("--threshold", type=float, help="default: `cuties_threshold` of config.yaml")

    act = command("act", "predict each snapshot's next action, as the contest's JSON list")
    act.add_argument("snapshots", type=Path, metavar="SNAPSHOTS.json")
    act.add_argument("--out", type=Path, help="write the list to this file instead of printing it")
    act.add_argument(
        "--draw",
        nargs="*",
        type=int,
        metavar="ROW",
        help="draw these rooms (default: all) with sub-goal and probabilities",
    )
    for task, user in (("cuties", segment), ("robots", act)):
        user.add_argument("--model", type=Path, help=f"default: the model in results/{task}/")

    score = command("score", "validate, score and rank submissions for either task")
    score.add_argument("submissions", nargs="*", type=Path, metavar="SUBMISSION")
    score.add_argument("--data", required=True, metavar="PATH", help="the task's zip or folder, or `practice`")
    score.add_argument(
        "--split", choices=("a", "b", "public", "holdout", "test"), help="needed where the files do not tell"
    )
    score.add_argument("--export-holdout", type=Path, metavar="FILE", help="write the Cuties holdout's id,img list")
    score.add_argument("--json", action="store_true", help="print JSON instead of a table")

    simulate = command("simulate", "write simulated Robot Chasing data in the published layout")
    simulate.add_argument("folder", type=Path)
    simulate.add_argument("--family", choices=("imitators", "rule_followers"), default="imitators")
    for key, value in Simulation().model_dump(exclude={"family"}).items():
        simulate.add_argument(
            f"--{key.replace('_', '-')}", type=int, default=value, metavar="N", help=f"default: {value}"
        )
    return top


def main() -> None:
    arguments = sys.argv[1:]
    own_copy = Path("Snakefile").exists() and OWN_PACKAGE.is_dir() and OWN_PACKAGE.resolve() != PACKAGE
    if own_copy and arguments[:1] in (["run"], ["segment"], ["act"]):
        # A folder from `gridmedal init` runs its own, perhaps edited, code.
        os.execv(
            sys.executable, [sys.executable, "-P", str(OWN_PACKAGE / "cache/launch.py"), "gridmedal.cli", *arguments]
        )
    with exit_on_user_error():
        if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
            commands.run(arguments[1:])
        options = parser().parse_args(arguments)
        sys.exit(getattr(commands, options.command)(options))


if __name__ == "__main__":
    main()
