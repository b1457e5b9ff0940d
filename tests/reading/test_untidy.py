"""Blank lines and spare separators, which polars reads as they lie."""

import csv
import io
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.data.reading import delimited, fields
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.strict import StrictText
from gaintree.errors import DataError

ROWS = [[row, f"a, {row % 3}\nb" if row % 50 == 0 else "c", row / 7] for row in range(700)]
CELLS = st.sampled_from(["x", "12", "", " ", '"p,q"', '"r\ns"', '"t""u"', '5" v', '""', "---"])
LINES = st.one_of(
    st.tuples(st.lists(CELLS, min_size=3, max_size=3), st.lists(st.just(""), max_size=2)).map(
        lambda parts: parts[0] + parts[1]
    ),
    st.sampled_from([[], [" "], ["", ""]]),
    st.lists(CELLS, max_size=5),
)


def written(rows, end):
    text = io.StringIO()
    csv.writer(text, lineterminator=end).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\n\n", ",\n", ", \r\n \r\n", ",,,\n"])
@pytest.mark.parametrize("n_clean", [0, 400])
def test_an_untidy_file_is_its_clean_one_and_is_not_tidied(read, end, n_clean):
    rows = [["id", "word", "size"], *ROWS]
    n_clean *= end != "\r\r\n"
    with mock.patch.object(delimited, "_parse_tidied", side_effect=AssertionError):
        found = read(written(rows[:n_clean], "\n") + written(rows[n_clean:], end))
        with pytest.raises(DataError, match="has 2 fields, but the table has 3"):
            read(written(rows, end) + "1,2\n")
    assert found.frame.rows() == read(written(rows, "\n")).frame.rows()


def test_a_stray_quote_hides_no_extra_field(read):
    with pytest.raises(DataError, match="line 403 has 3 fields"):
        read("a,b\n" + "x,y\n" * 400 + 'x,y,\n5" nail,6" bolt,lost\n')


def outcome(data):
    try:
        grid = delimited.read_delimited(data, ReadOptions(separator=","), dict.fromkeys("abc", ()))
    except DataError as error:
        return str(error)
    rows = [[(cell or "").strip() for cell in row] for row in grid.cells.rows()]
    return rows, [str(grid.place(row)) for row in range(len(rows))]


@settings(max_examples=300)
@given(st.lists(LINES, max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_rows_lines_and_errors_are_those_of_the_tolerant_way(lines, end, is_ended):
    lines = ["a,b,c", *["x,12,y"] * 6, *map(",".join, lines)]
    data = (end.join(lines) + end * is_ended).encode()
    with mock.patch.object(fields, "CHUNK_BYTES", 8):
        found = outcome(data)
    with mock.patch.object(StrictText, "_may_be_strict", new=False):
        assert found == outcome(data)
