"""The options that say how a file is read, and what its columns are for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer

from gaintree.cli.groups import option
from gaintree.data.reading.options import DateOrder, Decimal, ReadOptions

Task = Literal["classification", "regression"]

_FILE, _COLUMNS = "Reading the file", "Columns (COLS is a list with commas; options may repeat)"


def _columns(about: str, *names: str) -> Any:  # noqa: ANN401
    return option(_COLUMNS, about, *names, metavar="COLS")


def _blank_texts(argument: str) -> Iterator[str]:
    """`a=0,-1,b=9` as `a=0`, `a=-1` and `b=9`."""
    column, sign, texts = argument.partition("=") if "=" in argument else ("", "", argument)
    first, *others = texts.split(",")
    yield column + sign + first
    for text in others:
        if "=" in text:
            column, sign, text = text.partition("=")  # noqa: PLW2901
        yield column + sign + text


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """For any command that reads a table."""

    names: Annotated[
        str | None, option(_FILE, "Name the columns, if the file does not.", metavar="A,B,C")
    ] = None
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header",
            help="Whether the first row names the columns.",
            rich_help_panel=_FILE,
        ),
    ] = None
    sheet: Annotated[
        str | None, option(_FILE, "A workbook's sheet, by name or from 1.", metavar="SHEET")
    ] = None
    skip_rows: Annotated[
        int | None, option(_FILE, "Lines above the table.", metavar="N", min=0)
    ] = None
    separator: Annotated[
        str | None, option(_FILE, "One character, or tab, or space.", metavar="MARK")
    ] = None
    encoding: Annotated[
        str | None, option(_FILE, "Such as utf-8, gbk or cp1252.", metavar="NAME")
    ] = None
    missing: Annotated[
        list[str] | None,
        option(_FILE, "More texts that mean a blank; COL=TEXTS for one column.", metavar="TEXTS"),
    ] = None
    decimal: Annotated[Decimal | None, option(_FILE, "The decimal mark.")] = None
    date_order: Annotated[DateOrder | None, option(_FILE, "How to read 01/02/03.")] = None

    def for_reader(self) -> ReadOptions:
        """These options as the reader takes them."""
        return ReadOptions(
            names=self.names.replace("，", ",").split(",") if self.names else (),
            header=self.header,
            sheet=self.sheet,
            skip_rows=self.skip_rows,
            separator=self.separator,
            encoding=self.encoding,
            missing=[text for texts in self.missing or () for text in _blank_texts(texts)],
            decimal=self.decimal,
            date_order=self.date_order,
        )


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """For any command that learns from a table."""

    target: Annotated[
        str | None,
        option(
            _COLUMNS,
            "The column to predict; the last unless given.",
            "--target",
            "-t",
            metavar="COL",
        ),
    ] = None
    task: Annotated[
        Task | None,
        option(
            _COLUMNS,
            "classification or regression; judged from the target unless given.",
            metavar="TASK",
        ),
    ] = None
    weight: Annotated[
        str | None, option(_COLUMNS, "A column of how many rows each row counts as.", metavar="COL")
    ] = None
    ignore: Annotated[list[str] | None, _columns("Leave these out.")] = None
    keep: Annotated[list[str] | None, _columns("Use these, though they look like identifiers.")] = (
        None
    )
    categorical: Annotated[list[str] | None, _columns("Read these as categories.")] = None
    numeric: Annotated[
        list[str] | None, _columns("Read these as numbers, and any other cell in them as a blank.")
    ] = None
    merge_case: Annotated[list[str] | None, _columns("In these, AA and aa are the same.")] = None
    keep_case: Annotated[list[str] | None, _columns("In these, AA and aa differ.")] = None
