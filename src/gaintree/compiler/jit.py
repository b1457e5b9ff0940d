"""Hands kernels to Numba: all of them in a build, and later any that the extension lacks."""

import contextlib
import dis
import functools
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

import numba
from numba.core import event

from gaintree.arrays import Layout
from gaintree.compiler.helpers import HELPERS, INTRINSICS
from gaintree.compiler.signatures import ArgumentType, Fields, fields_of
from gaintree.messages import log

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {bool: numba.boolean, int: numba.int64, float: numba.float64}


def compile_now(function: Any, symbol: str, *, checked: bool) -> Any:  # noqa: ANN401
    """A kernel's code, from Numba's cache if it is there."""
    source, types = linked(function, checked=checked), argument_types(function)
    source.__qualname__ = symbol
    njit = functools.partial(numba.njit, source, boundscheck=checked, **_OPTIONS)
    with event.install_listener("numba:compile", _Notice()):
        try:
            cached = njit(cache=True)
            with contextlib.suppress(Exception):  # a damaged file can raise anything
                return cached.compile(types)
            cached.recompile()
            return cached.compile(types)
        except (OSError, RuntimeError):  # the cache cannot be written
            return njit().compile(types)


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _event: object) -> None:
        if not _Notice.given:
            _Notice.given = True
            log(
                "Compiling the kernels that this needs, each once per installation. "
                "Install gaintree again where there is a C compiler, and it will never wait."
            )

    def on_end(self, _event: object) -> None:
        """Nothing to add."""


def argument_types(function: Callable[..., object]) -> tuple[Any, ...]:
    """Numba's type for each of a kernel's arguments."""
    return tuple(map(_numba_type, fields_of(function).types))


def linked(function: FunctionType, *, checked: bool = False) -> FunctionType:
    """A copy of a function that calls the compiled forms of its helpers."""

    def link(value: object) -> object:
        is_helper = isinstance(value, FunctionType) and value in HELPERS
        return _compiled_helper(value, checked=checked) if is_helper else value

    names, steps = dict(function.__globals__), dis.get_instructions(function)
    used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & names.keys()
    names.update({name: link(names[name]) for name in used})
    cells = tuple(CellType(link(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, names, None, function.__defaults__, cells)
    # Compiled code is linked by name, and every lambda has the same one.
    copy.__qualname__ = f"{function.__qualname__}_{function.__code__.co_firstlineno}"
    return copy


@functools.cache
def _compiled_helper(function: FunctionType, *, checked: bool) -> object:
    if function in INTRINSICS:
        return INTRINSICS[function]()
    options = {"forceinline": HELPERS[function], "boundscheck": checked, "no_cpython_wrapper": True}
    return numba.njit(linked(function, checked=checked), **options, **_OPTIONS)


def _numba_type(kind: ArgumentType) -> Any:  # noqa: ANN401
    if isinstance(kind, Layout):
        return numba.types.Array(numba.from_dtype(kind.dtype), kind.ndim, "CA"[kind.strided])
    if isinstance(kind, Fields):
        return numba.types.BaseTuple.from_types(list(map(_numba_type, kind.types)), kind.container)
    return _SCALARS[kind]
