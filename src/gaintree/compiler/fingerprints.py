"""A fingerprint of all that goes into a kernel's machine code.

Compiled code is found by its fingerprint, so after an edit the old code is never found.
"""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_sources: dict[Any, str] = {}


def note_source(function: Callable[..., object]) -> None:
    """Hash a function's file as it is imported, since it may be edited before the first call."""
    path = Path(inspect.getfile(function))
    _sources[function] = _hash_file(path, path.stat().st_mtime_ns)


def fingerprint(kernel: Callable[..., object], *settings: object) -> str:
    """A hash of a kernel, of every helper and constant that it reaches, and of `settings`."""
    reached: dict[object, str] = {}
    pending = [kernel]
    while pending:
        if (function := pending.pop()) not in reached:
            reached[function], helpers = _read(function)
            pending += helpers
    return _hash(f"{list(reached.values())}{_describe(settings)}{_own_source()}".encode())


@functools.cache
def _read(function: FunctionType) -> tuple[str, list[FunctionType]]:
    """A description of a function and of the values that it names, and the helpers among them."""
    names, scopes = _names(function.__code__), [function.__globals__]
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    for scope in scopes:
        values += (found := [scope[name] for name in names if name in scope])
        # A value may also be named through its module, as in `branching.OPEN`.
        modules = [vars(each) for each in found if isinstance(each, ModuleType)]
        scopes += [each for each in modules if each["__name__"].startswith("gaintree.")]
    helpers = [each for each in values if isinstance(each, FunctionType) and each in _sources]
    return _describe((function, _sources[function], function.__defaults__, *values)), helpers


def _names(code: CodeType) -> list[str]:
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]
    return sorted({*code.co_names, *inner})


def _describe(value: Any) -> str:  # noqa: ANN401
    """Text for a value, the same on every machine and with every NumPy."""
    if isinstance(value, FunctionType):
        return f"{value.__module__}.{value.__name__}:{value.__code__.co_firstlineno}"
    if isinstance(value, tuple | list):
        return f"{_describe(type(value))}({','.join(map(_describe, value))})"
    if isinstance(value, np.ndarray):
        # A table of logarithms differs in its last bits from one machine to another.
        cells = value.astype(np.float32) if value.dtype.kind == "f" else value
        return f"{value.dtype.descr}{value.shape}{_hash(cells.tobytes())}"
    if isinstance(value, type) and hasattr(value, "_fields"):
        return f"{value._fields}{_describe(value.__new__.__defaults__)}"
    if isinstance(value, np.dtype):
        return str(value.descr)
    return getattr(value, "__name__", None) or f"{type(value).__name__} {value!s}"


@functools.cache
def _own_source() -> str:
    """This package says how kernels are compiled."""
    return _hash(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


@functools.cache
def _hash_file(path: Path, _modified: int) -> str:
    return _hash(path.read_bytes())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
