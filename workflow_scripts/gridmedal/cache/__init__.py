"""Artifacts named by what made them, and the running of the stages that make them."""
