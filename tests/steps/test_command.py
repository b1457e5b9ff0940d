"""`gaintree fit --steps`."""

from pathlib import Path

import pytest

from gaintree.cli import main
from tests.support import EXAMPLES


@pytest.fixture
def fit(capsys):
    def command(*options):
        status = main(["fit", str(EXAMPLES / "watermelon.csv"), "--algorithm", "id3", *options])
        return status, *capsys.readouterr()

    return command


def headings(text):
    return [line.split(":")[0] for line in text.splitlines() if line.startswith("Node ")]


def test_steps_come_before_the_tree(fit):
    expected = (Path(__file__).parent / "printouts" / "watermelon-zh.txt").read_text("utf-8")
    _, tree, _ = fit("--lang", "zh")
    assert "8 / 17" in tree
    assert fit("--steps", "--lang", "zh")[1] == f"{expected}\n{tree}"


def test_a_depth_or_a_node_asks_for_steps(fit):
    assert headings(fit("--steps-depth", "0")[1]) == ["Node 0"]
    assert headings(fit("--steps-node", "3")[1]) == ["Node 3"]
    below = fit("--steps-node", "3", "--steps-depth", "1")[1]
    assert headings(below) == ["Node 3", "Node 7", "Node 8"]


def test_markdown_ends_with_the_tree_as_a_code_block(fit):
    _, out, _ = fit("--steps-format", "markdown")
    assert "\n## Node 0: the root\n" in out
    assert all(f"\n    {line}\n" in out for line in fit()[1].splitlines() if line)


def test_a_node_that_is_not_there(fit):
    status, out, err = fit("--steps-node", "99")
    assert (status, out) == (1, "")
    assert "no node 99. Its nodes are numbered 0 to 12." in err
