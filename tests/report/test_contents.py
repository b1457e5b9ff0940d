"""What a report's file holds, and what it must not."""

import json
import re

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

import gaintree
from gaintree.cli import main
from tests.support import EXAMPLES


def steps_of(page):
    return json.JSONDecoder().raw_decode(page[page.index('{"words":') :])[0]["steps"]


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_no_cell_is_in_the_page_but_what_the_tree_shows(write, algorithm):
    random, n = np.random.default_rng(0), 60
    amount = random.integers(10**8, 10**9, n) + 0.25
    towns = random.choice(["Secretville", "SECRETVILLE", "Secretburg", "Secret's End"], n)
    table = pl.DataFrame(
        {
            "name": [f"Secret person {each}" for each in range(n)],
            "town": towns,
            "salary": random.integers(10**7, 10**8, n) + 0.5,
            "amount": amount,
            "y": np.where(amount > np.median(amount), "high", "low"),
        }
    )
    path = write(table, "-a", algorithm)
    page = path.read_text("utf-8")
    assert "secret" not in page.lower()
    assert re.search(r"amount \\u0026lt;= \d", page)
    assert "letter case makes no difference" in page
    assert str(path.parent) not in page
    cells = {str(int(each)) for each in [*table["salary"], *amount]}
    # C4.5's threshold is a cell by definition.
    assert len(cells & set(re.findall(r"\d{8,}", page))) <= (algorithm == "c45")
    assert not re.search(r"salary (\\u0026lt;=|\\u0026gt;) \d", page)


@pytest.mark.parametrize("first", [None, "side"])
def test_the_better_split_that_a_user_passed_over_stays_out(tmp_path, first):
    towns = ["Secretville", "Secretburg"] * 20
    table = pl.DataFrame({"side": list("aaabb") * 8, "town": towns, "y": list("xy") * 20})
    table[0, "y"] = "y"
    fit = gaintree.fit(table, algorithm="cart", max_depth=1, prune=None, first=first)
    (fit if first else fit.split(0, "side")).report(tmp_path / "page.html", folds=first and 2)
    assert "secret" not in (tmp_path / "page.html").read_text("utf-8").lower()


MANY = [str(70_000 + 7 * at) for at in range(40)]


@pytest.mark.parametrize(
    ("cells", "options", "secret", "said"),
    [
        (["Zorro", "ZORRO", "Bernardo"], [], "zorro", "letter case"),
        (["Ann", "Bob", "#SECRET!"], [], "#secret", "as a category"),
        ([*MANY[:5], "Zorro's"], ["--numeric=note"], "zorro", "which is no number"),
        ([f"0{each}" for each in MANY], ["--keep=note"], "070000", "which is a code"),
        (["71234.1", "71234.10", "5.5"], [], "71234", "written otherwise"),
        (["Ann", "Bob"], [], "zorro", "below the table"),
    ],
)
def test_no_notice_quotes_a_cell_in_the_page(tmp_path, capsys, cells, options, secret, said):
    rows = [f"{'ab'[at < 20]},{cells[at % len(cells)]},{'xy'[at < 20]}" for at in range(40)]
    table, path = tmp_path / "table.csv", tmp_path / "page.html"
    table.write_text("\n".join(["side,note,y", *rows, "Source: Zorro,,\n"]))
    assert main(["report", str(table), "-o", str(path), "--folds=2", *options]) == 0
    [notice] = [line for line in capsys.readouterr().err.splitlines() if said in line]
    page = path.read_text("utf-8")
    assert secret in notice.lower()
    assert said in page
    assert secret not in page.lower()


def test_the_page_names_no_address_and_forbids_the_network(write):
    page = write(EXAMPLES / "watermelon.csv").read_text("utf-8")
    assert "content=\"default-src 'none'; script-src 'sha256-" in page
    page = page.replace('xmlns="http://www.w3.org/2000/svg"', "")
    assert not re.search(r"https?://|\bsrc=|url\(", page)


@pytest.mark.parametrize("name", ["table.csv", "other.csv"])
def test_a_table_is_never_overwritten(tmp_path, name):
    for each in ("table.csv", "other.csv"):
        (tmp_path / each).write_text("x,y\n1,a\n2,b\n")
    assert main(["report", str(tmp_path / "table.csv"), "-o", str(tmp_path / name)]) == 1
    assert (tmp_path / name).read_text() == "x,y\n1,a\n2,b\n"


def test_a_wide_table_has_its_best_columns_worked_out(write):
    X = np.random.default_rng(0).random((40, 130))
    page = write(pl.DataFrame(X).with_columns(y=X[:, 120] > 0.5), "-a", "cart").read_text("utf-8")
    root = steps_of(page)["0"]
    worked = re.findall(r"<summary>[^<]*(column_\d+)", root)
    gains = {
        f"column_{at}": DecisionTreeClassifier(max_depth=1)
        .fit(X[:, [at]], X[:, 120] > 0.5)
        .tree_.compute_feature_importances(normalize=False)[0]
        for at in range(130)
    }
    assert len(worked) == 100
    assert min(map(gains.pop, worked)) >= max(gains.values()) - 1e-12
    assert "are not listed: 30." in root


def test_steps_name_a_tested_columns_values_but_no_rows(write):
    page = write(EXAMPLES / "watermelon.csv", "-a", "id3").read_text("utf-8")
    steps = "".join(steps_of(page).values())
    assert set(re.findall(r"(\w+) = \(group", steps)) == {"敲声", "脐部"}
    assert "浊响" not in page
    assert "D = {" not in steps
