"""The options of a fit: how the table is read, what its columns are for, and what is learned."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, make_dataclass
from pathlib import Path
from typing import Any, Literal, cast

from gaintree.catalogues import english
from gaintree.data.classes import class_position
from gaintree.data.reading.options import ReadOptions, column_option
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import ParameterError
from gaintree.learn.constraints import monotone_columns
from gaintree.learn.settings import ClassifierParameters, Parameters, Settings, knowledge_option
from gaintree.messages import Option
from gaintree.options import check_options, option, types_of, values_of
from gaintree.tree.schema import Label, Schema

Task = Literal["classification", "regression"]


@dataclass
class DataOptions(ReadOptions):
    """What makes a `Dataset` of a table."""

    target: str | int | None = column_option(
        None, "COL", "The column to predict; the last unless given.", flags="--target -t"
    )
    _: KW_ONLY
    task: Task | None = column_option(
        None, "TASK", "classification or regression; judged from the target unless given."
    )
    weight: str | int | None = column_option(
        None, "COL", "A column of how many rows each row counts as."
    )
    exposure: str | int | None = column_option(
        None, "COL", "A column of the time or size over which the target was counted, for rates."
    )
    keep: Sequence[str] = column_option((), "COLS", "Use these, though they look like identifiers.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_options(self, DataOptions)

    @property
    def wanted_task(self) -> Task | None:
        """The task that was given, or that another option implies."""
        return self.task if self.exposure is None else "regression"


@dataclass(kw_only=True)
class LearningOptions(ClassifierParameters, DataOptions):
    """All that shapes a tree."""

    increasing: Sequence[str] = knowledge_option(
        (), "COLS", "The event's probability, or the number, never falls as these rise."
    )
    decreasing: Sequence[str] = knowledge_option((), "COLS", "It never rises as these rise.")
    validation: str | TableLike | None = option(
        "The tree's size", None, "FILE", "Other rows, to prune on and to score the tree."
    )

    @property
    def wanted_task(self) -> Task | None:
        """Likewise. Counts with few values would otherwise be taken for classes."""
        return super().wanted_task or ("regression" if self.criterion == "poisson" else None)

    def settings(self, schema: Schema) -> Settings:
        """These options as the learner takes them, for a table whose columns they name exactly."""
        from gaintree.learn.algorithms import RECIPES

        given = values_of(self, ClassifierParameters)
        if schema.is_regression and (self.event is not None or self.costs is not None):
            raise ParameterError(
                "{option} needs classes. Drop it, or give {task} if the numbers of {column!r} are "
                "classes.",
                option=Option("costs" if self.event is None else "event"),
                task=Option("task", "classification"),
                column=schema.target.name,
            )
        if self.class_weight is not None:
            given["class_weight"] = _class_weights(self.class_weight, schema)
        if self.costs is not None:
            misspelt = english("{option} takes CLASS=COST, not {text!r}.")
            given["costs"] = _by_class(self.costs, schema, Option("costs"), misspelt)
        if self.increasing or self.decreasing or self.monotonic_cst is not None:
            given["monotonic_cst"] = self._directions(schema)
        if self.exposure is not None:
            self._check_exposure()
            given["criterion"] = "poisson"
        settings = Settings(**given, numeric=frozenset(self.numeric))
        if schema.is_regression and not RECIPES[settings.algorithm].suits_regression:
            raise ParameterError(
                "{name} learns classes only. Give {others}, or {task} if the numbers "
                "of {column!r} are classes.",
                name=self.algorithm,
                others=Option("algorithm", "auto", "id3", "cart"),
                task=Option("task", "classification"),
                column=schema.target.name,
            )
        return settings

    def _directions(self, schema: Schema) -> dict[str, int]:
        found = monotone_columns(self.monotonic_cst, schema)
        for name, sign in {"increasing": 1, "decreasing": -1}.items():
            given = dict.fromkeys(getattr(self, name), sign)
            for column in monotone_columns(given, schema, Option(name)):
                if found.setdefault(column, sign) != sign:
                    template = "{column!r} cannot be both increasing and decreasing. Drop one."
                    raise ParameterError(template, column=column)
        return found

    def _check_exposure(self) -> None:
        for name, suited in {"criterion": "poisson", "task": "regression"}.items():
            if (value := getattr(self, name)) not in {None, suited}:
                raise ParameterError(
                    "{exposure} is for rates, so it does not suit {other}. Drop one of them.",
                    exposure=Option("exposure"),
                    other=Option(name, value),
                )

    def listed(self, settings: Settings) -> Iterator[Option]:
        """Those that are not the defaults, in one form however they were given."""
        for field in fields(LearningOptions):
            name = field.name
            if name == "validation" and (given := self.validation) is not None:
                yield Option(name, Path(given).name if is_path(given) else ...)
                continue
            is_settled = name in {"algorithm", "class_weight", "costs", "prune"}
            value = getattr(settings if is_settled else self, name)
            if name in {"increasing", "decreasing"}:
                directions = cast("Mapping[str, int]", settings.monotonic_cst or {})
                sign = 1 if name == "increasing" else -1
                value = tuple(sorted(each for each in directions if directions[each] == sign))
            if name in {"n_jobs", "monotonic_cst"} or value == field.default:
                continue
            if isinstance(value, Mapping):
                value = tuple(
                    f"{label}={each}" if isinstance(each, Mapping) else f"{label}={each:g}"
                    for label, each in value.items()
                )
            elif name == "event":
                value = str(value)
            elif name == "names":
                value = ",".join(value)
            elif float in types_of(field) and int not in types_of(field):
                value = float(value)
            for each in value if isinstance(value, tuple) else [value]:
                yield Option(name, each)


@dataclass(kw_only=True)
class FitOptions(LearningOptions):
    """With where the work is done, and whether it is shown."""

    scheduler: str | None = option(
        "", None, "", "A Dask scheduler's address, or 'local'. A path is then Parquet."
    )
    verbose: bool = option("", False, "", "Show the progress of long work.")


# The options that `Fit.grow` may change.
SizeOptions = make_dataclass(
    "SizeOptions",
    [
        (each.name, each.type | None, dataclasses.field(default=None, metadata=each.metadata))  # type: ignore[operator]
        for each in fields(Parameters)
        if each.name in {"max_leaf_nodes", "max_depth", "min_samples_leaf", "prune"}
    ],
)


def _class_weights(given: Any, schema: Schema) -> object:  # noqa: ANN401
    option = Option("class_weight")
    if schema.is_regression:
        raise ParameterError(
            "{option} needs classes. For regression, name a column with {weight}.",
            option=option,
            weight=Option("weight", ...),
        )
    if given in ("balanced", ["balanced"], ("balanced",)):
        return "balanced"
    return _by_class(
        given, schema, option, english("{option} takes balanced or CLASS=WEIGHT, not {text!r}.")
    )


def _by_class(given: Any, schema: Schema, option: Option, misspelt: str) -> dict[Label, Any]:  # noqa: ANN401
    """Figures by class, in the classes' order, from a dict or from texts such as `yes=3,no=1`."""
    if not isinstance(given, Mapping):
        entries = map(str, given if isinstance(given, list | tuple) else [given])
        given, classes = {}, set(map(str, schema.classes))
        for entry in entries:
            # A class may itself hold a comma or an equals sign, as <=50K does.
            for pair in [entry] if entry.rpartition("=")[0] in classes else entry.split(","):
                label, sign, figure = pair.rpartition("=")
                try:
                    given[label] = float(figure if sign else "")
                except ValueError:
                    raise ParameterError(misspelt, option=option, text=pair) from None
    found = {class_position(label, schema, option): figure for label, figure in given.items()}
    return {schema.classes[position]: found[position] for position in sorted(found)}
