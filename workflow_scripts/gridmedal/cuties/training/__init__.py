"""The machinery of a training step."""
