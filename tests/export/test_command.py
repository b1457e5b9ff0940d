import pytest

from gaintree.cli import main
from gaintree.export import FORMATS, export
from gaintree.tree.storage import save
from tests.trees import random_model

MODEL = random_model(1)


@pytest.fixture
def saved(tmp_path):
    save(MODEL, tmp_path / "model.json")
    return str(tmp_path / "model.json")


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_goes_to_standard_output(saved, capsysbinary, form):
    assert main(["export", saved, "--format", form]) == 0
    expected = export(MODEL, form)
    assert capsysbinary.readouterr().out == (expected if form == "onnx" else expected.encode())


def test_sql_options_and_a_format_from_the_suffix(saved, tmp_path, capsys):
    path = tmp_path / "我的 查询" / "score.sql"
    options = ["--dialect", "duckdb", "--table", "melons", "--proba"]
    assert main(["export", saved, *options, "-o", str(path)]) == 0
    expected = export(MODEL, "sql", dialect="duckdb", table="melons", probabilities=True)
    assert (path.read_text(encoding="utf-8"), capsys.readouterr().out) == (expected, "")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ([], "Say what to write"),
        (["--format", "sql", "--dialect", "oracle"], "no SQL dialect 'oracle'"),
        (["--format", "python", "-o", "model.json"], "is an input"),
    ],
)
def test_mistakes(saved, tmp_path, monkeypatch, capsys, options, reason):
    monkeypatch.chdir(tmp_path)
    assert main(["export", saved, *options]) == 1
    assert reason in capsys.readouterr().err
