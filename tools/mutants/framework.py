"""Bugs that belong to no op. To add one, name the text to change and the tests that should fail."""

from tools.mutants.edits import Edit

BACKWARD = ("pir_tests/test_backward.py",)
TRANSLATION = ("pir_tests/test_translation.py",)
DTYPES = ("legacy_tests/math/test_dtypes.py",)
STREAMS = ("pir_tests/test_random_streams.py",)

EDITS = [
    Edit(
        "accumulation",
        "legacy backward keeps one contribution",
        "minigraph.ir.legacy.backward:Backward._total",
        "parts = version.contributions",
        "parts = version.contributions[-1:]",
        BACKWARD,
    ),
    Edit(
        "accumulation",
        "PIR backward keeps one contribution",
        "minigraph.ir.pir.backward:Backward._sum",
        "if isinstance(part, Value)]",
        "if isinstance(part, Value)][-1:]",
        BACKWARD,
    ),
    Edit(
        "accumulation",
        "legacy backward adds in reverse",
        "minigraph.ir.legacy.backward:Backward._total",
        '"sum", parts',
        '"sum", parts[::-1]',
        BACKWARD,
    ),
    Edit(
        "accumulation",
        "PIR backward adds in reverse",
        "minigraph.ir.pir.backward:Backward._sum",
        '"pd_op.add_n", present',
        '"pd_op.add_n", present[::-1]',
        BACKWARD,
    ),
    Edit(
        "stop_gradient",
        "translation to PIR loses an input's stop_gradient",
        "minigraph.ir.translate.to_pir:_Translator.declare",
        "value.copy_flags(variable)",
        "pass",
        TRANSLATION,
    ),
    Edit(
        "stop_gradient",
        "translation to PIR loses a result's stop_gradient",
        "minigraph.ir.translate.to_pir:_Translator._write",
        "value.copy_flags(variable)",
        "pass",
        TRANSLATION,
    ),
    Edit(
        "stop_gradient",
        "translation to legacy loses a result's stop_gradient",
        "minigraph.ir.translate.to_legacy:_Translator._define",
        "variable.copy_flags(value)",
        "pass",
        TRANSLATION,
    ),
    Edit(
        "promotion, validation",
        "two floats promote to float32",
        "minigraph.core.dtypes:promote",
        "float64 if float64 in (a, b) else float32",
        "float32",
        DTYPES,
    ),
    Edit(
        "promotion, validation",
        "a 0-D tensor promotes like any other",
        "minigraph.ops.math.promotion:_common_dtype",
        "dtypes.promote_weakly(",
        "dtypes.promote(",
        DTYPES,
    ),
    Edit(
        "promotion, validation",
        "an op takes any dtype",
        "minigraph.core.dtypes:require",
        "dtype not in supported",
        "False",
        DTYPES,
    ),
    Edit(
        "promotion, validation",
        "a feed may have any shape",
        "minigraph.runtime.execution:_checked",
        "not shapes.compatible(declared.shape, array.shape)",
        "False",
        ("pir_tests/test_mistakes.py",),
    ),
    Edit(
        "interface",
        "translation to PIR reorders the inputs",
        "minigraph.ir.translate.to_pir:expand",
        "in block.inputs()",
        "in sorted(block.inputs(), key=lambda v: v.name)",
        TRANSLATION,
    ),
    Edit(
        "interface",
        "translation to PIR renames results",
        "minigraph.ir.translate.to_pir:_Translator._write",
        "self.program.claim(value, variable.name)",
        "pass",
        TRANSLATION,
    ),
    Edit(
        "interface",
        "translation to legacy renames results",
        "minigraph.ir.translate.to_legacy:_Translator._define",
        "self.program.claim(variable, value.label)",
        "pass",
        TRANSLATION,
    ),
    Edit(
        "random stream",
        "every run draws the same numbers",
        "minigraph.kernels.philox:Stream.of_op",
        "by_value(run)",
        "0",
        STREAMS,
    ),
    Edit(
        "random stream",
        "translation loses the program's seed",
        "minigraph.ir.common.program:BaseProgram.inherit",
        "= source.random_seed,",
        "= 0,",
        STREAMS,
    ),
]
