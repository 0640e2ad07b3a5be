"""Seeds of the functions of each element alone."""

from tools.mutants.seeds.data import Arguments, of

SEEDS: dict[str, list[Arguments]] = {
    "elementwise_fmax elementwise_fmin": [{}, {"Y": of(3)}],
    "logit": [{"eps": 0.0}, {"eps": 0.25}],
    "round": [{}, {"decimals": 1}, {"decimals": -1}],
}
