"""Any torch net as a model: a file with `build(inputs, **settings)`."""
