"""Two AI-olympiad tasks, from raw files to scores. Every stage imports this file, so it stays empty."""
