"""Random tables, written in random dialects, read back as they were."""

import csv
import datetime as dt
import gzip
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree import read_table

WORDS = [
    "red",
    "sea green",
    "a,b",
    "x;y",
    "p|q",
    'say "hi"',
    "two\nlines",
    "清晰",
    "O'Brien",
    "none",
]
CELLS = {
    "word": st.sampled_from(WORDS),
    "whole": st.integers(-999, 999),
    "real": st.integers(-(10**9), 10**9).map(lambda hundredths: hundredths / 100),
    "code": st.integers(0, 99).map("{:03}".format),
    "date": st.dates(dt.date(1950, 1, 1), dt.date(2050, 1, 1)).map(
        lambda day: day.replace(day=13 + day.day % 15)
    ),
}
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "number": st.sampled_from(["{!r}", "{:,.2f}"]),
        "decimal_comma": st.booleans(),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
        "blank": st.sampled_from(["", "?"]),
        "padding": st.sampled_from(["", " "]),
        "above": st.sampled_from([[], [["Monthly report"], []], [["# exported"], ["# by hand"]]]),
        "trailing": st.booleans(),
        "gaps": st.booleans(),
        "gzip": st.booleans(),
    }
)


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))
    row = st.tuples(CELLS["whole"], *(CELLS[kind] | st.none() for kind in kinds))
    names = [f"{kind} {at}" for at, kind in enumerate(["first", *kinds])]
    return names, draw(st.lists(row, min_size=1, max_size=12))


def written(cell, dialect):
    if isinstance(cell, float):
        text = dialect["number"].format(cell)
        return text.translate(str.maketrans(".,", ",.")) if dialect["decimal_comma"] else text
    if isinstance(cell, dt.date):
        return cell.strftime(dialect["date"])
    return dialect["blank"] if cell is None else f"{cell}{dialect['padding']}"


def file_bytes(names, rows, dialect):
    lines = list(dialect["above"])
    for row in [names, *rows]:
        lines.append([written(cell, dialect) for cell in row] + [""] * dialect["trailing"])
        lines += [[]] * dialect["gaps"]
    text = io.StringIO()
    for line in lines:
        cells = io.StringIO()
        csv.writer(cells, delimiter=dialect["separator"], quoting=dialect["quoting"]).writerow(line)
        text.write(cells.getvalue().removesuffix("\r\n") + dialect["line_end"])
    data = text.getvalue().encode(dialect["encoding"])
    return gzip.compress(data) if dialect["gzip"] else data


@settings(max_examples=120)
@given(tables(), DIALECTS)
def test_a_table_survives_any_dialect(tmp_path, table, dialect):
    path = tmp_path / "table"
    path.write_bytes(file_bytes(*table, dialect))
    frame = read_table(path)
    assert (frame.columns, frame.rows()) == table
