"""Runs, comparisons and sweeps."""
