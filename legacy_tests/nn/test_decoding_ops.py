"""sequence_mask, gather_tree and viterbi_decode. The last one's reference tries every path."""

import itertools
from contextlib import nullcontext

import numpy as np
import pytest

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph import static
from minigraph.nn import functional as F
from minigraph.pir_utils import OldIrGuard
from minigraph.testing import Call, Case, op_cases


def masks(X, out_dtype, maxlen=-1):
    width = int(X.max(initial=0)) if maxlen < 0 else maxlen
    rows = [[position < length for position in range(width)] for length in X.flat]
    return np.array(rows, out_dtype).reshape(*X.shape, width)


LENGTHS = np.int64([[2, 0, -1], [4, 1, 3]])

TestSequenceMask = op_cases(
    "sequence_mask",
    F.sequence_mask,
    Case("up to the longest", X=[3, 0, 2], out_dtype="int64"),
    Case("as floats", X=LENGTHS, out_dtype="float32").onnx(),
    Case("cut short", X=LENGTHS, maxlen=3, out_dtype="bool").onnx(),
    Case("fractions", X=[0.5, 2.5], out_dtype="int32"),
    Case("nan", X=[nan, 1], maxlen=2, out_dtype="int32"),
    Case("0-D", X=np.array(2, "int32"), maxlen=5, out_dtype="uint8"),
    Case(
        "a tensor overrides", X=LENGTHS, MaxLenTensor=np.int32([5]), maxlen=2, out_dtype="int64"
    ).means(maxlen=5),
    Case("an int64 tensor", X=LENGTHS, MaxLenTensor=np.array(3), out_dtype="int64").means(maxlen=3),
    Case("a negative tensor", X=LENGTHS, MaxLenTensor=np.int32([-1]), out_dtype="int64"),
    Case("no width", X=LENGTHS, maxlen=0, out_dtype="int64"),
    Case("beyond what a float32 counts", X=np.int64([]), maxlen=2**24 + 1, out_dtype="bool"),
    Case("no lengths", X=np.int64([]), out_dtype="int64"),
    Call("F.sequence_mask(int32([1, 2]))").gives(np.int64([[1, 0], [1, 1]])),
    Call("F.sequence_mask(int32([1]), int32([2]), 'bool')").gives(np.bool_([[1, 0]])),
    Call("F.sequence_mask(int64([]), 2**31)").raises(ValueError, "must fit in an int32"),
    Call("F.sequence_mask(data([-1], 'int64'), 3)").infers([-1, 3]),
    Call("F.sequence_mask(int32([1]), 2.5)").raises(TypeError, "maxlen"),
    reference=masks,
)


@pytest.mark.parametrize(("given", "width"), [(-1, 4), (-9, 4), (2, 2), (6, 6)])
def test_paddle_2_gets_the_width_itself_and_in_int32(given, width, tmp_path):
    path, executor = tmp_path / "mask", static.Executor()
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        inputs = [static.data("lengths", [2, 3], "int64"), static.data("maxlen", [1], "int64")]
        static.save_inference_model(path, inputs, [F.sequence_mask(*inputs)], executor)
        program, _, _ = static.load_inference_model(path, executor)
    [op] = (op for op in program.global_block().ops if op.type == "sequence_mask")
    feed = {"lengths": LENGTHS, "maxlen": np.int64([given])}
    [saved] = executor.run(program, feed, op.input("MaxLenTensor"))
    np.testing.assert_array_equal(saved, np.int32([width]), strict=True)


def traced(Ids, Parents):
    out = np.zeros_like(Ids)
    for batch, last in np.ndindex(Ids.shape[1:]):
        beam = last
        for time in reversed(range(len(Ids))):
            out[time, batch, last], beam = Ids[time, batch, beam], Parents[time, batch, beam]
    return out


PARENTS = [
    [[0, 0, 0], [0, 0, 0]],
    [[2, 0, 1], [1, 1, 0]],
    [[1, 2, 0], [0, 2, 2]],
    [[2, 2, 1], [1, 0, 2]],
]

TestGatherTree = op_cases(
    "gather_tree",
    F.gather_tree,
    Case("four steps", Ids=(4, 2, 3), Parents=PARENTS),
    Case("one step", Ids=(1, 2, 3), Parents=(1, 2, 3)),
    Case("parents that no beam reaches", Ids=(3, 1, 2), Parents=[[[-1, -1]], [[7, 0]], [[1, 1]]]),
    Case("no sequences", Ids=(2, 0, 2), Parents=(2, 0, 2)),
    Case(Ids=(3, 1, 2), Parents=[[[0, 0]], [[0, 0]], [[0, 2]]]).raises(ValueError, "2 is out of"),
    Case(Ids=(2, 1, 2), Parents=[[[0, 0]], [[0, -1]]]).raises(ValueError, "-1 is out of"),
    Case(Ids=(2, 1, 2), Parents=(2, 1, 3)).raises(ValueError, "shapes must be equal"),
    Case(Ids=(2, 2), Parents=(2, 2)).raises(ValueError, r"must be \[time, batch, beams\]"),
    Call("F.gather_tree(int32([[[5, 6]], [[7, 8]]]), int32([[[0, 0]], [[1, 0]]]))").gives(
        np.int32([[[6, 5]], [[7, 8]]])
    ),
    reference=traced,
)


def best_paths(Input, Transition, Length, include_bos_eos_tag=True):
    def score(emissions, tags):
        moves = sum(Transition[a, b] for a, b in itertools.pairwise(tags))
        ends = Transition[-1, tags[0]] + Transition[-2, tags[-1]]
        return emissions[range(len(tags)), tags].sum() + moves + include_bos_eos_tag * ends

    scores, paths = np.zeros(len(Input)), np.zeros((len(Input), max(Length, default=0)), "int64")
    for n, length in enumerate(Length):
        every = list(itertools.product(range(len(Transition)), repeat=length))
        totals = [score(Input[n], tags) for tags in every]
        scores[n], paths[n, :length] = max(totals), every[np.argmax(totals)]
    return scores, paths


def tagging(label, lengths, steps=4, tags=4, **others):
    slots = {"Input": (len(lengths), steps, tags), "Transition": (tags, tags)}
    return Case(label, **slots | {"Length": np.int64(lengths)} | others)


TestViterbiDecode = op_cases(
    "viterbi_decode",
    paddle.text.viterbi_decode,
    tagging("with ends", [4, 1, 2, 3]),
    tagging("without ends, and all short", [3, 1, 2, 3, 2], include_bos_eos_tag=False),
    tagging("one step", [1, 1], steps=1, tags=3),
    tagging("two tags", [3, 2], tags=2),
    tagging("ties", [2], Input=[[[0, 1, 1], [0, 1, 1]]], Transition=[[0] * 3] * 3),
    tagging(
        "an empty sequence scores a first step",
        [0, 1],
        Input=[[[1, 2, 0]], [[0, 0, 4]]],
        Transition=[[0, 0, 0], [8, 8, 8], [0, 16, 32]],
    ).gives([32, 44], np.int64([[0], [2]])),
    tagging("no sequences", []),
    tagging("too long", [5]).raises(ValueError, "5 is out of range"),
    tagging("one tag", [1], tags=1).raises(ValueError, "two tags"),
    tagging("other tags", [1], Transition=(3, 3)).raises(ValueError, "transitions must have"),
    tagging("int32", [1], Length=np.int32([1])).raises(TypeError, "lengths is int32"),
    Call(
        "paddle.text.viterbi_decode(x, moves, int64([2]), False)",
        x=(1, 2, 3),
        moves=[[0, 9, 0], [0, 0, 0], [0, 0, 0]],
    ).gives([15], np.int64([[0, 1]])),
    reference=best_paths,
)


@pytest.mark.parametrize("tags", [2, 3])
def test_two_tags_are_not_saved_for_paddle_2(tags, tmp_path):
    refusal = pytest.raises(NotImplementedError, match="three tags") if tags == 2 else nullcontext()
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()), refusal:
        x, lengths = static.data("x", [1, 4, tags]), static.data("lengths", [1], "int64")
        results = paddle.text.viterbi_decode(x, paddle.ones([tags, tags]), lengths)
        static.save_inference_model(tmp_path / "crf", [x, lengths], results, static.Executor())
    assert (tmp_path / "crf.pdmodel").exists() == (tags == 3)
