"""Which PIR ops stand for which legacy op."""

import re
from collections import defaultdict
from collections.abc import Collection

from tools.catalogue.pir import Registry

# The translator has code of its own for these, which its table of names does not show.
_ALSO = {
    "conditional_block": "if",
    "fill_constant": "full_with_tensor",
    "lod_array_length": "array_length",
    "lookup_table": "lookup_table",
    "matrix_rank": "matrix_rank_tol",
    "read_from_array": "array_read",
    "repeat_interleave": "repeat_interleave_with_tensor_index",
    "set_value": "set_value_with_tensor",
    "split": "split_with_num",
    "tril_triu": "tril triu",
    "write_to_array": "array_write",
}
_GRADIENT = re.compile(r".*_grad(_s[pr])?_?|.*_grad_add_to_?|.*_bwd(_.*)?")
_FORWARD = {"pd_op.fused_linear_param_grad_add"}


def pir_names(legacy_names: Collection[str], registry: Registry) -> dict[str, list[str]]:
    """For every op of the catalogue, by its name there."""
    variants = defaultdict(list)
    for name in sorted(registry.names, key=lambda name: (len(name), name)):
        if name in _FORWARD or not _GRADIENT.fullmatch(name):
            variants[_stem(name)].append(name)
    found = {}
    for legacy in legacy_names:
        own = [registry.translated(legacy), *(f"pd_op.{n}" for n in _ALSO.get(legacy, "").split())]
        found[legacy] = [name for each in own for name in variants.get(_stem(each), [])]
    taken = {name for names in found.values() for name in names}
    return found | {names[0]: names for names in variants.values() if names[0] not in taken}


def _stem(name: str) -> str:
    """Without what says that it works in place, or on which kind of sparse tensor."""
    return re.sub(r"(_coo|_csr|_dense)+(?=_sp$)|_sr$", "", name.rstrip("_"))
