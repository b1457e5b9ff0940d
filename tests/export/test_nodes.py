"""With `leaf`, SQL and Python give the node that `apply` gives."""

from functools import partial

import polars as pl
import pytest
import sqlglot

from gaintree import Tree
from gaintree.errors import ParameterError
from gaintree.export import export
from gaintree.export.sql.dialects import DIALECTS
from tests.export import engines
from tests.export.shapes import zigzag
from tests.trees import random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
SMALL = Tree.from_dict({"x": {"<= 1": "a", "> 1": "a"}}).model


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "python"])
def nodes_of(request, monkeypatch):
    """Runs an export with `leaf`, and gives each row's node."""
    monkeypatch.setattr(engines, "export", partial(export, leaf=True))
    monkeypatch.setattr(engines, "answers", lambda _, __, rows: [row[-1] for row in sorted(rows)])
    if request.param == "python":
        return lambda model, rows: [*map(engines.python_functions(model)["node"], rows.to_dicts())]
    server = [request.getfixturevalue("postgres")] if request.param == "postgres" else []
    return partial(getattr(engines, f"run_{request.param}"), *server)


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(("blend", "n_leaves"), [(False, 1), (False, 40), (True, 40)])
def test_every_kind_of_split(nodes_of, regression, blend, n_leaves):
    model = random_model(3, regression=regression, blend=blend, n_leaves=n_leaves)
    rows = random_rows(model, 200, 3)
    expected = Tree(model).apply(rows)
    assert nodes_of(model, rows) == expected.tolist()
    assert model.nodes.n_children[expected].any() == blend


def test_a_deep_blend(nodes_of):
    model, rows = zigzag(200, blend=True), pl.DataFrame({"x": [None, 0.0, -2.0, 77.0, 1e9]})
    assert nodes_of(model, rows) == Tree(model).apply(rows).tolist()


def test_leaves_with_one_answer_are_told_apart(nodes_of):
    assert nodes_of(SMALL, pl.DataFrame({"x": [0.0, 2.0]})) == [1, 2]


@pytest.mark.parametrize("nodes_of", ["sqlite"], indirect=True)
def test_a_query_neither_guesses_nor_hides_a_column(nodes_of):
    assert nodes_of(SMALL, pl.DataFrame({"x": ["2", "$2"]})) == [2, None]
    with pytest.raises(engines.sqlite3.OperationalError, match="ambiguous column name: node"):
        nodes_of(SMALL, pl.DataFrame({"x": [2.0], "node": [7]}))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("column", "node"), [("prediction", "node"), ("risk", "risk_node")])
def test_every_dialect_names_the_node(dialect, column, node):
    query = export(random_model(1, blend=True), "sql", dialect=dialect, column=column, leaf=True)
    assert sqlglot.parse_one(query, dialect).named_selects[-2:] == [column, node]


def test_other_formats_refuse():
    with pytest.raises(ParameterError, match="leaf is for sql and python"):
        export(SMALL, "octave", leaf=True)
