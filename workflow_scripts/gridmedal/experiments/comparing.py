"""Compare two runs, over seeds, on the same examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gridmedal.common.nested import differing_keys
from gridmedal.engine.config import Config, load_config
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError, require_count
from gridmedal.experiments import changes, evidence, recording
from gridmedal.experiments.evidence import Trainings
from gridmedal.experiments.history import Run
from gridmedal.experiments.outcome import Best, Comparison
from gridmedal.experiments.pairing import choose_pair
from gridmedal.report import judging
from gridmedal.report.judging import Judgement, Side, Why, judge

ROUNDING = 1e-3


@dataclass
class Question:
    task: str
    named: Sequence[str] = ()
    """Up to two runs: the baseline, then the candidate."""
    seeds: int | Literal["auto"] | None = None
    folds: int | None = None
    config: Mapping[str, Any] = field(default_factory=dict)
    """Changes to `config.yaml`."""
    options: Sequence[str] = ()
    """For Snakemake."""


def _require_comparable(old: Run, new: Run) -> None:
    if old == new:
        raise UserError(f"Both sides are the run {old.id}. Name two different runs.")
    if old.facts.data.content != new.facts.data.content:
        data = "; ".join(f"{run.facts.data.kind}, {run.facts.data.path or 'generated'}" for run in (old, new))
        raise UserError(f"{old.id} and {new.id} ran on other data ({data}), so they share no examples.")
    if not old.examples()["row"].equals(new.examples()["row"]):
        raise UserError(f"{old.id} and {new.id} were scored on another holdout, so their scores cannot be paired.")


def _problem_with_the_metric(old: Run, new: Run) -> str | None:
    metric = old.metric.keys() | new.metric.keys()
    if modules := [name for name in differing_keys(new.facts.code, old.facts.code) if name in metric]:
        return f"The metric's code differs ({', '.join(modules)}), so the two scores do not measure the same thing."
    if any(abs(Trainings([run]).side.scores[0] - run.facts.score) > ROUNDING for run in (old, new)):
        return "With this metric, a run's score is not the mean of its examples' scores, which an interval needs."
    return None


def _gather(question: Question, config: Config, old: Run, new: Run) -> tuple[Trainings, Trainings, Judgement]:
    runs = recording.all_runs(config.results, question.task)
    pool = None if question.folds else evidence.pool_of_seeds(runs, old, new)
    before, after = evidence.at_hand(runs, old, new)
    judgement = judge(after.side, before.side, pool)
    if question.seeds == "auto":

        def sides_with(seeds: int) -> tuple[Side, Side]:
            nonlocal before, after
            before, after = evidence.trained(config, (old, new), seeds, None, question.options)
            return after.side, before.side

        if judgement.why != Why.SAME_PREDICTIONS:
            judgement = judging.judge_with_more_seeds(sides_with)
    elif question.seeds:
        before, after = evidence.trained(config, (old, new), question.seeds, question.folds, question.options)
        judgement = judge(after.side, before.side, pool)
    if any(map(evidence.may_be_lucky, [*before.runs, *after.runs])) and judgement.why != Why.SAME_PREDICTIONS:
        judgement = replace(judgement, verdict="unclear", why=Why.NEEDS_SEEDS)
    return before, after, judgement


def _explain(why: Why | None, question: Question, old: Run, new: Run) -> tuple[str, str | None]:
    """Say why the verdict is unclear, and give the command that helps."""
    command = f"gridmedal compare {question.task} {old.id} {new.id}"
    if why == Why.SAME_PREDICTIONS:
        return "The predictions are the same: the change had no effect on the holdout. To see it:", f"{command} --diff"
    if why == Why.NEEDS_SEEDS:
        if not question.seeds and (evidence.may_be_lucky(old) or evidence.may_be_lucky(new)):
            return "The seeds of a sweep cannot confirm what it chose. To train fresh ones:", f"{command} --seeds auto"
        return (
            "More seeds are needed: the luck of a training could explain this. To add them:",
            f"{command} --seeds auto",
        )
    if why == Why.TOO_SMALL and not question.folds:
        return (
            "The difference is too small for this much data. To judge on all training examples:",
            f"{command} --folds 5",
        )
    if why == Why.TOO_SMALL:
        text = "The difference is too small even for all the training examples. Take either side"
        if not (old.is_random or new.is_random):
            return f"{text}. To see the change:", f"{command} --diff"
        more = f"--folds {question.folds} --seeds {2 * int(question.seeds or 1)}"
        return f"{text}, or average more seeds:", f"{command} {more}"
    return "", None


def _best_so_far(runs: list[Run], candidate: Run) -> Best:
    """Rank the families on its holdout, and with its metric, by their mean over seeds."""
    families: dict[str, list[Run]] = {}
    for run in runs:
        if run.holdout == candidate.holdout and run.metric == candidate.metric:
            families.setdefault(run.version, []).append(run)
    means = {version: Trainings(family).score for version, family in families.items()}
    best = max(means, key=lambda version: (means[version], version == candidate.version))
    run = candidate if best == candidate.version else min(families[best], key=lambda run: run.is_auxiliary)
    return Best(run.id, run.recipe, means[best], len(families[best]), means[candidate.version] - means[best])


def _differences_of_machine(before: Trainings, after: Trainings) -> dict[str, list[str]]:
    def seen(side: Trainings, key: str) -> str:
        return " and ".join(sorted({run.facts.machine[key] for run in side.runs if key in run.facts.machine}))

    keys = dict.fromkeys(key for run in before.runs for key in run.facts.machine)
    sides = {key: [seen(before, key), seen(after, key)] for key in keys}
    return {key: values for key, values in sides.items() if all(values) and values[0] != values[1]}


def compare(question: Question) -> Comparison:
    if question.seeds == "auto" and question.folds:
        raise UserError("--seeds auto is for the holdout. With --folds, give a number of seeds, or none.")
    require_count(None if question.seeds == "auto" else question.seeds, "seeds", 1, 100)
    require_count(question.folds, "folds", 2, 20)
    if question.folds and not question.seeds:
        question = replace(question, seeds=judging.SEEDS_A_FOLD)
    task, config = task_class(question.task), load_config(**question.config)
    old, new, why_the_baseline = choose_pair(question.task, question.named, question.config, question.options)
    _require_comparable(old, new)
    if problem := _problem_with_the_metric(old, new):
        before, after = Trainings([old]), Trainings([new])
        judgement = replace(judge(after.side, before.side), verdict="unclear", why=Why.OTHER_METRIC)
        explanation = f"{problem} Score both with one metric. To see the edit:"
        advice: str | None = f"gridmedal compare {question.task} {old.id} {new.id} --diff"
    else:
        before, after, judgement = _gather(question, config, old, new)
        explanation, advice = _explain(judgement.why, question, old, new)
    examples = after.side.seeds[0].assign(first=before.side.per_example, second=after.side.per_example)
    looked_again = question.seeds == "auto" and len(before.runs) + len(after.runs) > 2
    return Comparison(
        first=old,
        second=new,
        baseline=why_the_baseline,
        scores=(before.score, after.score),
        seeds=([run.seed for run in before.runs], [run.seed for run in after.runs]),
        folds=after.folds,
        changed=changes.find_changes(old, new),
        machine=_differences_of_machine(before, after),
        difference=after.score - before.score if problem else judgement.difference,
        interval=None if problem else judgement.interval,
        level=judging.LEVEL_OF_A_LOOK if looked_again else judging.LEVEL,
        verdict=judgement.verdict,
        reason=judgement.why,
        explanation=explanation,
        advice=advice,
        best=_best_so_far(recording.all_runs(config.results, question.task), new),
        where=task.break_down(examples.assign(gain=examples["second"] - examples["first"])),
        examples=(before.side.seeds[0], after.side.seeds[0]),
        decimals=task.decimals,
    )
