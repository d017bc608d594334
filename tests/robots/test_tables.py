import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import plain_robots
from gridmedal.robots.data import parquet
from gridmedal.robots.missions import PHRASINGS
from gridmedal.robots.model import feature_names, matrix
from gridmedal.robots.scoring.drawing import bfs_path
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.world import Action, Subgoal
from samples import VIEWS, room, shared, table_of

THINGS = [[thing, colour] for thing in (5, 6, 7, 11) for colour in range(6)]
NAMES = {
    f"{c} {o}": [n, plain_robots.COLOURS.index(c)]
    for o, n in plain_robots.OBJECTS.items()
    for c in plain_robots.COLOURS
}
PUT = "put the red ball next to the blue box"


@st.composite
def snapshots(draw):
    """Crowded rooms and bare ones, with targets that may be absent or walled off."""
    things = draw(st.permutations(THINGS))[: draw(st.sampled_from([0, 8, 14, 20, 24]))]
    floor = draw(st.permutations([[10, 0], *things, *[[1, 0]] * (35 - len(things))]))
    x, y = draw(st.permutations(list(NAMES)))[:2]
    mission = draw(st.sampled_from(list(PHRASINGS))).replace("X", x).replace("Y", y)
    carrying = draw(st.sampled_from([None, NAMES[x], NAMES[y], [11, 3]]))
    snapshot = room("", mission, draw(st.integers(0, 3)), draw(st.integers(0, 5)), carrying)
    for row in range(6):
        snapshot["image"][row + 1][1:7] = floor[6 * row : 6 * row + 6]
    return snapshot


def assert_agrees_with_plain_python(rows):
    table = table_of(rows, ("published", "planes"))
    assert matrix(table, feature_names(table, "published.")).tolist() == [plain_robots.features(row) for row in rows]
    planes = np.hstack([table["planes.maps"], table["planes.constants"].repeat(64, axis=1)]).reshape(-1, 26, 8, 8)
    assert (planes == [plain_robots.planes(row) for row in rows]).all()


@given(st.lists(snapshots(), min_size=1, max_size=8))
def test_features_and_planes_agree_with_plain_python(rows):
    assert_agrees_with_plain_python(rows)


def test_they_agree_on_simulated_episodes_too(followers):
    assert_agrees_with_plain_python(json.loads((followers / "public/train/observations.json").read_bytes()))


@given(st.lists(snapshots(), min_size=2, max_size=4))
def test_a_row_does_not_depend_on_its_neighbours(rows):
    together, alone = table_of(rows, VIEWS), table_of(rows[-1:], VIEWS)
    assert all(np.array_equal(together[name][-1:], alone[name]) for name in alone)


@pytest.mark.parametrize(
    ("snapshot", "subgoal", "distance", "actions"),
    [
        (room("R..t.o"), Subgoal.TOKEN, 2, [Action.RIGHT]),
        (room("R..t.o", robot=1), Subgoal.REACH, 6, [Action.DOWN, Action.RIGHT]),
        (room("Ro", "take the red ball"), Subgoal.PICK, 0, [Action.RIGHT]),
        (room("Ro", PUT, direction=3), Subgoal.PICK_FOR_PUT, 0, [Action.PICK_UP]),
        (room("R.x", PUT, direction=3, carrying=[6, 0]), Subgoal.DROP, 0, [Action.DROP]),
        (room("R#o #"), Subgoal.REACH, 30, []),
        (room("R"), Subgoal.REACH, 30, []),
    ],
)
def test_hand_worked_rooms(snapshot, subgoal, distance, actions):
    table = table_of([snapshot])
    assert (table["subgoal"][0], table["distance"][0]) == (subgoal, distance)
    assert np.flatnonzero(shortest_actions(table)[0]).tolist() == actions
    assert len(bfs_path(table, 0)) == distance % 30 + 1


def test_the_real_rows_get_the_right_subgoals():
    rows = [row["observation"] for row in json.loads(shared("robots/real_rows.json").read_bytes())]
    assert table_of(rows)["subgoal"].tolist() == [0, 1, 2, 0, 0, 0, 3, 3, 0]
    assert_agrees_with_plain_python(rows)


def test_tables_survive_parquet(tmp_path):
    table = table_of([room("R.o"), room("t.R")], ("planes", *VIEWS))
    parquet.save(tmp_path, table)
    loaded = parquet.load([tmp_path])
    assert all(np.array_equal(loaded[name], v) and loaded[name].dtype == v.dtype for name, v in table.items())
