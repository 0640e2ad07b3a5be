"""Pure array functions over NumPy or CuPy, each with the rule that gives its result type."""
