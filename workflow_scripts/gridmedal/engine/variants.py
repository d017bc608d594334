"""A recipe's name may go on to choose a seed, a fold or all training examples: `fast+seed1+fold2of5`."""

import re
from typing import NamedTuple

NAME = r"[A-Za-z0-9_-]{1,60}"
PATTERN = re.compile(
    rf"(?P<recipe>{NAME})"
    r"(\+seed(?P<seed>\d{1,9}))?"
    r"(\+fold(?P<fold>[1-9]\d?)of(?P<folds>[1-9]\d?))?"
    r"(?P<all>\+all)?"
)
USUAL_HOLDOUT = "train"


class Variant(NamedTuple):
    recipe: str
    seed: int | None = None
    fold: tuple[int, int] | None = None
    """Which fold is held out, counted from 1, and of how many."""
    all_examples: bool = False

    @classmethod
    def parse(cls, name: str) -> "Variant":
        not_a_name = ValueError(f"'{name}' is not a recipe's name, nor one like fast+seed1+fold2of5")
        match = PATTERN.fullmatch(name)
        if not match:
            raise not_a_name
        fold = None
        if match["fold"]:
            number, count = int(match["fold"]), int(match["folds"])
            if count < 2 or number > count:
                raise not_a_name
            fold = number, count
        seed = int(match["seed"]) if match["seed"] else None
        return cls(match["recipe"], seed, fold, bool(match["all"]))

    @property
    def fold_label(self) -> str:
        """The label of the job that draws its holdout."""
        return "fold{}of{}".format(*self.fold) if self.fold else USUAL_HOLDOUT

    def __str__(self) -> str:
        parts = [self.recipe]
        if self.seed is not None:
            parts.append(f"seed{self.seed}")
        if self.fold:
            parts.append(self.fold_label)
        if self.all_examples:
            parts.append("all")
        return "+".join(parts)


def fold_of_label(label: str) -> list[int] | None:
    """Undo `Variant.fold_label`."""
    if label == USUAL_HOLDOUT:
        return None
    return [int(number) for number in label.removeprefix("fold").split("of")]
