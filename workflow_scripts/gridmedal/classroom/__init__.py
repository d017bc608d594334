"""Split a task's data into what a class gets and the key that grades it."""
