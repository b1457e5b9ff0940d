"""What a user can ask of a picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict, get_args

from gaintree.data.row import Row
from gaintree.data.series import Native
from gaintree.data.tables import TableLike
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.show.checks import check_choice, check_limit
from gaintree.show.phrases import Language
from gaintree.tree.schema import Label

if TYPE_CHECKING:  # the reader imports polars, which a saved tree does not need
    from gaintree.data.reading.options import FileOptions

Direction = Literal["auto", "down", "right"]


class Captions(TypedDict, total=False):
    """The keywords for the words of any picture, which `Options` explains."""

    title: str | None
    labels: Mapping[str, str] | None
    class_labels: Mapping[Label, str] | None
    lang: Language


class PlotOptions(Captions, total=False):
    """The keywords of `plot` and `svg`."""

    event: Label | None
    impurity: bool
    data: TableLike
    direction: Direction
    max_depth: int | None
    max_leaves: int | None
    full: bool
    highlight: Row | None
    X: TableLike
    y: Native


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to draw a tree. With no limit given, a big tree is folded to a readable size.

    Attributes:
        title: A heading.
        labels: What to call columns, the target among them.
        class_labels: What to call classes.
        event: The class whose rate is shown, if it is not the tree's own.
        impurity: Give each box's entropy or other impurity, and each test's gain.
        direction: Top `down`, left to `right`, or `auto`: down, unless right suits a slide better.
        max_depth: Fold what lies below this depth.
        max_leaves: Fold until at most this many boxes end the tree.
        full: Set no limit on the leaves.
        highlight: A row whose path is marked: a dict, or a list in column order.
        data: A file or table with the target, whose distribution each test shows.
        file: How to read it.
        X: The same without the target.
        y: Its targets.
        lang: The language of the picture's own words.
    """

    title: str | None = None
    labels: Mapping[str, str] | None = None
    class_labels: Mapping[Label, str] | None = None
    event: Label | None = None
    impurity: bool = False
    direction: Direction = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    full: bool = False
    highlight: Row | None = None
    data: TableLike = None
    file: "FileOptions | None" = None
    X: TableLike = None
    y: Native = None
    lang: Language = None

    def __post_init__(self) -> None:
        check_limit("max_depth", self.max_depth, 0)
        check_limit("max_leaves", self.max_leaves, 1)
        check_choice(Option("direction"), self.direction, get_args(Direction))
        if self.full and self.max_leaves is not None:
            raise ParameterError(
                "{full} draws every leaf, and {max_leaves} folds some. Give only one.",
                full=Option("full"),
                max_leaves=Option("max_leaves"),
            )
        if (self.X is None) != (self.y is None) or not (self.X is None or self.data is None):
            raise ParameterError("Give rows as data, or as both X and y.")
