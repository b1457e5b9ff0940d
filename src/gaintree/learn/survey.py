"""Every column's best split at one node, as the grower itself scores it."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Record
from gaintree.learn.grown import Grown
from gaintree.learn.growth.finishing import Job
from gaintree.learn.growth.grower import Rows, bare_root
from gaintree.learn.plan import NO_LIMIT, Plan
from gaintree.learn.sample import Sample
from gaintree.learn.tallies import tally_of
from gaintree.threads import Threads


class Trial(NamedTuple):
    """One column's best split, made whether or not it would win.

    Attributes:
        candidate: Its `CANDIDATE` record.
        stump: The node and its children; the node alone if the column cannot split it.
        blanks: The tally of the rows that have a blank, which the children's tallies include.
    """

    candidate: Record
    stump: Grown
    blanks: Floats


def survey(sample: Sample, plan: Plan, rows: Rows, threads: Threads) -> list[Trial]:
    """A trial of each column at the node that holds `rows`."""
    plan = plan._replace(
        thorough=True, max_depth=1, min_gain=0.0, patience=NO_LIMIT, n_drawn=NO_LIMIT
    )
    root = bare_root(tally_of(plan, sample.data.target[rows.numbers], rows.weights), 0)
    table, batch = sample.table, rows.batch()

    def try_column(column: int) -> Trial:
        alone = table._replace(places=table.places[[column, -1]], columns=table.columns[[column]])
        job = Job(plan, alone, 0, np.zeros(1, np.int64), root, batch)
        while not job.done:
            job.advance()
        stump = job.graft.grown
        stump.nodes["column"][0] = column
        blanks = job.last_blanks if len(stump.nodes) > 1 else np.zeros_like(root.tallies[0])
        return Trial(job.work.candidates[0], stump, blanks)

    columns = range(len(table.columns))
    runs = threads.spread(
        lambda run: [try_column(column) for column in columns[run]],
        np.full(len(columns), 10 * len(rows.numbers)),
    )
    return [trial for run in runs for trial in run]
