"""Plants migration bugs one at a time, and reports which the tests catch. See docs/mutants.md."""
