"""In Chinese, nothing that a person reads is English, and nothing that a program reads differs."""

import io
import logging
import os
import re
import shutil

import pytest

import gaintree
from gaintree.cli import COMMANDS, application
from tests.support import EXAMPLES

FIT = "fit melon.csv -a id3 -o melon.json"
# Options, quoted text, file names, capitals, and the names of choices and formulas.
NO_WORDS = re.compile(
    r"--?[a-z][\w-]*|'.*?'|[\w/]*\.[a-z]+|\b[A-Z]+\b|\w+_\w+|gaintree( [a-z]+)?"
    r"|fit|int|float|auto|cart|none|Ent|Gain|Gini|log|Brier",
    re.ASCII,
)


def english(text):
    return re.findall(r"[A-Za-z]{3,}", NO_WORDS.sub("", text))


@pytest.fixture(autouse=True)
def melons(run, tmp_path):
    shutil.copy(EXAMPLES / "watermelon.csv", tmp_path / "melon.csv")
    assert run(*FIT.split()).status == 0


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("fit melon.csv -a c45 --steps -o other.json", 0),
        ("gains melon.csv", 0),
        ("evaluate melon.csv -a id3 --folds 3 --group 色泽", 0),
        ("evaluate melon.csv -m melon.json", 0),
        ("show melon.json --format rules", 0),
        ("explain melon.json 纹理=光滑", 0),
        ("gains melon.csv -m melon.json --node 2", 0),
        ("edit melon.json melon.csv --cut 2", 0),
        ("ask melon.json", 0),
        ("predict melon.json melon.csv -o melon.json", 1),
        ("segments melon.json melon.csv -o segments.csv", 0),
        ("fit absent.csv", 1),
        ("fit .", 1),
        ("fit melon.csv -t 甜度", 1),
        ("fit melon.csv --min-samples-leaf 0", 1),
        ("show melon.csv", 1),
        ("fti", 2),
        ("fit", 2),
        ("plot melon.json", 2),
        ("fit melon.csv 多余", 2),
        ("fit melon.csv --max-dept 2", 2),
        ("fit melon.csv --max-depth", 2),
        ("fit melon.csv --max-depth 深", 2),
        ("fit melon.csv --confidence 高", 2),
        ("fit melon.csv --task 分类", 2),
        ("show melon.json --max-depth -1", 2),
        ("show melon.json --ascii=1", 2),
    ],
)
def test_a_command_says_nothing_in_english(run, monkeypatch, line, status):
    monkeypatch.setattr("sys.stdin", io.StringIO("光滑\n1\n"))
    result = run("--lang", "zh", *line.split())
    assert result.status == status
    assert result.out + result.err
    assert english(result.out + result.err) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_is_translated_and_whole(run, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "72")
    shown = run(command, "--help", "--lang=zh").out
    assert not re.search(r"Usage|Options|Arguments|default:|required|\b[Tt]he\b", shown)
    for option in application([command]).commands[command].params:
        wanted = gaintree.catalogues.translate(option.help, "zh")
        assert re.sub(r"[^\u3000-\u9fff]", "", wanted) in re.sub(r"[^\u3000-\u9fff]", "", shown)
    assert "Usage" in run(command, "--help").out


@pytest.mark.parametrize(
    "line",
    [
        "fit melon.csv -a c45 -o -",
        "gains melon.csv --format json",
        "evaluate melon.csv -a id3 --folds 2 --format json",
        "show melon.json --format dict",
        "predict melon.json melon.csv --proba",
        "export melon.json --format sql --leaf",
        "export melon.json --format python",
        "export melon.json --format octave",
    ],
)
def test_what_a_program_reads_is_the_same(run, line):
    assert run(*line.split(), "--lang", "zh").out == run(*line.split()).out != ""


def test_a_table_keeps_the_names_of_its_columns(run):
    for line in ("segments melon.json melon.csv", "predict melon.json melon.csv --leaf"):
        assert run(*line.split(), "--lang", "zh").rows[0] == run(*line.split()).rows[0]


@pytest.mark.parametrize("form", ["dot", "mermaid"])
def test_a_diagram_has_its_captions_in_the_language(run, form):
    assert "提升度" in run("export", "melon.json", "--format", form, "--lang", "zh").out


def test_the_option_overrides_the_variable_for_one_command(run, monkeypatch):
    monkeypatch.setenv("GAINTREE_LANG", "zh")
    assert "提升度" in run("show", "melon.json").out
    assert "lift" in run("show", "melon.json", "--lang", "en").out
    assert os.environ["GAINTREE_LANG"] == "zh"


def test_an_unknown_language_is_refused(run, monkeypatch):
    assert "--lang must be one of en, zh, but is 'fr'" in run("fit", "--lang", "fr").err
    monkeypatch.setenv("GAINTREE_LANG", "fr")
    assert "GAINTREE_LANG must be one of en, zh" in run("show", "melon.json").err
    with pytest.raises(gaintree.ParameterError, match="GAINTREE_LANG must be one of en, zh"):
        gaintree.load("melon.json").rules()


def test_the_variable_is_the_language_of_python(monkeypatch, caplog):
    monkeypatch.setenv("GAINTREE_LANG", "zh")
    with caplog.at_level(logging.WARNING, "gaintree"):
        fit = gaintree.fit("melon.csv", algorithm="id3")
    assert "可用 keep=... 保留" in caplog.text
    assert english(f"{fit.tree}{fit.summary()}{fit.steps()}{fit.tree.rules()}") == []
    assert "leaves" in fit.summary(lang="en")
    with pytest.raises(gaintree.ParameterError, match="max_depth 须是不小于"):
        gaintree.fit("melon.csv", max_depth=-1)


def test_a_report_has_the_language_that_it_is_given(tmp_path):
    gaintree.fit("melon.csv", algorithm="id3").report(
        path := tmp_path / "r.html", folds=2, lang="zh"
    )
    assert "像是标识符（可用 --keep 保留）" in path.read_text("utf-8")
