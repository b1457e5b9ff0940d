"""`predict --leaf`, and scored tables as workbooks and Parquet, read back by other libraries."""

import errno
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal
from python_calamine import load_workbook

import gaintree
from tests.support import EXAMPLES, library
from tests.trees import random_model, random_rows

CHURN = EXAMPLES / "churn.csv"
MOMENT = datetime.fromisoformat("2024-01-31 09:30")


def sheet(path):
    return library("openpyxl").load_workbook(path).active


@pytest.fixture
def carried(run):
    """Scores a file whose second column the tree does not know, and gives that column's cells."""
    run("fit", "x,y\n1.5,0\n2.5,1\n", "-a", "id3", "-o", "m.json")

    def score(cells):
        table = pl.DataFrame({"x": [1.5] * len(cells), "other": cells})
        data = "t.parquet" if isinstance(cells, pl.Series) else "t.csv"
        table.write_parquet(data) if data == "t.parquet" else table.write_csv(data)
        for output in ("out.xlsx", "out.parquet"):
            assert run("predict", "m.json", data, "-o", output) == (0, "", "")
        return sheet("out.xlsx")["B"][1:], pl.read_parquet("out.parquet")["other"]

    return score


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
@pytest.mark.parametrize("blend", [False, True])
def test_leaf_adds_the_node_of_apply_and_its_rule(run, blend):
    tree = gaintree.Tree(random_model(3, blend=blend, n_leaves=40))
    tree.save("m.json")
    (rows := random_rows(tree.model, 200, 3)).write_parquet("t.parquet")
    header, *scored = run("predict", "m.json", "t.parquet", "--leaf", "--raw").rows
    rules = tree.node_rules()
    assert header[-3:] == ["prediction", "node", "rule"]
    assert [row[-2:] for row in scored] == [[str(at), rules[at]] for at in tree.apply(rows)]
    for conditions, [leaf] in tree.rules().to_frame()["conditions", "leaves"].rows():
        assert rules[leaf] == conditions


def test_a_value_with_no_branch_has_a_rule_of_its_own(run):
    gaintree.Tree.from_dict({"a": {"p": {"b": {"u": 0, "v": 1}}, "q": 1}}).save("m.json")
    result = run("predict", "m.json", "a,b,node\np,w,7\nr,u,8\n", "--leaf")
    assert [row[-3:] for row in result.rows[:1]] == [["prediction", "node_2", "rule"]]
    assert [row[-2:] for row in result.rows[1:]] == [
        ["1", "a = p and b not in {u, v}"],
        ["0", "a not in {p, q}"],
    ]
    assert "column 'node' already, so the new one is 'node_2'" in result.err


def test_a_workbook_from_a_messy_file(run):
    run("fit", CHURN, "-o", "m.json")
    assert run("predict", "m.json", CHURN, "--proba", "--leaf", "-o", "out.XLSX").status == 0
    page, tree = sheet("out.XLSX"), gaintree.load("m.json")
    header, first, *_ = page.values
    assert first[:7] == ("C1001", datetime(2023, 8, 29), "monthly ", "east", 41.36, 1, "no")  # noqa: DTZ001
    columns = dict(zip(header, page.iter_cols(min_row=2), strict=True))
    shares = [cell.value for cell in columns["probability_yes"]]
    assert shares == pytest.approx(tree.predict_proba(CHURN)[:, 1], abs=1e-15)
    assert [cell.value for cell in columns["node"]] == tree.apply(CHURN).tolist()
    assert "n/a" in [cell.value for cell in columns["bill"]]
    formats = [columns[name][0].number_format for name in ("joined", "bill", "probability_no")]
    assert formats == ["yyyy-mm-dd", '"$"#,##0.00', "0.0%"]
    assert page.freeze_panes == "A2"
    assert page.column_dimensions["B"].width > len("2023-08-29")
    assert tree.predict("out.XLSX").tolist() == tree.predict(CHURN).tolist()


@pytest.mark.parametrize(
    "texts",
    [
        ["=1+1", "@a", "-x", "{=A1}", "'quoted", "<r><t>a</t></r>", " two\nlines "],
        ["https://example.com/a", "mailto:a@example.com", "internal:A1"],
        ["00123", "45678"],
        [f"{at:05}" for at in range(200)],
        ["1234567890123456", "17"],
        ["+441234567890", "+441234567891"],
        ["1.1", "1.10", "1.2"],
        [f"{at} kg" for at in range(30)],
        ["01/02/2024", "03/04/2024"],
    ],
    ids=lambda texts: texts[0],
)
def test_text_stays_text(carried, texts):
    cells, column = carried(texts)
    assert [cell.value for cell in cells] == column.to_list() == texts
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize(
    ("texts", "values", "number_format"),
    [
        (["123456789012", None], [123456789012, None], "0"),
        (["-0.25", "1e-9"], [-0.25, 1e-9], "General"),
        (["12.5%", "7%"], [0.125, 0.07], "0.00%"),
        (["1,200.50 €", "3.25 €"], [1200.5, 3.25], '#,##0.00 "€"'),
        (["2024-01-31 09:30"], [MOMENT], "yyyy-mm-dd hh:mm:ss"),
    ],
    ids=str,
)
def test_a_text_files_numbers_and_dates_become_real(carried, texts, values, number_format):
    cells, column = carried(texts)
    assert [cell.value for cell in cells] == column.to_list() == values
    assert cells[0].number_format == number_format


def test_a_sheet_keeps_awkward_texts_and_every_digit_across_slices(carried, monkeypatch):
    monkeypatch.setattr("gaintree.cli.sheet_rows._SLICE_CELLS", 10)
    texts = ["a&b<c>", "\x01\x0b", "_x000A_", "a\r\nb\tc", "纹理😀", "{} $1", "\ufffe", "]]>"]
    for cells in (texts, [0.1 + 0.2, 1e-7, 1e16, 1e300, 100.0, -2.5]):
        carried(pl.Series(cells))
        rows = load_workbook("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
        assert [row[1] for row in rows[1:]] == cells


def test_a_time_with_a_zone_is_marked_as_utc(carried):
    [cell], column = carried(["2024-01-31T10:30:00+01:00"])
    assert (cell.value, column[0]) == (MOMENT, MOMENT.replace(tzinfo=UTC))
    assert "UTC" in cell.number_format


@pytest.mark.parametrize(
    ("cell", "dtype", "expected"),
    [
        ("123", pl.String, "123"),
        ("=low", pl.Enum(["=low"]), "=low"),
        (-7, pl.Int8, -7),
        (2**63 + 1, pl.UInt64, "9223372036854775809"),
        (0.1, pl.Float32, 0.1),
        (float("nan"), pl.Float64, None),
        (float("inf"), pl.Float64, "inf"),
        (Decimal("-1.50"), pl.Decimal(38, 18), -1.5),
        (True, pl.Boolean, True),
        (date(1899, 1, 31), pl.Date, "1899-01-31"),
        (MOMENT, pl.Datetime("ns"), MOMENT),
        (time(9, 5), pl.Time, time(9, 5)),
        (timedelta(hours=30), pl.Duration("ms"), timedelta(hours=30)),
        (timedelta(seconds=-90), pl.Duration("ns"), "-0:01:30"),
        ([1, 2], pl.List(pl.Int64), "[1, 2]"),
        (None, pl.Null, None),
    ],
    ids=str,
)
def test_a_typed_cell_keeps_its_type(carried, cell, dtype, expected):
    given = pl.Series("other", [cell, None], dtype)
    cells, column = carried(given)
    assert [(each.value, type(each.value)) for each in cells[:1]] == [(expected, type(expected))]
    assert cells[1].value is None
    assert_frame_equal(column.to_frame(), given.to_frame())
    assert pq.read_table("out.parquet")["prediction"].to_pylist() == [0, 0]


def test_a_workbooks_mixed_column_loses_nothing(run):
    book = library("openpyxl").Workbook()
    for row in (["x", "n", "code"], [3, 10, "12"], [2, "see note", "13"], [1, 30, "14"]):
        book.active.append(row)
    book.save("t.xlsx")
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    for output in ("out.xlsx", "out.parquet"):
        run("predict", "m.json", "t.xlsx", "-o", output)
    assert [row[:3] for row in sheet("out.xlsx").values] == list(book.active.values)
    assert pl.read_parquet("out.parquet")["n"].to_list() == ["10", "see note", "30"]


def test_tested_dates_are_read_as_in_training(run):
    run("fit", "day,y\n13/01/2024,a\n25/03/2024,b\n", "-a", "id3", "-o", "m.json")
    run("predict", "m.json", "day\n01/02/2024\n", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet").rows() == [(date(2024, 2, 1), "a")]


def test_a_table_with_no_rows_has_a_header(run):
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    for output in ("out.xlsx", "out.parquet"):
        assert run("predict", "m.json", "x,k\n", "--leaf", "-o", output).status == 0
    header = ("x", "k", "prediction", "node", "rule")
    assert (
        list(sheet("out.xlsx").values) == [header] == [(*pl.read_parquet("out.parquet").columns,)]
    )


@pytest.mark.parametrize(
    ("table", "output", "reason"),
    [
        ({"x": pl.zeros(2**20, eager=True)}, "out.xlsx", "1,048,576 rows and 2 columns"),
        ({"x": [1.0], "note": ["a" * 2**15]}, "out.xlsx", "'note' would hold over 32,767"),
        ({"x": [1.0]}, "out.xls", "a name such as out.xlsx"),
        ({"x": [1.0]}, "out.xlsx", "No space left"),
    ],
    ids=["rows", "text", "suffix", "disk"],
)
def test_a_failure_leaves_the_old_file(run, monkeypatch, table, output, reason):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", fill_the_disk)
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    pl.DataFrame(table).write_parquet("t.parquet")
    Path(output).write_text("old")
    before = set(Path().iterdir())
    result = run("predict", "m.json", "t.parquet", "-o", output)
    assert (result.status, Path(output).read_text(), set(Path().iterdir())) == (1, "old", before)
    assert reason in result.err
