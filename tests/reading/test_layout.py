"""Delimited text, laid out as people and programs lay it out."""

import re

import pytest

from gaintree.errors import DataError, ParameterError
from tests.support import EXAMPLES

NAMES = ["sky", "temp", "play"]
ROWS = [("sun", 30, "no"), ("rain", 18, "yes"), ("sun", 25, "yes"), ("rain", 12, "no")]
BODY = "sun,30,no\nrain,18,yes\nsun,25,yes\nrain,12,no\n"
CLEAN = "sky,temp,play\n" + BODY

QUIET = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n") + "\n\n",
    "blank lines at the end": CLEAN + "\n\n",
    "bare separators": CLEAN.replace("30,no\n", "30,no\n,,\n") + ",,\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows": "sky,temp,play\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": "sky,temp,play,\n" + BODY,
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",yes", ', "yes" '),
    "single quotes": re.sub(r"(\w+)", r"'\1'", CLEAN),
    "single quotes and spaces": re.sub(r"([a-z]+)", r"'\1'", CLEAN).replace(",", " "),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "bars": CLEAN.replace(",", "|"),
    "chinese commas": CLEAN.replace(",", "，"),
    "aligned": CLEAN.replace(",", "   ").replace("rain ", "rain"),
    "boxed": "+---+---+\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines())
    + "+---+---+\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "markdown": "| sky | temp | play |\n|---|---:|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.splitlines()),
}
NOTED = {
    "title": "Weather\n" + CLEAN,
    "padded title": "Weather,,\n,,\n" + CLEAN,
    "title with commas": "Weather, north, east, 2024\n" + CLEAN,
    "title as wide as the table": "Weather, March 3, 2024\n\n" + CLEAN,
    "export notes": "Exported by,Ann,\nDate,2024-03-01,\n,,\n" + CLEAN,
    "comments": "# made, by, hand\n# twice\n" + CLEAN,
    "group headings": "Inputs,Inputs,Output\n" + CLEAN,
    "units": "sky,temp,play\n,°C,\n" + BODY,
    "footer": CLEAN + "Total,85,\n,,\nSource: the roof,,\n",
    "totals": CLEAN + "Total,85,\n",
    "totals named last": CLEAN + ",85,Total\n",
    "no units": "sky,temp,play\n,-,\n" + BODY,
    "some units": "sky,temp,play\n-,°C,-\n" + BODY,
    "a subtotal": CLEAN + "Subtotal,85,\nTotal,85,\n",
    "two files joined": CLEAN.replace("18,yes\n", "18,yes\nsky,temp,play\n"),
}


@pytest.mark.parametrize("form", [*QUIET, *NOTED])
def test_each_form_gives_the_clean_table(read, form):
    table = read((QUIET | NOTED)[form])
    assert (table.frame.columns, table.frame.rows()) == (NAMES, ROWS)
    assert bool(table.notices) == (form in NOTED)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (BODY, ROWS),
        ("1,2\n3,4\n", [(1, 2), (3, 4)]),
        ("1,5;a\n2,5;b\n3,5;a\n", [(1.5, "a"), (2.5, "b"), (3.5, "a")]),
        (
            ",,,a\n1,2,3,b\n4,5,6,a\n7,8,9,b\n",
            [(None, None, None, "a"), (1, 2, 3, "b"), (4, 5, 6, "a"), (7, 8, 9, "b")],
        ),
        ("NA,a\n1,b\n2,a\n", [(None, "a"), (1, "b"), (2, "a")]),
    ],
)
def test_a_first_row_of_data_is_kept_with_a_notice(read, text, rows):
    table = read(text)
    assert table.frame.rows() == rows
    assert table.notices[0].startswith("No header")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"]),
        (",x,y\n0,a,b\n1,c,d\n", ["column_1", "x", "y"]),
        ("place,2022,2023\nOslo,5,9\nRome,7,3\n", ["place", "2022", "2023"]),
        ("size,spam\ns,ham\nl,spam\ns,ham\nl,ham\n", ["size", "spam"]),
        ('"x","y"\n"1",5,"a"\n"2",7,"b"\n', ["column_1", "x", "y"]),
        ("x,o,class\nx,o,p\no,x,n\no,o,p\nx,x,n\n", ["x", "o", "class"]),
        ("1,2,3,class\n" + "0.5,0.1,0.2,a\n0.2,0.3,0.9,b\n" * 2, ["1", "2", "3", "class"]),
        ("^a$,*\n1,x\n2,\n", ["^a$_", "*"]),
        ("x^2,y\n1,2\n", ["x^2", "y"]),
        ('"a\nb",c\n1,2\n', ["a b", "c"]),
        ("name\nAnn Lee\nBo Wu\nCy Li\nDi Ma\n", ["name"]),
        ("a,b\n", ["a", "b"]),
    ],
)
def test_headers(read, text, names):
    assert read(text).frame.columns == names


def test_names_never_eat_a_row_and_replace_a_header(read):
    for text in (BODY, CLEAN):
        for names in (["a", "b", "c"], NAMES):
            frame = read(text, names=names).frame
            assert (frame.columns, frame.rows()) == (names, ROWS)


def test_values_that_resemble_the_names_are_data(read):
    assert read("a,b,x\nb,a,y\n", names=["a", "b", "c"]).frame.height == 2


def test_options_override_the_guesses(read):
    assert read(CLEAN, header=False, categorical=["column_2"]).frame.height == 5
    assert read("1,2\n3,4\n", header=True).frame.columns == ["1", "2"]
    assert read("a,b,c\nd,e,f\n" + CLEAN, skip_rows=2).frame.rows() == ROWS
    assert read(CLEAN.replace(",", "~"), separator="~").frame.rows() == ROWS
    assert read(CLEAN, ignore=["SKY,temp"]).frame.columns == ["play"]
    with pytest.raises(ParameterError, match="Did you mean 'temp'"):
        read(CLEAN, ignore=["tmep"])


@pytest.mark.parametrize("before", [1, 2000])
@pytest.mark.parametrize("row", ["sun,30", "sun,30,no,more", "sun", 'sun,30,"no'])
def test_a_ragged_row_is_named_by_its_line(read, before, row):
    text = 'sky,temp,play\n"two\nlines",1,no\n' + BODY * before + f"{row}\n" + BODY
    with pytest.raises(DataError, match=f"line {4 + 4 * before:,} "):
        read(text)


def test_a_short_header_is_not_taken_for_a_title(read):
    with pytest.raises(DataError, match="line 2 has 3 fields"):
        read("sky,play\n" + BODY)


def test_an_unquoted_comma_is_not_hidden_by_a_blank_last_cell(read):
    with pytest.raises(DataError, match="line 3"):
        read("a,b,c\nx,1,\nx,y,2,\nz,3,k\n")


def test_quoted_separators_cannot_hide_a_short_row(read):
    with pytest.raises(DataError, match="line 402"):
        read("a,b\n" + "x,1\n" * 400 + '"p,q"\n')


def test_inch_marks_are_text(read):
    assert read('size,n\n5" disk,1\n3" disk,2\n').frame["size"].to_list() == ['5" disk', '3" disk']


@pytest.mark.parametrize("before", [0, 2000])
@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("'clerk, senior',b", ("clerk, senior", "b")),
        ("'office clerk', 'b'", ("office clerk", "b")),
        (r"'O\'Brien','5\" \% \\'", ("O'Brien", '5" % \\')),
        ("'O''Brien',O'Brien", ("O'Brien", "O'Brien")),
        ("'t Hooft,'b c'", ("'t Hooft", "b c")),
        (r"""'C:\data\new','5" disk'""", (r"C:\data\new", '5" disk')),
        ("'t Hooft,6'", ("'t Hooft", "6'")),
        ("5' 3,'80s", ("5' 3", "'80s")),
        ("\"'a','b',c\",b", ("'a','b',c", "b")),
    ],
)
def test_single_quotes_are_told_from_apostrophes(read, before, line, cells):
    assert read("job,y\n" + "a,b\n" * before + f"{line}\n" * 2).frame.row(-1) == cells


def test_quotes_among_bare_phrases_belong_to_the_text(read):
    titles = ["Low", "'Heroes'", "Station to Station"]
    assert read("\n".join(["title,n", *(f"{t},1" for t in titles)])).frame[:, 0].to_list() == titles


def test_aligned_values_may_hold_a_space(read):
    frame = read("city       n   kind\nNew York   1   big one\nRome       2   old\n").frame
    assert frame.rows() == [("New York", 1, "big one"), ("Rome", 2, "old")]


def test_a_space_in_an_earlier_column_is_not_moved_to_the_last(read):
    with pytest.raises(DataError, match="line 3"):
        read("city size ok\nRome big yes\nNew York big yes\nOslo small no\n")


@pytest.mark.parametrize(
    "text",
    [
        "fog,mild,no\n" + "sun,hot,no\nrain,cold,yes\n" * 4,
        "cat,meows\ndog,barks\ncow,moos\n",
        "sun,no\nrain,yes\n" * 5,
    ],
)
def test_a_first_row_of_words_is_never_lost_in_silence(read, text):
    table = read(text)
    is_kept = table.frame.height == text.count("\n")
    assert table.notices[0].startswith("No header" if is_kept else "Took line 1 for the header")


def test_lenses_without_names_keeps_its_rows_whichever_comes_first(read):
    lines = (EXAMPLES / "lenses.txt").read_text().splitlines()
    for at in range(len(lines)):
        assert read("\n".join(lines[at:] + lines[:at])).frame.height == 24
