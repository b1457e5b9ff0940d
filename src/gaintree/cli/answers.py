"""Names the columns that `gaintree predict` adds."""

from collections.abc import Sequence

from gaintree.cli.console import notice
from gaintree.data.reading.layout import column_names
from gaintree.tree.schema import Label


def answer_names(given: Sequence[str], classes: Sequence[Label]) -> list[str]:
    """A name for the prediction and for each class's probability, unlike any that is `given`."""
    wanted = ["prediction", *(f"probability_{label}" for label in classes)]
    added = column_names([*given, *wanted])[len(given) :]
    if added[0] != wanted[0]:
        notice(f"The file has a column 'prediction' already, so the new one is {added[0]!r}.")
    return added
