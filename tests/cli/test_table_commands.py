"""`fit`, `gains` and `predict`, run as a user runs them."""

import codecs
import dataclasses
import json
import os
import re
import signal
import subprocess
import sys

import polars as pl
import pytest

import gaintree
from gaintree.cli import main
from gaintree.learn import fitting
from gaintree.learn.settings import Settings
from tests.support import EXAMPLES, shared

LENSES, MELONS = EXAMPLES / "lenses.csv", EXAMPLES / "watermelon.csv"
COMMAND = [sys.executable, "-m", "gaintree"]


def test_fit_prints_the_tree_and_says_what_it_assumed(run):
    status, out, err = run("fit", LENSES, "--algorithm", "id3", "-o", "m.json")
    assert status == 0
    assert out.startswith(f"{gaintree.load('m.json')}\n\n9 leaves, depth 4")
    assert "Training accuracy: 100%" in out
    assert ["--target" in err, "--task" in err] == [True, True]
    names = "age,prescript,astigmatic,tearRate,lenses"
    assert run("fit", EXAMPLES / "lenses.txt", "-a", "id3", "--names", names).out == out


def test_fit_says_how_it_pruned(run):
    table = "x,y\n" + "".join(f"{x / 2},{(x >= 50) ^ (x % 20 == 10)}\n" for x in range(100))
    out = run("fit", table, "-a", "cart").out
    assert "pruned to 2 by 5-fold cross-validation" in out
    # Of five flipped labels, the one at the boundary only moves the cut.
    assert "Training accuracy: 96%" in out


@pytest.mark.parametrize(("n_values", "task"), [(10, "classification"), (11, "regression")])
def test_the_task_follows_the_target(run, n_values, task):
    table = "x,y\n" + "".join(f"{n % 3},{n % n_values}\n" for n in range(30)) + "1,\n2,NA\n"
    _, out, err = run("fit", table)
    assert f"Task: {task}" in err
    assert "Dropped 2 rows with no 'y', first in line 32" in err
    assert "30 rows" in out


def test_every_setting_has_an_option_that_reaches_the_learner(run, monkeypatch):
    wanted = Settings(
        algorithm="cart", criterion="entropy", prune=None, max_depth=3, max_leaf_nodes=4,
        min_samples_split=0.2, min_samples_leaf=2, min_impurity_decrease=0.01, max_features="sqrt",
        ccp_alpha=0.0, confidence=0.1, class_weight={"soft": 2.0, "no lenses": 0.5}, n_jobs=1,
        random_state=7, min_weight_fraction_leaf=0.05, event="soft", costs={"hard": 3.0},
        textbook=True, first="age", monotonic_cst={"age": 1},
    )  # fmt: skip
    typed = dataclasses.asdict(wanted) | {"prune": "none", "class_weight": "soft=2,no lenses=0.5"}
    typed["costs"] = "hard=3"
    del typed["numeric"], typed["validation"]  # they have tests of their own
    del typed["textbook"], typed["monotonic_cst"]
    options = [f"--{key.replace('_', '-')}={value}" for key, value in typed.items()]
    seen, fit = [], fitting.fit_table
    monkeypatch.setattr(fitting, "fit_table", lambda *given: seen.append(given[1]) or fit(*given))
    run("fit", LENSES, *options, "--textbook", "--increasing=age")
    assert seen == [wanted]


def test_a_weight_is_a_count_of_rows(run):
    weighted = run("fit", "x,y,n\na,p,3\nb,q,1\na,q,1\n", "--weight", "n", "-a", "id3").out
    assert weighted == run("fit", "x,y\na,p\na,p\na,p\nb,q\na,q\n", "-a", "id3").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "nowhere.csv"], "nowhere.csv"),
        (["fit", "."], "directory"),
        (["fit", "a,b\n"], "no rows"),
        (["fit", "a\nx\ny\n"], "--separator"),
        (["fit", LENSES, "--target", "lense"], "Did you mean 'lenses'"),
        (["fit", LENSES, "--task", "regression"], "'no lenses' in line 2"),
        (["fit", "x,y\n1,0.5\n2,0.7\n", "--task", "classification"], "continuous"),
        (["fit", "x,y,w\n1,a,1\n2,b,-1\n", "--weight", "w"], "negative in line 3"),
        (["fit", LENSES, "--class-weight", "firm=2"], "'hard'"),
        (["fit", LENSES, "--min-samples-leaf", "few"], "--min-samples-leaf"),
        (["fit", LENSES, "--algorithm", "c5"], "'c45'"),
        (["fit", "x,y\n1,a\n", "-o", "./data.csv"], "an input"),
        (["gains", "x,y\n1,\n2,\n"], "blank in every row"),
        (["predict", LENSES, LENSES], "model"),
    ],
)
def test_a_mistake_gets_a_short_message(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status != 0, out) == (True, "")
    assert cause in err
    assert err.count("\n") <= 2


def test_gains_are_the_textbooks(run):
    scores = json.loads(run("gains", MELONS, "--format", "json").out)
    book = {
        "色泽": 0.1081,
        "根蒂": 0.1427,
        "敲声": 0.1408,
        "纹理": 0.3806,
        "脐部": 0.2892,
        "触感": 0.006,
    }
    assert {each["column"]: round(each["gain"], 4) for each in scores} == book
    assert {"gain_ratio", "gini_index"} <= scores[0].keys()
    assert "entropy 0.9975" in run("gains", MELONS).out


def test_id3_cuts_the_textbooks_numbers(run):
    temperature, golf = shared("textbooks", "temperature.csv"), shared("textbooks", "golf.csv")
    _, out, err = run("fit", temperature, "-a", "id3")
    assert ("Temperature <= 54 " in out.splitlines()[1], "--numeric" in err) == (True, False)
    assert json.loads(run("gains", temperature, "--format", "json").out)[0]["threshold"] == 54
    assert "outlook = " in run("fit", golf, "-a", "id3").out.splitlines()[1]
    scores = json.loads(run("gains", golf, "--format", "json").out)
    assert [round(each["gain"], 3) for each in scores] == [0.247, 0.113, 0.102, 0.048]


GRADES = "Grade,y\n" + "1,a\n2,a\n3,b\n4,b\n" * 3


@pytest.mark.parametrize(
    "command",
    [
        "fit -a id3",
        "gains",
        "evaluate --folds 2 -a id3",
        "evaluate --folds 2 --compare",
        "evaluate --folds 2 --compare -a id3",
        "report --folds 2 -a id3 -o -",
    ],
)
def test_codes_are_announced_and_numeric_overrides_them(run, command):
    coded, cut = run(*command.split(), GRADES), run(*command.split(), GRADES, "--numeric", "grade")
    assert coded.err.count("whole numbers of 'Grade' as categories (--numeric") == 1
    assert (cut.status, "--numeric" in cut.err) == (0, False)
    assert cut.out != coded.out


def test_other_algorithms_take_no_numbers_for_codes(run):
    assert "--numeric" not in run("fit", GRADES).err
    assert "Grade <= 2" in run("fit", GRADES, "-a", "id3", "--numeric", "Grade").out


def test_dates_print_as_dates(run):
    table = "day,y\n" + "".join(f"{day}/03/2024,{day > 15}\n" for day in (11, 14, 16, 19))
    assert "day <= 2024-03-15" in run("fit", table, "-a", "id3").out
    assert json.loads(run("gains", table, "--format", "json").out)[0]["threshold"] == "2024-03-15"


def test_predict_keeps_every_row_as_typed(run):
    run("fit", "x,k,y\n1.5,a,lo\n2.5,a,lo\n8.5,a,hi\n9.5,a,hi\n", "-a", "id3", "-o", "m.json")
    result = run("predict", "m.json", ';X;prediction\n007;"1,50";old\n008;09;a,b\n', "--proba")
    assert result.rows == [
        ["", "X", "prediction", "prediction_2", "probability_hi", "probability_lo"],
        ["007", "1,50", "old", "lo", "0.0", "1.0"],
        ["008", "09", "a,b", "hi", "1.0", "0.0"],
    ]
    assert "'prediction_2'" in result.err
    assert run("predict", "m.json", "x,k\n").rows == [["x", "k", "prediction"]]
    assert "needs 'x'" in run("predict", "m.json", "z,k\n1,a\n").err


def test_one_row_with_no_header_is_scored(run):
    run("fit", EXAMPLES / "lenses.txt", "-a", "id3", "-o", "m.json")
    row = ["young", "myope", "no", "normal"]
    assert run("predict", "m.json", ",".join(row) + "\n").rows[1:] == [[*row, "soft"]]


def test_predict_with_a_bare_root(run):
    run("fit", "x,y\na,1.5\na,2.5\n", "-o", "m.json")
    assert run("predict", "m.json", "z,w\np,1\nq,2\n").rows[1:] == [
        ["p", "1", "2.0"],
        ["q", "2", "2.0"],
    ]


def test_no_text_becomes_a_formula(run):
    written = {"=1+1": "'=1+1", "@a": "'@a", "-2+3": "'-2+3", "+": "+", "-": "-", "-1.5": "-1.5"}
    table = "=x,y\n" + "".join(f"{label},{label}\n" for label in written) * 2
    run("fit", table, "-a", "id3", "-o", "m.json")
    rows = run("predict", "m.json", table).rows
    assert rows[0] == ["'=x", "y", "prediction"]
    assert rows[1:] == [[text] * 3 for text in written.values()] * 2


def test_chinese_output_is_marked_for_excel_and_never_replaces_an_input(run, tmp_path):
    run("fit", MELONS, "-a", "id3", "-o", "m.json")
    assert run("predict", "m.json", MELONS, "-o", "out.csv").out == ""
    written = (tmp_path / "out.csv").read_bytes()
    assert written.startswith(codecs.BOM_UTF8)
    assert pl.read_csv(written).select(pl.col("好瓜") == pl.col("prediction")).to_series().all()
    (tmp_path / "link.csv").symlink_to("out.csv")
    for output in ("link.csv", "m.json"):
        assert run("predict", "m.json", "out.csv", "-o", output).status == 1
    assert (tmp_path / "out.csv").read_bytes() == written


def test_an_unseen_value_is_a_one_line_notice(run):
    run("fit", "sky,y\nsun,a\nSun,a\nrain,b\nrain,b\n", "-a", "id3", "-o", "m.json")
    assert gaintree.load("m.json").predict_one({"sky": "Sun"}) == "a"
    status, _, err = run("predict", "m.json", "sky\nfog\nRAIN\n")
    assert (status, err) == (0, "Never seen in training: 'fog' in column 'sky'.\n")


def test_predict_agrees_with_the_library_on_a_real_table(run):
    path = shared("datasets", "labor.csv")
    run("fit", path, "-a", "c45", "-o", "m.json")
    expected = gaintree.load("m.json").predict(pl.read_csv(path, infer_schema_length=None))
    assert [row[-1] for row in run("predict", "m.json", path).rows[1:]] == list(expected)


def test_an_interrupt_ends_quietly(run, monkeypatch):
    monkeypatch.setattr(fitting, "fit_table", lambda *_: signal.raise_signal(signal.SIGINT))
    assert run("fit", LENSES, "-t", "lenses", "--task", "classification") == (130, "", "")


def test_standard_input_in_an_ascii_locale_with_no_heavy_imports():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "fit", "-", "-a", "id3", "-t", "好瓜"],
        input=MELONS.read_bytes(),
        env=os.environ | ascii_only,
        capture_output=True,
        check=True,
    )
    assert "纹理 = 清晰" in done.stdout.decode()
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert not imported & {"sklearn", "pandas", "matplotlib", "pyarrow"}


def test_a_closed_pipe_ends_quietly(run):
    run("fit", LENSES, "-o", "m.json")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "predict", "m.json", LENSES], stdout=writing, stderr=subprocess.PIPE, check=False
    )
    os.close(writing)
    assert done.stderr == b""


def test_the_help_starts_with_what_most_people_need(capsys):
    assert main(["fit", "--help"]) == 0
    text = capsys.readouterr().out
    first, *others = text.split("╭─ ")[2:]
    assert re.findall(r"--[a-z-]+", first)[:3] == ["--target", "--algorithm", "--max-leaf-nodes"]
    assert others[-1].startswith("Other")
    assert "<bool>" not in text
