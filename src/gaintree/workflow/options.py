"""The options of a fit: how the table is read, what its columns are for, and what is learned."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, Literal

from gaintree.data.reading.options import ReadOptions, column_option
from gaintree.data.spelling import match_names
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.learn.settings import ClassifierParameters, Settings
from gaintree.messages import Option
from gaintree.options import check_options, option, types_of, values_of
from gaintree.tree.schema import Schema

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
    keep: Sequence[str] = column_option((), "COLS", "Use these, though they look like identifiers.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_options(self, DataOptions)


@dataclass(kw_only=True)
class LearningOptions(ClassifierParameters, DataOptions):
    """All that shapes a tree."""

    def settings(self, schema: Schema) -> Settings:
        """These options as the learner takes them, for a table whose columns they name exactly."""
        from gaintree.learn.algorithms import RECIPES

        given = values_of(self, ClassifierParameters)
        if self.class_weight is not None:
            given["class_weight"] = _class_weights(self.class_weight, schema)
        settings = Settings(**given, numeric=frozenset(self.numeric))
        if schema.is_regression and not RECIPES[self.algorithm].suits_regression:
            raise ParameterError(
                "{name} learns classes only. Give {auto} or cart, or {task} if the numbers "
                "of {column!r} are classes.",
                name=self.algorithm,
                auto=Option("algorithm", "auto"),
                task=Option("task", "classification"),
                column=schema.target.name,
            )
        return settings

    def listed(self, settings: Settings) -> Iterator[Option]:
        """Those that are not the defaults, in one form however they were given."""
        for field in fields(LearningOptions):
            name = field.name
            value = getattr(settings if name in {"class_weight", "prune"} else self, name)
            if name == "n_jobs" or value == field.default:
                continue
            if isinstance(value, Mapping):
                value = tuple(f"{label}={weight:g}" for label, weight in value.items())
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


def _class_weights(given: Any, schema: Schema) -> object:  # noqa: ANN401
    """Weights by class, in the classes' order, from a dict or from texts such as `yes=3,no=1`."""
    option = Option("class_weight")
    if schema.is_regression:
        raise ParameterError(
            "{option} needs classes. For regression, name a column with {weight}.",
            option=option,
            weight=Option("weight", ...),
        )
    classes = {str(label): label for label in schema.classes}
    if not isinstance(given, Mapping):
        entries = list(given) if isinstance(given, list | tuple) else [given]
        if entries == ["balanced"]:
            return "balanced"
        given = dict(_pairs(list(map(str, entries)), classes))
    weights = {}
    for label, weight in given.items():
        found = match_names([str(label)], classes).values()
        if label not in schema.classes and not found:
            raise ParameterError(
                "{option} names {label!r}, but the classes are {classes}.",
                option=option,
                label=label,
                classes=some_names(schema.classes),
            )
        weights[label if label in schema.classes else classes[next(iter(found))]] = weight
    return {label: weights[label] for label in schema.classes if label in weights}


def _pairs(entries: list[str], classes: Mapping[str, object]) -> Iterator[tuple[str, float]]:
    for entry in entries:
        # A class may itself hold a comma or an equals sign, as <=50K does.
        for pair in [entry] if entry.rpartition("=")[0] in classes else entry.split(","):
            label, sign, weight = pair.rpartition("=")
            try:
                yield label, float(weight if sign else "")
            except ValueError:
                raise ParameterError(
                    "{option} takes balanced or CLASS=WEIGHT, not {text!r}.",
                    option=Option("class_weight"),
                    text=pair,
                ) from None
