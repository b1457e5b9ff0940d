"""Every column's best split at one node, as the grower itself scores it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Record
from gaintree.learn.config import BY_RATIO, NO_LIMIT, Config
from gaintree.learn.draft import Draft
from gaintree.learn.growth.grower import WeightedRows, single_leaf
from gaintree.learn.growth.presorted.builder import DepthFirstBuilder
from gaintree.learn.rows import LocalRows
from gaintree.threads import Threads


class BestSplit(NamedTuple):
    """One column's best split, made whether or not it would win.

    Attributes:
        candidate: Its `CANDIDATE` record.
        stump: The node and its children; the node alone if the column cannot split it.
        blanks: The tally of the rows that have a blank, which the children's tallies include.
    """

    candidate: Record
    stump: Draft
    blanks: Floats


def best_splits(
    rows: LocalRows,
    config: Config,
    chosen: WeightedRows,
    threads: Threads,
    only: Sequence[int] = (),
) -> list[BestSplit]:
    """The best split of the `chosen` rows by each column, or by `only` some."""
    # Ranking by ratio is what has split information worked out.
    ranking = BY_RATIO if config.branch_per_level else config.ranking
    config = config._replace(
        first_column=0,
        ranking=ranking,
        max_depth=1,
        min_gain=0.0,
        patience=NO_LIMIT,
        minor_weight=0.0,
        max_features=NO_LIMIT,
    )
    root = single_leaf(chosen.tally(config, rows.table), 0)
    features, batch = rows.features, chosen.batch()

    def try_column(column: int) -> BestSplit:
        alone = features._replace(
            places=features.places[[column, -1]], columns=features.columns[[column]]
        )
        builder = DepthFirstBuilder(config, alone, 0, np.zeros(1, np.int64), root, batch)
        stump = builder.run().draft
        stump.nodes["column"][0] = column
        blanks = builder.last_blanks if len(stump.nodes) > 1 else np.zeros_like(root.tallies[0])
        return BestSplit(builder.state.candidates[0], stump, blanks)

    columns = only or range(len(features.columns))
    runs = threads.map_ranges(
        lambda run: [try_column(column) for column in columns[run]],
        np.full(len(columns), 10 * len(chosen.indices)),
    )
    return [split for run in runs for split in run]
