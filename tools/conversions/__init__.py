"""Random programs that Paddle saves, converted and then run in Paddle: `make conversions`."""
