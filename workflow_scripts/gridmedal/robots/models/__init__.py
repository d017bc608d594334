"""Kinds of model. Each module has `fit` and `predict`; see `docs/extending.md`."""
