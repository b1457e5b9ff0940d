"""Tells whether some rows are the ones that a tree was fitted on, without having kept those."""

import zlib
from dataclasses import replace

import numpy as np

from gaintree.arrays import Floats
from gaintree.catalogues import english
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn.config import Config
from gaintree.learn.fitting import FitResult
from gaintree.learn.tallies import WEIGHT, means_of, squared_errors_of
from gaintree.tree.nodes import THRESHOLD, Model
from gaintree.tree.schema import Schema

OTHER_ROWS = english(
    "These are not the rows that the tree was fitted on. Give steps the same X, y and "
    "sample_weight as fit, in the same order, or fit again."
)
# Every fit pays for a fingerprint, so that of a larger table is taken from evenly spaced rows.
_PRINTED_ROWS = 8192
_CLOSE = 1e-7


def fingerprint(table: TrainingTable) -> int:
    """A checksum of a table's cells, whatever types they are stored as."""
    step, checksum = table.n_rows // _PRINTED_ROWS + 1, table.n_rows
    columns = (*table.schema.columns, table.schema.target)
    for column, cells in zip(columns, (*table.columns, table.target), strict=True):
        some = cells[::step]
        # A code's type follows from its levels. Blanks have many bit patterns; no cell is infinite.
        some = some if column.levels else np.fmin(some, np.inf, dtype=np.float64)
        checksum = zlib.crc32(some.tobytes(), checksum)
    if table.weights is not None and (table.weights[::step] != 1).any():
        checksum = zlib.crc32(table.weights[::step].tobytes(), checksum)
    return checksum


def in_fitted_order(table: TrainingTable, fitted: Schema) -> TrainingTable:
    """The columns that a tree was fitted on, by name if the table has them all."""
    has_all = table.schema.named and fitted.positions.keys() <= table.schema.positions.keys()
    return table.only(list(fitted.positions)) if has_all else table


def matching_schema(given: Schema, model: Model) -> Schema:
    """The model's schema with the levels that it did not keep. Others are refused."""
    fitted = model.schema
    if len(given.columns) != len(fitted.columns):
        raise DataError(OTHER_ROWS)
    pairs = list(zip((*given.columns, given.target), (*fitted.columns, fitted.target), strict=True))
    if any(own.kind != new.kind or own.levels not in (new.levels, ()) for new, own in pairs):
        raise DataError(OTHER_ROWS)
    columns = tuple(own if own.levels else replace(new, name=own.name) for new, own in pairs[:-1])
    return replace(fitted, columns=columns)


def check_tally(config: Config, given: Floats, grown: Floats) -> None:
    """Refuse rows that do not add up to what a node was grown on."""
    both = np.stack((given, grown))
    scale: Floats | float = grown.sum()
    if not config.n_classes:
        means, errors = means_of(both), squared_errors_of(both)
        both = np.stack((both[:, WEIGHT], means), axis=1)
        scale = np.array([grown[WEIGHT], abs(means[1]) + np.sqrt(errors[1] / grown[WEIGHT])])
    if (np.abs(both[0] - both[1]) > _CLOSE * scale).any():
        raise DataError(OTHER_ROWS)


def check_refit(refitted: FitResult, model: Model) -> None:
    """Refuse rows from which another tree is learned. A threshold need only lie in its gap."""
    one, other = refitted.model.nodes, model.nodes
    is_same = all(
        np.array_equal(getattr(one, name), getattr(other, name))
        for name in ("n_children", "column", "level_code", "level_branch")
    )
    if is_same:
        is_cut = other.split == THRESHOLD
        cuts, thresholds = refitted.grown.nodes[refitted.origins[is_cut]], other.threshold[is_cut]
        is_same = bool(((cuts["low"] <= thresholds) & (thresholds < cuts["high"])).all())
    if (
        not is_same
        or one.counts.shape != other.counts.shape
        or not np.allclose(one.counts, other.counts, _CLOSE)
    ):
        raise DataError(
            "A model that was unpickled or copied is fitted again for its steps, and that gave "
            "another tree. Give steps the same X, y, sample_weight and validation as fit, or fit "
            "again."
        )
