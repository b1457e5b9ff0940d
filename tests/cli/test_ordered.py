"""`--ordered`, and `ordered=` in Python."""

import datetime as dt

import polars as pl
import pytest

import gaintree
from tests.export import engines

AGES = ["0-4", "5-9", "10-14", "15-19"]
SIZES = "size,y\nS,a\nM,a\nL,b\nS,a\n"


def table(levels):
    """The later half of the levels are one class."""
    y = ["no" if 2 * at < len(levels) else "yes" for at in range(len(levels))]
    return pl.DataFrame({"x": levels * 12, "y": y * 12}).reverse()


def printed_levels(tree):
    return [level for branch in tree.root.branches for level in branch.condition.levels]


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_levels_split_and_print_in_order(algorithm, run):
    order = f"x={'<'.join(AGES)}"
    run("fit", table(AGES).write_csv(), "--ordered", order, "-a", algorithm, "-o", "m.json")
    tree = gaintree.load("m.json")
    assert printed_levels(tree) == AGES
    assert str(gaintree.fit(table(AGES), ordered={"x": AGES}, algorithm=algorithm).tree) == str(
        tree
    )
    assert [row[1] for row in run("predict", "m.json", "x\n5-9\n10-14\n").rows[1:]] == ["no", "yes"]


def test_a_level_that_no_row_has_keeps_its_place():
    rows = pl.DataFrame({"x": ["S", "S", "S", "L"], "y": [*"aaab"]})
    tree = gaintree.fit(rows, ordered="x=S<L<XL", algorithm="cart", prune=None).tree
    assert tree.predict_one({"x": "XL"}) == "b"


@pytest.mark.parametrize(
    ("order", "levels"),
    [
        ("<18<18-64<65+", ["<18", "18-64", "65+"]),
        (">50K < <=50K", [">50K", "<=50K"]),
        ("<0<0<=X<200<>=200", ["<0", "0<=X<200", ">=200"]),
        ("1,000-4,999<5,000-9,999<10,000+", ["1,000-4,999", "5,000-9,999", "10,000+"]),
        ("none<low<HIGH", ["None", "Low", "High"]),
        ("Aaa<Aa<A", ["Aaa", "Aa", "A"]),
        ("1.9<1.10<1.1", ["1.9", "1.10", "1.1"]),
        ("3<2<1", ["03", "02", "01"]),
        ("03/01/2024<01/02/2024", ["03/01/2024", "01/02/2024"]),
        ("低＜中＜高", ["低", "中", "高"]),
    ],
)
def test_levels_may_look_like_anything(order, levels, run):
    run("fit", table(levels).write_csv(), "--ordered", f"X={order}", "-a", "cart", "-o", "m.json")
    assert printed_levels(gaintree.load("m.json")) == levels
    assert all(y == answer for _, y, answer in run("predict", "m.json", "data.csv").rows[1:])
    listed = ["a<b", *levels]
    assert gaintree.read_table("data.csv", ordered={"x": ["", None, *listed]})[
        "x"
    ].dtype == pl.Enum(listed)


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    "levels",
    [AGES, [3, 10, 1, 2], [2.5, 1.0], [True, False], [dt.date(2024, 2, 1), dt.date(2024, 1, 1)]],
)
def test_typed_cells_are_ordered_and_scored(levels, form, tmp_path):
    rows, path = table(levels), tmp_path / f"t.{form}"
    getattr(rows, f"write_{form.replace('xlsx', 'excel')}")(path)
    tree = gaintree.fit(path, ordered={"x": levels}, algorithm="cart").tree
    assert len(printed_levels(tree)) == len(levels)
    assert tree.predict(path).tolist() == tree.predict(rows).tolist() == rows["y"].to_list()
    for engine in (engines.run_sqlite, engines.run_duckdb, engines.run_python):
        assert engine(tree.model, rows)[0] == rows["y"].to_list()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            "--ordered size=S<L",
            "'M' in line 3, which is not among the levels of --ordered: 'S', 'L'",
        ),
        ("--ordered size=S,M,L", "as in --ordered 'size=S<M<L'"),
        ("--ordered size", "takes a column and its levels"),
        ("--ordered sise=S<M<L", "Did you mean 'size'?"),
        ("--ordered size=S<M<S<L", "lists 'S' twice"),
        ("--ordered size=S<M<L --ordered SIZE=L<M<S", "names 'size' twice"),
        ("--ordered size=S<M<L --numeric size", "both categorical and numeric"),
        ("--ordered y=b<a", "'y' is the --target"),
    ],
)
def test_a_wrong_order_is_refused(options, words, run):
    status, _, error = run("fit", SIZES, *options.split())
    assert status == 1
    assert words in error
