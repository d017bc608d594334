"""A recipe's name may go on to choose a seed, a fold or all images: `fast+seed1+fold2of5`."""

import re
from typing import NamedTuple

NAME = r"[A-Za-z0-9_-]{1,60}"
PATTERN = rf"({NAME})(?:\+seed(\d{{1,9}}))?(?:\+fold([1-9]\d?)of([1-9]\d?))?(\+all)?"


class Variant(NamedTuple):
    recipe: str
    seed: int | None = None
    fold: tuple[int, int] | None = None
    """Which fold is held out, counted from 1, and of how many."""
    all_images: bool = False

    @classmethod
    def named(cls, name: str) -> "Variant":
        match = re.fullmatch(PATTERN, name)
        if not match or (match[3] and not int(match[3]) <= int(match[4]) > 1):
            raise ValueError(f"'{name}' is not a recipe's name, nor one like fast+seed1+fold2of5")
        fold = (int(match[3]), int(match[4])) if match[3] else None
        return cls(match[1], int(match[2]) if match[2] else None, fold, bool(match[5]))

    @classmethod
    def fold_of(cls, split: str) -> list[int] | None:
        """The reverse of `split`."""
        return None if split == "train" else list(cls.named(f"any+{split}").fold or ())

    @property
    def split(self) -> str:
        """The label of the job that draws its holdout."""
        return "fold{}of{}".format(*self.fold) if self.fold else "train"

    def __str__(self) -> str:
        seed = "" if self.seed is None else f"+seed{self.seed}"
        return self.recipe + seed + (f"+{self.split}" if self.fold else "") + "+all" * self.all_images
