"""What a user can ask of a picture."""

from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from gaintree.data.row import Row
from gaintree.data.series import Native
from gaintree.data.tables import TableLike
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.show.checks import check_choice, check_limit
from gaintree.show.phrases import Language

Direction = Literal["auto", "down", "right"]


class PlotOptions(TypedDict, total=False):
    """The keywords of `plot` and `svg`, which `Options` explains."""

    direction: Direction
    max_depth: int | None
    max_leaves: int | None
    full: bool
    highlight: Row | None
    X: TableLike
    y: Native
    lang: Language


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to draw a tree. With no limit given, a big tree is folded to a readable size.

    Attributes:
        direction: Top `down`, left to `right`, or `auto`: down, unless right suits a slide better.
        max_depth: Fold what lies below this depth.
        max_leaves: Fold until at most this many boxes end the tree.
        full: Set no limit on the leaves.
        highlight: A row whose path is marked: a dict, or a list in column order.
        X: A table whose distribution is shown at each test.
        y: Its targets.
        lang: The language of the picture's own words.
    """

    direction: Direction = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    full: bool = False
    highlight: Row | None = None
    X: TableLike = None
    y: Native = None
    lang: Language = None

    def __post_init__(self) -> None:
        check_limit(Option("max_depth"), self.max_depth, 0)
        check_limit(Option("max_leaves"), self.max_leaves, 1)
        check_choice(Option("direction"), self.direction, get_args(Direction))
        if self.full and self.max_leaves is not None:
            raise ParameterError(
                "{full} draws every leaf, and {max_leaves} folds some. Give only one.",
                full=Option("full"),
                max_leaves=Option("max_leaves"),
            )
        if (self.X is None) != (self.y is None):
            raise ParameterError("To show distributions, give both X and y.")
