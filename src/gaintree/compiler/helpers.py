"""The functions that kernels call."""

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from gaintree.compiler.fingerprints import note_source

P = ParamSpec("P")
R = TypeVar("R")

# Each function that kernels may call, and whether it is to be inlined.
HELPERS: dict[Any, bool] = {}
# Those that Numba cannot compile from their source, each with a function that makes its intrinsic.
INTRINSICS: dict[Any, Callable[[], object]] = {}


def jitable(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`. It stays an ordinary function for Python."""
    HELPERS[function] = False
    note_source(function)
    return function


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Like `jitable`, for the few lines inside a hot loop."""
    HELPERS[jitable(function)] = True
    return function


def compiled_as(make: Callable[[], object]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Let kernels call, in a function's place, the Numba intrinsic that `make` gives."""

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        INTRINSICS[function] = make
        return jitable(function)

    return declare


def switch(functions: Sequence[Callable[P, R]]) -> Callable[Concatenate[int, P], R]:
    """A function for kernels that calls one of `functions`, given its position and arguments."""
    first, *others = functions
    if first not in HELPERS:
        inlined(first)
    rest: Any = switch(others) if others else None

    def last(_position: int, *args: Any) -> Any:  # noqa: ANN401
        return first(*args)  # type: ignore[call-arg]

    def chosen(position: int, *args: Any) -> Any:  # noqa: ANN401
        return first(*args) if position == 0 else rest(position - 1, *args)  # type: ignore[call-arg]

    made = chosen if others else last
    made.__qualname__ = f"switch.{first.__module__}.{first.__code__.co_firstlineno}.{len(others)}"
    return cast("Callable[Concatenate[int, P], R]", inlined(made))
