"""Kinds of model, by the name in a recipe's `model`; see `docs/extending.md`."""
