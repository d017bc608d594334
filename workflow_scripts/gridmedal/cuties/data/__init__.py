"""Read and write the task's files."""
