"""Runs an export in its real engine. Each runner gives (labels, probabilities or None)."""

import atexit
import contextlib
import datetime as dt
import functools
import json
import math
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl

from gaintree import Tree
from gaintree.errors import UnseenValueWarning
from gaintree.export import export
from tests.support import library, program, unavailable

POSITION = "row position"
FINISHED = "the script has finished"
SQL_TYPES = {
    pl.Float64: "double precision",
    pl.Float32: "real",
    pl.Int64: "bigint",
    pl.Boolean: "boolean",
    pl.String: "text",
    pl.Date: "date",
    pl.Datetime: "timestamp",
}


def assert_agrees(run, model, rows):
    labels, probabilities = run(model, rows)
    tree = Tree(model)
    with warnings.catch_warnings(action="ignore", category=UnseenValueWarning):
        expected = tree.predict(rows).tolist()
        if not model.schema.is_regression:
            np.testing.assert_allclose(probabilities, tree.predict_proba(rows), rtol=0, atol=1e-9)
    if model.schema.is_regression and model.algorithm in {"c45", "id3"}:
        np.testing.assert_allclose(labels, expected, rtol=0, atol=1e-9)
    else:
        assert labels == expected


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def query(model, dialect):
    probabilities = not model.schema.is_regression
    return export(model, "sql", dialect=dialect, table="my rows", probabilities=probabilities)


def numbered(rows):
    return rows.with_row_index(POSITION).cast({POSITION: pl.Int64})


def answers(model, rows, records):
    """Checks too that the query adds no column but its answers."""
    records, start = sorted(records, key=lambda record: record[0]), rows.width + 1
    assert {len(record) for record in records} == {start + 1 + len(model.schema.classes)}
    return [record[start] for record in records], [record[start + 1 :] for record in records]


def run_sqlite(model, rows, column_type=""):
    table = numbered(rows).with_columns(pl.selectors.temporal().cast(pl.String))
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        columns = ", ".join(f"{quoted(name)} {column_type}" for name in table.columns)
        database.execute(f'CREATE TABLE "my rows" ({columns})')
        marks = ", ".join("?" * table.width)
        database.executemany(f'INSERT INTO "my rows" VALUES ({marks})', table.rows())
        return answers(model, rows, database.execute(query(model, "sqlite")).fetchall())


@functools.cache
def _duckdb_database(setting):
    """One for each setting, since starting takes longer than most queries do."""
    database = library("duckdb").connect(config={"threads": 1})
    database.execute(setting)
    return database


def run_duckdb(model, rows, setting=""):
    database = _duckdb_database(setting)
    database.execute('DROP TABLE IF EXISTS "my rows"')
    database.from_arrow(numbered(rows).to_arrow()).create('"my rows"')
    # DuckDB advises `sql`, to save a copy of the rows, but that is slower on a large tree.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Arrow output on a DB-API result")
        found = database.execute(query(model, "duckdb")).to_arrow_table()
    return answers(model, rows, pl.from_arrow(found).rows())


@contextlib.contextmanager
def postgres_server():
    """A connection to a new server that listens only on a socket in its own folder."""
    psycopg = library("psycopg")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    binaries = Path(found or unavailable("needs PostgreSQL's initdb")).resolve().parent
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        data, process = ["-D", f"{folder}/data"], {"cwd": folder, "user": user}
        initdb = [binaries / "initdb", *data, "--no-sync", "-U", "test", "-E", "UTF8", "--locale=C"]
        subprocess.run(initdb, check=True, capture_output=True, **process)
        serve = [binaries / "postgres", *data, "-k", folder, "-p", "5432", "-h", "", "-F"]
        serve += ["-c", "jit=off"]  # as the export of a large tree advises
        quiet = ["-c", "log_min_error_statement=panic", "-c", "lc_messages=C"]
        with subprocess.Popen([*serve, *quiet], stderr=subprocess.PIPE, **process) as server:
            try:
                assert any(b"ready to accept" in line for line in server.stderr)
                with psycopg.connect(
                    host=folder, port=5432, user="test", dbname="postgres", autocommit=True
                ) as connection:
                    yield connection
            finally:
                server.send_signal(signal.SIGQUIT)


def run_postgres(connection, model, rows, types=None):
    table, types = numbered(rows), SQL_TYPES | (types or {})
    columns = (f"{quoted(name)} {types[kind.base_type()]}" for name, kind in table.schema.items())
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(f'CREATE TABLE "my rows" ({", ".join(columns)})')
        with cursor.copy('COPY "my rows" FROM STDIN') as copy:
            for row in table.iter_rows():
                copy.write_row(row)
        return answers(model, rows, cursor.execute(query(model, "postgres")).fetchall())


def python_functions(model):
    module = {}
    exec(export(model, "python"), module)
    return module


def run_python(model, rows):
    module, records = python_functions(model), rows.to_dicts()
    labels = [module["predict"](record) for record in records]
    if model.schema.is_regression:
        return labels, None
    return labels, [list(module["predict_proba"](record).values()) for record in records]


def run_onnx(model, rows):
    data = export(model, "onnx")
    library("onnx").checker.check_model(data, full_check=True)
    runtime = library("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    feed, dates = {}, {each.name for each in model.schema.columns if each.kind == "date"}
    for each in session.get_inputs():
        if each.type == "tensor(bool)":
            feed[each.name] = rows[each.name.removesuffix(" is blank")].is_null().to_numpy()
        elif each.type == "tensor(string)":
            feed[each.name] = rows[each.name].fill_null("").to_numpy()
        else:
            cells = rows[each.name].cast(pl.Date) if each.name in dates else rows[each.name]
            feed[each.name] = cells.to_physical().cast(pl.Float64).to_numpy()
    labels, *probabilities = session.run(None, feed)
    return labels.tolist(), probabilities[0] if probabilities else None


@functools.cache
def _octave_process():
    """One for all the tests, since starting takes longer than most scripts do."""
    command = [program("octave-cli"), "--norc", "--no-history", "--quiet"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, encoding="utf-8", **pipes)
    atexit.register(process.communicate)
    return process


def octave(folder, script):
    """What a script prints, run beside the function files in `folder`, with none remembered."""
    (Path(folder) / "driver.m").write_text(script, encoding="utf-8")
    process, lines = _octave_process(), []
    process.stdin.write(
        f"cd({_octave_value(str(folder))}); try, source('driver.m'); "
        "catch fault, disp(['error: ' fault.message]); end; "
        f"clear all; cd('/'); printf('\\n{FINISHED}\\n'); fflush(stdout);\n"
    )
    process.stdin.flush()
    while (line := process.stdout.readline()) != f"{FINISHED}\n":
        assert line, f"Octave stopped after printing {lines[-5:]}"
        lines.append(line)
    printed = "".join(lines).removesuffix("\n")
    assert not re.search("^(error|warning): ", printed, re.MULTILINE), printed
    return printed


def _octave_value(value):
    if value is None:
        return "[]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | dt.date):
        return '"{}"'.format("".join(f"\\{byte:03o}" for byte in str(value).encode()))
    return "NaN" if math.isnan(value) else repr(float(value))


def run_octave(model, rows):
    cells = rows.select(pl.Series(rows[each.name]) for each in model.schema.columns).rows()
    table = "\n".join(", ".join(map(_octave_value, row)) for row in cells)
    call = "y = score(table(i, :)); p = [];"
    if not model.schema.is_regression:
        call = "[y, p] = score(table(i, :));"
    script = f"""table = {{{table}}};
        for i = 1:rows(table)
          {call}
          printf('[[%s], [%s]]\\n', sprintf('%.17g,', y)(1:end-1), sprintf('%.17g,', p)(1:end-1));
        end"""
    with tempfile.TemporaryDirectory() as folder:
        export(model, "octave", Path(folder) / "score.m")
        results = [json.loads(line) for line in octave(folder, script).splitlines()]
    is_text = any(isinstance(label, str) for label in model.schema.classes)
    labels = [bytes(label).decode() if is_text else label[0] for label, _ in results]
    return labels, [probabilities for _, probabilities in results]
