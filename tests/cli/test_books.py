"""The standard books' worked examples, by the commands that the manual gives for them."""

import re
import shlex

import pytest

import gaintree
from gaintree.tree.views import depth_first
from tests.support import ROOT

ZHOU_CLEAR = {
    "根蒂": {
        "蜷缩": "是",
        "稍蜷": {
            "色泽": {"青绿": "是", "乌黑": {"触感": {"硬滑": "是", "软粘": "否"}}, "浅白": "是"}
        },
        "硬挺": "否",
    }
}
ZHOU_TOUCH = {"触感": {"硬滑": "否", "软粘": "是"}}


def cut(column, threshold, low, high):
    return {column: {f"<= {threshold}": low, f"> {threshold}": high}}


TREES = {
    "Zhou, figure 4.8": {
        "纹理": {"清晰": cut("密度", 0.3815, "否", "是"), "稍糊": ZHOU_TOUCH, "模糊": "否"}
    },
    "Zhou, figure 4.9": {
        "纹理": {
            "清晰": ZHOU_CLEAR,
            "稍糊": {
                "敲声": {
                    "浊响": {"脐部": {"凹陷": "否", "稍凹": "是", "平坦": "是"}},
                    "沉闷": "否",
                    "清脆": "否",
                }
            },
            "模糊": {"色泽": {"乌黑": "是", "青绿": "否", "浅白": "否"}},
        }
    },
    "Zhou, figure 4.10": cut(
        "含糖率",
        0.126,
        "否",
        cut("密度", 0.3815, "否", cut("含糖率", 0.2045, cut("密度", 0.56, "是", "否"), "是")),
    ),
    "Mitchell, table 3.2": {
        "Outlook": {
            "Sunny": {"Humidity": {"High": "No", "Normal": "Yes"}},
            "Overcast": "Yes",
            "Rain": {"Wind": {"Weak": "Yes", "Strong": "No"}},
        }
    },
    "Mitchell, section 3.7.2": cut("Temperature", 54, "No", cut("Temperature", 85, "Yes", "No")),
    "Quinlan": {
        "outlook": {
            "sunny": cut("humidity", 75, "Play", "Don't Play"),
            "overcast": "Play",
            "rain": {"windy": {"false": "Play", "true": "Don't Play"}},
        }
    },
    "Han and Kamber, ID3": {
        "age": {
            "youth": {"student": {"no": "no", "yes": "yes"}},
            "middle_aged": "yes",
            "senior": {"credit_rating": {"fair": "yes", "excellent": "no"}},
        }
    },
    "Han and Kamber, Gini": {"age": {("youth", "senior"): "no", ("middle_aged",): "yes"}},
    "Tan, Steinbach and Kumar": cut("Annual Income", 97500, "No", "No"),
    "Li Hang, table 5.2": cut(
        "x",
        5.5,
        cut("x", 3.5, 4.72, 5.57),
        cut("x", 7.5, cut("x", 6.5, 7.05, 7.9), cut("x", 8.5, 8.23, 8.85)),
    ),
    "Harrington": {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}},
    "Sayad": {
        "Outlook": {
            "Sunny": {"Temperature": {"Hot": 27.5, "Mild": 41.5, "Cool": 38}},
            "Overcast": 46.25,
            "Rainy": {"Windy": {"FALSE": 47.67, "TRUE": 26.5}},
        }
    },
}
LISTED = re.findall(
    r"^\| (.+?) \| `(\w+)` \| `gaintree (.+?)` \|",
    (ROOT / "docs/books.md").read_text("utf-8"),
    re.MULTILINE,
)


def rounded(tree):
    if isinstance(tree, dict):
        return {key: rounded(each) for key, each in tree.items()}
    return round(tree, 2) if isinstance(tree, float) else tree


def fit(name, **options):
    return gaintree.fit(gaintree.example(name), **{"algorithm": "id3", "textbook": True} | options)


@pytest.mark.parametrize("book", TREES)
def test_the_manuals_command_gives_the_books_tree(run, book):
    [(name, command)] = [(name, command) for listed, name, command in LISTED if listed == book]
    run("example", name, "-o", "table.csv")
    _, _, *options = shlex.split(command)
    assert run("fit", "table.csv", *options, "-o", "tree.json").status == 0
    assert rounded(gaintree.load("tree.json").to_dict()) == TREES[book]


def test_figure_4_4_has_the_tables_order_and_an_empty_branch():
    tree = fit("watermelon3", ignore="密度,含糖率").tree
    expected = {"纹理": {"清晰": ZHOU_CLEAR, "稍糊": ZHOU_TOUCH, "模糊": "否"}}
    assert repr(tree.to_dict()) == repr(expected)
    assert tree.classes == ("是", "否")


def test_figure_4_9_shares_blanks_and_has_twelve_leaves_with_rows():
    tree = fit("watermelon2a").tree
    assert [15 * each.share for each in tree.root.branches] == pytest.approx([7, 5, 3])
    nodes = [branch.node for branch in depth_first(tree.model)]
    assert sum(node.n_leaves == 1 and node.rows > 0 for node in nodes) == 12


GINI = {"algorithm": "cart", "prune": None}


@pytest.mark.parametrize(
    ("name", "options", "figure", "expected"),
    [
        ("playtennis", {}, "gain", [0.247, 0.029, 0.152, 0.048]),
        ("playtennis", {"algorithm": "c45"}, "gain_ratio", [0.156, 0.019, 0.152, 0.049]),
        ("golf", {}, "gain", [0.247, 0.113, 0.102, 0.048]),
        ("temperature", {}, "gain", [0.459]),
        ("buys_computer", {}, "gain_ratio", [0.156, 0.019, 0.152, 0.049]),
        ("buys_computer", GINI, "remainder", [0.357, 0.443, 0.367, 0.429]),
        ("tan_default", GINI, "remainder", [0.343, 0.3, 0.3]),
        ("watermelon3", {}, "gain", [0.108, 0.143, 0.141, 0.381, 0.289, 0.006, 0.262, 0.349]),
        ("watermelon2a", {}, "gain", [0.252, 0.171, 0.145, 0.424, 0.289, 0.006]),
        ("lihang_regression", GINI, "remainder", [0.336]),
        ("fish", {}, "gain", [0.42, 0.171]),
    ],
)
def test_the_figures_at_the_root(name, options, figure, expected):
    candidates = fit(name, **options).steps(node=0).nodes[0].search.candidates
    assert [round(getattr(each.split, figure), 3) for each in candidates] == expected


@pytest.mark.parametrize(
    ("name", "options", "lines"),
    [
        ("playtennis", {}, [r"Ent\(D\) = .* 0\.940"]),
        ("golf", {}, [r"at 84\.", r"at 82\.5\.", r"at 77\.5\."]),
        ("temperature", {}, [r" 54 .* 0\.459", r" 85 .* 0\.191"]),
        (
            "buys_computer",
            GINI,
            [r"Gini\(D\) = .* 0\.459", r"\{high\} \| \{medium, low\} .*0\.443"],
        ),
        ("tan_default", GINI, [r"Gini\(D\) = .* 0\.420", "Marital Status and Annual Income tie"]),
        ("watermelon3", {}, [r"at 0\.3815\.", r"at 0\.126\.", "触感 and 密度 tie"]),
        ("watermelon", {}, ["根蒂, 脐部 and 触感 tie", "色泽 and 触感 tie"]),
        ("watermelon2_train", {}, ["色泽 and 脐部 tie"]),
        ("watermelon2a", {}, ["色泽, 根蒂 and 脐部 tie"]),
        ("watermelon3a", {}, ["密度 and 含糖率 tie"]),
        ("hours_played", {}, [r"sd 9\.32", r"Outlook.* 1\.66"]),
    ],
)
def test_the_steps_have_the_books_cuts_and_ties(name, options, lines):
    text = str(fit(name, **options).steps())
    assert [line for line in lines if not re.search(line, text)] == []


def slightly_sunken(dark):
    colour = {"色泽": {"青绿": "是", "乌黑": dark, "浅白": "是"}}
    return {"根蒂": {"蜷缩": "否", "稍蜷": colour, "硬挺": "是"}}


FIGURES = {
    "none": (
        {"色泽": {"青绿": "是", "乌黑": "是", "浅白": "否"}},
        slightly_sunken({"纹理": {"清晰": "否", "稍糊": "是", "模糊": "是"}}),
    ),
    "early_stopping": ("是", "是"),
    "reduced_error": ("是", slightly_sunken("是")),
}


@pytest.mark.parametrize(
    ("prune", "accuracy", "decisions", "by_colour"),
    [
        ("none", "42.9%", "", "28.6%"),
        ("early_stopping", "71.4%", "42.9 71.4 split 71.4 57.1 stop 71.4 71.4 stop", "57.1%"),
        (
            "reduced_error",
            "71.4%",
            "42.9 57.1 cut 57.1 57.1 keep 57.1 71.4 cut 71.4 71.4 keep 71.4 42.9 keep",
            "57.1%",
        ),
    ],
)
def test_figures_4_5_to_4_7(run, prune, accuracy, decisions, by_colour):
    run("example", "watermelon2_train", "-o", "train.csv")
    run("example", "watermelon2_valid", "-o", "valid.csv")
    command = f"fit train.csv -a id3 --textbook --validation valid.csv --prune {prune}".split()
    out = run(*command, "--first", "脐部", "--steps", "-o", "tree.json").out
    sunken, slightly = FIGURES[prune]
    expected = {"脐部": {"凹陷": sunken, "稍凹": slightly, "平坦": "否"}}
    assert repr(gaintree.load("tree.json").to_dict()) == repr(expected)
    assert ("Stopped early; the full tree has 11 leaves" in out) == (prune == "early_stopping")
    remark = ", on the rows that pruned it" * (prune != "none")
    assert out.endswith(f"Validation accuracy: {accuracy}{remark}\n")
    assert " ".join(map(" ".join, re.findall(r"([\d.]+)%  ([\d.]+)%  (\w+)", out))) == decisions
    assert accuracy in run("evaluate", "valid.csv", "--model", "tree.json").out
    assert run(*command).out.endswith(f"Validation accuracy: {by_colour}{remark}\n")


def test_the_validation_file_is_never_written_over(run):
    run("example", "fish", "-o", "fish.csv")
    run("example", "fish", "-o", "more.csv")
    result = run("fit", "fish.csv", "--validation", "more.csv", "-o", "more.csv")
    assert result.status
    assert "is an input" in result.err
