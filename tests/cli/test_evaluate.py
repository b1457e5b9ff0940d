"""`evaluate`, run as a user runs it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gaintree.cli import main
from tests.support import EXAMPLES

LENSES = str(EXAMPLES / "lenses.csv")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `command` on a table, given as a path or as text, and gives both outputs."""
    monkeypatch.chdir(tmp_path)

    def command(table, *options, command="evaluate", status=0):
        if "\n" in table:
            Path("data.csv").write_text(table, encoding="utf-8")
        assert main([command, "data.csv" if "\n" in table else table, *options]) == status
        return capsys.readouterr()

    return command


def test_a_test_file_is_read_by_the_models_types(run):
    run("code,y\n01,a\nx,b\n01,a\nx,b\n", "-a", "id3", "-o", "m.json", command="fit")
    test = "y,extra,code\na,1,01\nb,2,01\nb,3,x\nnew,4,x\n,5,x\n"
    out, err = run(test, "--model", "m.json", "--format", "json")
    found = json.loads(out)
    assert found["classes"] == ["a", "b", "new"]
    assert found["confusion"] == [[1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert (found["precision"], found["recall"]) == ([0.5, 0.5, None], [1, 0.5, 0])
    assert "Dropped 1 row with no 'y'" in err
    assert "never saw count as errors: 'new'" in err
    weighted = run(test, "--model", "m.json", "--weight", "extra").out
    name, accuracy, *_, leaves = weighted.splitlines()[3].split()
    assert [name, accuracy, leaves] == ["id3", "40%", "2"]


def test_a_regression_test_file_with_a_renamed_target(run):
    run("x,y\n5,0.5\n5,0.5\n9,2.5\n9,2.5\n", "-a", "cart", "-o", "m.json", command="fit")
    out = run("x,truth\n5,1.5\n9,5.5\n", "-m", "m.json", "-t", "truth", "--format", "json").out
    found = json.loads(out)
    assert [found[name] for name in ("rmse", "mae", "r2")] == pytest.approx([5**0.5, 2, -0.25])


def test_a_bare_root_is_tested_too(run):
    run("x,y\n1,7\n1,7\n1,8\n", "-o", "m.json", command="fit")
    found = json.loads(run("x,y\n1,7\n1,8\n", "-m", "m.json", "--format", "json").out)
    assert (found["accuracy"], found["classes"]) == (0.5, [7, 8])


def test_compare_gives_what_each_algorithm_gives_alone(run):
    found = json.loads(run(LENSES, "--compare", "--folds", "3", "--format", "json").out)
    assert [each["algorithm"] for each in found] == ["auto", "id3", "c45", "cart"]
    alone = run(LENSES, "-a", "id3", "--folds", "3", "--format", "json").out
    assert found[1] == json.loads(alone)
    assert found[1]["leaves"] == 9


def test_compare_leaves_out_an_algorithm_that_the_options_rule_out(run):
    out, err = run(LENSES, "--compare", "--criterion", "gini", "--folds", "2")
    assert "c45" not in out
    assert "Left out c45" in err
    assert "baseline (always no lenses)" in out


def test_a_tiny_table_has_a_fold_for_each_row(run):
    out, err = run("x,y\nu,a\nu,a\nv,b\n")
    assert out.startswith("3-fold cross-validation on 3 rows")
    assert "Too few rows for 10 folds" in err


def test_many_classes_list_their_mistakes(run):
    rows = "".join(f"{n % 20},c{n % 40}\n" for n in range(120))
    assert "Commonest mistakes" in run(f"x,y\n{rows}", "--folds", "2", "-a", "c45").out


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("x,y\n1,a\n", [], "at least 2 rows"),
        (LENSES, ["-m", "m.json", "--max-depth", "2"], "--max-depth is for learning"),
        (LENSES, ["-m", "m.json", "--group", "age"], "--group is for learning"),
        (LENSES, ["-m", "m.json", "--event", "hrad"], "--event names 'hrad'"),
        (LENSES, ["--split-by", "aeg"], "--split-by: there is no column 'aeg'"),
        (LENSES, ["--split-by", "age"], "cannot tell the order in time"),
        (LENSES, ["--group", "lenses"], "'lenses' is the target"),
        (LENSES, ["--group", "age", "--split-by", "age"], "Drop one"),
        ("g,y\n1,a\n2,b\n", ["--group", "g"], "no column to learn from"),
        ("g,x,y\n1,5,a\n1,9,b\n", ["--group", "g"], "at least 2 different values in 'g'"),
        ("t,x,y\n1,5,a\n,9,b\n", ["--split-by", "t"], "at least 2 different values in 't'"),
        ("t,x,y\n,5,a\n,9,b\n", ["--split-by", "t"], "at least 2 different values in 't'"),
        (LENSES, ["-m", "m.json", "--compare"], "--compare is for learning"),
        ("age,prescript,astigmatic,tearRate\npre,myope,no,normal\n", ["-m", "m.json"], "'lenses'"),
    ],
)
def test_mistakes_are_named(run, table, options, message):
    run(LENSES, "-a", "id3", "-o", "m.json", command="fit")
    assert message in run(table, *options, status=1).err


def test_scikit_learn_is_not_imported():
    code = (
        "import sys; from gaintree.cli import main;"
        f"sys.exit(main(['evaluate', {LENSES!r}, '-a', 'id3']) or 'sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_unseen_levels_in_a_test_file_get_the_answers_of_predict(run, algorithm):
    run(LENSES, "-a", algorithm, "--prune", "none", "-o", "m.json", command="fit")
    header, *rows = (line.split(",") for line in Path(LENSES).read_text().splitlines())
    odd = [[*row[:at], "never seen", *row[at + 1 : -1]] for row in rows for at in range(4)]
    Path("odd.csv").write_text("\n".join(map(",".join, [header[:-1], *odd])))
    scored = run("m.json", "odd.csv", command="predict").out
    found = run(scored, "--model", "m.json", "--target", "prediction", "--format", "json")
    assert json.loads(found.out)["accuracy"] == 1


@pytest.mark.parametrize("command", ["fit", "evaluate"])
def test_an_algorithm_for_classes_names_the_task_option(run, command):
    table = "x,mark\n" + "".join(f"{at % 3},{at}\n" for at in range(12))
    err = run(table, "-a", "c45", command=command, status=1).err
    assert "--task classification" in err.splitlines()[-1]
    run(table, "-a", "c45", "--task", "classification", command=command)


def test_the_summary_of_a_fit_follows_the_language(run):
    table = "甲,乙\n" + "".join(f"{at % 20},{at % 20 // 10 + at % 7 / 9}\n" for at in range(60))
    for data in (table, str(EXAMPLES / "watermelon.csv")):
        out = run(data, "-a", "cart", "--lang", "zh", command="fit").out
        assert "交叉验证" in out
        assert set(re.findall("[a-z]{2,}", out)) == {"cart"}
