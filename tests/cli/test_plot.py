"""`gaintree plot`, as a user runs it."""

from xml.etree import ElementTree as ET

import pytest

import gaintree
from gaintree.cli import main
from gaintree.tree.storage import save
from tests.trees import chain_model


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(chain_model(3), "tree.json")


def drawn(*options):
    assert main(["plot", "tree.json", "-o", "tree.svg", *options]) == 0
    return [each.text for each in ET.parse("tree.svg").findall(".//{*}text")]


@pytest.mark.parametrize(
    ("name", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_ending_chooses_the_format(tmp_path, capsys, name, start):
    assert main(["plot", "tree.json", "-o", f"out/tree.{name}"]) == 0
    assert (tmp_path / "out" / f"tree.{name}").read_bytes().startswith(start)
    assert capsys.readouterr() == ("", "")


def test_options_reach_the_picture():
    assert "This row → odd" in drawn("--highlight", "x=1")
    assert "+ 3 leaves" in drawn("--max-depth", "1", "--direction", "right")
    assert "+ 2 个叶结点" in drawn("--max-leaves", "3", "--lang", "zh")


def test_data_adds_distributions_and_rows_without_a_target_are_counted(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("parity,x\neven,-40\nodd,1\n,2\nodd,\neven,77\n")
    assert {"-40", "77", "blank: 1"} <= set(drawn("--data", "rows.csv"))
    assert "Dropped 1 row with no 'parity'" in capsys.readouterr().err


def test_folding_by_default_is_announced_with_its_remedy(capsys):
    save(chain_model(50), "tree.json")
    assert sum(text.endswith(" of 1") for text in drawn()) < 51
    assert "--full" in capsys.readouterr().err
    assert sum(text.endswith(" of 1") for text in drawn("--full")) == 51
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "tree.json"], ".svg, .png or .pdf"),
        (["-o", "a.svg", "--highlight", "y=1"], "'y'"),
        (["-o", "a.svg", "--data", "none.csv"], "none.csv"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(tmp_path, capsys, options, message):
    assert main(["plot", "tree.json", *options]) == 1
    assert message in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["tree.json"]


def test_a_title_and_labels_stay_text_and_rows_keep_their_own_names(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("parity,x\neven,0\nodd,1\n")
    labels = ["--label", "x=$x$ = <b>", "--label", "parity=Kind", "--class-label", "odd=a $1"]
    rows = ["--data", "rows.csv", "--highlight", "x=1"]
    wanted = {"$5 & $6", "$x$ = <b>", "Kind", "This row → a $1"}
    assert wanted <= set(drawn("--title", "$5 & $6", *labels, *rows))
    assert main(["show", "tree.json", "--format", "rules", *labels]) == 0
    assert "if 0.5 < $x$ = <b> <= 1.5\n   then Kind = a $1" in capsys.readouterr().out
    for wrong in "--label=z=Z", "--class-label=odd=even":
        assert main(["show", "tree.json", wrong]) == 1
        assert wrong.partition("=")[0] in capsys.readouterr().err


@pytest.mark.parametrize("name", ["gains", "calibration", "size", "regions"])
def test_charts_are_pythons(name, tmp_path, capsys):
    gaintree.example("watermelon3a").write_csv("melons.csv")
    fit = gaintree.fit("melons.csv", algorithm="id3")
    command, drawing = (
        ["chart", name, "melons.csv", "--title", "T", "-o", "a.svg"],
        tmp_path / "a.svg",
    )
    assert main([*command, "-a", "id3"]) == 0
    assert drawing.read_text("utf-8") == fit.chart(name, title="T").svg
    fit.tree.save("tree.json")
    assert main([*command, "--model", "tree.json", "--folds", "3"]) == 1
    assert main([*command, "--model", "tree.json"]) == (name == "size")
    if name == "size":
        assert "Draw it with gaintree chart size DATA" in capsys.readouterr().err
    else:
        assert drawing.read_text("utf-8") == gaintree.chart(name, fit, "melons.csv", title="T").svg
