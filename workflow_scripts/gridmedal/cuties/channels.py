"""Name the feature channels, in the order of `features.py`, and say what a mirror does to them.

To check a change: `snakemake results/cuties/features/train`.
"""

from gridmedal.errors import UserError

SUB_BLOCK_NAMES = tuple(f"{row}_{column}" for row in ("top", "middle", "bottom") for column in ("left", "mid", "right"))
COLOUR_NAMES = ("red", "green", "blue")
NAMES = (*SUB_BLOCK_NAMES, *COLOUR_NAMES, "ink")

COLOUR = slice(NAMES.index("red"), NAMES.index("blue") + 1)
INK = NAMES.index("ink")


USE_THE_MIRROR = True
"""Whether training and prediction also see each image mirrored. Features without a mirror image need False."""


def _opposite(name: str) -> str:
    """Only whole words are swapped: `brightness` has no side."""
    opposite = "_".join({"left": "right", "right": "left"}.get(word, word) for word in name.split("_"))
    if opposite not in NAMES:
        raise UserError(
            f"The channel `{name}` has no `{opposite}` for the mirror to swap it with. Add that, or rename it."
        )
    return opposite


MIRRORED = [NAMES.index(_opposite(name) if USE_THE_MIRROR else name) for name in NAMES]
"""The channel that each channel is read from in a mirrored image. The workflow checks this against `features.py`."""
