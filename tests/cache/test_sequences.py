"""Random sequences of all that can happen to a cache. `make test-sequences` tries 1,000."""

import hashlib
import itertools
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import tiny_project as tiny
from gridmedal.cache import publish, reads, record, store

SEQUENCES = int(os.environ.get("GRIDMEDAL_SEQUENCES", 12))
KNOBS = ["data", "side", "helper", "rate", "label", *tiny.STAGES, *(f"{name}_idle" for name in tiny.STAGES)]
WANTED, STAGES, PICKS = st.sampled_from(list(tiny.SHOWN)), st.sampled_from(list(tiny.STAGES)), st.integers(0, 60)
pytestmark = pytest.mark.filterwarnings("ignore:.*fork")


def whole_builds():
    """Read without the product's own checks."""
    for path in Path("results/cache").glob("*/*/record.json"):
        if path.parent.suffix != ".partial":
            made = json.loads(path.read_bytes())
            ((name, facts),) = made["files"].items()
            file = path.with_name(name)
            if file.exists() and hashlib.sha256(file.read_bytes()).hexdigest() == facts["sha256"]:
                yield made["notes"]["key"], file


def precious():
    """Every whole model and every file of the user's, by its text."""
    texts = {path: path.read_text() for path in Path("results").rglob("*") if path.is_file()}
    models = {t for p, t in texts.items() if p.name == "model.safetensors" and p.parent.suffix != ".partial"}
    return {text for text in models if "DAMAGED" not in text} | {t for t in texts.values() if t.startswith("mine")}


class Project(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home, self.folder = Path.cwd(), Path(tempfile.mkdtemp())
        for name in ("workflow_scripts", ".snakemake"):
            (self.folder / "project" / name).mkdir(parents=True)
        os.chdir(self.folder / "project")
        self.log, self.serial = self.folder / "computed", itertools.count()
        os.environ.update(GRIDMEDAL_COMPUTED=str(self.log), GRIDMEDAL_LUCK="")
        self.states = [dict.fromkeys(KNOBS, 0)]

    def teardown(self):
        os.chdir(self.home)
        shutil.rmtree(self.folder)

    def safely(self, work, *arguments):
        before = precious()
        status = tiny.forked(work, *arguments)
        assert precious() >= before, "something was lost"
        return status

    def turn(self, knob, by=1):
        self.states.append(self.states[-1] | {knob: (self.states[-1][knob] + by) % 3})

    def run(self, wanted, forced=()):
        state = self.states[-1]
        tiny.write(state)
        self.log.write_text("")
        had = {key for key, _ in whole_builds()}
        assert self.safely(tiny.run, state, wanted, forced) == 0
        computed = self.log.read_text().splitlines()
        assert {key.split("'")[1] for key in had.intersection(computed)} <= set(forced), "it computed what it had"
        assert all(any(f"['{name}'" in key for key in computed) for name in forced), "a forced stage did not compute"
        paths = {name: Path("results", path) for name, path in tiny.SHOWN.items()}
        shown = {name: path.read_text() for name, path in paths.items() if path.exists()}
        shown = {name: text for name, text in shown.items() if name == wanted or not text.startswith("mine")}
        assert wanted in shown
        for name, text in shown.items():
            assert re.sub(r"~\d+", "", text) == tiny.expected(state)[name], f"a false {name} is shown"

    @initialize()
    def build(self):
        self.run("score")

    @rule(knob=st.sampled_from(KNOBS), by=st.integers(1, 2), wanted=WANTED)
    def edit(self, knob, by, wanted):
        self.turn(knob, by)
        self.run(wanted)

    @rule(wanted=WANTED)
    def undo(self, wanted):
        self.states = self.states[:-1] or self.states
        self.run(wanted)

    @rule(pick=PICKS, wanted=WANTED)
    def damage(self, pick, wanted):
        if files := sorted(file for _, file in whole_builds()):
            file = files[pick % len(files)]
            before = file.stat()
            file.write_text("DAMAGED".ljust(before.st_size))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        Path("results", tiny.SHOWN[wanted]).unlink(missing_ok=True)
        self.run(wanted)

    @rule(pick=PICKS, wanted=WANTED)
    def delete(self, pick, wanted):
        inside = [*Path("results").glob("cache/*/[!.]*"), *Path("results").glob("robots/*.*")]
        paths = [Path("results/cache"), *sorted(inside)]
        store.remove(paths[pick % len(paths)])
        self.run(wanted)

    @rule(where=st.sampled_from([*tiny.SHOWN.values(), "cache/robots_train/mine/a", "cache/mine/b/c"]), wanted=WANTED)
    def write_a_file_of_ones_own(self, where, wanted):
        Path("results", where).parent.mkdir(parents=True, exist_ok=True)
        Path("results", where).write_text(f"mine {next(self.serial)}")
        self.run(wanted)

    @rule(stage=STAGES, other_bytes=st.booleans())
    def force(self, stage, other_bytes):
        os.environ["GRIDMEDAL_LUCK"] = f"~{next(self.serial)}" * other_bytes
        self.run("score", [stage])
        model, score = (Path("results", tiny.SHOWN[name]).read_text() for name in ("model", "score"))
        assert model in score, "the score is another model's"

    @rule(step=PICKS, knob=st.sampled_from([None, *KNOBS]), wanted=WANTED)
    def kill(self, step, knob, wanted):
        if knob:
            self.turn(knob)
        tiny.write(self.states[-1])
        os.environ["GRIDMEDAL_LUCK"] = f"~{next(self.serial)}"
        assert self.safely(tiny.run, self.states[-1], "score", [] if knob else ["train"], step) in (0, tiny.KILLED)
        self.run(wanted)

    @rule(wanted=WANTED)
    def clean(self, wanted):
        assert self.safely(tiny.tidy) == 0
        self.run(wanted)


def try_sequences(count):
    chosen = settings(
        max_examples=count, stateful_step_count=8, deadline=None, derandomize=True, database=None,
        suppress_health_check=list(HealthCheck), report_multiple_bugs=False, phases=[Phase.generate],
    )  # fmt: skip
    run_state_machine_as_test(Project, settings=chosen)


def test_any_sequence_ends_right_computes_little_and_loses_nothing():
    try_sequences(SEQUENCES)


def has_the_same_size(facts, path):
    return path.exists() and path.stat().st_size == facts.bytes


def replace_without_keeping(draft, folder):
    store.remove(folder)
    draft.rename(folder)


def write_over_a_result(project):
    project.write_a_file_of_ones_own(tiny.SHOWN["score"], "score")


def retrain_a_model_that_only_the_cache_has(project):
    Path("results", tiny.SHOWN["model"]).unlink()
    project.force("train", other_bytes=True)


def try_one_step(step):
    project = Project()
    try:
        project.build()
        step(project)
    finally:
        project.teardown()


@pytest.mark.parametrize(
    ("owner", "safeguard", "without", "failure", "step"),
    [
        (record.FileFacts, "describes", has_the_same_size, "false|another", lambda it: it.damage(0, "table")),
        (reads, "changed", lambda known: [], "false", lambda it: it.edit("side", 1, "score")),
        (publish.Copies, "rescue", lambda *_: iter(()), "lost", write_over_a_result),
        (store, "commit", replace_without_keeping, "lost", retrain_a_model_that_only_the_cache_has),
    ],
)
def test_the_sequences_notice_a_missing_safeguard(monkeypatch, owner, safeguard, without, failure, step):
    """`step` is the shortest way there. `make test-sequences` lets the random search find one."""
    monkeypatch.setattr(owner, safeguard, without)
    with pytest.raises(AssertionError, match=failure):
        try_sequences(400) if "GRIDMEDAL_SEQUENCES" in os.environ else try_one_step(step)
