"""Dead code, inference dropout, constants and common subexpressions."""

import pytest
from hypothesis import strategies as st
from pass_helpers import Scan, applied, assert_becomes, assert_left_alone, data, op, rarely, weight

from minigraph.testing import OpConfig, ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir

DEAD, FOLD, TWINS = (
    f"{name}_pass"
    for name in ("dead_code_elimination", "constant_folding", "common_subexpression_elimination")
)
DROPOUT = "delete_dropout_op_pass"
X, HALF = f"%x = {data('x', [4, 8])}\n", "pd_op.full() {shape=[1], value=0.25}"


def dropout(attributes, p=HALF):
    return f"{X}%p = {p}\n%y, %mask = pd_op.dropout(%x, null, %p) {{{attributes}}}\n"


def test_dead_code_goes_but_inputs_and_updates_stay():
    kept = f"""{X}
        %idle = {data("idle", [1])}
        %stored = pd_op.exp(%x)
        builtin.set_parameter(%stored) {{parameter_name="state"}}
    """
    dead = f"%w = {weight('w', [8])}\n%a = pd_op.add(%x, %w)\n%b = pd_op.relu(%a)\n"
    assert_becomes(kept + dead + "%y = pd_op.tanh(%x)", [DEAD], kept + "%y = pd_op.tanh(%x)")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            dropout('is_test=true, mode="upscale_in_train"') + "%z = pd_op.exp(%y)",
            "%z = pd_op.exp(%x)",
        ),
        (dropout('is_test=true, mode="upscale_in_train"'), "%y = pd_op.assign(%x)"),
        (
            dropout("is_test=true"),
            "%s = pd_op.full() {shape=[1], value=0.75, dtype=float64}\n%y = pd_op.scale(%x, %s)",
        ),
    ],
)
def test_dropout_before_and_after(before, after):
    assert_becomes(before, [DROPOUT], X + after)


def test_folding_before_and_after():
    before = f"""{X}
        %w = {weight("w", [8, 4])}
        %t = pd_op.transpose(%w) {{perm=[1, 0]}}
        %e = pd_op.exp(%t)
        %sum = pd_op.add(%x, %e)
        %rows = pd_op.full() {{shape=[], value=2, dtype=int32}}
        %wide = pd_op.cast(%rows) {{dtype=int64}}
        %rest = pd_op.full() {{shape=[], value=-1, dtype=int64}}
        %both = builtin.combine(%wide, %rest)
        %shape = pd_op.stack(%both)
        %y = pd_op.reshape(%sum, %shape)
    """
    after = f"""{X}
        %e = {weight("folded_1", [4, 8])}
        %sum = pd_op.add(%x, %e)
        %shape = pd_op.full_int_array() {{value=[2, -1]}}
        %y = pd_op.reshape(%sum, %shape)
    """
    assert_becomes(before, [FOLD], after)


def test_twins_before_and_after():
    before = (
        f"{X}%a = pd_op.exp(%x)\n%b = pd_op.exp(%x)\n%c = pd_op.relu(%a)\n%d = pd_op.relu(%b)\n"
    )
    after = f"{X}%a = pd_op.exp(%x)\n%c = pd_op.relu(%a)\n"
    assert_becomes(before + "%y = pd_op.add(%c, %d)", [TWINS], after + "%y = pd_op.add(%c, %c)")
    assert_becomes(before, [TWINS], after + "%d = pd_op.assign(%c)", fetch=["%c"])


def test_zeros_of_either_sign_are_no_twins():
    text = "%a = pd_op.full() {shape=[], value=0.0}\n%b = pd_op.full() {shape=[], value=-0.0}"
    assert applied(text, [TWINS], ["%a"]).reports[0].matches == []


def twins(notes):
    return f"{X}%a = pd_op.exp(%x)\n%b = pd_op.exp(%x) [{notes}]\n%y = pd_op.add(%a, %b)"


SIZES = "%n = pd_op.full_int_array() {value=[64, 64]}\n"


@pytest.mark.parametrize(
    ("text", "name", "fetch", "reason"),
    [
        (dropout('mode="upscale_in_train"'), DROPOUT, [], "it is in training"),
        (dropout("is_test=true"), DROPOUT, ["%mask"], "its mask is used"),
        (
            dropout("is_test=true", "pd_op.sigmoid(%q)").replace(
                "%p =", f"%q = {data('q', [1])}\n%p ="
            ),
            DROPOUT,
            [],
            "its probability is not a constant",
        ),
        (dropout("").replace(X, f"%x = {weight('x', [8])}\n"), FOLD, [], "it is random"),
        (
            f"%w = {weight('w', [1])}\n{SIZES}%y = pd_op.expand(%w, %n)",
            FOLD,
            [],
            "its result would be larger than its operands, or of unknown size",
        ),
        (
            dropout("") + "%z, %m = pd_op.dropout(%x, null, %p)",
            TWINS,
            ["%y"],
            "it is random, and draws numbers of its own",
        ),
        (twins('role="backward"'), TWINS, [], "its twin belongs to another part of training"),
        (twins("stop_gradient=[true]"), TWINS, [], "its twin has another stop_gradient"),
    ],
)
def test_near_miss(text, name, fetch, reason):
    assert_left_alone(text, name, reason, fetch)


class Chains:
    """Draws chains of ops on x or w, and works out on its own what each pass leaves of them."""

    def draw_ops(self, draw, sources):
        ops, names = [], list(sources)
        for number in range(draw(st.integers(1, 6))):
            type, x = (
                draw(st.sampled_from(["tanh", "scale", "elementwise_add", "dropout"])),
                draw(st.sampled_from(names)),
            )
            more = {
                "scale": {"scale": draw(st.sampled_from([2.0, -0.5]))},
                "elementwise_add": {"Y": draw(st.sampled_from(names))},
            }
            ops.append(op(type, f"v{number}", X=x, **more.get(type, {})))
            names.append(f"v{number}")
        return ops

    def config(self, ops, outputs, expected):
        tensors = [{name: TensorConfig(shape=[3, 4])} for name in "wx"]
        config = ProgramConfig(ops, *tensors, outputs)
        config.expected = expected
        return config

    def test(self):
        self.run_and_statis(max_examples=60, passes=[self.name])


def reads(each):
    return [name for names in each.inputs.values() for name in names]


def result(each):
    return each.outputs["Out"][0]


def loose_ends(ops):
    return [result(each) for each in ops if all(result(each) not in reads(other) for other in ops)]


class TestDeadCodeScan(Chains, Scan):
    name = DEAD

    def sample_program_config(self, draw):
        ops = self.draw_ops(draw, "x")
        ops.insert(0, op("elementwise_mul", "used", X="x", Y="w"))
        live, kept = {"used", *draw(st.sets(st.sampled_from([*map(result, ops)])))}, []
        outputs = sorted(live)
        for each in reversed(ops):
            if result(each) in live:
                live.update(reads(each))
                kept.insert(0, each.type)
        return self.config(ops, outputs, kept)


class TestFoldingScan(Chains, Scan):
    name = FOLD

    def sample_program_config(self, draw):
        ops, constant, kept = self.draw_ops(draw, "wx"), {"w"}, []
        outputs = loose_ends(ops)
        for each in ops:
            if each.type == "dropout" or not constant.issuperset(reads(each)):
                kept.append(each.type)
            else:
                constant.add(result(each))
                kept += ["assign"] * (result(each) in outputs)
        return self.config(ops, outputs, kept)


class TestTwinsScan(Chains, Scan):
    name = TWINS

    def sample_program_config(self, draw):
        ops, first, seen, kept = self.draw_ops(draw, "x"), {}, {}, []
        outputs = loose_ends(ops)
        for each in ops:
            key = (
                each.type,
                *(first.get(name, name) for name in reads(each)),
                *each.attrs.values(),
            )
            if each.type != "dropout" and key in seen:
                first[result(each)] = seen[key]
                kept += ["assign"] * (result(each) in outputs)
            else:
                seen[key] = result(each)
                kept.append(each.type)
        return self.config(ops, outputs, kept)


class TestDropoutScan(Chains, Scan):
    name = DROPOUT

    def sample_program_config(self, draw):
        is_test, has_mask = rarely(draw, True, False), rarely(draw, False, True)
        mode = draw(st.sampled_from(["upscale_in_train", "downgrade_in_infer"]))
        attrs = {
            "is_test": is_test,
            "dropout_implementation": mode,
            "dropout_prob": draw(st.floats(0, 1)),
        }
        ops = [
            OpConfig("dropout", {"X": ["x"]}, {"Out": ["kept"], "Mask": ["mask"]}, attrs),
            op("tanh", "y", X="kept"),
        ]
        expected = (
            is_test and not has_mask and ["scale"] * (mode == "downgrade_in_infer") + ["tanh"]
        )
        return self.config(ops, ["y", "mask"] if has_mask else ["y"], expected)
