"""The contest's notebook, made from the code that the workflow runs."""
