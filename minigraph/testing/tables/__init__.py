"""An op's cases, written once as a table, and every check that runs from them."""
