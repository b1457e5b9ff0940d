"""Loads a CSV file with an engine's own reader, and scores it with an export.

Each scorer gives an answer for every row: None for NULL, or for an error.
"""

import contextlib
import csv
import functools
import io
import json
import subprocess

from gaintree.cli import main
from gaintree.export import export
from gaintree.tree.storage import load
from tests.export.engines import python_functions, quoted
from tests.support import library, program


def fitted(table, folder, *options):
    """The model that `gaintree fit` saves, and its file."""
    path = folder / "model.json"
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(["fit", str(table), *options, "-o", str(path)]) == 0
    return load(path), path


def predicted(model_path, table):
    """The answers of `gaintree predict`, as text."""
    path = model_path.with_name("scored.csv")
    assert main(["predict", str(model_path), str(table), "-o", str(path)]) == 0
    return [row[-1] for row in _rows(path)[1:]]


def _rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def score_sqlite(model, table):
    query = export(model, "sql")
    script = f".import --csv '{table}' data\n.mode json\nSELECT prediction FROM ({query});"
    command = [program("sqlite3"), "-bail", ":memory:"]
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8", check=True)
    return [row["prediction"] for row in json.loads(done.stdout)]


@functools.lru_cache(1)
def _duckdb_reading(table, _content):
    database = library("duckdb").connect(config={"threads": 1})
    database.execute("CREATE TABLE data AS FROM read_csv(?, header = true)", [str(table)])
    return database


def _duckdb_with(table):
    """Three scorers need the file in DuckDB. It is read again only once it has changed."""
    return _duckdb_reading(table, table.read_bytes())


def score_duckdb(model, table):
    try:
        rows = _duckdb_with(table).execute(export(model, "sql", dialect="duckdb")).fetchall()
    except library("duckdb").ConversionException:
        return [None] * (len(_rows(table)) - 1)
    return [row[-1] for row in rows]


def score_postgres(connection, model, table, *, typed):
    """COPY needs a table, so its columns are all text, or else have the types that DuckDB finds."""
    described = _duckdb_with(table).execute("DESCRIBE data").fetchall()
    types = [row[1] if typed else "text" for row in described]
    header, *rows = _rows(table)
    columns = (
        f"{quoted(name)} {kind.replace('DOUBLE', 'float8')}"
        for name, kind in zip(header, types, strict=True)
    )
    psycopg = library("psycopg")
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(
            f"SET LOCAL DateStyle = 'ISO, DMY'; CREATE TABLE data ({', '.join(columns)})"
        )
        with cursor.copy("COPY data FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(table.read_bytes())
        try:
            return [row[-1] for row in cursor.execute(export(model, "sql", dialect="postgres"))]
        except (psycopg.DataError, psycopg.errors.CannotCoerce):
            return [None] * len(rows)


def score_pandas(model, table):
    predict, answers = python_functions(model)["predict"], []
    for row in library("pandas").read_csv(table).to_dict("records"):
        try:
            answers.append(predict(row))
        except ValueError:
            answers.append(None)
    return answers


def tally(model, answers, expected):
    """How many answers are the same as `gaintree predict`'s, how many differ, and how many lack."""
    pairs = [pair for pair in zip(answers, expected, strict=True) if pair[0] is not None]
    if model.schema.is_regression:
        same = sum(abs(answer - float(text)) <= 1e-9 for answer, text in pairs)
    else:
        same = sum(str(answer) == text for answer, text in pairs)
    return {"same": same, "differ": len(pairs) - same, "none": len(answers) - len(pairs)}
