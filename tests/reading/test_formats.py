"""Encodings, Parquet, ARFF and the shared files."""

import datetime as dt
import gzip
import json
import subprocess
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from gaintree import read_table
from gaintree.cli import main
from gaintree.errors import DataError, ParameterError
from tests.support import DATASETS, EXAMPLES, dataset, library, program, shared

MELONS = (EXAMPLES / "watermelon.csv").read_text(encoding="utf-8")
ARFF = """% A comment
@RELATION 'small one'
@attribute 'sky now' {sunny, 'light, rain', NA}
@attribute grade {1,2,01}
@attribute temp REAL % degrees
@attribute day date "yyyy-MM-dd"
@data
sunny, 1, 20.5, 2024-01-31
'light, rain',01,?,2024-02-01 % wet
{0 NA, 3 ?}
"""


@pytest.mark.parametrize("name", DATASETS)
def test_shared_tables_have_their_rows_and_types(name):
    about = json.loads(shared("datasets", "index.json").read_text())[name]
    digit_coded = ["pgain", "vgain"] if name == "servo" else []
    table = read_table(shared("datasets", f"{name}.csv"), categorical=digit_coded)
    X, y = dataset(name)
    assert table.height == about["rows"]
    assert_frame_equal(
        table.cast({pl.Int64: pl.Float64}),
        X.with_columns(y),
        check_column_order=False,
        check_exact=True,
    )


@pytest.mark.parametrize(
    "name",
    ["watermelon-gbk.csv", "watermelon-utf16.txt", "watermelon-title.csv", "lenses-semicolons.csv"],
)
def test_shared_files_equal_the_clean_ones(name):
    clean = pl.read_csv(EXAMPLES / f"{name.partition('-')[0]}.csv")
    assert_frame_equal(read_table(shared("files", name)), clean)


def test_shared_files_with_uneven_lines():
    clean, spaced = pl.read_csv(EXAMPLES / "lenses.csv"), shared("files", "lenses-spaces.txt")
    assert_frame_equal(read_table(spaced, names=clean.columns), clean)
    with pytest.raises(DataError, match=r"line 2 .* 4, 6, 8"):
        read_table(spaced)
    with pytest.raises(DataError, match=r"line 10 .*多余"):
        read_table(shared("files", "watermelon-ragged.csv"))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((each, MELONS) for each in ("utf-8-sig", "utf-16", "utf-16-be", "gbk")),
        (
            "big5",
            "天氣,溫度,運動\n晴天,炎熱,不去\n陰天,涼爽,出門\n下雨,寒冷,不去\n晴天,涼爽,出門\n",
        ),
        ("shift_jis", "天気,気温,テニス\n晴れ,暑い,しない\n曇り,涼しい,する\n雨,寒い,しない\n"),
        ("cp1252", "ville,qualité\nOrléans,très élevée\nNîmes,médiocre – à revoir\n"),
        ("cp1252", "a,b\n" + "plain,words\n" * 30_000 + "crème brûlée,déjà vu\n"),
    ],
    ids=lambda value: value[:9],
)
def test_encodings(saved, encoding, text):
    clean = pl.read_csv(text.encode())
    assert_frame_equal(read_table(saved(text.encode(encoding))), clean)
    assert_frame_equal(read_table(saved(gzip.compress(text.encode(encoding)))), clean)
    assert_frame_equal(read_table(saved(text.encode(encoding)), encoding=encoding), clean)


def test_parquet_keeps_its_types(tmp_path):
    size = pl.Series(["S", "L"], dtype=pl.Enum(["S", "L"]))
    frame = pl.DataFrame({"code": ["1", "2"], "x": [0.5, None], "ok": [True, False], "size": size})
    frame.write_parquet(path := tmp_path / "a[1].parquet")
    assert_frame_equal(read_table(path), frame)


@pytest.mark.parametrize("has_pandas_notes", [True, False])
def test_an_ordered_category_keeps_its_order(tmp_path, has_pandas_notes):
    pandas, levels = library("pandas"), ["low", "unused", "mid", "high"]
    cells = ["mid", "high", None, "low"]
    frame = pandas.DataFrame(
        {"a": pandas.Categorical(cells, levels, ordered=True), "b": pandas.Categorical(cells)}
    )
    table = library("pyarrow").Table.from_pandas(frame)
    table = table if has_pandas_notes else table.replace_schema_metadata()
    library("pyarrow.parquet").write_table(table, path := tmp_path / "a", row_group_size=2)
    read = read_table(path)
    assert read.schema == {"a": pl.Enum(levels), "b": pl.String}
    assert read["a"].to_list() == cells


def test_parquet_text_is_cleaned_as_in_a_csv(tmp_path):
    frame = pl.DataFrame({"paid": ["yes", "YES", "yes ", "yes", "no"], "code": list("12345")})
    frame.write_parquet(path := tmp_path / "a")
    assert_frame_equal(read_table(path), frame.with_columns(paid=pl.Series(["yes"] * 4 + ["no"])))
    assert read_table(path, keep_case=["paid"])["paid"][1] == "YES"


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+02:00", "Z"])
def test_a_zone_that_is_an_offset(tmp_path, zone):
    pandas, moment = library("pandas"), dt.datetime.fromisoformat(f"2024-01-01T10:00{zone}")
    wait = dt.timedelta(hours=30)
    pandas.DataFrame({"at": [moment], "wait": [wait]}).to_parquet(path := tmp_path / "a")
    assert read_table(path).rows() == [(moment, wait)]


def test_an_offset_within_a_list_can_be_ignored(tmp_path):
    arrow = library("pyarrow")
    times = arrow.array([[0]], arrow.list_(arrow.timestamp("s", "+05:30")))
    library("pyarrow.parquet").write_table(arrow.table({"at": times, "n": [1]}), tmp_path / "a")
    assert read_table(tmp_path / "a", ignore=["at"]).rows() == [(1,)]


def test_times_as_spark_writes_them(tmp_path):
    moments = [dt.datetime.fromisoformat(day) for day in ("9999-12-31", "0001-01-01", "2024-01-31")]
    library("pyarrow.parquet").write_table(
        library("pyarrow").table({"from": moments, "to": moments[::-1]}),
        path := tmp_path / "a",
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    assert read_table(path).to_dict(as_series=False) == {"from": moments, "to": moments[::-1]}


def test_only_a_named_pandas_index_is_a_column(tmp_path):
    pandas, path = library("pandas"), tmp_path / "a"
    frame = pandas.DataFrame({"x": [5, 6, 7], "y": ["a", "b", "a"]})
    for rows in ([2, 0, 1], slice(None)):
        frame.iloc[rows].to_parquet(path)
        assert read_table(path).columns == ["x", "y"]
        (named := frame.iloc[rows].rename_axis("id")).to_parquet(path)
        assert read_table(path).rows() == list(named.itertuples(name=None))


def test_arff_keeps_its_types(read):
    frame = read(ARFF).frame
    assert frame.columns == ["sky now", "grade", "temp", "day"]
    assert frame.rows() == [
        ("sunny", "1", 20.5, dt.date(2024, 1, 31)),
        ("light, rain", "01", None, dt.date(2024, 2, 1)),
        ("NA", "1", 0.0, None),
    ]


@pytest.mark.parametrize(
    "row", ["foggy,1,2,?", "sunny,1,2", "sunny,1,warm,?", "{9 1}", "sunny,1,2,?,{3}"]
)
def test_a_bad_arff_row_is_named(read, row):
    with pytest.raises(DataError, match="line 11"):
        read(f"{ARFF}{row}\n")


def test_declared_values_are_never_merged(read):
    text = "@relation r\n@attribute sound {bid,bId,Bid.}\n@data\nbid\nbid\nbId\nBid.\n"
    assert read(text).frame["sound"].to_list() == ["bid", "bid", "bId", "Bid."]


def weka(converter, *arguments):
    program("weka")
    java = [program("java"), "-cp", Path("/usr/share/java/weka.jar")]
    command = [*java, f"weka.core.converters.{converter}", *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout


def test_arff_as_weka_writes_it(saved):
    source = shared("datasets", "labor.csv")
    assert_frame_equal(read_table(saved(weka("CSVLoader", source))), read_table(source))


def test_csv_as_weka_writes_it(saved, tmp_path):
    jobs = ["'clerk, senior'", "'shop owner'", r"'O\'Brien'", r"'5\" 9\%'", "cook", "?"]
    rows = "".join(f"{job},{n}\n" for n, job in enumerate(jobs))
    text = f"@relation r\n@attribute 'the job' string\n@attribute n real\n@data\n{rows}"
    weka("CSVSaver", "-i", source := saved(text, "a.arff"), "-o", csv := tmp_path / "a.csv")
    assert_frame_equal(read_table(csv), read_table(source))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n ,\n", "empty"),
        (gzip.compress(MELONS.encode())[:-20], "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"PAR1\x15\x00\x15\x00 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_a_wrong_encoding_is_named(read):
    with pytest.raises(DataError, match="not utf-8"):
        read(MELONS.encode("gbk"), encoding="utf-8")
    with pytest.raises(ParameterError, match="unknown"):
        read(MELONS, encoding="klingon")


def test_read_table_logs_what_it_assumed(caplog):
    assert read_table(EXAMPLES / "lenses.txt").height == 24
    assert "No header" in caplog.text


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (["1.1", "1.2", "2.1"], "1.10"),
        (["1.10", "1.11", "1.12"], "1.1"),
        ([f"{n}.12" for n in range(1000)], "7.120"),
    ],
)
@pytest.mark.parametrize("n_rows", [30, 2000])
@pytest.mark.parametrize("end", ["", "\r\n"])
def test_codes_that_are_one_number_get_a_notice_in_any_row(saved, capsys, usual, rare, n_rows, end):
    rows = "".join(f"{'ab'[n % 2]},{usual[n % len(usual)]}\n" for n in range(n_rows))
    assert main(["fit", str(saved(f"y,code\n{rows}a,{rare}{end}")), "--target", "y"]) == 0
    assert "read as one (--categorical" in capsys.readouterr().err


def test_a_late_code_with_a_leading_zero_is_kept_apart(read):
    codes = read("code,y\n" + "3.1,a\n4.25,b\n" * 1000 + "03.1,a\n").frame["code"]
    assert set(codes) == {"3.1", "4.25", "03.1"}
