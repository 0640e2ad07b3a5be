"""Having one release build a case or a program, save it, load it again and run it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.peers import Returned
from minigraph.testing import routes
from minigraph.testing.bfloat16 import as_array
from minigraph.testing.op_case import OpCase
from minigraph.testing.subjects import forms
from minigraph.testing.subjects.agreement import difference, type_difference
from minigraph.testing.subjects.script import Code, Writer, call
from minigraph.testing.subjects.subject import Subject
from tools.interpreters import peer_in
from tools.models.small_flow import FEED
from tools.recordings import programs
from tools.recordings.archive import VERSIONS, Recording, graph_name


def of_case(subject: Subject, name: str, case: OpCase) -> Recording | None:
    """None unless Paddle's answers are the case's; `make peers` looks into those that are not.

    No reader of ours has a say in that. Paddle leaves some outputs unset, so it may have only the
    first slot's.
    """
    try:
        ours = routes.build_legacy(case).run(CPUPlace())
    except ValueError:  # a default may not suit the case's data
        return None
    case = replace(case, expected=ours)  # whose dtypes are declared; a reference may give doubles
    is_random = case.is_random and not case.attrs.get("is_test")
    differs = type_difference if is_random else difference
    every, first = forms.fetched(case, None), case.output_names(next(iter(case.output_slots)))
    for names in [every] if every == first else [every, first]:
        if made := _saved(subject, name, case, names):
            if not any(differs(x, ours[n]) for n, x in zip(names, made.answers, strict=True)):
                return made._replace(is_random=is_random)
            subject.distrust_worker()
    return None


def _saved(subject: Subject, name: str, case: OpCase, names: Sequence[str]) -> Recording | None:
    writer = Writer(subject.facts.routes[0], "cpu")
    # Or else its variables' names would depend on what the worker ran before.
    writer.line("paddle.utils.unique_name.switch()")
    writer.line(programs.WITHOUT_CALL_STACKS)
    try:
        inputs, outputs = forms.build(writer, case)
    except NotImplementedError:  # control flow, which the programs have
        return None
    if not outputs.keys() >= set(names):
        return None
    with TemporaryDirectory() as folder:
        prefix, exe = f"{folder}/model", Code("exe")
        interface = list(inputs.values()), [outputs[name] for name in names]
        writer.line(call("paddle.static.save_inference_model", prefix, *interface, exe))
        load = call("paddle.static.load_inference_model", prefix, exe)
        writer.line(f"main, names, fetch = {load}")
        writer.line("feed = {name: feed[name] for name in names}")
        answer = subject.run(writer.script(case.feed, "fetch"))
        if not isinstance(answer, Returned):
            return None
        return _collected(subject.facts.name, name, folder, case.feed, answer.value)


def of_programs(release: str) -> Iterator[Recording]:
    # Paddle 2 lists a block's variables in the order of a set of their names.
    with peer_in(release, programs.start, 60, env={"PYTHONHASHSEED": "0"}) as peer:
        for name in programs.PROGRAMS:
            if name == "rare_attributes" and VERSIONS[release]:
                continue
            with TemporaryDirectory() as folder:
                answer = peer.run(programs.save, name, f"{folder}/model")
                if not isinstance(answer, Returned):
                    raise SystemExit(f"Paddle {release} cannot save and run {name}: {answer}")
                yield _collected(release, f"{name}/0", folder, FEED, answer.value)


def _collected(
    release: str,
    name: str,
    folder: str,
    feed: Mapping[str, HostArray],
    answers: Sequence[HostArray],
) -> Recording:
    graph, weights = Path(folder, graph_name(release)), Path(folder, "model.pdiparams")
    held = weights.read_bytes() if weights.exists() else b""
    return Recording(release, name, graph.read_bytes(), held, feed, list(map(as_array, answers)))
