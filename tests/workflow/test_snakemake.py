"""What people know of Snakemake keeps working, and the console is short."""

import re

import pytest

from docs.draw_rules import rule_edges
from samples import DOCS
from scratch import HOLDOUT, LEADERBOARD


def test_the_console(scratch):
    scratch.configure(robots_recipes={"trees": {"iterations": 2}})
    lines = scratch.snakemake(LEADERBOARD).splitlines()
    assert len(lines) < 15 and "robots_train trees_all: settings changed (recipe.iterations)" in lines
    score = rf"leaderboard_b [\d.]+ \(95 % interval [\d.]+ to [\d.]+\), recipe trees, practice data: {LEADERBOARD}"
    assert re.fullmatch(score, lines[-1])
    assert "Job stats" in max(scratch.root.glob(".snakemake/log/*")).read_text()
    again = scratch.gridmedal("run", LEADERBOARD) + scratch.errors
    assert "Nothing to be done" in again and again.splitlines()[-1] == lines[-1]
    assert "Building DAG" in scratch.snakemake(LEADERBOARD, "--verbose")


def test_after_fast_on_a_gpu_the_console_mentions_large(scratch):
    assert "large" not in scratch.snakemake(HOLDOUT)
    for record in scratch.root.glob("results/cache/cuties_train/*/record.json"):
        record.write_text(record.read_text().replace('"device": "cpu"', '"device": "cuda"'))
    assert "cuties_recipe=large" in scratch.snakemake(HOLDOUT).splitlines()[-1]


def test_until_stops_at_a_rule(empty):
    assert {name.partition("/")[0] for name in empty.ran(LEADERBOARD, "--until", "robots_missions")} == {
        "robots_practice", "robots_snapshots", "robots_missions",
    }  # fmt: skip


def test_two_targets_may_share_a_stem(scratch):
    with (scratch / "rules/robots.smk").open("a") as rules:
        rules.write(
            'score = made_by("robots_score", recipe=chosen, split="b")\n'
            'show("robots/leaderboard_b.parquet", score, file="table.parquet")\n'
        )
    scratch.snakemake(LEADERBOARD, "results/robots/leaderboard_b.parquet")
    assert (scratch / "results/robots/leaderboard_b.parquet").read_bytes().startswith(b"PAR1")
    assert b'"score"' in (scratch / LEADERBOARD).read_bytes()


def test_forcing_a_rule_whose_inputs_were_removed(scratch):
    for path in scratch.root.glob("results/cache/robots_features/*/table.parquet"):
        path.unlink()
    assert "Nothing to be done" in scratch.snakemake(LEADERBOARD)
    assert scratch.ran(LEADERBOARD, "-R", "robots_train") == {
        "robots_features/train_published",
        "robots_features/b_published",
        "robots_train/trees_all",
    }


def test_a_profile_of_ones_own(scratch):
    scratch.write("mine/config.yaml", "cores: 1")
    own = (HOLDOUT, LEADERBOARD, "--workflow-profile", "mine")
    assert scratch.ran(*own) == set()
    scratch.change("robots/scoring/metric.py")
    assert scratch.ran(*own) == {"robots_score/trees_b"}
    assert "Nothing to be done" in scratch.snakemake(*own)


def test_every_rule_has_a_line_of_help(built):
    lines = [line for line in built.snakemake("--list-rules").splitlines() if not line.startswith("Using")]
    assert len(lines) > 50 and all(re.fullmatch(r"\w+ \(.{10,}\)", line) for line in lines)


def test_the_manuals_picture_has_the_rules_edges(empty):
    drawn = set(re.findall(r"(\w+) --> (\w+)", (DOCS / "architecture.md").read_text()))
    assert drawn == rule_edges(empty.root) and ("cuties_features", "cuties_split") in drawn


def test_a_built_project_has_a_whole_dag(scratch):
    assert "cuties_replica" in scratch.snakemake(HOLDOUT, "--dag")


@pytest.mark.parametrize(("options", "lifted"), [((), True), (("--max-jobs-per-timespan=50/1s",), False)])
def test_a_local_run_has_no_limit_on_job_starts_but_the_users_own(scratch, options, lifted):
    snakefile, report = scratch / "Snakefile", "print('lifted', workflow.scheduler.job_rate_limiter is None)"
    snakefile.write_text(snakefile.read_text().replace("hooks.finish()", report))
    (scratch / HOLDOUT).unlink()
    assert f"lifted {lifted}" in scratch.snakemake(HOLDOUT, *options)
