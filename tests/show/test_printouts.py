from pathlib import Path
from xml.etree import ElementTree as ET

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import gaintree
from gaintree.errors import ParameterError
from gaintree.show.columns import TABLE_STYLE
from gaintree.show.explanation import explain
from gaintree.show.rules import rules
from gaintree.show.text import tree_text
from gaintree.show.wording import count_text, measure_text, percent_text
from tests.support import AWKWARD_NAMES, EXAMPLES
from tests.trees import SAVED_NAMES, chain_model, counted, random_model, saved_model

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")

PRINTOUTS = Path(__file__).parent / "printouts"


def watermelon():
    table = pl.read_csv(EXAMPLES / "watermelon.csv").drop("编号")
    return gaintree.TreeClassifier(algorithm="id3").fit(table[:, :-1], table[:, -1]).tree_.model


def printout(name):
    if name == "watermelon":
        model, row, lang = watermelon(), {"纹理": "清晰", "色泽": "乌黑", "触感": "软粘"}, "zh"
    else:
        model, row, lang = saved_model(name), {"x": 3, "colour": "teal", "size": "M"}, "en"
    parts = [
        tree_text(model, lang=lang),
        tree_text(model, 1, ascii_only=True, lang=lang),
        rules(model, lang=lang),
        explain(model, row, lang=lang),
    ]
    return "\n\n".join(map(str, parts)) + "\n"


@pytest.mark.parametrize("name", [*SAVED_NAMES, "watermelon"])
def test_printouts_are_as_expected(name):
    assert printout(name) == (PRINTOUTS / f"{name}.txt").read_text(encoding="utf-8")


def test_figures_line_up_beside_wide_characters():
    lines = tree_text(watermelon()).splitlines()
    assert len({cell_len(line[: line.index("  lift")]) for line in lines}) == 1


@pytest.mark.parametrize("long", ["long " * 20, "很长" * 25])
def test_figures_stay_in_line_after_a_long_condition(long):
    model = counted({"x": {long: {"z": {"a": "p", "b": "q"}}, "短": "p"}})
    for text in tree_text(model), str(explain(model, {"x": long, "z": "a"})):
        assert long.strip() in text
        assert (
            len({cell_len(line.split("lift")[0]) for line in text.splitlines() if "lift" in line})
            == 1
        )
    assert tree_text(model).splitlines()[2].startswith("│  │  ")


def test_rare_rates_differ_visibly():
    X, y = [[0], [0], [1], [1]], ["no", "yes", "no", "yes"]
    learner = gaintree.TreeClassifier(algorithm="cart", prune=None)
    _, low, high = str(learner.fit(X, y, sample_weight=[999, 1, 996, 4]).tree_).splitlines()
    assert low.endswith("yes 0.1%   1 of 1,000  lift 0.40  no 999")
    assert high.endswith("yes 0.4%   4 of 1,000  lift 1.60  no 996")


def test_long_lists_of_levels_and_classes_are_shortened():
    many = {"z": {level: f"c{level}" for level in range(40)}}
    lines = tree_text(counted({"x": {tuple(range(100)): "c7", (100,): many}})).splitlines()
    assert lines[0].endswith("c7 2 (4.9%), c0 1 (2.4%), c1 1 (2.4%), +37 more")
    assert lines[1].startswith("├─ x in {0, 1, 2, 3, 4, 5, +94 more} → c7")


def test_a_lone_leaf_and_a_folded_root():
    assert tree_text(counted("yes")) == "class → yes  1 row   yes 1 (100%)"
    assert tree_text(chain_model(3), 0).startswith("parity … 4 leaves  odd 50%  2 of 4")


def test_depth_is_no_limit():
    model = chain_model(2000)
    assert len(tree_text(model).splitlines()) == 4001
    assert str(rules(model)[-2]).startswith("if 1998.5 < x <= 1999.5 then parity = odd")
    assert len(str(explain(model, [5000])).splitlines()) == 2004


def test_ascii_only():
    assert tree_text(random_model(0, n_leaves=60, classes="abcdefgh"), 4, ascii_only=True).isascii()


@pytest.mark.parametrize("blend", [False, True])
def test_awkward_names_stay_text(blend):
    model = random_model(3, blend=blend, n_leaves=80, names=[*AWKWARD_NAMES, "\x1b[2J{0}"])
    assert tree_text(model).count("─ ") == len(model.nodes) - 1
    assert all(map(str.isprintable, tree_text(model).splitlines()))
    for shown in rules(model), explain(model, {}):
        assert "\x1b" not in str(shown)
        page = ET.fromstring(shown._repr_html_())
        style, table = page
        assert style.text == TABLE_STYLE
        assert {each.tag for each in table.iter()} <= {
            *("div", "table", "thead", "tbody", "tr", "th", "td", "p")
        }
    text = "".join(ET.fromstring(rules(model)._repr_html_()).itertext())
    assert all(name.replace("\n", "\\n") in text for name in AWKWARD_NAMES)


@given(st.floats(1e-9, 1 - 1e-9))
def test_only_none_and_all_read_so(share):
    read = float(percent_text(share).removesuffix("%")) / 100
    assert 0 < read < 1
    assert abs(read - share) <= 0.051 * min(share, 1 - share)


def test_numbers_read_well():
    assert list(map(count_text, (0, 10, 1200.5, 0.003))) == ["0", "10", "1,200.5", "0.003"]
    assert list(map(measure_text, (0, 3.14159, 123456.7, 2e-7))) == [
        "0",
        "3.142",
        "123457",
        "2e-07",
    ]
    assert measure_text(1e9 + 0.002, spread=0.001) == "1000000000.002"


def test_impossible_options():
    with pytest.raises(ParameterError, match="lang must be one of en, zh"):
        tree_text(chain_model(1), lang="fr")
    with pytest.raises(ParameterError, match="max_depth"):
        tree_text(chain_model(1), -1)
