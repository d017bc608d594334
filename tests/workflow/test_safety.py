"""Nothing is lost, and nothing false is shown."""

import json
import shutil

import pytest

from scratch import HOLDOUT, LEADERBOARD, change_a_byte

MODEL, AUDIT = "results/robots/practice_model.safetensors", "results/robots/audit.md"
PREDICTIONS = "results/robots/practice_predictions_b.json"
GROUP = """
    import sys
    from pathlib import Path

    sys.path.append(str(Path.cwd().parent / "elsewhere"))
    import beside
    import far_away


    def compute(table):
        offset = int(Path(__file__).with_name("offset.txt").read_text())
        return {"x": (table["direction"] + beside.A + far_away.B + offset) % 4}
"""


def kept(scratch):
    return {path.name: path.read_bytes() for path in scratch.root.glob("results/kept/**/*") if path.is_file()}


def artifact(scratch, rule):
    shown = "cuties/records/holdout.json" if rule.startswith("cuties") else "robots/records/leaderboard_b.json"
    names = json.loads((scratch / "results" / shown).read_bytes())["records"]
    return scratch / "results/cache" / next(name for name in names if name.startswith(rule))


def test_a_users_own_files_are_kept(scratch):
    features = "results/cuties/features/train"
    scratch.snakemake(AUDIT, features)
    audit = (scratch / AUDIT).read_bytes()
    own = {AUDIT: audit + b"My note.", MODEL: b"my own model", f"{features}/notes.txt": b"mine"}
    for path, content in own.items():
        (scratch / path).write_bytes(content)
    (scratch / features / "index.parquet").unlink()
    output = scratch.snakemake(AUDIT, LEADERBOARD, features)
    assert sorted(kept(scratch).values()) == sorted(own.values()) and (scratch / AUDIT).read_bytes() == audit
    assert all(f"Kept {path} as results/kept/" in output for path in own)


def test_without_the_cache_the_only_model_stays(scratch):
    model = (scratch / MODEL).read_bytes()
    shutil.rmtree(scratch / "results/cache")
    scratch.snakemake(AUDIT)
    assert (scratch / MODEL).read_bytes() == model and not kept(scratch)
    scratch.snakemake(AUDIT, "--config", "robots_recipe=always_up")
    assert not (scratch / MODEL).exists() and kept(scratch)["practice_model.safetensors"] == model


def test_a_forced_training_with_other_bytes_leaves_the_earlier_model(scratch, monkeypatch):
    scratch.edit(
        "robots/models/trees.py", '"random_state": recipe.seed}', '"max_depth": int(os.environ["GRIDMEDAL_DEPTH"])}'
    )
    scratch.edit("robots/models/trees.py", "from pathlib", "import os\nfrom pathlib")
    monkeypatch.setenv("GRIDMEDAL_DEPTH", "1")
    scratch.snakemake(LEADERBOARD, PREDICTIONS)
    first = (artifact(scratch, "robots_train") / "model.safetensors").read_bytes()
    monkeypatch.setenv("GRIDMEDAL_DEPTH", "5")
    assert "robots_score/trees_b" in scratch.ran(LEADERBOARD, "-R", "robots_train")
    assert not (scratch / PREDICTIONS).exists(), "it came from the earlier model"
    scratch.gridmedal("clean")
    (earlier,) = scratch.root.glob("results/cache/robots_train/*.earlier-*")
    assert (earlier / "model.safetensors").read_bytes() == first
    scratch.gridmedal("clean", "--model", earlier.name)
    assert not earlier.exists() and "Nothing to be done" in scratch.snakemake(LEADERBOARD)


def test_clean_removes_only_what_the_workflow_wrote(scratch):
    (old,) = set(scratch.root.glob("results/cache/cuties_features/train-*/")) - {
        artifact(scratch, "cuties_features/tr")
    }
    own = ["results/cache/mine/inner/a.txt", "results/cache/robots_score/mine/a.txt", old / "note.txt"]
    for path in own:
        scratch.write(path, "mine")
    backup = shutil.copytree(old, old.with_name("backup"))
    scratch.gridmedal("clean")
    assert all((scratch / path).read_text() == "mine" for path in own) and (backup / "features-0000.npy").exists()
    assert [path.name for path in old.iterdir()] == ["note.txt"]


def test_a_changed_byte_is_found_and_rebuilt(scratch):
    shown = (scratch / LEADERBOARD).read_bytes()
    change_a_byte(artifact(scratch, "robots_score") / "leaderboard_b.json")
    change_a_byte(artifact(scratch, "cuties_features/train") / "features-0000.npy")
    (scratch / LEADERBOARD).unlink()
    assert scratch.ran(HOLDOUT, LEADERBOARD) == {"robots_score/trees_b", "cuties_features/train"}
    assert (scratch / LEADERBOARD).read_bytes() == shown and "a cached file was damaged" in scratch.output


@pytest.mark.parametrize("up_to_date", ["results/robots/predictions_b.json", HOLDOUT])
def test_any_real_run_withdraws_what_is_stale(scratch, up_to_date):
    scratch.configure(robots_data="own/robots")
    scratch.snakemake(LEADERBOARD, up_to_date)
    (scratch / "own/robots/private/test_leaderboard_b_answers.json").write_text(json.dumps([0] * 300))
    before = scratch.files()
    scratch.snakemake(up_to_date, "--dry-run")
    assert scratch.files() == before
    assert scratch.ran(up_to_date) == set() and f"Withdrew {LEADERBOARD}" in scratch.output
    assert not (scratch / LEADERBOARD).exists() and (scratch / "results/robots/model.safetensors").exists()
    assert "Nothing to be done" in scratch.snakemake(up_to_date)


def test_own_code_and_data_count_wherever_they_lie(scratch):
    files = {
        "workflow_scripts/beside.py": "A = {}",
        "../elsewhere/far_away.py": "B = {}",
        "workflow_scripts/offset.txt": "{}",
    }
    scratch.write("workflow_scripts/mine.py", GROUP)
    for path, text in files.items():
        scratch.write(path, text.format(0))
    scratch.configure(robots_recipes={"trees": {"features": ["mine"]}})
    target = "results/robots/features/train.parquet"
    scratch.snakemake(target)
    first = (scratch / target).read_bytes()
    for path, text in files.items():
        scratch.write(path, text.format(1))
        assert scratch.ran(target) == {"robots_features/train_mine", "robots_table/trees_train"}
        assert path.rpartition("/")[2].removesuffix(".py") in scratch.output
    for path, text in files.items():
        scratch.write(path, text.format(0) + "  # A comment." * path.endswith(".py"))
    assert scratch.ran(target) == set() and (scratch / target).read_bytes() == first
