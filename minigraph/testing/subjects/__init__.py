"""Running op cases in a real Paddle, the subject, and judging its answers."""
