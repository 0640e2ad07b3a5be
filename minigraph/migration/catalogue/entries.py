"""What the catalogue says of an op. A line of ops.jsonl is one `PaddleOp`."""

from enum import StrEnum

from msgspec import UNSET, Struct, UnsetType

Value = bool | int | float | str | list[bool | int | float | str] | None


class Rule(StrEnum):
    """Why an op is out of scope. tools/catalogue/scope.py applies these."""

    DISTRIBUTED = "distributed"
    SPARSE = "sparse"
    VENDOR = "one vendor's"
    PLUMBING = "plumbing"


class _Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Argument(_Entry, frozen=True):
    """A slot, an operand, an attribute or a result."""

    type: str = "tensor"
    """As a file stores it: `int32`, `float64[]`, `tensor[]` and so on. An operand whose type is
    a number's is a `Scalar` or an `IntArray`, which a constant or a tensor may give."""
    default: Value | UnsetType = UNSET
    optional: bool = False
    intermediate: bool = False
    """An output that is only for the gradient."""
    extra: bool = False
    """A legacy argument that is no part of the op's meaning, such as `use_cudnn`."""
    takes_tensor: bool = False
    """A legacy attribute whose value may be a variable."""
    has_gradient: bool = False
    """Of an operand."""
    spelling: str | None = None
    """A PIR argument in the legacy op, as `@op` writes it: "ShapeTensor[]|shape"."""
    wide_since: int = 0
    """The version of PIR's format before which this attribute had 32 bits."""


class LegacySchema(_Entry, frozen=True):
    """As Paddle 2.6.2 has it."""

    inputs: dict[str, Argument] = {}
    attributes: dict[str, Argument] = {}
    outputs: dict[str, Argument] = {}
    version: int = 0
    has_gradient: bool = False


class PirSchema(_Entry, frozen=True):
    """As Paddle 3.3.1 has it."""

    operands: dict[str, Argument] = {}
    attributes: dict[str, Argument] = {}
    results: dict[str, Argument] = {}
    api_order: tuple[str, ...] = ()
    """The arguments of its `_C_ops` function, unless they are the operands and the attributes."""
    in_place: dict[str, str] = {}
    """Results that rewrite an operand."""
    has_gradient: bool = False

    @property
    def arguments(self) -> dict[str, Argument]:
        """In the order of its `_C_ops` function."""
        every = self.operands | self.attributes
        return {name: every[name] for name in self.api_order or every}


class PaddleOp(_Entry, frozen=True):
    name: str
    """Its legacy name, or `pd_op.<name>` if only PIR has it."""
    pir_names: tuple[str, ...] = ()
    """The usual one first, and then variants, such as those that work in place."""
    out_of_scope: Rule | None = None
    legacy: LegacySchema | None = None
    pir: dict[str, PirSchema] = {}
    """By name. It omits a variant that has its op's signature, and ops for which Paddle has none,
    such as `pd_op.if`."""

    def pir_schema(self, name: str) -> PirSchema | None:
        return self.pir.get(name) or self.pir.get(name.removesuffix("_"))
