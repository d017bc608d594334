"""The size of a contest render."""

CELLS = 128
"""Characters along each side."""
CELL = 10
"""Pixels along each side of a character's cell."""
PIXELS = CELLS * CELL
