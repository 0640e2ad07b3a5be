import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases


def of(equation, *shapes):
    return Case(Operands=list(shapes), equation=equation)


def outputs(out, count):
    return out, [np.empty(0, out.dtype)] * count, [np.empty(0, out.dtype)] * count


def like_numpy(equation, **shapes):
    call = Call(f"paddle.einsum({equation!r}, {', '.join(shapes)})", **shapes)
    return call.gives(lambda **operands: np.einsum(equation.lower(), *operands.values()))


TestEinsum = op_cases(
    "einsum",
    lambda operands, equation: paddle._C_ops.einsum(operands, equation)[0],
    of("bij,bkj->kbi", (2, 3, 4), (2, 5, 4)).onnx(),
    of("ij,jk->ik", (2, 2), (2, 2)),
    of("i,j->ij", (2,), (3,)),
    of("ijk,kjl->", (2, 3, 2), (2, 3, 2)),
    of("ijk->ki", (2, 3, 4)),
    of("iji,j->i", (2, 3, 2), (3,)),
    of("iii->", (2, 2, 2)),
    of("i->ii", [1, 2]).gives(*outputs(np.diag([1.0, 2]), 1)).onnx(False),
    of(",i->i", (), (3,)),
    of("ij,ij->i", (1, 3), (2, 1)),
    of("...ij,...j->...i", (2, 1, 2, 3), (4, 3)).onnx(),
    of("jA, Ai", (2, 3), (3, 4)),
    of("ij,jk->ik", (2, 0), (0, 3)),
    of("ij,jk->ik", (0, 2), (2, 3)),
    of("i,i->", [2**53, 1], [1, 1]).on("int64"),
    of("i,i->", (2,), (3,)).raises(ValueError, "labelled 'i' in i,i-> differ in size"),
    of("ii->", (1, 3)).raises(ValueError, "differ in size"),
    of("i,i,i->", (2,), (2,), (2,)).raises(ValueError, "one operand or two"),
    like_numpy("...j,J", x=(2, 3), y=(3,)),
    like_numpy("ij,jk,kl,l->i", x=(2, 3), y=(3, 2), z=(2, 4), w=(4,)).and_gradient().open_sizes(),
    Call("paddle.einsum('ij,ij->ji', data([-1, 1]), data([2, -1]))").infers([-1, 2]),
    *(
        Call(f"paddle.einsum({equation!r}, data([2, 2]))").raises(ValueError, message)
        for equation, message in (
            ("i1", "only letters and one ellipsis"),
            ("ij,j", "2 term.s., for 1 operand"),
            ("ij->k", "the result's label 'k'"),
            ("...j->j", "lacks the ellipsis"),
            ("i", "does not fit an operand with 2 axes"),
        )
    ),
    reference=lambda Operands, equation: outputs(np.einsum(equation, *Operands), len(Operands)),
)
