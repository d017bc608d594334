"""Read the task's files."""
