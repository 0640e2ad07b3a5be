"""How PIR's JSON spells dialects and dtypes."""

from minigraph.core import dtypes

DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op", "4": "pd_dist"}
_CODES = {dialect: code for code, dialect in DIALECTS.items()}

ELEMENT_TAGS = {dtype: f"0.t_{dtype.short_name}" for dtype in dtypes.ALL} | {
    dtypes.bool_: "0.t_bool",
    dtypes.uint8: "0.t_ui8",
}
NO_DTYPE = "Undefined(ALL_DTYPE)"


def full_name(short: str) -> str:
    code, dot, name = short.partition(".")
    return DIALECTS.get(code, code) + dot + name


def short_name(full: str) -> str:
    dialect, dot, name = full.partition(".")
    return _CODES.get(dialect, dialect) + dot + name
