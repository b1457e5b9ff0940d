"""Notices and errors as records, which Python and the command line each word in their own way."""

import logging
import shlex
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

from gaintree.catalogues import english, translate


class Cell(NamedTuple):
    """A cell of the user's table. Text is quoted, and a private message leaves any cell out."""

    value: object


class Option:
    """An option to name, with the value to give it, or several to choose from.

    `Option("date_order", "dmy")` is `date_order="dmy"` or `--date-order dmy`, and
    `Option("header", False)` is `header=False` or `--no-header`. `Option("max_depth")` is the bare
    name, and `Option("decimal", ...)` is `decimal=...` or `--decimal`.

    Attributes:
        name: Python's keyword.
        flag: The command's option. Give it, without its dashes, only if it has another name.
    """

    def __init__(self, name: str, /, *values: object, flag: str = "") -> None:
        self.name, self.values = name, values
        self.flag = "--" + (flag or name.replace("_", "-"))


class Variants(NamedTuple):
    """Words that differ between Python and the command line, as where only one has an option."""

    python: object = ""
    command: object = ""


class Joined(NamedTuple):
    """Several values in one field."""

    parts: Sequence[object]
    separator: str = english(", ")


class Message(str):  # noqa: SLOT000 - a subclass of str can have no slots that hold anything
    """A notice or an error. As a string it is Python's wording, in the user's language.

    Attributes:
        kind: The English template, for `str.format`. Without values, it is the text as it is.
            It is also the message's id in the catalogues.
        values: By field: a plain value, another message, or one of the other types here.
    """

    kind: str
    values: Mapping[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        """The record of `template` with these values for its fields."""
        message = super().__new__(cls, _Wording().fill(template, values))
        message.kind, message.values = template, values
        return message

    @classmethod
    def of(cls, text: str) -> "Message":
        """A message in the present language, or plain text as a message."""
        return text.but() if isinstance(text, Message) else cls(text)

    @property
    def options(self) -> tuple[Option, ...]:
        """The options that it names, in either wording."""
        return tuple(_options(self))

    def text(self, *, command: bool = False, lang: str | None = None, private: bool = False) -> str:
        """The wording for Python or the `command`, and with no cell if it is `private`."""
        return _Wording(command, lang).fill(self.kind, (self.private() if private else self).values)

    def private(self) -> "Message":
        """A copy that holds none of the user's cells."""
        return self.but(**{field: _private(value) for field, value in self.values.items()})

    def but(self, **values: object) -> "Message":
        """A copy with other values in some fields."""
        return Message(self.kind, **{**self.values, **values})


def log(*notices: str) -> None:
    """Tell the `gaintree` logger what was assumed or left out."""
    for notice in notices:
        logging.getLogger("gaintree").warning(Message.of(notice))


def _private(value: object) -> object:
    match value:
        case Message():
            return value.private()
        case Variants():
            return Variants(*map(_private, value))
        case Joined(parts, separator):
            return Joined([*map(_private, parts)], separator)
        case Option():
            value = copy(value)
            value.values = tuple(map(_private, value.values))
    return Cell("…") if isinstance(value, Cell) else value


def _options(value: object) -> Iterator[Option]:
    if isinstance(value, Option):
        yield value
    elif isinstance(value, Message):
        yield from _options(Joined([*value.values.values()]))
    elif isinstance(value, Joined | Variants):
        for each in value.parts if isinstance(value, Joined) else value:
            yield from _options(each)


class _Wording(NamedTuple):
    command: bool = False
    lang: str | None = None

    def fill(self, template: str, values: Mapping[str, object]) -> str:
        template = translate(template, self.lang)
        fields = {field: self._word(value) for field, value in values.items()}
        return template.format_map(fields) if fields else template

    def _word(self, value: object) -> object:
        match value:
            case Message():
                return self.fill(value.kind, value.values)
            case Variants():
                return self._word(value.command if self.command else value.python)
            case Joined(parts, separator):
                between = translate(getattr(separator, "kind", separator), self.lang)
                return between.join(str(self._word(each)) for each in parts)
            case Option():
                return self._option(value)
            case Cell(cell):
                return repr(str(cell)) if isinstance(cell, str) else str(cell)
        return value

    def _option(self, option: Option) -> str:
        if not option.values:
            return option.flag if self.command else option.name
        first = option.values[0]
        if not self.command:
            start = f"{option.name}="
        elif first is ... or isinstance(first, bool):
            return option.flag if first else option.flag.replace("--", "--no-")
        else:
            # After a space, a cell such as -999 would look like another option.
            start = option.flag + ("=" if isinstance(first, Cell) else " ")
        return start + translate(" or ", self.lang).join(map(self._argument, option.values))

    def _argument(self, value: object) -> str:
        if isinstance(value, Cell):
            value = value.value
        if self.command:
            return shlex.quote("none" if value is None else str(value))
        if isinstance(value, str):
            return f'"{value}"' if repr(value) == f"'{value}'" and '"' not in value else repr(value)
        return "..." if value is ... else repr(value)
