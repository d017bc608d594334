"""The metric, and submissions."""
