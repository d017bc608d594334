"""Names of the feature channels, and what a mirror does to them."""

SUB_BLOCK_NAMES = tuple(f"{row}_{column}" for row in ("top", "middle", "bottom") for column in ("left", "mid", "right"))
COLOUR_NAMES = ("red", "green", "blue")
NAMES = (*SUB_BLOCK_NAMES, *COLOUR_NAMES, "ink")

COLOUR = slice(NAMES.index("red"), NAMES.index("blue") + 1)
INK = NAMES.index("ink")


def _opposite(name: str) -> str:
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


MIRRORED = [NAMES.index(_opposite(name)) for name in NAMES]
"""The channel that each channel is read from in a mirrored image."""
