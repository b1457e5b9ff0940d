"""Worked steps as they are read: text, Markdown and HTML, in both languages."""

import html
import re
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree as ET

import polars as pl
import pytest
from rich.cells import cell_len

from gaintree import TreeClassifier, TreeRegressor
from gaintree.data.encode import training_table
from gaintree.learn.fitting import fit_table
from gaintree.learn.settings import Settings
from gaintree.learn.steps import work_out
from gaintree.show.columns import TABLE_STYLE
from gaintree.show.phrases import PHRASES
from gaintree.show.steps import html_by_node
from gaintree.tree import steps as records
from gaintree.tree.conditions import label_text
from tests.support import AWKWARD_NAMES, EXAMPLES, dataset, library

PRINTOUTS = Path(__file__).parent / "printouts"

MELONS = pl.read_csv(EXAMPLES / "watermelon.csv").drop("编号")
GOLF = pl.DataFrame(
    {
        "sky": ["sun", "sun", "cloud", "rain", "rain", "rain", "cloud", "sun", "sun", None, "rain"],
        "humidity": [85.0, 90, 78, 96, 80, 70, 65, 95, None, 90, 91.5],
        "play": ["no", "no", "yes", "yes", "yes", "no", "yes", "no", "yes", "yes", "no"],
    }
)
RENTS = pl.DataFrame(
    {
        "area": [30, 45, None, 60, 80, 95],
        "district": ["east", "west", "east", "north", "west", "north"],
        "rent": [500.0, 820, 560, 900, 1400, 1350],
    }
)
NAMES = [*AWKWARD_NAMES, "a|b", "*x_1*", "`q`", "12. {%}", "www.a.org", "&amp;"]


def worked(model, table, weights=None, **options):
    X, y = table[:, :-1], table[:, -1]
    return model.fit(X, y, weights).steps(X, y, weights, **options)


def awkward():
    table = pl.DataFrame(dict.fromkeys(NAMES, NAMES[:4] * 2))
    return worked(TreeClassifier(algorithm="id3"), table)


CASES = {
    "watermelon-zh.txt": lambda: worked(TreeClassifier(algorithm="id3"), MELONS, lang="zh"),
    "golf-c45.txt": lambda: worked(TreeClassifier(algorithm="c45"), GOLF),
    "golf-c45.md": lambda: worked(TreeClassifier(algorithm="c45"), GOLF, node=0).to_markdown(),
    "golf-cart.txt": lambda: worked(
        TreeClassifier(algorithm="cart", ccp_alpha=0.1), GOLF, [1, 2.5, *[1] * 9], max_depth=1
    ),
    "rents.txt": lambda: worked(TreeRegressor(algorithm="cart", prune=None, max_depth=1), RENTS),
}


@pytest.mark.parametrize("name", CASES)
def test_printouts_are_as_expected(name):
    assert str(CASES[name]()).rstrip() == (PRINTOUTS / name).read_text("utf-8").rstrip()


def test_the_watermelon_exercise():
    text = str(worked(TreeClassifier(algorithm="id3"), MELONS))
    assert "Ent(D) = −(8/17·log₂ 8/17 + 9/17·log₂ 9/17) = 0.998" in text
    assert "根蒂, 脐部 and 触感 tie for the highest information gain, 0.458." in text
    assert "Not shown" not in text


def test_auto_shows_its_search_cost_and_its_pruning():
    text = str(worked(TreeClassifier(), MELONS))
    assert "Net_gain(D, 纹理) = " in text
    assert "Pruning: the split is worth keeping while α is under" in text
    assert "Removed by pruning" in text


def test_a_close_second_gets_more_digits():
    table = pl.DataFrame({"a": list("pqp"), "b": list("pqq"), "y": list("nyn")})
    text = str(worked(TreeClassifier(algorithm="id3"), table, [1000, 1000, 0.01], node=0))
    assert "The highest information gain is 1.0000, for a." in text
    assert "Gain(D, b) = 1.0000 − 0.00009 = 0.9999" in text


def test_figures_line_up_under_a_long_branch():
    table = pl.DataFrame({"a": ["p" * 70, "晴"], "y": ["no", "yes"]})
    lines = str(worked(TreeClassifier(algorithm="id3"), table, node=0)).splitlines()
    ends = [at[0] for line in lines if (at := re.match(".*  (entropy|0.000)  (?=row|{)", line))]
    assert len(ends) == 3
    assert len(set(map(cell_len, ends))) == 1
    assert f"  a = {'p' * 70}" in lines


def test_a_large_tree_says_what_is_left_out():
    X, y = dataset("adult")
    model = TreeClassifier(algorithm="cart", prune=None).fit(X, y)
    steps, total = model.steps(X, y), len(model.tree_.model.nodes)
    assert f"Not shown: {total - len(steps.nodes):,} of the tree's {total:,} nodes." in str(steps)
    assert 1 < len(steps.nodes) < 10


def test_names_stay_text_in_html():
    page = awkward().to_html()
    tree = ET.fromstring(page.replace("<details open", "<details"))
    style, steps = tree
    assert style.text == TABLE_STYLE
    assert {each.tag for each in steps.iter()} <= {
        *("div", "h4", "p", "small", "strong", "details", "summary", "math", "mfrac", "mn"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    assert all(html.escape(label_text(name)) in page for name in NAMES)
    assert not re.search(r"(src|href)=", page)


def test_names_stay_text_in_markdown():
    markdown = awkward().to_markdown()
    formulas = re.compile(r"(?<!\\)\$.*?\$$", re.MULTILINE)
    assert all(each.isascii() and "</" not in each for each in formulas.findall(markdown))
    parser = library("markdown_it").MarkdownIt().enable("table")
    page = ET.fromstring(f"<div>{parser.render(formulas.sub('', markdown))}</div>")
    assert [each.text for each in page.iter("h3")] == [
        f"Column {label_text(name)}" for name in NAMES[:-1]
    ]
    *_, scores = page.iter("tbody")
    assert [row[0].text for row in scores] == list(map(label_text, NAMES[:-1]))
    assert not any(len(each) for each in page.iter("td"))


def test_fragments_go_by_the_final_trees_numbers():
    X, y = dataset("soybean")
    table, settings = training_table(X, y, regression=False), Settings(algorithm="c45")
    fitted = fit_table(table, settings)
    wanted = range(0, len(fitted.model.nodes), 3)
    fragments = html_by_node(work_out(table, settings, fitted, nodes=wanted), "zh")
    assert sorted(fragments) == list(wanted)
    assert all(f"<h4>结点 {index}：" in page for index, page in fragments.items())


def test_every_record_has_its_phrase():
    keys = {f"stop: {each}" for each in get_args(records.Stop) if each != "as it stands"}
    keys |= {f"pruning: {each}" for each in get_args(records.Measure) if each != "leaf limit"}
    keys |= {*get_args(records.Status), *get_args(records.Outcome)} - {"valid"}
    assert keys <= PHRASES.keys()
