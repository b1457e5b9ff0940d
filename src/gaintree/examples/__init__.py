"""The textbooks' tables, a CSV file each, with their credits."""

from pathlib import Path

import polars as pl

from gaintree.data.reading import read_typed
from gaintree.data.reading.options import ReadOptions
from gaintree.data.spelling import match_names
from gaintree.errors import ParameterError
from gaintree.messages import Message

_MITCHELL = Message("Mitchell, Machine Learning")
_ZHOU = Message("Zhou Zhihua, Machine Learning")

CREDITS = {
    "buys_computer": Message("Han, Kamber and Pei, Data Mining, third edition, table 8.1"),
    "fish": Message("Harrington, Machine Learning in Action, chapter 3"),
    "golf": Message("Quinlan's sample table for C4.5"),
    "hours_played": Message("Sayad, Decision Tree - Regression, with Sunny and Rainy swapped"),
    "lenses": Message("Cendrowska's table of contact lenses"),
    "lihang_regression": Message("Li Hang, Statistical Learning Methods, table 5.2"),
    "loan": Message("Six loan applicants, from gaintree's examples"),
    "playtennis": Message("{book}, table 3.2", book=_MITCHELL),
    "tan_default": Message("Tan, Steinbach and Kumar, Introduction to Data Mining, chapter 4"),
    "temperature": Message("{book}, section 3.7.2", book=_MITCHELL),
    "watermelon": Message("{book}, data set 2.0", book=_ZHOU),
    "watermelon2_train": Message("{book}, table 4.2: the training rows", book=_ZHOU),
    "watermelon2_valid": Message("{book}, table 4.2: the validation rows", book=_ZHOU),
    "watermelon2a": Message("{book}, table 4.4: with blanks", book=_ZHOU),
    "watermelon3": Message("{book}, table 4.3: with two columns of numbers", book=_ZHOU),
    "watermelon3a": Message("{book}, table 4.5: the numbers alone", book=_ZHOU),
}


def example(name: str | None = None) -> pl.DataFrame:
    """A textbook's table, as `read_table` reads its CSV file. The target is the last column.

    Without a name, each table's `name` and `credit`.
    """
    if name is None:
        return pl.DataFrame({"name": [*CREDITS], "credit": [*map(Message.text, CREDITS.values())]})
    return read_typed(example_path(name), ReadOptions()).frame


def example_path(name: str) -> Path:
    """Where a table's CSV file is."""
    stem = str(name).removesuffix(".csv")
    if not (found := match_names([stem], CREDITS)):
        template = "There is no example {name!r}. The examples are {names}."
        raise ParameterError(template, name=name, names=", ".join(CREDITS))
    return Path(__file__).with_name(f"{found[stem]}.csv")
