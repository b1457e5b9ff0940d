"""Opens any kind of table, so that its columns can be read one at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from itertools import chain
from operator import itemgetter
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.data.limits import MAX_SPARSE_CELLS
from gaintree.data.raw import Cells
from gaintree.data.series import Native, is_instance, read_series, read_vector
from gaintree.data.values import some_names
from gaintree.errors import DataError

# A frame, an array, a list of rows or of dicts, or a dict of columns.
TableLike = Any

# Up to this many rows, pandas copies a column faster than it hands one over.
_SHORT_FRAME_ROWS = 4096


class Table(NamedTuple):
    """A table's shape, and the way to its cells.

    Attributes:
        names: None if the columns have only positions.
        read: Gives the column at a position; the name is for its errors.
        matrix: All the cells, if they lie in one array of floats.
        numbered: Whether pandas labels the columns with their positions.
    """

    n_rows: int
    n_columns: int
    names: list[str] | None
    read: Callable[[int, str], Cells]
    matrix: Array | None = None
    numbered: bool = False


def open_table(X: TableLike) -> Table:
    """A view of `X`. No column is read until it is asked for."""
    if isinstance(X, np.ndarray):
        return _open_array(X)
    if is_instance(X, "pandas", "DataFrame"):
        return _open_pandas(X)
    if is_instance(X, "polars", "DataFrame"):
        return Table(
            X.height, X.width, X.columns, lambda at, name: read_series(X.to_series(at), name)
        )
    if isinstance(X, list | tuple):
        return _open_rows(X)
    if is_path(X):
        raise DataError("X is a name, not a table. Read a file with gaintree.read_table(path).")
    if hasattr(X, "toarray"):  # first, as one sparse format is also a dict
        return _open_sparse(X)
    return _open_columns(X) if isinstance(X, Mapping) else _open_frame(X)


def is_path(X: TableLike) -> bool:
    """Whether `X` names a file."""
    return isinstance(X, str | bytes | PathLike)


def is_dask(X: TableLike) -> bool:
    """Whether `X` is a Dask DataFrame, whose partitions must stay where they are."""
    return is_instance(X, "dask.dataframe", "DataFrame")


def refuse_repeats(names: Sequence[str]) -> None:
    """Raise a `DataError` if a name is given to two columns."""
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(
            "More than one column is named {names}. Rename them.", names=some_names(repeated)
        )


def _open_array(array: Array, names: list[str] | None = None) -> Table:
    if fields := array.dtype.names:
        return _open_columns({field: array[field] for field in fields})
    if array.ndim != 2:
        raise DataError(
            "X has the shape {shape}, but a table has rows and columns. Reshape your data: "
            "X.reshape(-1, 1) makes one column, and X.reshape(1, -1) one row.",
            shape=array.shape,
        )
    masked = np.ma.is_masked(array)
    cells = array if masked else np.asarray(array)
    matrix = cells if cells.dtype.kind == "f" and not masked else None
    n_rows, n_columns = cells.shape
    return Table(n_rows, n_columns, names, lambda at, name: read_series(cells[:, at], name), matrix)


def _open_pandas(frame: Native) -> Table:
    labels = frame.columns.tolist()
    names = None if labels == list(range(len(labels))) else list(map(str, labels))
    n_rows = len(frame)
    if n_rows <= _SHORT_FRAME_ROWS:
        first, *others = frame.dtypes.tolist() or [None]
        if isinstance(first, np.dtype) and all(dtype is first for dtype in others):
            return _open_array(frame.to_numpy(), names)._replace(numbered=names is None)
    by_label = frame.columns.is_unique and frame.columns.nlevels == 1

    def read(at: int, name: str) -> Cells:
        return read_series(frame[labels[at]] if by_label else frame.iloc[:, at], name)

    return Table(n_rows, len(labels), names, read, numbered=names is None)


def _open_rows(rows: Sequence[Any]) -> Table:
    row_types = set(map(type, rows))
    if rows and all(issubclass(each, Mapping) for each in row_types):
        keys = list(dict.fromkeys(chain.from_iterable(rows)))
        return Table(
            len(rows),
            len(keys),
            list(map(str, keys)),
            lambda at, name: read_series([row.get(keys[at]) for row in rows], name),
        )
    if any(
        issubclass(each, str | bytes | Mapping) or not issubclass(each, Sized) for each in row_types
    ):
        raise DataError(
            "X must be a list of rows that are all lists or all dicts. Reshape your data: "
            "[row] is a table of one row, and [[value] for value in X] a table of one column."
        )
    width = len(rows[0]) if rows else 0
    if len(set(map(len, rows))) > 1:
        odd = next(at for at, row in enumerate(rows) if len(row) != width)
        raise DataError(
            "Row {odd} of X has {n} values, but row 0 has {width}. Write None for a blank.",
            odd=odd,
            n=len(rows[odd]),
            width=width,
        )
    rows = rows if row_types <= {list, tuple} else list(map(list, rows))
    return Table(
        len(rows), width, None, lambda at, name: read_series(list(map(itemgetter(at), rows)), name)
    )


def _open_columns(by_name: Mapping[Any, Any]) -> Table:
    columns = list(by_name.values())
    if not all(isinstance(each, Sized) and not isinstance(each, str) for each in columns):
        raise DataError("X is a single row. Put it in a list, or give it to tree_.predict_one.")
    lengths = sorted(set(map(len, columns))) or [0]
    if len(lengths) > 1:
        raise DataError(
            "The columns of X have different lengths: {lengths}.", lengths=some_names(lengths)
        )
    names = list(map(str, by_name))
    return Table(lengths[0], len(names), names, lambda at, name: read_vector(columns[at], name))


def _open_sparse(matrix: Native) -> Table:
    if np.prod(matrix.shape, dtype=float) > MAX_SPARSE_CELLS:
        raise DataError(
            "The sparse matrix of shape {shape} has over {most:,} cells. Give categories as they "
            "are, with no one-hot encoding, or select fewer columns.",
            shape=matrix.shape,
            most=MAX_SPARSE_CELLS,
        )
    return _open_array(matrix.toarray())


def _open_frame(X: TableLike) -> Table:
    import narwhals as nw

    refuse_repeats(getattr(X, "column_names", []))  # Arrow allows them, and Narwhals does not
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise DataError("X is a lazy frame. Collect it first, with collect() or compute().")
    if not isinstance(frame, nw.DataFrame):
        if hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema"):
            return open_table(nw.from_arrow(X, backend="polars").to_native())
        if isinstance(X, Iterable) and not hasattr(X, "__array__"):
            return _open_rows(list(X))
        return _open_array(np.asarray(X))
    if frame.implementation.is_pandas_like():
        return _open_pandas(frame.to_pandas())
    names = frame.columns
    return Table(
        len(frame),
        len(names),
        names,
        lambda at, name: read_series(frame.get_column(names[at]).to_native(), name),
    )
