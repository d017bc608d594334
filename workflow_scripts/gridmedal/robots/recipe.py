"""Settings of robot models that have none beside them. A class here is found by the names that its `model` takes.

Editing this file retrains every model that uses it, so a model that learns is better off with its own class.
"""

from typing import Literal

from gridmedal.common.settings import Settings


class Rule(Settings):
    """Nothing is learnt."""

    model: Literal["always_up", "shortest_path"]
    features: tuple[str, ...] = ()
    deterministic: bool = True
