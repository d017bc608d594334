"""Find each robot's inputs on a holdout grouped by room, then blend small MLPs and boosted trees on them."""

from gridmedal.robots.models.ensemble.blend import predict
from gridmedal.robots.models.ensemble.fitting import fit

__all__ = ["fit", "predict"]
