"""Simulated rooms and robots. It shares no rule or constant with the code that learns from them."""
