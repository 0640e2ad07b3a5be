"""Which IR is active, which programs ops go to, and the one function that sends them there."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, overload

from minigraph.core.scoping import bound
from minigraph.ir import legacy, pir
from minigraph.ir.common.building import Lowers
from minigraph.ir.common.definition import as_returned, as_tuple
from minigraph.ir.common.operand import Operand, ProgramLike, map_operands
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.rules import apply_rule
from minigraph.tracing import Symbol

IR = type[BaseProgram]
Programs = tuple[BaseProgram, BaseProgram]
"""A main program and its startup program."""

_PIR_IS_OFF = os.environ.get("FLAGS_enable_pir_api", "").lower() in ("0", "false")  # noqa: SIM112

active_ir: ContextVar[IR] = ContextVar("ir", default=legacy.Program if _PIR_IS_OFF else pir.Program)
_guarded: dict[IR, ContextVar[Programs | None]] = {
    ir: ContextVar(f"{ir.ir} programs", default=None) for ir in (legacy.Program, pir.Program)
}


class _Defaults(threading.local):
    """Outside any guard each thread has programs of its own, so that threads never mix ops."""

    def __init__(self) -> None:
        self.programs: dict[IR, Programs] = {ir: (ir(), ir()) for ir in _guarded}


_defaults = _Defaults()

ir_is_asked: ContextVar[threading.Event | None] = ContextVar("ir_is_asked", default=None)
"""How a test harness learns that a test may do something else under the other IR."""


def asked_ir() -> IR:
    if (event := ir_is_asked.get()) is not None:
        event.set()
    return active_ir.get()


def in_pir_mode() -> bool:
    return asked_ir() is pir.Program


def _programs(ir: IR) -> Programs:
    return _guarded[ir].get() or _defaults.programs[ir]


def default_main_program() -> BaseProgram:
    return _programs(asked_ir())[0]


def default_startup_program() -> BaseProgram:
    return _programs(asked_ir())[1]


def require_program(program: object, what: str) -> BaseProgram:
    if not isinstance(program, BaseProgram):
        raise TypeError(f"{what} must be a Program, but got {type(program).__name__}")
    return program


def program_of(operand: Operand) -> BaseProgram:
    assert isinstance(operand.program, BaseProgram)
    return operand.program


@contextmanager
def program_guard(
    main_program: ProgramLike, startup_program: ProgramLike | None = None
) -> Iterator[None]:
    """Send ops to `main_program` and initialisers to `startup_program`, in their IR."""
    main = require_program(main_program, "main_program")
    ir = type(main)
    startup = (
        _programs(ir)[1]
        if startup_program is None
        else require_program(startup_program, "startup_program")
    )
    if type(startup) is not ir:
        raise TypeError(
            f"main_program is {main.ir} but startup_program is {startup.ir}; "
            "create both under the same IR"
        )
    if main is startup_program:
        raise ValueError(
            "one Program cannot be both main and startup, as every run would initialise its "
            "parameters again; pass two: program_guard(Program(), Program())"
        )
    with bound(active_ir, ir), bound(_guarded[ir], (main, startup)):
        yield


@contextmanager
def fresh_programs(ir: IR) -> Iterator[list[BaseProgram]]:
    """Activate `ir`, with empty default programs for it and for the other IR. Yields all four."""
    programs: list[BaseProgram] = [legacy.Program(), legacy.Program(), pir.Program(), pir.Program()]
    with program_guard(*programs[:2]), program_guard(*programs[2:]), bound(active_ir, ir):
        yield programs


def current(operand: Operand) -> Operand:
    """The value that a read of `operand` gets at this point of the default main program."""
    program = default_main_program()
    own, open_blocks = program.resolve(operand), program.open_blocks
    for bindings in reversed(open_blocks.bindings):
        if own in bindings:
            return bindings[own]
    open_blocks.require_visible(own)
    return own.versions[-1]


def rewrite(target: Operand, fresh: Operand) -> None:
    """Change `target` in place to `fresh`, a result of the last op; in a region, only there."""
    program = program_of(target)
    if bindings := program.open_blocks.bindings:
        bindings[-1][target], fresh.stops = fresh, target.stops
    else:
        program.rewrite(target, fresh)


def current_builder() -> legacy.Builder | pir.Builder:
    block = default_main_program().current_block()
    if isinstance(block, pir.Block):
        return pir.Builder(block)
    assert isinstance(block, legacy.Block)
    return legacy.Builder(block)


@overload
def emit(definition: Lowers[Symbol], /, *args: object, **attrs: object) -> Operand: ...
@overload
def emit(definition: Lowers[list[Symbol]], /, *args: object, **attrs: object) -> list[Operand]: ...
@overload
def emit(
    definition: Lowers[tuple[object, ...]], /, *args: object, **attrs: object
) -> tuple[Operand, ...]: ...
def emit(definition: Any, /, *args: object, name: Any = None, **attrs: object) -> object:
    """Add a call of a PIR op to the default main program; to a legacy one, by the op's own rule."""
    call = map_operands(current, definition.signature.bind(args, attrs))
    build = current_builder()
    if isinstance(build, legacy.Builder):
        is_native = isinstance(definition, legacy.LegacyOp)
        results = (
            as_tuple(build(definition.name, **call))
            if is_native
            else apply_rule(definition, build, call)
        )
    elif isinstance(definition, pir.PirOp):
        results = as_tuple(build.add(definition, call))
    else:
        raise NotImplementedError(
            f"{definition.name} is not ported to PIR; build it under OldIrGuard"
        )
    if name is not None:
        named(results[0], name)
    return as_returned(results)


def named(result: Operand, name: str | None, suffix: str = ".tmp_0") -> Operand:
    """`result`, called after the `name` argument that every API function takes."""
    if name is not None:
        if not isinstance(name, str):
            raise TypeError(f"name must be a str, but got {name!r}")
        result.program.rename_uniquely(result, name + suffix)
    return result
