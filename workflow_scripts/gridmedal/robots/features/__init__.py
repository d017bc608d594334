"""Groups of features. Each module has `compute(table)`, and is cached as a stage of its own."""
