"""What every layer speaks of: dtypes, shapes, places, seeds and errors."""
