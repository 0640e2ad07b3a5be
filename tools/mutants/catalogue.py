"""Every mutant that the registry gives rise to."""

from collections import Counter
from collections.abc import Callable, Iterator

from minigraph.ir.common.definition import Definition
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.migration.inventory import Port, forward_ops
from tools.mutants.gradients import gradient_mutants
from tools.mutants.kernels import kernel_mutants
from tools.mutants.mutant import FRAMEWORK, Mutant
from tools.mutants.rules import rule_mutants
from tools.mutants.streams import stream_mutants


def candidates(is_chosen: Callable[[str], bool]) -> list[Mutant]:
    """Those of the chosen ops. A census then says which of them count."""
    ports = [Port(op) for op in forward_ops(LegacyOp)]
    owners: dict[Definition, str] = {port.legacy: port.legacy.name for port in ports}
    for pir in filter(RULES.__contains__, forward_ops(PirOp)):
        owners[pir] = pir.counterparts[0].name if pir.counterparts else FRAMEWORK
    found = [m for own, op in owners.items() if is_chosen(op) for m in _of_definition(op, own)]
    for port in ports:
        if is_chosen(op := port.legacy.name):
            found += [mutant for kernel in port.kernels for mutant in kernel_mutants(op, kernel)]
    if repeated := [name for name, n in Counter(m.name for m in found).items() if n > 1]:
        raise ValueError(f"two mutants are named {repeated[0]!r}")
    return sorted(found, key=lambda mutant: (mutant.op, mutant.name))


def _of_definition(op: str, definition: Definition) -> Iterator[Mutant]:
    for each in (definition, definition.grad_op):
        if each in RULES:
            yield from rule_mutants(op, each)
    if definition.gradient_rule:
        yield from gradient_mutants(op, definition)
    if definition.signature.is_random:
        yield from stream_mutants(op, definition)
