"""List and remove the artifacts that no current result comes from; models are kept."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal.cache import clean as cleaning
from gridmedal.cli._options import add_json
from gridmedal.engine.config import load_config
from gridmedal.engine.task import task_classes
from gridmedal.experiments.recording import complete_leftovers


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list them")
    parser.add_argument("--model", action="append", default=[], metavar="NAME", help="also remove this trained model")
    parser.add_argument("--results", type=Path, metavar="FOLDER", help="default: `results` of config.yaml")
    add_json(parser)


def main(options: Namespace) -> int:
    training_rules = [task.training_rule for task in task_classes()]
    results = options.results or load_config().results
    complete_leftovers(results)  # So that no score is removed before it has become a run.
    entries = list(cleaning.clean(results, training_rules, options.model, options.dry_run))
    lines = []
    for action, size, name, why in entries:
        lines.append(f"{action:12}  {size / 2**20:9.1f} MB  {name}" + (f"  ({why})" if why else ""))
    freed = sum(entry.bytes for entry in entries if entry.action != "kept") / 2**20
    lines.append(f"{freed:.1f} MB {'would be ' if options.dry_run else ''}freed")
    print(json.dumps([entry._asdict() for entry in entries], indent=2) if options.json else "\n".join(lines))
    return 0
