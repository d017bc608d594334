"""Robot Chasing: predict a gridworld robot's next action."""
