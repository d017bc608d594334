"""Run the workflow: targets and options go to Snakemake, as in `gridmedal run results/report.html -n`."""

import os
from argparse import REMAINDER, ArgumentParser, Namespace
from typing import NoReturn

from gridmedal.engine import project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("arguments", nargs=REMAINDER, metavar="TARGET_OR_OPTION")


def main(options: Namespace) -> NoReturn:
    command = project.snakemake_command(options.arguments)
    os.execv(command[0], command)
