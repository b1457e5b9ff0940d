"""Reads a kernel's argument types from its annotations, and checks each call against them.

Compiled code trusts its arguments, so one of a wrong type would corrupt memory.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, get_args, get_origin, get_type_hints

import numpy as np
from numpy import ndarray

from gaintree.arrays import Layout

# What may be passed for each scalar, since it converts without loss.
_SCALARS: dict[type, tuple[type, ...]] = {
    bool: (bool, np.bool_),
    int: (int, np.integer),
    float: (float, int, np.floating, np.integer),
}


class Fields(NamedTuple):
    """The type of a tuple: its class, and the name and type of each item."""

    container: type[tuple[Any, ...]]
    names: tuple[str, ...]
    types: tuple["ArgumentType", ...]


ArgumentType = type | Layout | Fields


@functools.cache
def fields_of(owner: Callable[..., object]) -> Fields:
    """The types of a function's arguments, or of a named tuple's fields."""
    hints = get_type_hints(owner, include_extras=True)
    hints.pop("return", None)
    types = tuple(_type_of(hint, f"{owner.__name__}.{name}") for name, hint in hints.items())
    container: Any = owner if isinstance(owner, type) else tuple
    return Fields(container, tuple(hints), types)


def _type_of(hint: Any, name: str) -> ArgumentType:  # noqa: ANN401
    if hint in _SCALARS:
        return hint  # type: ignore[no-any-return]
    if hasattr(hint, "__metadata__"):
        layout: Layout = hint.__metadata__[-1]
        return layout._replace(dtype=np.dtype(layout.dtype))
    if get_origin(hint) is tuple:
        types = tuple(_type_of(item, name) for item in get_args(hint))
        return Fields(tuple, tuple(map(str, range(len(types)))), types)
    if hasattr(hint, "_fields"):
        return fields_of(hint)
    raise TypeError(f"A kernel cannot take {name}: it is no number, tuple or array with a Layout.")


class Checker:
    """Checks tuples against their type. It runs before every kernel, so its loops are flat."""

    def __init__(self, wanted: Fields, name: str) -> None:
        self._wanted, self._name = wanted, name
        self._arrays: list[tuple[int, object, int, bool]] = []
        self._scalars: list[tuple[int, tuple[type, ...]]] = []
        self._tuples: list[tuple[int, Checker]] = []
        self._accepted: Any = object()
        for at, (field, kind) in enumerate(zip(wanted.names, wanted.types, strict=True)):
            if isinstance(kind, Layout):
                self._arrays.append((at, *kind))
            elif isinstance(kind, Fields):
                self._tuples.append((at, Checker(kind, f"{name}.{field}")))
            else:
                self._scalars.append((at, _SCALARS[kind]))

    def check(self, given: Any) -> None:  # noqa: ANN401
        """Raise `TypeError` unless compiled code can take `given`."""
        if given is self._accepted:
            return
        container, names, _ = self._wanted
        if type(given) is not container or len(given) != len(names):
            raise TypeError(f"{self._name} must be a {container.__name__} of {names}.")
        for at, dtype, ndim, strided in self._arrays:
            array = given[at]
            if not (
                isinstance(array, ndarray)
                and (array.dtype is dtype or array.dtype == dtype)
                and array.ndim == ndim
                and (strided or array.flags.c_contiguous)
            ):
                self._refuse(array, at)
        for at, classes in self._scalars:
            if not isinstance(given[at], classes):
                self._refuse(given[at], at)
        for at, checker in self._tuples:
            checker.check(given[at])
        # A tuple of numbers cannot change, and keeps no table alive.
        if not self._arrays and not self._tuples:
            self._accepted = given

    def _refuse(self, item: object, at: int) -> NoReturn:
        found: object = type(item)
        if isinstance(item, ndarray):
            found = Layout(item.dtype, item.ndim, not item.flags.c_contiguous)
        _, names, types = self._wanted
        raise TypeError(f"{self._name}.{names[at]} must be {types[at]}, not {found}.")
