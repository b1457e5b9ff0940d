"""Finds a kernel's compiled code, and calls it."""

import contextlib
import os
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from gaintree.compiler.fingerprints import fingerprint, note_source
from gaintree.compiler.signatures import Checker, fields_of

P = ParamSpec("P")
R = TypeVar("R")

EXTENSION = "gaintree._kernels"
# `never` runs kernels as plain Python, and `checked` compiles them with every index checked.
MODE = os.environ.get("GAINTREE_COMPILE")


class Kernel(Generic[P, R]):
    """A compiled function. Its annotations say what it takes, and it takes them by position."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        note_source(function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """Check the arguments, and run."""
        self._check(args)
        if MODE != "never":
            return self._compiled(*args, **kwargs)
        # Compiled code wraps integers and divides by zero in silence.
        with np.errstate(all="ignore"):
            return self.function(*args, **kwargs)

    @cached_property
    def symbol(self) -> str:
        """The name of its code, in the extension and in Numba's cache."""
        parts = self.function, fields_of(self.function), MODE == "checked"
        return f"{self.function.__name__}_{fingerprint(*parts)}"

    @property
    def built(self) -> Callable[P, R] | None:
        """Its code in the extension, unless there is none, or the source has been edited since."""
        with contextlib.suppress(ImportError):
            return getattr(import_module(EXTENSION), self.symbol, None)
        return None

    @cached_property
    def _check(self) -> Callable[[Any], None]:
        return Checker(fields_of(self.function), self.function.__name__).check

    @cached_property
    def _compiled(self) -> Callable[P, R]:
        if built := self.built:
            return built
        from gaintree.compiler.jit import compile_now

        return compile_now(self.function, self.symbol, checked=MODE == "checked")  # type: ignore[no-any-return]
