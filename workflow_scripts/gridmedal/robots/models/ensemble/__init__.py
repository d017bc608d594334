"""Find each robot's inputs on a holdout grouped by room, then blend small MLPs and boosted trees on them.

A *view* is one named array of features. Start reading at `fitting.py`.

To check a change: `gridmedal compare robots --seeds 3`.
"""

from gridmedal.robots.models.ensemble.blend import predict
from gridmedal.robots.models.ensemble.fitting import fit

__all__ = ["fit", "predict"]
