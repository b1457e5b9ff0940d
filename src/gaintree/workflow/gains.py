"""`gaintree.gains`: how much each column tells about the target."""

from collections.abc import Sequence
from typing import Any

from gaintree.data.encode import ColumnChoice, training_table
from gaintree.data.tables import TableLike
from gaintree.errors import ParameterError
from gaintree.learn.fitting import integer_category_columns
from gaintree.learn.settings import Settings
from gaintree.measures import table_gains
from gaintree.messages import Option, log
from gaintree.options import refuse_unknown
from gaintree.workflow.dataset import Dataset, integer_category_notices, read_dataset
from gaintree.workflow.options import DataOptions


def gains(
    X: TableLike,
    y: object = None,
    *,
    feature_names: Sequence[str] | None = None,
    categorical_features: ColumnChoice | None = None,
    sample_weight: object = None,
    regression: bool = False,
    **options: Any,  # noqa: ANN401
) -> list[dict[str, Any]]:
    """What each column would gain as the root of an ID3 tree, in the table's order.

    With the targets in `y`, every column of `X` is scored. Otherwise `X` is a file or a table that
    holds its target, and `options` are those with which `fit` reads it and chooses its columns.

    Returns:
        A dict per column: `column`, `gain`, `gain_ratio`, `gini_index`, `conditional_entropy`,
        `split_information`, and the `threshold` of a number's best cut. All describe that one
        split. The two weighted impurities are among the rows whose value is known. For
        regression: `column`, and the `variance_reduction` and `threshold` of CART's split.
        With an `exposure`, `poisson_gain` takes the place of the first.
    """
    refuse_unknown(options, DataOptions)
    apart: dict[str, Any] = {
        "feature_names": feature_names,
        "categorical_features": categorical_features,
        "sample_weight": sample_weight,
    }
    if y is not None and not isinstance(y, str):
        if options:
            raise ParameterError(
                "{option} is for a table that holds its target. Drop y.",
                option=Option(min(options)),
            )
        return table_gains(training_table(X, y, regression=regression, **apart))
    if regression or any(each is not None for each in apart.values()):
        raise ParameterError(
            "Without y, give names, categorical, weight and task, in place of feature_names, "
            "categorical_features, sample_weight and regression."
        )
    return dataset_gains(X, DataOptions(**{"target": y, **options}))[1]


def dataset_gains(data: TableLike, options: DataOptions) -> tuple[Dataset, list[dict[str, Any]]]:
    """A table's dataset, and the gains of the columns that it would learn from."""
    dataset, options = read_dataset(data, options)
    table, id3 = dataset.encoded(), Settings(algorithm="id3", numeric=frozenset(options.numeric))
    log(
        *dataset.notices,
        *integer_category_notices(
            [] if dataset.regression else integer_category_columns(table, id3)
        ),
    )
    return dataset, table_gains(table, id3.numeric)
