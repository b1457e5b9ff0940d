"""Options are declared once, as the fields of dataclasses.

A field's name, type, default, help and check serve the keywords of functions, the estimators'
parameters, the commands' options and the documentation of each.
"""

import dataclasses
import difflib
import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NamedTuple,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from gaintree.errors import ParameterError
from gaintree.messages import Joined, Message, Option

P = ParamSpec("P")
T = TypeVar("T")
R_co = TypeVar("R_co", covariant=True)


class Check(NamedTuple):
    """A test of a value, and the words for what passes it."""

    accepts: Callable[[Any], bool]
    wanted: str

    def enforce(self, name: str, value: object) -> None:
        """Raise a `ParameterError` if the option `name` cannot have this value."""
        if not self.accepts(value):
            template = "{option} must be {wanted}, not {value!r}."
            wanted = Message.of(self.wanted)
            raise ParameterError(template, option=Option(name), wanted=wanted, value=value)


def whole(least: int) -> Check:
    """Accepts a whole number from `least` up."""
    return Check(
        lambda value: (
            type(value) is not bool and isinstance(value, Integral) and int(value) >= least
        ),
        Message("a whole number from {least} up", least=least),
    )


def option(
    group: str,
    default: object,
    metavar: str,
    about: str,
    check: Check | None = None,
    *,
    flags: str | None = "",
) -> Any:  # noqa: ANN401 - as `dataclasses.field`
    """A field that `--help` lists under `group`, by its name or as `flags`; None for Python's."""
    facts = {"group": group, "metavar": metavar, "help": about, "check": check, "flags": flags}
    return dataclasses.field(default=default, metadata=facts)


def plain_name(typed: str) -> str:
    """A choice as it is declared: `C4.5` as `c45`."""
    return typed.lower().replace(".", "")


@functools.cache
def types_of(field: dataclasses.Field[Any]) -> tuple[Any, ...]:
    """The alternatives of a field's type."""
    return get_args(field.type) if get_origin(field.type) in {Union, UnionType} else (field.type,)


def check_options(options: object, group: Any) -> None:  # noqa: ANN401
    """Raise a `ParameterError` for a field of `group` that is out of range."""
    for field in dataclasses.fields(group):
        if (value := getattr(options, field.name)) is field.default:
            continue
        types = types_of(field)
        if value is None and NoneType in types:
            continue
        if check := field.metadata.get("check"):
            check.enforce(field.name, value)
        elif get_origin(types[0]) is Literal:
            _one_of(get_args(types[0])).enforce(field.name, value)


@functools.cache
def _one_of(choices: tuple[str, ...]) -> Check:
    wanted = Message("{it}", it=Joined([*map(repr, choices)], Message(" or ")))
    return Check(lambda value: isinstance(value, str) and value in choices, wanted)


def values_of(options: object, group: Any) -> dict[str, Any]:  # noqa: ANN401
    """The fields of `group` that `options` has, and that differ from their defaults."""
    pairs = (
        (each, getattr(options, each.name, each.default)) for each in dataclasses.fields(group)
    )
    return {
        field.name: value
        for field, value in pairs
        if type(value) is not type(field.default) or value != field.default
    }


def refuse_unknown(given: Mapping[str, object], group: Any) -> None:  # noqa: ANN401
    """Raise a `KeywordError` for a name that is no field of `group`."""
    known = [field.name for field in dataclasses.fields(group)]
    for name in given:
        if name not in known:
            template = "There is no option {name!r}. The options are {known}."
            if close := difflib.get_close_matches(name, known, n=1):
                template = "There is no option {name!r}. Did you mean {known}?"
            raise KeywordError(template, name=name, known=", ".join(close or known))


def documented(docstring: str | None, fields: Iterable[dataclasses.Field[Any]]) -> str:
    """A docstring with a section that describes the fields."""
    lines = (
        textwrap.fill(f"{each.name}: {each.metadata['help']}", 92, subsequent_indent="    ")
        for each in fields
    )
    section = textwrap.indent("\n".join(lines), "    ")
    return f"{inspect.cleandoc(docstring or '')}\n\nKeyword Args:\n{section}"


class TakesKeywords(Protocol[P, R_co]):
    """A function of one argument and some options."""

    def __call__(self, data: Any, *args: P.args, **kwargs: P.kwargs) -> R_co:  # noqa: ANN401
        """Call it."""


def keywords_from(
    group: Callable[P, T],
) -> Callable[[Callable[[Any, T], R_co]], TakesKeywords[P, R_co]]:
    """Turn a function of `(data, options)` into one that takes each field of `options` by name."""

    def decorate(function: Callable[[Any, T], R_co]) -> TakesKeywords[P, R_co]:
        signature = inspect.signature(function)
        first = next(iter(signature.parameters.values()))

        @functools.wraps(function)
        def spread(*args: Any, **keywords: Any) -> R_co:  # noqa: ANN401
            data, *others = args or [keywords.pop(first.name, None)]
            refuse_unknown(keywords, group)
            return function(data, group(*others, **keywords))

        parameters = [first, *inspect.signature(group).parameters.values()]
        spread.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        spread.__doc__ = documented(function.__doc__, dataclasses.fields(group))  # type: ignore[arg-type]
        return spread

    return decorate


class KeywordError(ParameterError, TypeError):
    """A keyword that is no option."""
