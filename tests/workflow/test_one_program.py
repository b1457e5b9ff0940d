"""Python and the command line give the same model, figures and page, from files and frames."""

import json
import logging
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import gaintree
from gaintree.cli import main
from tests.support import EXAMPLES

CHURN, LENSES = EXAMPLES / "churn.csv", EXAMPLES / "lenses.csv"
# Each case spells the same options differently on purpose.
CASES = [
    (CHURN, "", {}),
    (LENSES, "-a c45 --prune none", {"prune": None, "algorithm": "c45"}),
    (
        LENSES,
        "-a cart --prune none --ccp-alpha 0",
        {"algorithm": "cart", "prune": "none", "ccp_alpha": 0},
    ),
    (
        CHURN,
        "-t BILL --ignore region,joined --missing calls=0,1 --max-depth 2 --n-jobs 1",
        {
            "target": "bill",
            "ignore": ["joined", "Region"],
            "missing": {"calls": [0, 1]},
            "max_depth": 2,
        },
    ),
    (
        CHURN,
        "--class-weight yes=3,no=1 --weight calls --min-samples-leaf 0.1 --keep customer",
        {
            "class_weight": {"no": 1, "yes": 3},
            "weight": "calls",
            "min_samples_leaf": 0.1,
            "keep": "customer",
        },
    ),
]
FRAMES = {
    "polars": pl.read_parquet,
    "pandas": pd.read_parquet,
    "pandas on Arrow": lambda path: pd.read_parquet(path, dtype_backend="pyarrow"),
    "Arrow": pq.read_table,
    "columns": lambda path: pl.read_parquet(path).to_dict(as_series=False),
    "dicts": lambda path: pl.read_parquet(path).to_dicts(),
}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*words):
        capsys.readouterr()
        assert main([*map(str, words[:-1]), *str(words[-1]).split()]) == 0
        return capsys.readouterr().out

    return command


def assert_as_the_commands(run, fit, path, typed):
    assert run("fit", path, f"-o theirs.json {typed}") == f"{fit}\n"
    fit.tree.save("ours.json")
    assert Path("ours.json").read_bytes() == Path("theirs.json").read_bytes()
    figures = run("evaluate", path, f"--folds 2 --format json {typed}")
    assert fit.evaluate(folds=2).to_dict() == json.loads(figures)
    run("report", path, f"--folds 2 -o theirs.html {typed}")
    fit.report("ours.html", folds=2)
    assert Path("ours.html").read_bytes() == Path("theirs.html").read_bytes()


@pytest.mark.parametrize(("path", "typed", "options"), CASES)
def test_a_file(run, path, typed, options):
    assert_as_the_commands(run, gaintree.fit(path, **options), path, typed)


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_gives_what_its_parquet_file_does(run, kind):
    table = gaintree.read_table(CHURN).with_columns(
        code=(pl.col("calls") * 4).cast(pl.String),
        is_new=pl.when(pl.col("calls") > 0).then(pl.col("bill") > 60),
    )
    # The page calls a table in memory by this name.
    table.write_parquet("data")
    frame = FRAMES[kind]("data")
    fit = gaintree.fit(frame, "churned", categorical="calls", missing={"region": "east"})
    assert_as_the_commands(run, fit, "data", "-t churned --categorical calls --missing region=east")
    tested = json.loads(run("evaluate", "data", "-m ours.json --format json"))
    assert gaintree.evaluate(fit.tree, frame).to_dict() == tested
    scores = json.loads(run("gains", "data", "-t plan --format json"))
    assert json.loads(json.dumps(gaintree.gains(frame, target="plan"), default=str)) == scores


def test_evaluations_and_steps_print_as_the_commands_do(run):
    fit = gaintree.fit(LENSES, algorithm="id3")
    assert run("evaluate", LENSES, "-a id3") == f"{fit.evaluate()}\n"
    compared = fit.evaluate(folds=3, compare=True)
    assert run("evaluate", LENSES, "--compare --folds 3") == f"{compared}\n"
    figures = run("evaluate", LENSES, "--compare --folds 3 --format json")
    assert compared.to_dict() == json.loads(figures)
    assert run("fit", LENSES, "-a id3 --steps-node 1") == f"{fit.steps(node=1)}\n\n{fit}\n"


def test_a_file_is_scored_and_drawn_as_the_commands_read_it(run, caplog):
    run("fit", CHURN, "-o m.json")
    scored = pl.read_csv(run("predict", "m.json", CHURN, "--proba").lstrip("\ufeff").encode())
    tree = gaintree.load("m.json")
    caplog.clear()
    assert tree.predict(CHURN).tolist() == scored["prediction"].to_list()
    assert "Skipped the row 'Total'" in caplog.text
    assert tree.predict_proba(str(CHURN), skip_rows=2) == pytest.approx(scored[:, -2:].to_numpy())
    assert len(set(tree.apply(CHURN))) == tree.n_leaves
    assert run("plot", "m.json", "--data", CHURN, "-o -") == tree.plot(data=CHURN).svg


def test_notices_are_records_that_each_side_words(caplog, capsys):
    with caplog.at_level(logging.WARNING, "gaintree"):
        notices = gaintree.fit(LENSES).notices
    assert [record.msg for record in caplog.records] == list(notices)
    assert [each.options[0].name for each in notices] == ["target", "task"]
    assert "--" not in "".join(notices)
    main(["fit", str(LENSES)])
    assert capsys.readouterr().err.splitlines() == [each.text(command=True) for each in notices]
