"""Seeds of the ops that reduce, sort, scan or contract."""

import math

from tools.mutants.seeds.data import Arguments, of

SEEDS: dict[str, list[Arguments]] = {
    "addmm": [{"Input": of(2, 4), "Y": of(3, 4)}],
    "arg_min norm": [{"axis": 0}],
    "bmm": [{"X": of(2, 3, 4), "Y": of(2, 4, 5)}],
    "cumprod": [{"dim": 1}],
    "einsum": [
        {"Operands": [of(2, 3), of(3, 4)], "equation": "ij,jk->ik"},
        {"Operands": [of(), of()], "equation": ",->"},
    ],
    "frobenius_norm logsumexp reduce_amax reduce_amin reduce_min reduce_prod": [{"X": of(2, 3, 4)}],
    "mv": [{"Vec": of(3)}],
    "p_norm": [{}, {"porder": 0.0}, {"porder": math.inf}],
    "searchsorted": [{}, {"SortedSequence": of(3), "Values": of()}],
    "unique": [{"is_sorted": True}, {"X": of(6)}],
}
