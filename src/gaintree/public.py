"""The tree that users hold. It needs no scikit-learn."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack, cast

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.matching import match_tested
from gaintree.data.missing import missing_numbers
from gaintree.data.places import row_place
from gaintree.data.row import Row, encode_row, sole_row
from gaintree.data.series import Native
from gaintree.data.tables import TableLike, is_dask, is_path
from gaintree.data.units import Doubt, doubts_of
from gaintree.errors import CellTypeError, ParameterError
from gaintree.export import export
from gaintree.files import PathLike
from gaintree.options import refuse_unknown
from gaintree.show.checks import checked_language
from gaintree.show.explanation import Explanation, explain
from gaintree.show.node_rules import node_rules
from gaintree.show.phrases import Language
from gaintree.show.picture import Options, Picture, PlotOptions, plot
from gaintree.show.rules import Rules, Sort, rules
from gaintree.show.text import tree_lines, tree_text
from gaintree.tree import nested, storage
from gaintree.tree.batch import Batch, BatchPredictor, End
from gaintree.tree.binary import worded_for
from gaintree.tree.nodes import Model
from gaintree.tree.routing import answer, trace
from gaintree.tree.schema import Column, Label
from gaintree.tree.single import RowPredictor
from gaintree.tree.views import Decision, Leaf, node_at

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes


class Tree:
    """A learned decision tree. Get one from `fit`, an estimator, `load` or a `from_` method.

    Wherever it takes a table, it takes the path of a file too, and `reading` options such as
    `sheet`. The file is read as the training file was, and any notices are logged.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def from_dict(cls, tree: Mapping[Any, Any] | Label) -> "Tree":
        """A tree from the textbook's nested form. It has no counts of rows."""
        return cls(nested.from_dict(tree))

    @classmethod
    def from_sklearn(
        cls, estimator: object, feature_names: Iterable[Any] | None = None, *, exact: bool = True
    ) -> "Tree":
        """A fitted scikit-learn decision tree, with the same answers on every row.

        Columns have `feature_names`, or else the estimator's own names, or else `x0`, `x1`, ...
        Unless `exact`, thresholds are short, such as 0.8 for 0.8000000417232512, and a value within
        float32's precision of one may take the other branch.
        """
        from gaintree.data.sklearn_trees import from_sklearn

        return cls(from_sklearn(estimator, feature_names, exact=exact))

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return self.model.nodes.n_leaves

    @property
    def depth(self) -> int:
        """The number of tests on the longest path."""
        return self.model.nodes.height

    @property
    def root(self) -> Leaf | Decision:
        """The top node, from which to walk the others."""
        return node_at(self.model, 0)

    @property
    def columns(self) -> tuple[Column, ...]:
        """Every training column, tested or not, in the table's order."""
        return self.model.schema.columns

    @property
    def classes(self) -> tuple[Label, ...]:
        """The classes, sorted unless it was learned with `textbook`; none for regression."""
        return self.model.schema.classes

    @property
    def importances(self) -> dict[str, float]:
        """Each column's part of the fall in impurity, by name."""
        return dict(zip(self.model.schema.positions, self.model.importances.tolist(), strict=True))

    def predict(self, X: TableLike, *, n_jobs: int | None = None, **reading: object) -> Array:
        """The class or number for each row of a table; for Dask's, as a lazy Series."""
        if is_dask(X) and not reading:
            return self._lazily(self.predict, X, "prediction")
        if self.model.schema.is_regression:
            return self._tables.values(self._end_or_batch(X, reading), n_jobs)[:, 0]
        return self._tables.labels(self._end_or_batch(X, reading), n_jobs)

    def predict_proba(
        self, X: TableLike, *, n_jobs: int | None = None, **reading: object
    ) -> Floats:
        """The probability of each of `classes`, for each row of a table."""
        if self.model.schema.is_regression:
            raise ParameterError("A regression tree has no probabilities. Predict its numbers.")
        if is_dask(X) and not reading:
            return self._lazily(self.predict_proba, X, self.classes)
        return self._tables.values(self._end_or_batch(X, reading), n_jobs)

    def apply(self, X: TableLike, *, n_jobs: int | None = None, **reading: object) -> Longs:
        """The index of the node where each row ends. A blended blank takes the heaviest branch."""
        if is_dask(X) and not reading:
            return self._lazily(self.apply, X, "node")
        return self._tables.ends(self._end_or_batch(X, reading), n_jobs)

    def predict_one(self, row: Row) -> Label:
        """The class or number for a dict, where an absent key is a blank, or for a list."""
        if (label := self._rows.predict(row)) is not None:
            return label
        model = self.model
        value = answer(model, trace(model, encode_row(model, row)))
        return model.prediction(value)

    def numbered(self, *, lang: Language = None) -> str:
        """The printed tree with each node's number, as `apply` gives it and edits take it."""
        return "\n".join(tree_lines(self.model, numbered=True, lang=lang))

    def to_dict(self) -> Any:  # noqa: ANN401 - nested to any depth
        """The textbook's nested form, `{column: {value: subtree or answer}}`."""
        return nested.to_dict(self.model)

    def rules(
        self,
        *,
        for_class: Label | None = None,
        sort: Sort = "tree",
        merge: bool = False,
        max_depth: int | None = None,
        all_blanks: bool = False,
        lang: Language = None,
    ) -> Rules:
        """A rule for each leaf, with its conditions merged."""
        return rules(
            self.model,
            for_class=for_class,
            sort=sort,
            merge=merge,
            max_depth=max_depth,
            all_blanks=all_blanks,
            lang=lang,
        )

    def node_rules(self, *, lang: Language = None) -> dict[int, str]:
        """The conditions that lead to each node that `apply` can give, by its number."""
        return dict(self._node_rules(checked_language(lang)))

    def segments(
        self,
        X: TableLike,
        target: Native = None,
        *,
        weight: Native = None,
        exposure: Native = None,
        event: Label | None = None,
        lang: Language = None,
        n_jobs: int | None = None,
        **reading: Any,  # noqa: ANN401
    ) -> "pl.DataFrame":
        """Each leaf's share and rate in a table, beside training's.

        `target`, `weight` and `exposure` each name a column, or give a value for each row. Without
        a target, only shares are compared. The `psi` column adds up to the stability index.
        """
        from gaintree.data.classes import with_event
        from gaintree.data.reading.options import FileOptions
        from gaintree.data.reading.outcomes import read_outcomes
        from gaintree.data.reading.scoring import ScoringTable
        from gaintree.learn.copies import MOST_DISTINCT_ROWS
        from gaintree.learn.holdouts import lots_of_rows
        from gaintree.show.segments import segments

        refuse_unknown(reading, FileOptions)
        model = with_event(self.model, event)
        given = {"target": target, "weight": weight, "exposure": exposure}
        needs_reader = reading or is_path(X) or isinstance(X, ScoringTable)
        match = None if needs_reader else lambda table: self._match(table, {})
        outcomes = read_outcomes(model, X, FileOptions(**reading), given, match)
        weights = outcomes.weights
        are_counts = (
            weights is not None
            and len(weights) <= MOST_DISTINCT_ROWS
            and not (weights % 1).any()
            and lots_of_rows(outcomes.cases(model.schema), is_rate=model.is_rate).cases is not None
        )
        worded = worded_for(model, zip(self._tables.tested, outcomes.batch.columns, strict=True))
        lang = checked_language(lang)
        texts = self._node_rules(lang) if worded is model else node_rules(worded, lang)
        return segments(model, outcomes, texts, n_jobs, is_survey=not are_counts)

    def explain(self, row: Row, *, lang: Language = None) -> Explanation:
        """The path that one row takes, and how it leads to the answer."""
        return explain(self.model, row, lang=lang)

    def plot(
        self,
        path: PathLike | None = None,
        *,
        ax: "Axes | None" = None,
        **options: Unpack[PlotOptions],
    ) -> "Picture | Axes":
        """Draw to an SVG, PNG or PDF file, on Matplotlib axes, or for a notebook to display.

        `data` is a file or table with the target, in place of `X` and `y`.
        """
        return plot(self.model, path, ax=ax, **options)

    def labelled(
        self,
        labels: Mapping[str, str] | None = None,
        class_labels: Mapping[Label, str] | None = None,
    ) -> "Tree":
        """A copy with other names for columns and classes. It reads and answers by those too."""
        from gaintree.show.labelling import labelled

        return Tree(labelled(self.model, labels, class_labels))

    def export(
        self,
        format: str,  # noqa: A002 - the name that users know
        path: PathLike | None = None,
        *,
        dialect: str = "sqlite",
        table: str = "data",
        column: str = "prediction",
        probabilities: bool = False,
        leaf: bool = False,
    ) -> str | bytes:
        """The tree as `sql`, `python`, `octave`, `onnx`, `dot` or `mermaid`."""
        return export(
            self.model,
            format,
            path,
            dialect=dialect,
            table=table,
            column=column,
            probabilities=probabilities,
            leaf=leaf,
        )

    def save(self, path: PathLike) -> None:
        """Write a JSON model file for `gaintree.load`."""
        storage.save(self.model, path)

    def __str__(self) -> str:
        return tree_text(self.model)

    def __repr__(self) -> str:
        task = "regression" if self.model.schema.is_regression else "classification"
        return f"<gaintree.Tree for {task}: n_leaves={self.n_leaves}, depth={self.depth}>"

    def _repr_svg_(self) -> str:
        return Picture.of(self.model, Options()).svg

    def __reduce__(self) -> tuple[Callable[[bytes], "Tree"], tuple[bytes]]:
        return _unpickle, (storage.dumps(self.model),)

    @cached_property
    def _tables(self) -> BatchPredictor:
        return BatchPredictor(self.model)

    @cached_property
    def _node_rules(self) -> Callable[[Language], dict[int, str]]:
        return cache(partial(node_rules, self.model))

    @cached_property
    def _doubts(self) -> dict[str, Doubt]:
        return doubts_of(self.model)

    @cached_property
    def _rows(self) -> RowPredictor:
        return RowPredictor(
            self.model,
            [(name, doubt.falls_on) for name, doubt in self._doubts.items()]
            + [
                (each.name, marks.__contains__)
                for each in self.columns
                if (marks := missing_numbers(each))
            ],
        )

    def _lazily(
        self, predict: Callable[..., Array], X: TableLike, names: str | tuple[Label, ...]
    ) -> Array:
        from gaintree.cluster.prediction import predict_lazily

        return cast("Array", predict_lazily(self.model, predict, X, names))

    def _end_or_batch(self, X: TableLike, reading: Mapping[str, Any]) -> Batch | End:
        """A table of one ordinary row takes `predict_one`'s way, which is ten times as fast."""
        if getattr(X, "shape", ())[:1] == (1,) and not (reading or self._rows.has_dates):
            end = self._rows.end(sole_row(X, self.model.schema, self._rows.names))
            if end is not None:
                return end
        return self._match(X, reading)

    def _match(self, X: TableLike, reading: Mapping[str, Any]) -> Batch:
        if not reading and not is_path(X):
            # Text such as $1,200 is the reader's to read.
            with suppress(CellTypeError):
                batch = match_tested(self.model, X)
                if self._doubts:
                    for at, numbers in zip(self._tables.tested, batch.columns, strict=True):
                        if doubt := self._doubts.get(name := self.columns[at].name):
                            doubt.check(name, numbers, row_place)
                return batch
        from gaintree.data.reading.options import FileOptions
        from gaintree.data.reading.tested import read_batch

        refuse_unknown(reading, FileOptions)
        return read_batch(self.model, X, FileOptions(**reading))[1]


def load(path: PathLike) -> Tree:
    """Read and check a model file."""
    return Tree(storage.load(path))


def _unpickle(model_file: bytes) -> Tree:
    return Tree(storage.loads(model_file))
