"""What a report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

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
        n_levels: The distinct values of each that is a category.
        notices: What was assumed or left out, a line each.
        leaks: The notices of columns that may give the target away.
        options: The options that were given, as they would be typed.
    """

    name: str
    n_rows: int
    blanks: Sequence[int]
    n_levels: Sequence[int]
    notices: Sequence[str]
    leaks: Sequence[str]
    options: Sequence[str]


class Trial(NamedTuple):
    """Scores, and the rows that they are of: folds, the table's later rows, or a whole table."""

    kind: Literal["folds", "later", "given", "test"]
    evaluation: Evaluation


class LaterTable(NamedTuple):
    """The table that is set beside training: its name, its `segments` and its notices."""

    name: str
    segments: pl.DataFrame
    notices: Sequence[str]


class Sizes(NamedTuple):
    """How a tree came by its size. Unless it `follows_path`, the path is only advice."""

    grown_leaves: int
    path: PruningPath | None
    follows_path: bool


@dataclass(frozen=True)
class Contents:
    """A tree, and what is known about it.

    Attributes:
        trials: Empty if there were too few rows to validate on.
        sizes: None for a tree that was saved or edited, whose learning cannot be repeated.
        working: The worked steps of some or all of the nodes.
    """

    model: Model
    source: Source
    trials: Sequence[Trial]
    test: LaterTable | None
    sizes: Sizes | None
    working: Working | None
    title: str | None
