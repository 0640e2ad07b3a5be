"""Seeds of the training ops."""

from tools.mutants.seeds.data import MATRIX, ONE, Arguments, Data

_SINGLES = Data((2, 3), "float32")
_ADAM: Arguments = {"LearningRate": ONE, "Beta1Pow": ONE, "Beta2Pow": ONE}
_SINGLE_STATE: Arguments = {"Moment1": _SINGLES, "Moment2": _SINGLES}

SEEDS: dict[str, list[Arguments]] = {
    "adam": [_ADAM, _ADAM | {"amsgrad": True, "Moment2Max": MATRIX}, _ADAM | _SINGLE_STATE],
    "sgd": [{"LearningRate": ONE}],
}
