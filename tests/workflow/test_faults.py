import os
import random
import resource
import signal
import time

import psutil
import pytest

from scratch import HOLDOUT, LEADERBOARD, Scratch
from warm_python import REAL

MODEL = "results/robots/practice_model.safetensors"
KILLS = int(os.environ.get("GRIDMEDAL_KILLS", 1))
LONGER = {
    "robots_recipe": "reference",
    "robots_recipes": {"reference": {"epochs": 6}},
    "cuties_recipes": {"fast": {"epochs": 12}},
}
# A process group of its own, which hears Ctrl-C even where the test runner ignores it.
AS_IN_A_TERMINAL = {
    "python": REAL,
    "start_new_session": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


def contents(scratch):
    return {name: record["files"] for name, record in scratch.records().items()}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def kill(process, how):
    """Send a signal, and wait until all that Snakemake started is gone."""
    children = psutil.Process(process.pid).children(recursive=True)
    (os.kill if how == "snakemake alone" else os.killpg)(
        process.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL
    )
    process.communicate()

    def gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, children)), 20)


@pytest.fixture(scope="module")
def unbroken(once):
    return Scratch(once("unbroken", lambda folder: Scratch.new(folder, **LONGER).snakemake(HOLDOUT, LEADERBOARD)))


@pytest.mark.parametrize("seed", range(KILLS))
def test_kills_at_random_moments_end_in_the_same_bytes(unbroken, tmp_path, seed):
    scratch, draw = Scratch.new(tmp_path, **LONGER), random.Random(seed)
    process = scratch.start(HOLDOUT, LEADERBOARD, **AS_IN_A_TERMINAL)
    # A moment is a place in the run, weighted by the stages' times, so that it falls inside the run on any machine.
    records = sorted(unbroken.records().values(), key=lambda record: record["finished"])
    (victim,) = draw.choices(records, [record["seconds"] for record in records])
    wait_until((scratch / "results/logs" / f"{victim['name']}.log").exists)
    time.sleep(draw.uniform(0, victim["seconds"]))
    kill(process, ("all", "snakemake alone", "Ctrl-C")[seed % 3])
    scratch.snakemake(HOLDOUT, LEADERBOARD)
    assert contents(scratch) == contents(unbroken)
    assert all((scratch / path).read_bytes() == (unbroken / path).read_bytes() for path in (HOLDOUT, LEADERBOARD))


@pytest.mark.parametrize("how", ["snakemake alone", "Ctrl-C"])
def test_training_resumes_but_only_its_own_weights(unbroken, tmp_path, how):
    scratch = unbroken.copy(tmp_path / "copy")
    process = scratch.start(LEADERBOARD, "--forcerun=robots_train", **AS_IN_A_TERMINAL)
    wait_until(lambda: any(scratch.root.glob("results/cache/robots_train/*.partial/resume/net.pt")))
    kill(process, how)
    assert scratch.records() == unbroken.records(), "an orphan finished the training, or the old model lost its record"
    assert (scratch / MODEL).read_bytes() == (unbroken / MODEL).read_bytes()
    assert scratch.copy(tmp_path / "plain").ran(LEADERBOARD) == set()
    assert "resuming" in scratch.copy(tmp_path / "same").snakemake(LEADERBOARD, "--forcerun=robots_train")
    assert contents(Scratch(tmp_path / "same")) == contents(unbroken)
    if how == "Ctrl-C":
        scratch.configure(robots_recipes={"reference": {"epochs": 2}})
        assert "resuming" not in scratch.snakemake(LEADERBOARD)


def test_a_full_disk_leaves_nothing_that_is_trusted(unbroken, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    scratch = unbroken.copy(tmp_path / "copy")
    output = scratch.snakemake(
        HOLDOUT, "--forcerun=cuties_features", fails=True, python=REAL, preexec_fn=limit_file_size
    )
    assert "\nerror: " in output
    assert scratch.ran(HOLDOUT, "--forcerun=cuties_split") == {"cuties_split/train"}
    assert contents(scratch) == contents(unbroken)


def test_code_edited_during_a_run_is_not_cached_under_the_old_name(empty):
    process = empty.start(LEADERBOARD, python=REAL)
    wait_until(lambda: any(empty.root.glob("results/logs/robots_practice/*")))
    empty.change("robots/missions.py")
    assert "was edited during the run" in process.communicate()[0]
    assert not any(name.startswith("robots_missions") for name in empty.records())
