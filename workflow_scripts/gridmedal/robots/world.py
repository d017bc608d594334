"""The task's vocabulary."""

from enum import IntEnum

SIZE = 8
ROBOTS = 6
COLOURS = ("red", "green", "blue", "purple", "yellow", "grey")


class Thing(IntEnum):
    EMPTY = 1
    WALL = 2
    KEY = 5
    BALL = 6
    BOX = 7
    ROBOT = 10
    TOKEN = 11


class Action(IntEnum):
    """The four moves are also the four directions."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3
    PICK_UP = 4
    DROP = 5


class Family(IntEnum):
    GO = 0
    PICK = 1
    PUT = 2


class Subgoal(IntEnum):
    TOKEN = 0
    REACH = 1
    PICK = 2
    PICK_FOR_PUT = 3
    DROP = 4


OBJECTS = (Thing.KEY, Thing.BALL, Thing.BOX)
PORTABLE = (*OBJECTS, Thing.TOKEN)
MOVES = (Action.UP, Action.DOWN, Action.LEFT, Action.RIGHT)
STEPS = (-SIZE, SIZE, -1, 1)
"""What each move adds to a cell's number, which is row × 8 + column."""
