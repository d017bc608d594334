"""Figures from IOAI Training's write-up and the contest's public leaderboard. They hold for the official data only."""

BLOCKS_AND_INK_RULE = {"true labels": (0.233, 0.994), "reference_quick": (0.171, 0.792), "reference": (0.197, 0.903)}
LEADERBOARD_BEST = 0.921
