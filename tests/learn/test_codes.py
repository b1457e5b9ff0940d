"""ID3 gives a branch to each of a few consecutive whole numbers, and cuts any others."""

import pytest

from gaintree import TreeClassifier, gains
from gaintree.data.encode import training_table
from gaintree.learn.fitting import fit_table, integer_category_columns
from gaintree.learn.settings import Settings


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0, 1], "category"),
        ([3.0, 1.0, None, 2.0], "category"),
        (range(-4, 6), "category"),
        (range(11), "number"),
        ([1, 2, 4], "number"),
        ([0.5, 1.5], "number"),
        ([40, 48, 60, 72, 80, 90], "number"),
    ],
)
def test_only_consecutive_whole_numbers_are_codes(values, kind):
    X, y = {"x": list(values)}, [at % 2 for at in range(len(values))]
    assert TreeClassifier(algorithm="id3").fit(X, y).tree_.columns[0].kind == kind
    assert (gains(X, y)[0]["threshold"] is None) == (kind == "category")
    coded = integer_category_columns(
        training_table(X, y, regression=False), Settings(algorithm="id3")
    )
    assert coded == ["x"] * (kind == "category")


def test_a_column_may_be_kept_numeric():
    table = training_table({"x": [1, 2, 3, 4]}, list("aabb"), regression=False)
    settings = Settings(algorithm="id3", numeric=frozenset("x"))
    assert integer_category_columns(table, settings) == []
    assert fit_table(table, settings).model.nodes.threshold[0] == 2.5
