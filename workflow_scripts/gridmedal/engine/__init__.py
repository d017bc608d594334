"""What a task is, its configuration, and how to ask the workflow for a job. Nothing here names a task."""
