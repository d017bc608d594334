"""Draw the holdout examples that the model gets most wrong, worst first."""

from argparse import ArgumentParser, Namespace

from gridmedal import api
from gridmedal.cli._options import add_config, add_json, config_changes, pass_on
from gridmedal.errors import require_count
from gridmedal.tasks import task_modules


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
    parser.add_argument("--where", metavar="CONDITION", help="""such as "robot == 4 and label_name == 'drop'\"""")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="default: 5")
    add_json(parser)
    add_config(parser)
    pass_on(parser)


def main(options: Namespace) -> int:
    from gridmedal.experiments import inspecting

    require_count(options.limit, "examples", 1, 10**6 if options.json else inspecting.MAX_DRAWN)
    table = api.predictions(options.task, options=options.passed_on, **config_changes(options))
    chosen = inspecting.worst_first(options.task, table, options.where)
    # Where most examples get the full score, those are no errors.
    full_score = table["score"].max()
    wrong = chosen[chosen["score"] < full_score] if table["score"].nunique() == 2 else chosen
    if options.json:
        print(wrong.head(options.limit).to_json(orient="records", indent=2))
        return 0
    shown = min(len(wrong), options.limit)
    about = f"recipe {table.attrs['recipe']}, {table.attrs['data']} data"
    print(f"The worst {shown} of {len(chosen):,} holdout examples ({about}):\n")
    if shown:
        print(inspecting.draw(options.task, wrong.head(options.limit)))
    return 0
