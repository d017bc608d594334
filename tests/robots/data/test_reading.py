import json
import shutil

import pytest

from gridmedal.errors import UserError
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.actions import read_actions
from gridmedal.robots.data.layout import Layout
from gridmedal.robots.data.origin import data_kind
from gridmedal.robots.missions import PHRASINGS, parse_mission
from samples import room, shared, table_of


def with_cell(cell, row=3, column=4):
    snapshot = room("R.o")
    snapshot["image"][row][column] = cell
    return snapshot


def test_missions_as_people_type_them():
    clean = parse_mission("put the grey key next to the red box")
    assert clean == (2, 8, 5, 5, 7, 0)
    assert parse_mission("  Put the GRAY  key next to\tthe red box. ") == clean


@pytest.mark.parametrize("text", list(PHRASINGS))
def test_each_listed_phrasing_is_itself(text):
    assert parse_mission(text.replace("X", "red key").replace("Y", "blue box"))[1] == list(PHRASINGS).index(text)


@pytest.mark.parametrize(
    ("typed", "means"),
    [
        ("place the red ball next to the blue key", "put the red ball next to the blue key"),
        ("move a red ball beside a blue key", "put the red ball beside the blue key"),
        ("move towards the green box", "move toward the green box"),
        ("go to a yellow key", "go to the yellow key"),
        ("find the red key and stand beside it", "find the red key and stand next to it"),
        ("pick the grey ball up!", "pick up the grey ball"),
    ],
)
def test_new_combinations_count_as_the_nearest_phrasing(typed, means):
    assert parse_mission(typed) == parse_mission(means) is not None


@pytest.mark.parametrize(
    "text",
    [
        "pick up the key",
        "put the red ball on the blue key",
        "move the red key",
        "take the red key to the blue box",
        "",
        "go to the X",
        "go to the pink ball",
        "put the red ball",
        "do not take the red key",
    ],
)
def test_a_mission_is_never_guessed(text):
    with pytest.raises(UserError, match=r"rows\.json, row 1 .*`mission`"):
        table_of([room("R"), room("R", text)])


@pytest.mark.parametrize(
    ("snapshot", "field"),
    [
        (room("R", robot=6), "robot_id"),
        (room("R", direction=True), "direction"),
        (room("R", carrying=[2, 0]), "carrying"),
        (room("R", None), "mission"),
        ({k: v for k, v in room("R").items() if k != "carrying"}, "carrying"),
        (room("R") | {"image": room("R")["image"][:7]}, "image"),
        (room("RR"), "exactly one robot"),
        (room("Roo"), "more than once"),
        (with_cell([3, 0]), r"image\[3\]\[4\]"),
        (with_cell([6, 6]), r"image\[3\]\[4\]"),
        (with_cell([6.5, 0]), r"image\[3\]\[4\]"),
        (with_cell([1, 0], row=0), "border"),
    ],
)
def test_a_bad_snapshot_is_named(snapshot, field):
    with pytest.raises(UserError, match=rf"rows\.json, row 1 .*{field}"):
        table_of([room("R"), snapshot])


def test_json_with_a_byte_order_mark_and_meaningless_colours(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([with_cell([1, 5])], indent=2), "utf-8-sig", newline="\r\n")
    assert (snapshots.read(tmp_path / "a.json")["colours"] == table_of([room("R.o")])["colours"]).all()


def test_nested_actions_are_flattened(tmp_path):
    (tmp_path / "a.json").write_text("[[0, [5]], [], 3]")
    assert read_actions(tmp_path / "a.json", 3).tolist() == [0, 5, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1]", "1 actions for 2 snapshots"),
        *((f"[1, {value}]", "row 1") for value in ("true", "2.0", '"2"', "6", "-1", "null", "{}")),
        ("[1, NaN]", "malformed"),
        ('{"a": 1}', "must hold a list"),
        ("[1, 2", "truncated"),
        pytest.param("[" * 100_000 + "]" * 100_000, "nested", id="deep"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
)
def test_actions_that_the_grader_rejects(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(UserError, match=rf"a\.json.*{message}"):
        read_actions(tmp_path / "a.json", 2)


def test_the_three_layouts(followers, tmp_path):
    for part in ("public", "private"):
        shutil.copytree(followers / part, tmp_path / "grader", dirs_exist_ok=True)
    for split in ("train", "test_public"):
        shutil.copytree(followers / "public/train", tmp_path / "contestant" / split)
    (tmp_path / "contestant/train/labels.json").touch()
    for root in (followers, tmp_path / "grader"):
        assert Layout(root).answers("b").name == "test_leaderboard_b_answers.json"
    contestant = Layout(tmp_path / "contestant")
    assert contestant.answers("train") and contestant.snapshots("public")
    assert not contestant.answers("public") and not contestant.snapshots("a")
    with pytest.raises(UserError, match="There are both"):
        Layout(tmp_path).snapshots("train")


@pytest.mark.parametrize(
    ("first", "rows", "kind"), [(0, 60_000, "official"), (1, 60_000, "user-supplied"), (0, 9, "user-supplied")]
)
def test_official_data_is_known_by_its_counts_and_first_row(tmp_path, monkeypatch, first, rows, kind):
    monkeypatch.chdir(tmp_path)
    snapshot = json.loads(shared("robots/real_rows.json").read_bytes())[first]["observation"]
    (tmp_path / "train").mkdir()
    (tmp_path / "train/observations.json").write_text(json.dumps([snapshot, *[{}] * (rows - 1)]))
    assert data_kind(Layout(tmp_path)) == kind
