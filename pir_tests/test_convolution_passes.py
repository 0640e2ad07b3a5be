"""The passes that fold sums, activations and batch norms into a convolution."""

import numpy as np
import pytest
from hypothesis import strategies as st
from pass_helpers import Scan, applied, assert_becomes, assert_left_alone, data, op, rarely, weight

from minigraph.testing import OpConfig, ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir

ADD, ADD_ACT, ADD2_ACT = (f"conv_elementwise_{n}_fuse_pass" for n in ("add", "add_act", "add2_act"))
CONV_BN = "conv_bn_fuse_pass"
X, FILTER = data("x", [-1, 3, 3, 3]), weight("w", [3, 3, 1, 1])


def conv(filter=FILTER, layout="NCHW"):
    """Every size is 3, so that a mistake about axes gives wrong values and no error."""
    return f"""
        %x = {X}
        %w = {filter}
        %conv = pd_op.conv2d(%x, %w) {{data_format="{layout}"}}
    """


def biased(addend=None, **options):
    return f"""{conv(**options)}
        %b = {addend or weight("b", [3, 1, 1])}
        %sum = pd_op.add(%conv, %b)
    """


def with_residual(shape="[-1, 3, 3, 3]"):
    return f"""{biased()}
        %r = {data("r", shape)}
        %total = pd_op.add(%r, %sum)
        %out = pd_op.relu(%total)
    """


def normalized(start, x="%conv", mean=None, attributes="is_test=true"):
    return f"""{start}
        %mean = {mean or weight("mean", [3])}
        %variance = {weight("variance", [3])}
        %scale = {weight("scale", [3])}
        %y, %m, %v, %s, %t, %u = pd_op.batch_norm_({x}, %mean, %variance, %scale, null) {{{attributes}}}
    """


def fused(attributes, residual=None):
    return f"""
        %x = {X}
        %w = {FILTER}
        {f"%r = {residual}" if residual else ""}
        %b = {weight("bias_0", [3])}
        %y, %parts = pd_op.fused_conv2d_add_act(%x, %w, %b, {"%r" if residual else "null"}) {{{attributes}}}
    """


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        (biased(), ADD, fused('activation="identity"')),
        (biased(weight("b", [1])), ADD, fused('activation="identity"')),
        (
            biased(weight("b", [3]), layout="NHWC"),
            ADD,
            fused('data_format="NHWC", activation="identity"'),
        ),
        (biased() + "%y = pd_op.swish(%sum)", ADD_ACT, fused('activation="swish"')),
        (
            biased() + "%y = pd_op.leaky_relu(%sum) {negative_slope=0.3}",
            ADD_ACT,
            fused('activation="leaky_relu", fuse_alpha=0.3'),
        ),
        (with_residual(), ADD2_ACT, fused('activation="relu"', data("r", [-1, 3, 3, 3]))),
    ],
)
def test_fusion_before_and_after(before, name, after):
    assert_becomes(before, [name], after)


@pytest.mark.parametrize("before", [normalized(conv()), normalized(biased(), "%sum")])
def test_batch_norm_before_and_after(before):
    after = f"""
        %0 = {X}
        %1 = {weight("filter_0", [3, 3, 1, 1])}
        %2 = pd_op.conv2d(%0, %1)
        %3 = {weight("bias_0", [1, 3, 1, 1])}
        %4 = pd_op.add(%2, %3)
    """
    assert_becomes(before, [CONV_BN], after)


def test_a_filter_that_two_convolutions_share_is_not_changed():
    text = normalized(conv()) + "%out = pd_op.conv2d(%y, %w)"
    assert [p.name for p in applied(text, [CONV_BN]).program.all_parameters()] == [
        "w",
        "filter_0",
        "bias_0",
    ]


@pytest.mark.parametrize(("x", "r"), [(1, 2), (2, 1)])
def test_open_sizes_broadcast_after_fusion_as_they_did_before(x, r):
    arrays = {name: np.random.randn(n, 3, 3, 3) for name, n in (("x", x), ("r", r))}
    assert applied(with_residual(), [ADD2_ACT], **arrays).reports[0].matches


SHARED = " is fetched, or has another user"
ACROSS = "the addend does not go along the channels"


@pytest.mark.parametrize(
    ("text", "name", "fetch", "reason"),
    [
        (biased(weight("b", [3])), ADD, [], ACROSS),
        (biased(layout="NHWC"), ADD, [], ACROSS),
        (
            biased(weight("b", [2, 1, 3, 1, 1])),
            ADD,
            [],
            "the addend has more dimensions than the convolution",
        ),
        (biased(data("b", [3, 1, 1])), ADD, [], "the addend is not a weight"),
        (
            biased(weight("b", [1]), filter=data("w", [-1, 3, 1, 1])),
            ADD,
            [],
            "the number of channels is not known",
        ),
        (biased(), ADD, ["%conv"], "the convolution" + SHARED),
        (biased() + "%y = pd_op.multiply(%sum, %conv)", ADD, [], "the convolution" + SHARED),
        (biased() + "%y = pd_op.relu(%sum)", ADD_ACT, ["%sum"], "the sum" + SHARED),
        (with_residual(), ADD2_ACT, ["%sum"], "the first sum" + SHARED),
        (with_residual(), ADD2_ACT, ["%total"], "the second sum" + SHARED),
        (with_residual("[3]"), ADD2_ACT, [], "the residual has another shape"),
        (normalized(conv(), attributes=""), CONV_BN, [], "it is in training"),
        (
            normalized(conv(), attributes="is_test=true, trainable_statistics=true"),
            CONV_BN,
            [],
            "it is in training",
        ),
        (normalized(conv()), CONV_BN, ["%t"], "its statistics are used"),
        (normalized(conv()), CONV_BN, ["%conv"], "its input" + SHARED),
        (normalized(conv(layout="NHWC")), CONV_BN, [], "its channels are not the convolution's"),
        (normalized(conv(data("w", [3, 3, 1, 1]))), CONV_BN, [], "the filter is not a weight"),
        (
            normalized(conv(), mean=data("mean", [3])),
            CONV_BN,
            [],
            "its statistics, scale or bias are not weights",
        ),
    ],
)
def test_near_miss(text, name, fetch, reason):
    assert_left_alone(text, name, reason, fetch)


def test_a_batch_norm_that_divides_by_zero_stays():
    text = normalized(conv(), attributes="is_test=true, epsilon=0")
    assert_left_alone(text, CONV_BN, "the folded weights would not be finite", variance=[1, 0, 1])


class ConvScan:
    def sample_program_config(self, draw):
        groups, per_group = draw(st.integers(1, 2)), draw(st.integers(1, 2))
        self.channels, self.layout = 2 * groups, rarely(draw, "NCHW", "NHWC")
        self.weights = {
            "w": TensorConfig(
                shape=[self.channels, per_group, *draw(st.sampled_from([(1, 1), (3, 2)]))]
            )
        }
        # As wide as it has channels, so that an addend fits either axis.
        image = [draw(st.integers(1, 2)), groups * per_group, 4, self.channels]
        self.inputs = {"x": TensorConfig(shape=self.in_layout(image))}
        stride = draw(st.integers(1, 2))
        self.result = self.in_layout([image[0], self.channels, 4 // stride, self.channels])
        conv = op(
            *(draw(st.sampled_from(["conv2d", "depthwise_conv2d"])), "conv", "Output"),
            Input="x",
            Filter="w",
            strides=[stride, 1],
            groups=groups,
            padding_algorithm="SAME",
            data_format=self.layout,
        )
        ops, expected = self.draw_rest(draw, conv.type)
        ops = [conv, *ops]
        inner = rarely(draw, None, draw(st.sampled_from(ops[:-1])))
        fetched = [next(iter(each.outputs.values()))[0] for each in (ops[-1], inner) if each]
        config = ProgramConfig(ops, self.weights, self.inputs, fetched)
        config.expected = not inner and expected
        return config

    def in_layout(self, nchw):
        return nchw if self.layout == "NCHW" else [nchw[0], *nchw[2:], nchw[1]]

    def draw_sum(self, draw):
        """The op, and whether its addend is a bias."""
        channel_axis, is_fed = 1 if self.layout == "NCHW" else 3, rarely(draw, False, True)
        axis = rarely(draw, channel_axis, 3 if self.layout == "NCHW" else 2)
        size = rarely(draw, self.channels, 1)
        (self.inputs if is_fed else self.weights)["b"] = TensorConfig(shape=[size])
        is_bias = not is_fed and (axis == channel_axis or size == 1)
        return op("elementwise_add", "sum", X="conv", Y="b", axis=axis), is_bias

    def test(self):
        self.run_and_statis(max_examples=60, passes=[self.name])


class TestAddScan(ConvScan, Scan):
    name = ADD

    def draw_rest(self, draw, _):
        total, is_bias = self.draw_sum(draw)
        return [total], is_bias and ["fused_conv2d_add_act"]


class TestAddActScan(ConvScan, Scan):
    name = ADD_ACT

    def draw_rest(self, draw, _):
        total, is_bias = self.draw_sum(draw)
        type = draw(st.sampled_from(["leaky_relu", "relu", "sigmoid", "tanh", "swish", "gelu"]))
        slope = {"alpha": draw(st.sampled_from([0.1, -1.0, 3.0]))} if type == "leaky_relu" else {}
        return [total, op(type, "y", X="sum", **slope)], is_bias and type != "gelu" and [
            "fused_conv2d_add_act"
        ]


class TestAdd2ActScan(ConvScan, Scan):
    name = ADD2_ACT

    def draw_rest(self, draw, _):
        total, is_bias = self.draw_sum(draw)
        shape = rarely(draw, self.result, self.result[1:])
        self.inputs["r"] = TensorConfig(shape=shape)
        x, y = draw(st.permutations(["r", "sum"]))
        type = draw(st.sampled_from(["relu", "sigmoid", "tanh"]))
        ops = [total, op("elementwise_add", "total", X=x, Y=y), op(type, "y", X="total")]
        return ops, is_bias and shape == self.result and ["fused_conv2d_add_act"]


class TestConvBnScan(ConvScan, Scan):
    name = CONV_BN

    def draw_rest(self, draw, conv_type):
        total, is_bias = self.draw_sum(draw) if draw(st.booleans()) else (None, True)
        self.weights |= {
            name: TensorConfig(shape=[self.channels]) for name in ("mean", "scale", "shift")
        }
        self.weights["variance"] = TensorConfig(
            data_gen=lambda: np.random.uniform(0.5, 2, self.channels).astype("float32")
        )
        is_test = rarely(draw, True, False)
        norm = OpConfig(
            "batch_norm",
            {
                "X": ["sum" if total else "conv"],
                "Mean": ["mean"],
                "Variance": ["variance"],
                "Scale": ["scale"],
                "Bias": ["shift"],
            },
            {"Y": ["y"], "MeanOut": ["mean"], "VarianceOut": ["variance"]},
            is_test=is_test,
            epsilon=draw(st.sampled_from([1e-5, 0.1])),
            data_layout=self.layout,
        )
        return [*filter(None, [total]), norm], is_bias and is_test and [
            conv_type,
            "elementwise_add",
        ]
