"""Runs one kernel source two ways: as plain Python on tiny inputs, and compiled by Numba.

Kernels allocate nothing, so they compile without reference counting; their callers hand them
every array. They release the GIL, and threads come from `gaintree.threads`.
"""

import dis
import functools
import hashlib
import inspect
import logging
import math
import os
import re
import sys
import threading
import time
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# Work, in table cells, that Python gets through faster than Numba loads.
TINY_WORK = 4_000
# Once a kernel has spent this long uncompiled, it is being called in a loop. It gives up much
# sooner if another kernel of its package is compiled, since the long wait is then over.
PATIENCE_SECONDS, LATER_PATIENCE_SECONDS = 1.0, 0.001
# If it is not in the cache, compiling takes about this long, and so is worth this much waiting.
COLD_PATIENCE_SECONDS = 12.0

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.RLock()
_unregistered: list[Callable[[], None]] = []
# Each function that kernels may call, and whether it is to be inlined.
_helpers: dict[Any, bool] = {}
_compiled_packages: set[str] = set()
_log = logging.getLogger("gaintree")


def on_numba_import(register: Callable[[], None]) -> None:
    """Run `register` before the next kernel is compiled or loaded."""
    _unregistered.append(register)


def jitable(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`. It stays an ordinary function for Python."""
    _helpers[function] = False
    return function


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Like `jitable`, for the few lines inside a hot loop."""
    _helpers[function] = True
    return function


def switch(functions: Sequence[Callable[P, R]]) -> Callable[Concatenate[int, P], R]:
    """A function for kernels that calls one of `functions`, given its position and arguments."""
    first, *others = functions
    if first not in _helpers:
        inlined(first)
    rest: Any = switch(others) if others else None

    def last(_position: int, *args: Any) -> Any:  # noqa: ANN401
        return first(*args)  # type: ignore[call-arg]

    def chosen(position: int, *args: Any) -> Any:  # noqa: ANN401
        return first(*args) if position == 0 else rest(position - 1, *args)  # type: ignore[call-arg]

    made = chosen if others else last
    made.__qualname__ = f"switch.{first.__module__}.{first.__code__.co_firstlineno}.{len(others)}"
    return cast("Callable[Concatenate[int, P], R]", inlined(made))


class Kernel(Generic[P, R]):
    """A function that Python calls as `kernel.sized(work)(...)`.

    `GAINTREE_COMPILE=always` or `never` in the environment overrides the choice.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None
        self._seconds_uncompiled = 0.0
        self._package = ".".join(function.__module__.split(".")[:2])

    def sized(self, work: float) -> Callable[P, R]:
        """The form of the kernel that finishes `work` table cells soonest."""
        choice = os.environ.get("GAINTREE_COMPILE")
        if choice == "never":
            return self._uncompiled
        if self._compiled is not None:
            return self._compiled
        if choice != "always" and work <= TINY_WORK and self._is_patient():
            return self._uncompiled
        with _lock:
            self._compiled = self._dispatcher
            _compiled_packages.add(self._package)
        return self._compiled

    @property
    def compiled(self) -> Callable[P, R]:
        """The form for work that is known to be large."""
        return self.sized(math.inf)

    def _is_patient(self) -> bool:
        spent = self._seconds_uncompiled
        if self._package in _compiled_packages:
            return spent < LATER_PATIENCE_SECONDS
        return spent < PATIENCE_SECONDS or (spent < COLD_PATIENCE_SECONDS and not self._is_cached)

    @functools.cached_property
    def _dispatcher(self) -> Callable[P, R]:
        """Numba's form of the kernel, which is loaded or compiled when it is first called."""
        return _compile(self._function)

    @functools.cached_property
    def _is_cached(self) -> bool:
        with _lock:
            dispatcher: Any = self._dispatcher
        folder, name = dispatcher.stats.cache_path, dispatcher.py_func.__qualname__
        return folder is not None and any(Path(folder).glob(f"*{name}*"))

    def _uncompiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        # Processor time, so that a busy machine does not send a textbook table to the compiler.
        start = time.thread_time()
        # Compiled code wraps integers and divides by zero in silence.
        with np.errstate(all="ignore"):
            result = self._function(*args, **kwargs)
        self._seconds_uncompiled += time.thread_time() - start
        return result


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    import numba

    while _unregistered:
        _unregistered.pop()()
    linked = _linked(function)
    # Numba's cache notices edits to the kernel's own file only, so the name carries the rest.
    linked.__qualname__ = f"{function.__name__}_{_digest(function.__module__)}"
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(linked)
    except RuntimeError:  # neither the installation nor the home folder can be written
        dispatcher = numba.njit(**_OPTIONS)(linked)
    _announce_compilation()
    return dispatcher  # type: ignore[no-any-return]


def _linked(function: Any) -> types.FunctionType:  # noqa: ANN401
    """A copy of a function that calls the compiled forms of its helpers."""

    def link(value: object) -> object:
        is_helper = isinstance(value, types.FunctionType) and value in _helpers
        return _compiled_helper(value) if is_helper else value

    names, steps = dict(function.__globals__), dis.get_instructions(function)
    used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & names.keys()
    names.update({name: link(names[name]) for name in used})
    cells = tuple(types.CellType(link(cell.cell_contents)) for cell in function.__closure__ or ())
    linked = types.FunctionType(function.__code__, names, None, function.__defaults__, cells)
    # Compiled code is linked by name, and every lambda has the same one.
    linked.__qualname__ = f"{function.__qualname__}_{function.__code__.co_firstlineno}"
    return linked


@functools.cache
def _compiled_helper(function: types.FunctionType) -> object:
    import numba

    options = {"forceinline": _helpers[function], "no_cpython_wrapper": True}
    return numba.njit(**options, **_OPTIONS)(_linked(function))


@functools.cache
def _digest(module: str) -> str:
    """A fingerprint of a module's source, and of all that it imports from gaintree."""
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources and name in sys.modules:
            sources[name] = Path(inspect.getfile(sys.modules[name])).read_text("utf-8")
            pending += re.findall(r"^from (gaintree\.[\w.]+) import", sources[name], re.MULTILINE)
    return hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:8]


@functools.cache
def _announce_compilation() -> None:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, started: Any) -> None:  # noqa: ANN401
            if not self.given and started.data["dispatcher"].__module__.startswith("gaintree"):
                self.given = True
                _log.warning("Compiling the kernels that this needs, each once per installation.")

        def on_end(self, ended: object) -> None:
            """Nothing to add."""

    event.register("numba:compile", Notice())
