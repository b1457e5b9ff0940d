"""Predicts a Dask DataFrame, a partition at a time and only when it is computed."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from gaintree.arrays import Array
from gaintree.data.series import Native
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Label

Predictor = Callable[..., Array]


def predict_lazily(
    model: Model, predict: Predictor, X: Native, names: str | Sequence[Label]
) -> Native:
    """A Dask Series with one name, or a DataFrame with several, that has the index of `X`."""
    schema = model.schema
    tested = {schema.columns[at].name for at in routes_of(model).tested} if schema.named else ()
    # Dask then reads no other column from the files.
    used = [name for name in X.columns if name in tested]
    X = X[used] if used and len(used) == len(tested) else X
    answer = partial(_answer, predict, names)
    return X.map_partitions(answer, meta=answer(X._meta), enforce_metadata=False)  # noqa: SLF001


def _answer(predict: Predictor, names: str | Sequence[Label], frame: Native) -> Native:
    answers = predict(frame, n_jobs=1)
    if not isinstance(names, str):
        return pd.DataFrame(answers, frame.index, list(names))
    return pd.Series(as_column(answers), frame.index, name=names)


def as_column(answers: Array) -> Native:
    """Answers with a type that is the same in every partition, even an empty one."""
    return pd.array(answers, "string") if answers.dtype == object else answers
