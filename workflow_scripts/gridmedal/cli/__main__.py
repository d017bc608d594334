"""`python -m gridmedal.cli`."""

from gridmedal.cli import main

main()
