"""The metric, and what explains a score."""
