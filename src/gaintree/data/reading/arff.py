"""Reads Weka's ARFF into a grid, with the types that it declares."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import polars as pl

from gaintree.data.limits import check_width
from gaintree.data.places import line_place
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells
from gaintree.data.reading.tokenizer import lines_of
from gaintree.errors import DataError
from gaintree.messages import Option

_START = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMBER_TYPES = {"numeric", "real", "integer"}
_BATCH_CELLS = 1_000_000


class _Attribute(NamedTuple):
    name: str
    kind: Literal["number", "category"] | None  # None for dates, which are judged as in any file
    levels: dict[str, None] | None = None

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return next(iter(self.levels)) if self.levels else "0"


def is_arff(data: bytes) -> bool:
    """Whether UTF-8 text opens as ARFF does."""
    return _START.match(data) is not None


def read_arff(data: bytes) -> Grid:
    """The grid of ARFF text, dense or sparse."""
    lines = _token_lines(data)
    attributes = []
    for number, tokens in lines:
        if tokens[0].lower() == "@data":
            break
        if tokens[0].lower() == "@attribute":
            attributes.append(_attribute(tokens[1:], number))
    else:
        raise DataError("The ARFF file has no @data line. Is it cut short?")
    check_width(len(attributes))
    names = column_names([each.name for each in attributes])
    if b"{" in data[data.lower().rfind(b"@data") :]:
        check_cells(data.count(b"\n"), len(names), MAX_SHEET_CELLS)
    schema = dict.fromkeys(names, pl.String)
    numbers, batches = [], []
    rows: list[list[str | None]] = []
    for number, tokens in lines:
        numbers.append(number)
        rows.append(_row(tokens, attributes, number))
        if len(rows) * len(names) >= _BATCH_CELLS:
            batches.append(pl.DataFrame(rows, schema, orient="row"))
            rows = []
    cells = pl.concat([*batches, pl.DataFrame(rows, schema, orient="row")])
    declared = {name: each.kind for name, each in zip(names, attributes, strict=True) if each.kind}
    grid = Grid(cells, lambda row: line_place(numbers[row]), declared=declared)
    for column, attribute in zip(cells, attributes, strict=True):
        if attribute.levels and (
            strays := set(column.drop_nulls().unique()) - set(attribute.levels)
        ):
            raise DataError(
                "{cell}, which its @attribute line does not list. Mend the value, or list it.",
                cell=grid.cell(column.name, min(strays)),
            )
    return grid


def _token_lines(data: bytes) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines_of(data), 1):
        if tokens := [token for token in _TOKEN.findall(line) if token[0] != "%"]:
            yield number, tokens


def _text(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return unescaped(token[1:-1])


def unescaped(text: str) -> str:
    """What Weka means by the backslashes between its quotes."""
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)


def _attribute(tokens: list[str], number: int) -> _Attribute:
    name, kind, *levels = [*tokens, "", ""][: max(len(tokens), 2)]
    name, kind = _text(name), kind.lower()
    if kind == "{" and levels[-1:] == ["}"]:
        return _Attribute(name, "category", dict.fromkeys(map(_text, levels[:-1])))
    if kind in _NUMBER_TYPES:
        return _Attribute(name, "number")
    if kind in {"string", "date"}:
        return _Attribute(name, "category" if kind == "string" else None)
    raise DataError(
        "The attribute {name!r} in line {line:,} is not numeric, string, date or a {{list}} on one "
        "line. Mend it, or remove it in Weka.",
        name=name,
        line=number,
    )


def _row(tokens: list[str], attributes: list[_Attribute], number: int) -> list[str | None]:
    if "{" in tokens[1:]:
        raise DataError(
            "The row in line {line:,} carries a weight in braces. Move the weights to an attribute "
            "of their own, and give {option}.",
            line=number,
            option=Option("weight", ...),
        )
    if tokens[0] == "{":
        return _sparse_row(tokens, attributes, number)
    if len(tokens) != len(attributes):
        raise DataError(
            "Ragged row: line {line:,} has {n:,} values for {width:,} attributes. Quote values "
            "that hold spaces or commas, and write ? for a blank.",
            line=number,
            n=len(tokens),
            width=len(attributes),
        )
    return [None if token == "?" else _text(token) for token in tokens]  # noqa: S105


def _sparse_row(tokens: list[str], attributes: list[_Attribute], number: int) -> list[str | None]:
    cells: list[str | None] = [attribute.omitted for attribute in attributes]
    positions, values = tokens[1:-1:2], tokens[2:-1:2]
    known = all(each.isdecimal() and float(each) < len(cells) for each in positions)
    if tokens[-1] != "}" or len(positions) != len(values) or not known:
        raise DataError(
            "The sparse row in line {line:,} is not {{position value, ...}}. Mend it.", line=number
        )
    for position, value in zip(positions, values, strict=True):
        cells[int(position)] = None if value == "?" else _text(value)
    return cells
