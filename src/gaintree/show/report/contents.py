"""What a report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaintree.show.scores import Evaluation
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath
from gaintree.tree.steps import Working


@dataclass(frozen=True)
class Source:
    """The table that was read.

    Attributes:
        name: The file's, without its folder.
        blanks: The blank cells in each of the model's columns.
        notices: What was assumed or left out, a line each.
        options: The options that were given, as they would be typed.
    """

    name: str
    n_rows: int
    blanks: Sequence[int]
    notices: Sequence[str] = ()
    options: Sequence[str] = ()


@dataclass(frozen=True)
class Contents:
    """A tree, and what is known about it.

    Attributes:
        follows_path: Whether `pruning_path` chose the tree's size, or is only advice.
        evaluation: None if there were too few rows to validate on.
        working: The worked steps of some or all of the nodes.
    """

    model: Model
    source: Source
    grown_leaves: int
    pruning_path: PruningPath | None
    follows_path: bool
    evaluation: Evaluation | None
    working: Working
