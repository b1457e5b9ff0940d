import ast
import io
import re

import pytest

from gaintree.cli import main
from gaintree.tree.nested import from_dict
from gaintree.tree.storage import save

NESTED = {
    "sky": {
        "rain": False,
        "sunny": {"a=b": {"<= 20": {"grade": {1: False, 2: True}}, "> 20": True}},
        "x=y": True,
    }
}


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    save(from_dict(NESTED), tmp_path / "model.json")

    def run(command, *arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = main([command, str(tmp_path / "model.json"), *arguments])
        return status, *capsys.readouterr()

    return run


def test_show_in_each_form(run):
    assert ast.literal_eval(run("show", "--format", "dict")[1]) == NESTED
    assert "|- sky = sunny ... 3 leaves" in run("show", "--max-depth", "1", "--ascii")[1]
    _, text, _ = run("show", "--format", "rules", "--class", "false", "--lang", "zh")
    assert (text.count("那么 class = False"), text.count("True")) == (2, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "--merge"], "need --format rules"),
        (["show", "--format", "rules", "--class", "7"], "the classes are False, True"),
        (["explain", "sky"], "Write NAME=VALUE"),
        (["explain", "sky=rain", "sky=sunny"], "given twice"),
        (["explain", "sea=calm"], "'sea'"),
        (["explain", "a=b=warm"], "warm"),
        (["ask"], "input ended"),
    ],
)
def test_mistakes_get_a_message(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert message in err


def test_a_damaged_file_gets_one_line(run, tmp_path):
    (tmp_path / "model.json").write_text('{"gaintree_format": 1, "nod')
    status, _, err = run("show")
    assert (status, err.count("\n")) == (1, 1)
    assert "model.json' is cut short" in err


@pytest.mark.parametrize(
    ("cells", "answer"),
    [
        (["sky=sunny", "a=b=20", "grade=1"], False),
        (["sky=sunny ", "a=b=20.5", "grade=1"], True),
        (["sky=x=y"], True),
        ([], True),
    ],
)
def test_explain_ends_with_the_answer(run, cells, answer):
    status, out, err = run("explain", *cells)
    assert (status, out.splitlines()[-1], err) == (0, f"Answer: {answer}", "")


@pytest.mark.parametrize(
    ("typed", "asked", "answer"),
    [
        ("rain\n", ["sky"], False),
        ("2\n30\n", ["sky", "a=b"], True),
        ("sunny\nwarm\n5\n1\n", ["sky", "a=b", "grade"], False),
        ("don't know\n5\n1\n", ["sky", "a=b", "grade"], False),
        ("?\n\n2\n", ["sky", "a=b", "grade"], True),
        ("rian\nrain\n", ["sky"], False),
        ("fog\nfog\n", ["sky"], True),
    ],
)
def test_ask_puts_only_the_questions_on_the_way(run, typed, asked, answer):
    status, out, err = run("ask", typed=typed)
    questions = re.findall(r"^(\S+)\?", err, re.MULTILINE)
    assert (status, questions, out.splitlines()[-1]) == (0, asked, f"Answer: {answer}")
