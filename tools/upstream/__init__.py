"""`make upstream`: the op tests of a Paddle checkout, on minigraph and then on Paddle."""
