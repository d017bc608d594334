"""Scores from IOAI Training's write-up and the task's authors. They hold for the official data only."""

SCORES = {
    "random_holdout": {"trees": 63.8, "trees_per_robot": 61.1, "egocentric": 64.8, "reference": 66.5},
    "leaderboard_a": {"always_up": 20.81, "trees": 61.7, "reference": 63.2, "authors": 72.03},
    "leaderboard_b": {"always_up": 20.58, "trees": 61.9, "reference": 62.2, "authors": 71.14},
}
ASSUMED_MAX = 64.0
"""The ranking's Max is not published. This is the write-up's guess, so normalised points are indicative."""
