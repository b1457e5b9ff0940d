"""What every task of one fit needs to know, sent to each worker once."""

from typing import NamedTuple

from gaintree.cluster.partitions import Part
from gaintree.data.encoded import TrainingTable
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.preparation import Prepared
from gaintree.learn.rows import FoldKeys, LocalRows


class Context(NamedTuple):
    """The prepared table without its rows, and the bins that all partitions use."""

    empty: TrainingTable
    prepared: Prepared
    bins: Bins

    def sample(self, part: Part | None = None, dealt: FoldKeys | None = None) -> LocalRows:
        """Some rows, or none. A sample holds their addresses, so it must stay in its task."""
        data = self.empty if part is None else TrainingTable(self.empty.schema, *part)
        return LocalRows.of(data, self.prepared, dealt)
