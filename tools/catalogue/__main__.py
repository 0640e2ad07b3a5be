"""python -m tools.catalogue: rewrites the catalogue. It needs g++, and `make catalogue`'s peers."""

from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from minigraph.core.files import write_whole
from minigraph.formats import paddle_kernels
from minigraph.migration.catalogue import FILE, PaddleOp, PirSchema, Rule
from minigraph.peers import Peer
from tools.catalogue import jobs, kernels, legacy, matching, pir, scope
from tools.interpreters import peer_in

LEGACY_RELEASE = "2.6.2"
PIR_RELEASES = {1: "3.0.0", 2: "3.1.1", 3: "3.2.2", 4: "3.3.1"}
"""By the version of the format that each writes."""


def _paddle(release: str) -> Peer:
    return peer_in(release, jobs.import_paddle, timeout=300)


def _ops() -> Iterator[PaddleOp]:
    with _paddle(LEGACY_RELEASE) as peer:
        protos, on_cpu = peer.call(jobs.legacy_ops), peer.call(jobs.ops_with_a_cpu_kernel)
    earlier = {}
    for version, release in PIR_RELEASES.items():
        with _paddle(release) as peer:
            earlier[version] = pir.Registry(peer.call(jobs.registry_rows), peer.call(jobs.headers))
            on_cpu |= peer.call(jobs.ops_with_a_cpu_kernel)
    newest = earlier.pop(max(earlier))

    for name, pir_names in sorted(matching.pir_names(protos, newest).items()):
        has_cpu_kernel = any(
            n.removeprefix("pd_op.").rstrip("_") in on_cpu for n in [name, *pir_names]
        )
        op = PaddleOp(name, tuple(pir_names), scope.rule_against(name, has_cpu_kernel))
        if op.out_of_scope in (Rule.DISTRIBUTED, Rule.SPARSE):
            yield op
            continue
        old = legacy.schema(protos[name]) if name in protos else None
        schemas: dict[str, PirSchema] = {}
        for each in pir_names:
            schema = newest.schema(each)
            if schema and not _repeats(each, schema, newest):
                schema = pir.with_widths(schema, {v: r.schema(each) for v, r in earlier.items()})
                schemas[each] = newest.spelled(schema, name, old) if old else schema
        yield replace(op, legacy=old, pir=schemas)


def _repeats(name: str, schema: PirSchema, registry: pir.Registry) -> bool:
    """Whether it is for sparse rows, or only does in place what another op does."""
    plain = registry.schema(name.removesuffix("_")) if name.endswith("_") else None
    return name.rstrip("_").endswith("_sr") or replace(schema, in_place={}) == plain


def _kernel_table() -> bytes:
    keys = {}
    for release in (LEGACY_RELEASE, *PIR_RELEASES.values()):
        with _paddle(release) as peer:
            keys[release] = peer.call(jobs.kernel_keys)
    return kernels.table(keys)


def main() -> None:
    ops = list(_ops())
    write_whole(
        {FILE: msgspec.json.Encoder().encode_lines(ops), paddle_kernels.FILE: _kernel_table()}
    )
    for rule, count in Counter(op.out_of_scope for op in ops).most_common():
        print(f"{count:4} {rule or 'in scope'}")


if __name__ == "__main__":
    main()
