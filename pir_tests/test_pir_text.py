"""PIR's printer, parser and verifier."""

import math

import pytest

import minigraph as paddle
from minigraph import pir, static

DATA = '%0 = pd_op.data() {name="x", shape=[2], dtype=float32}\n'


@pytest.fixture(autouse=True)
def program():
    with static.program_guard(program := pir.Program(), pir.Program()):
        yield program


def test_any_name_and_any_number_parses_back(program):
    name = 'a "b"\\ %0 = {c} [d]\n\u2028// 图'
    x = static.data(name, [-1, 0], "bfloat16")
    numbers = [
        0.1,
        -0.0,
        math.inf,
        math.nan,
        5e-324,
        2**63 - 1,
        complex(-0.0, -math.inf),
        1e-9j,
        True,
    ]
    dtypes = {float: "float64", int: "int64", complex: "complex128", bool: "bool"}
    for number in numbers:
        paddle.full([], number, dtypes[type(number)])
    paddle.add_n([x, x]).stop_gradient = True
    parsed = pir.parse(str(program))
    assert str(parsed) == str(program) and parsed.global_block().ops[0].attrs()["name"] == name
    fetches = [f"%{n}" for n in range(1, len(numbers) + 1)]
    assert [repr(a.item()) for a in static.Executor().run(parsed, fetch_list=fetches)] == list(
        map(repr, numbers)
    )


def test_a_training_program_runs_the_same_after_parsing(program):
    loss = paddle.nn.functional.dropout(static.nn.fc(static.data("x", [2, 3]), 4)).mean()
    paddle.optimizer.Adam(0.1).minimize(loss)

    def train(main, startup):
        paddle.seed(3)
        with static.scope_guard(static.Scope()):
            static.Executor().run(startup)
            return [
                static.Executor().run(main, {"x": [[1, 2, 3]] * 2}, "fc_0.w_0")[0].tobytes()
                for _ in range(3)
            ]

    programs = (program, static.default_startup_program())
    steps = train(*programs)
    assert len(set(steps)) == 3 and train(*(pir.parse(str(p)) for p in programs)) == steps


def test_comments_blank_lines_and_windows_line_ends_are_ignored():
    parsed = pir.parse(f"// a comment\n\n{DATA}  %y = pd_op.relu(%0)\n".replace("\n", "\r\n"))
    assert static.Executor().run(parsed.clone(), {"x": [-1, 1]}, "%y")[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%1 = pd_op.rel(%0)", "no PIR op 'pd_op.rel'; did you mean 'pd_op.relu'"),
        ("%1 = pd_op.relu(%2)", "%2 is used before it is defined"),
        ("%0 = pd_op.relu(%0)", "%0 is defined twice"),
        ("%1 = pd_op.relu(%0, %0)", r"expected the operands \['x'\], but got 2"),
        ("%1 = pd_op.relu(null)", "x must be a tensor"),
        ("%1 = pd_op.scale(%0, 2)", "an operand is a value"),
        ("%1 = pd_op.add_n(%0)", "inputs must be a vector"),
        ("%1, %2 = pd_op.relu(%0)", r"1 result\(s\), not 2"),
        (
            "%1 = pd_op.relu(%0) : tensor<3xf32>",
            "the operands give tensor<2xf32>, not tensor<3xf32>",
        ),
        ("%1 = pd_op.relu(%0) {slope=1}", "has no argument 'slope'"),
        ("%1 = pd_op.relu(%0) {x=%0}", "x is an operand"),
        ("%1 = pd_op.flatten(%0) {start_axis=0.5}", "start_axis must be an int"),
        ("%1 = pd_op.flatten(%0) {start_axis=zero}", "unexpected 'zero'"),
        ("%1 = pd_op.relu(%0) extra", "unexpected 'extra'"),
        ("%1 = pd_op.relu[%0]", r"expected '\('"),
        ("%1 = pd_op.relu(%0", "ends too soon"),
        ('%1 = pd_op.relu(%0) [role="x"]', "a role is one of"),
        ("%1 = pd_op.relu(%0) [color=[1]]", "no note 'color'"),
        ("%1 = pd_op.relu(%0) [rewrites=%0]", "a list with an entry for each result"),
        ('%1 = pd_op.data() {name="x", shape=[2], dtype=float32}', "already has a 'x'"),
    ],
)
def test_bad_text_is_refused_with_its_line(line, message):
    with pytest.raises(
        (TypeError, ValueError), match=f"(?s)cannot parse.*{message}.*<PIR text>:2$"
    ):
        pir.parse(DATA + line)


def test_use_lists_follow_the_ops(program):
    x = static.data("x", [2])
    out = paddle.maximum(x, x)
    op = out.get_defining_op()
    assert x.all_used_ops() == [op, op] and out.use_empty()
    assert (op.num_operands(), op.num_results()) == (2, 1)
    assert op.operand_source(1) is x is op.operands_source()[0]
    assert "pd_op.maximum" in repr(op)


def test_a_vector_cannot_be_fetched_or_used_as_a_tensor(program):
    total = paddle.add_n([static.data("x", [2])])
    vector = total.get_defining_op().operand_source(0)
    with pytest.raises(TypeError, match="a fetch must be a tensor"):
        static.Executor().run(program, {"x": [1, 2]}, vector)
    with pytest.raises(TypeError, match="x must be a tensor"):
        paddle.mean(vector)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda block, x, y: block.operations.reverse(), "operand 0 is not defined earlier"),
        (lambda block, x, y: x.uses.clear(), "use list of .* does not match"),
        (
            lambda block, x, y: setattr(y, "symbol", x.symbol),
            "its results are .*f32.*operands give .*f64",
        ),
        (lambda block, x, y: setattr(y, "producer", x.producer), "also the result of another op"),
        (lambda block, x, y: y.producer.attributes.update(dtype="f"), "not a supported dtype"),
    ],
)
def test_the_verifier_finds_damage(program, damage, message):
    x = static.data("x", [2])
    y = x.astype("float64")
    program.verify()
    damage(program.global_block(), x, y)
    with pytest.raises((TypeError, ValueError), match=f"invalid PIR.*{message}"):
        program.verify()
