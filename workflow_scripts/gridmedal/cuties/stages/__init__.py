"""One module a rule, named as the rule. Each has `run(out, ...)`."""
