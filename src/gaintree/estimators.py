"""The scikit-learn face of the learner."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encode import ColumnChoice, training_table
from gaintree.data.series import Native
from gaintree.data.tables import TableLike, is_dask
from gaintree.errors import DataError
from gaintree.learn.algorithms import validation_notices
from gaintree.learn.fitting import FitResult, fit_table
from gaintree.learn.settings import ClassifierParameters, Parameters, Settings
from gaintree.learn.steps import work_out
from gaintree.learn.steps.fingerprint import OTHER_ROWS, check_refit, fingerprint, in_fitted_order
from gaintree.learn.validation_table import validation_table
from gaintree.messages import Message, log
from gaintree.options import documented, values_of
from gaintree.public import Tree
from gaintree.show.phrases import Language
from gaintree.show.progress import progress_bar
from gaintree.show.steps import WorkedSteps
from gaintree.threads import thread_count
from gaintree.tree.batch import label_array
from gaintree.tree.schema import Schema

Validation = tuple[TableLike, Native] | tuple[TableLike, Native, Native]


class _History(NamedTuple):
    """What `steps` needs of a fit, beside the rows."""

    settings: Settings
    fingerprint: int
    fit: FitResult


# A dataclass's constructor only stores its arguments, which is just what scikit-learn asks.
@dataclass(kw_only=True, eq=False, repr=False)
class _TreeEstimator(BaseEstimator, Parameters):  # type: ignore[misc]
    """What the two estimators share: every parameter but those of classes, and fitting."""

    random_state: int | np.random.RandomState | None = field(  # type: ignore[assignment]
        default=0, metadata={"help": "Seeds the folds and the columns tried."}
    )
    categorical_features: ColumnChoice | None = field(
        default=None,
        metadata={"help": "Numbers to treat as categories: names, positions or a flag per column."},
    )
    verbose: bool = field(default=False, metadata={"help": "Show a long fit's progress."})

    def fit(
        self,
        X: TableLike,
        y: Native,
        sample_weight: Native = None,
        *,
        feature_names: Iterable[Any] | None = None,
        validation: Validation | None = None,
    ) -> Self:
        """Learn a tree.

        Args:
            X: A pandas, polars or Arrow table, an array, or a list of rows or of dicts. A Dask
                DataFrame is learned from on the cluster of the current client.
            y: The target of each row.
            sample_weight: How many times each row counts.
            feature_names: Names for columns that have none.
            validation: `(X, y)` or `(X, y, sample_weight)`: other rows, in memory, to prune on.
        """
        settings, encoding = self._settings(), self._encoding(sample_weight, feature_names)
        if _is_column_vector(y):
            template = "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
            warnings.warn(Message(template), DataConversionWarning, stacklevel=2)
        with progress_bar("Learning", bool(self.verbose)) as progress:
            if is_dask(X):
                from gaintree.cluster import fitting, partitions

                parts = partitions.Partitions.read(X, y, **encoding)
                settings = _with_validation(settings, parts.schema, validation)
                learned = fitting.fit_partitions(parts, settings, progress)
                self.__dict__.pop("_history", None)
            else:
                table = training_table(X, y, **encoding, n_threads=thread_count(self.n_jobs))
                settings = _with_validation(settings, table.schema, validation)
                learned = fit_table(table, settings, progress)
                self._history = _History(settings, fingerprint(table), learned)
        self.__dict__.pop("feature_names_in_", None)
        self.tree_ = Tree(learned.model)
        self.pruning_path_ = learned.pruning_path
        return self

    def predict(self, X: TableLike) -> Array:
        """The class or number for each row."""
        return self._tree.predict(X, n_jobs=self.n_jobs)

    def apply(self, X: TableLike) -> Longs:
        """The index of the node where each row ends."""
        return self._tree.apply(X, n_jobs=self.n_jobs)

    def steps(
        self,
        X: TableLike,
        y: Native,
        sample_weight: Native = None,
        *,
        feature_names: Iterable[Any] | None = None,
        validation: Validation | None = None,
        max_depth: int | None = None,
        node: int | None = None,
        lang: Language = None,
    ) -> WorkedSteps:
        """Why each node is what it is: every gain, tie, stop and pruning decision.

        Args:
            X: The table that `fit` was given.
            y: Its targets.
            sample_weight: Its weights.
            feature_names: As for `fit`.
            validation: Likewise. Only a model that was unpickled or copied needs it again.
            max_depth: The deepest level to show; by default all of a small tree, and the top of
                a large one. With `node`, the levels below that node; by default none.
            node: One node, numbered as `apply` numbers them.
            lang: `"en"` or `"zh"`. By default, what `GAINTREE_LANG` says.
        """
        model = self._tree.model
        table = training_table(X, y, **self._encoding(sample_weight, feature_names))
        table = in_fitted_order(table, model.schema)
        if hasattr(self, "_history"):
            settings, checksum, learned = self._history
            if fingerprint(table) != checksum:
                raise DataError(OTHER_ROWS)
        else:
            settings = _with_validation(self._settings(), table.schema, validation)
            refitted = fit_table(table, settings)
            check_refit(refitted, model)
            learned = replace(refitted, model=model)
        nodes = None if node is None else [node]
        numbers = np.arange(1, table.n_rows + 1)
        working = work_out(
            table, settings, learned, max_depth=max_depth, nodes=nodes, row_numbers=numbers
        )
        return WorkedSteps(working, lang)

    def get_depth(self) -> int:
        """The number of tests on the longest path."""
        return self._tree.depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self._tree.n_leaves

    @property
    def n_features_in_(self) -> int:
        """The number of training columns."""
        return len(self._tree.columns)

    @cached_property  # so that it can be set, as shap does on its copy of an estimator
    def feature_names_in_(self) -> Array:
        """The names of the training columns, if they had any."""
        if not self._tree.model.schema.named:
            template = "The training columns had no names, so no feature_names_in_."
            raise AttributeError(Message(template))
        return np.array([column.name for column in self._tree.columns], object)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's part of the fall in impurity."""
        return self._tree.model.importances.copy()

    @property
    def _tree(self) -> Tree:
        if not hasattr(self, "tree_"):
            check_is_fitted(self, "tree_")
        return self.tree_

    def _encoding(
        self, sample_weight: Native, feature_names: Iterable[Any] | None
    ) -> dict[str, Any]:
        return {
            "regression": isinstance(self, RegressorMixin),
            "sample_weight": sample_weight,
            "categorical_features": self.categorical_features,
            "feature_names": feature_names,
        }

    def _settings(self) -> Settings:
        given = values_of(self, ClassifierParameters)
        if isinstance(self.random_state, np.random.RandomState):
            given["random_state"] = int(self.random_state.randint(np.iinfo(np.int32).max))
        return Settings(**given)

    def __getstate__(self) -> dict[str, Any]:
        # A pickle holds the tree in the model file's format, and none of the learner's records.
        return {name: value for name, value in super().__getstate__().items() if name != "_history"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _with_validation(settings: Settings, schema: Schema, given: Validation | None) -> Settings:
    if given is not None:
        settings = replace(settings, validation=validation_table(schema, given))
        log(*validation_notices(settings))
    return settings


def _is_column_vector(y: Native) -> bool:
    """Whether `y` is an array of shape (rows, 1), of which scikit-learn's contract warns."""
    return isinstance(y, np.ndarray) and y.ndim == 2


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator, ClassifierParameters):  # type: ignore[misc]
    """A decision tree for classes, learned from numbers, text and blanks as they are.

    Attributes:
        tree_: The learned `gaintree.Tree`.
        pruning_path_: The subtrees among which pruning chose, or None.
    """

    @property
    def classes_(self) -> Array:
        """The classes in sorted order."""
        return label_array(tuple(sorted(self._tree.classes)))

    def predict_proba(self, X: TableLike) -> Floats:
        """The probability of each of `classes_`, for each row."""
        tree = self._tree
        chances = tree.predict_proba(X, n_jobs=self.n_jobs)
        if not tree.model.schema.table_order:
            return chances
        # scikit-learn's scores take the columns to be in sorted order, whatever `classes_` says.
        columns = [tree.classes.index(label) for label in sorted(tree.classes)]
        return getattr(chances, "iloc", chances)[:, columns]

    def predict_log_proba(self, X: TableLike) -> Floats:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A decision tree for a number, learned from numbers, text and blanks as they are.

    The attributes are those of `TreeClassifier`. `algorithm` is auto, id3 or cart.
    """


for _estimator in (TreeClassifier, TreeRegressor):
    _estimator.__doc__ = documented(_estimator.__doc__, fields(_estimator))
