"""Each step draws one expression, with wide attributes. Paddle decides whether it is valid."""
