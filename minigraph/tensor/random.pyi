# Written by `make generated`.
from minigraph.ops.creation.choosing import bernoulli, multinomial, randint
from minigraph.ops.creation.random import gaussian, uniform

__all__ = ["bernoulli", "gaussian", "multinomial", "randint", "uniform"]
