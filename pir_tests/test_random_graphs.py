"""Random graphs, with fan-out, rewrites, loops and branches, give the same bits by every route."""

from hypothesis import given
from random_graphs import by_api, by_api_and_assign, by_append_op, graphs

from minigraph import pir, static
from minigraph.pir_utils import IrGuard, OldIrGuard
from minigraph.verify.compare import bit_difference


def built(graph, guard, apply):
    with guard(), static.program_guard(program := static.Program(), static.Program()):
        inputs, pool = graph.build(apply)
    program.random_seed = 7
    return program, inputs, pool


def differentiated(graph, program, inputs, pool):
    gradients = static.gradients([pool[i] for i in graph.targets], inputs)
    fetches = {f"value {i}": value for i, value in enumerate(pool)}
    return program, fetches | {f"x{i}@GRAD": g for i, g in enumerate(gradients) if g is not None}


def translated(program, fetches):
    result, values = pir.translate(program)
    return result, {name: values[fetch] for name, fetch in fetches.items()}


def reparsed(program, fetches):
    result = pir.parse(str(program))
    assert str(result) == str(program)
    old, new = ([v for op in p.global_block().ops for v in op.results()] for p in (program, result))
    twins = dict(zip(old, new, strict=True))
    return result, {name: twins[fetch] for name, fetch in fetches.items()}


def translated_before_backward(graph):
    program, inputs, pool = built(graph, OldIrGuard, by_append_op)
    result, values = pir.translate(program)
    return differentiated(graph, result, [values[v] for v in inputs], [values[v] for v in pool])


@given(graphs())
def test_every_route_gives_the_bits_of_native_pir(graph):
    native = differentiated(graph, *built(graph, IrGuard, by_api))
    legacy = differentiated(graph, *built(graph, OldIrGuard, by_append_op))
    rewriting = differentiated(graph, *built(graph, IrGuard, by_api_and_assign))
    in_pir = translated(*legacy)
    routes = {
        "legacy": legacy,
        "legacy, through the API": differentiated(
            graph, *built(graph, OldIrGuard, by_api_and_assign)
        ),
        "legacy, cloned": (legacy[0].clone(), legacy[1]),
        "translated": in_pir,
        "translated, then differentiated": translated_before_backward(graph),
        "translated, printed and parsed": reparsed(*in_pir),
        "translated and back": translated(*in_pir),
        "PIR with rewrites": rewriting,
        "PIR with rewrites, cloned": (rewriting[0].clone(), rewriting[1]),
        "PIR with rewrites, to legacy": translated(*rewriting),
        "PIR to legacy and back": translated(*translated(*native)),
    }

    def results(program, fetches):
        wanted = [fetches[name] for name in native[1]]
        return static.Executor().run(program, graph.feed(), wanted, scope=static.Scope())

    expected = results(*native)
    for route, (program, fetches) in routes.items():
        for name, got, want in zip(native[1], results(program, fetches), expected, strict=True):
            difference = bit_difference(got, want)
            assert not difference, f"{route}: {name}: {difference}\n\n{program}\n\n{native[0]}"
