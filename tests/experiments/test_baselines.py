"""Which run does a candidate come from? A made-up user edits, undoes, keeps and sweeps."""

import itertools
import random

import pytest

from gridmedal.common import atomic, typed_json
from gridmedal.common.digests import digest
from gridmedal.experiments import baselines, history, listing, recording
from gridmedal.experiments.history import RunData, RunFacts, Swept
from gridmedal.experiments.sources import Sources

START = {"a.0": 0, "a.1": 0, "a.2": 0, "b.0": 0, "b.1": 0, "depth": 0, "rate": 0}
"""Five lines in two modules, and two settings."""


class Project:
    def __init__(self, results):
        self.results, self.clock, self.sources = results, itertools.count(), Sources(results)

    def runs(self):
        return history.read_runs(self.results, "robots")

    def store(self, version, swept=None):
        texts = {m: "".join(f"x{k[2]} = {v}\n" for k, v in version.items() if k.startswith(f"{m}.")) for m in "ab"}
        folder = self.results / "runs/robots" / digest(version)[:8]
        stored = {f"workflow_scripts/{module}.py": self.sources.put(text.encode()) for module, text in texts.items()}
        facts = RunFacts(
            task="robots",
            recipe="mine",
            time=next(self.clock),
            score=50,
            interval=[0, 100],
            settings=self.settings(version),
            fold=None,
            code={module: digest(text) for module, text in texts.items()},
            read={},
            data=RunData("practice", None, None, ["data"], {}),
            source=self.sources.put_listing(stored),
        )
        if not folder.exists():
            atomic.write(folder / history.FILE, typed_json.encode(facts).encode(), durable=False)
            (folder / history.AUXILIARY).touch()
        if swept and not (folder / history.SWEPT).exists():
            (folder / history.SWEPT).write_text(typed_json.encode(swept))
        return history.Run(folder, facts)

    @staticmethod
    def settings(version):
        return {"seed": 0, "depth": version["depth"], "rate": version["rate"]}

    def ask(self, version):
        run = self.store(version)
        recording.note_that_it_was_asked_for(run, "mine", next(self.clock))
        return run

    def baseline_of(self, run):
        runs = self.runs()
        return baselines.choose(runs, runs[runs.index(run)]).run


def apart(one, other):
    return sum(one[key] != other[key] for key in one)


def play(project, chance):
    """Yield, for each edit that the history determines, the run that it was made on and the one that was taken."""
    fresh = itertools.count(1)
    kept, seen, last_asked = START, [START], START
    project.ask(START)
    for _ in range(6):
        if chance.random() < 0.2:
            trials = [kept | {"depth": next(fresh)} for _ in range(3)]
            for trial in trials:
                project.store(trial, Swept(project.settings(kept), won=trial is trials[1]))
            edited, seen = trials[1], [*seen, trials[0], trials[2]]
            if chance.random() < 0.5:  # The winner is adopted, and edited without a run in between.
                kept, seen = edited, [*seen, edited]
                edited = kept | {chance.choice(["a.0", "b.1", "rate"]): next(fresh)}
        else:
            edited = kept | {key: next(fresh) for key in chance.sample(list(START), chance.choice([1, 1, 2]))}
        candidate = project.ask(edited)
        rivals = [other for other in seen if other != kept and apart(other, edited) <= apart(kept, edited)]
        ties_only = all(apart(other, edited) == apart(kept, edited) for other in rivals)
        if not rivals or (ties_only and last_asked == kept):
            yield project.store(kept), project.baseline_of(candidate)
        seen, last_asked = [*seen, edited], edited
        decision = chance.choice(["keep", "undo", "undo and run"])
        if decision == "keep":
            kept = edited
        elif decision == "undo and run":
            project.ask(last_asked := kept)


def test_over_200_histories_the_baseline_is_the_version_that_was_edited(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    checked = 0
    for seed in range(200):
        for edited_on, taken in play(Project(tmp_path / str(seed)), random.Random(seed)):
            assert taken == edited_on, f"history {seed}"
            checked += 1
    assert checked > 900


def test_the_list_reads_as_a_record_of_kept_and_dropped_ideas(tmp_path):
    project = Project(tmp_path)
    first, _, second, _ = map(
        project.ask, [START, START | {"a.0": 1}, START | {"b.0": 2}, START | {"b.0": 2, "rate": 3}]
    )
    table = listing.as_table(project.runs())
    assert table["outcome"].tolist() == ["kept", "dropped", "kept", "current"]
    assert table["baseline"].tolist()[1:] == [first.id, first.id, second.id]


def test_a_fixed_baseline_stands_until_it_is_cleared(tmp_path):
    project = Project(tmp_path)
    first, second, third = map(project.ask, [START, START | {"a.0": 1}, START | {"a.0": 1, "b.0": 2}])
    baselines.fix(tmp_path, "robots", first)
    assert project.baseline_of(third) == first
    baselines.fix(tmp_path, "robots", None)
    assert project.baseline_of(third) == second


@pytest.mark.parametrize("is_auxiliary", [True, False])
def test_the_list_sets_each_run_against_only_a_few_others(tmp_path, monkeypatch, is_auxiliary):
    project, pairs = Project(tmp_path), []
    for rate in range(150):
        run = project.store(START | {"rate": rate})
        if not is_auxiliary:
            (run.folder / history.AUXILIARY).unlink()
    monkeypatch.setattr(baselines, "least_distance", lambda *pair: pairs.append(pair) or 1)
    assert len(listing.as_table(project.runs())) == 150 and len(pairs) <= 150 * baselines.LOOKED_BACK
