"""The model file: versioned JSON with a line for each column and node, and no code."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from gaintree.arrays import Floats, without_noise
from gaintree.collector import collector_paused
from gaintree.errors import ModelFileError
from gaintree.files import PathLike, atomic_writer
from gaintree.messages import Message, Option, Variants
from gaintree.quotations import quoted
from gaintree.tree.checks import check_figures, check_schema
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Edit, Model
from gaintree.tree.records import (
    GroupsRecord,
    LeafRecord,
    PresenceRecord,
    Record,
    ThresholdRecord,
    TreeFaultError,
    ValuesRecord,
    to_nodes,
    to_records,
)
from gaintree.tree.schema import Column, Kind, Label, Schema

FORMAT = 2
MOST_BYTES = 2**30

_REMEDY = Message("Restore it from a copy, or fit the model again.")


class _Header(msgspec.Struct):
    """What every format, present or future, has."""

    gaintree_format: int


class _Column(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Apart from `Column`, so that a change to that cannot change the format."""

    name: str
    kind: Kind
    levels: tuple[Label, ...] = ()
    spellings: dict[str, Label] = {}
    notation: str = ""
    binary: bool = False

    @classmethod
    def of(cls, column: Column) -> "_Column":
        spellings = dict(column.spellings)
        return cls(
            column.name, column.kind, column.levels, spellings, column.notation, column.is_binary
        )

    def column(self) -> Column:
        return Column(self.name, self.kind, self.levels, self.spellings, self.notation, self.binary)


class _File(_Header, forbid_unknown_fields=True):
    algorithm: str
    criterion: str
    named: bool
    target: _Column
    columns: list[_Column]
    importances: list[float]
    nodes: Sequence[Record]
    event: Label | None = None
    costs: list[list[float]] | None = None
    class_weights: list[float] | None = None
    exposure: _Column | None = None
    weight: _Column | None = None
    options: dict[str, Label | list[str] | None] | None = None
    monotone: dict[str, Literal[-1, 1]] | None = None
    gains: dict[int, float] | None = None
    edits: dict[int, Edit] | None = None
    refitted: bool | None = None
    table_order: bool | None = None


class _Threshold1(ThresholdRecord, tag="threshold"):
    gap: tuple[float, float]

    def __post_init__(self) -> None:
        # Noise just below a short number stays: without it, that number would change sides.
        if self.gap[0] <= (short := float(without_noise(self.threshold))) < self.threshold:
            self.threshold = short


class _File1(_File):
    """Format 1, whose thresholds also had the values on either side."""

    nodes: Sequence[LeafRecord | _Threshold1 | GroupsRecord | ValuesRecord | PresenceRecord]

    def __post_init__(self) -> None:
        if not self.algorithm:
            # A tree from a dict had each leaf counted as one row.
            for record in self.nodes:
                record.counts = []


def save(model: Model, path: PathLike) -> None:
    """Write a model file, whole or not at all."""
    data = dumps(model)
    with atomic_writer(path) as stream:
        stream.write(data)


def load(path: PathLike) -> Model:
    """Read and check a model file; `-` is standard input."""
    if os.fspath(path) == "-":
        return loads(sys.stdin.buffer.read(MOST_BYTES + 1), Message("Standard input"))
    name = repr(os.fspath(path))
    with Path(path).open("rb") as stream:
        _check_size(os.fstat(stream.fileno()).st_size, name)
        # A pipe has no size, so the read is bounded too.
        return loads(stream.read(MOST_BYTES + 1), name)


@collector_paused()
def dumps(model: Model) -> bytes:
    """The bytes of a model file. A model that could not be loaded again is refused."""
    schema = model.without_unused_values().schema
    file = _File(
        FORMAT,
        model.algorithm,
        model.criterion,
        schema.named,
        _Column.of(schema.target),
        [_Column.of(column) for column in schema.columns],
        model.importances.tolist(),
        to_records(model),
        None if model.named_event is None else schema.classes[model.named_event],
        None if model.costs is None else model.costs.tolist(),
        None if model.class_weights is None else model.class_weights.tolist(),
        _Column.of(schema.exposure) if schema.exposure else None,
        weight=_Column.of(schema.weight) if schema.weight else None,
        options=dict(model.options) or None,
        monotone={name: 1 if it > 0 else -1 for name, it in model.monotone.items()} or None,
        gains=dict(model.gains) or None,
        edits=dict(sorted(model.edits.items())) or None,
        refitted=model.refitted or None,
        table_order=schema.table_order or None,
    )
    # The nodes come last, so that all the rest is on the first screen.
    entries = sorted(msgspec.structs.asdict(file).items(), key=lambda entry: entry[0] == "nodes")
    try:
        _checked_model(file)
        fields = [_field(name, value) for name, value in entries if value is not None]
    except (TreeFaultError, UnicodeEncodeError) as fault:
        raise ModelFileError("This tree cannot be saved: {fault}.", fault=str(fault)) from None
    data = b"{\n%b\n}\n" % b",\n".join(fields)
    _check_size(len(data), Message("This tree's file"))
    return data


@collector_paused()
def loads(data: bytes | str, name: str = Message("The model")) -> Model:
    """The model that `dumps` wrote. Errors call it `name`."""
    _check_size(len(data), name)
    try:
        layout = _File1 if _format_of(data, name) == 1 else _File
        return _checked_model(msgspec.json.decode(data, type=layout))
    except (msgspec.ValidationError, TreeFaultError) as fault:
        if str(fault).startswith("Object contains unknown field"):
            raise ModelFileError(
                "{name} is damaged, or from a later release: {fault}. Upgrade gaintree, or restore "
                "it from a copy.",
                name=name,
                fault=_printable(fault),
            ) from None
        raise ModelFileError(
            "{name} is damaged: {fault}. {remedy}",
            name=name,
            fault=_printable(fault),
            remedy=_REMEDY,
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as fault:
        raise ModelFileError(
            "{name} is cut short, or is no gaintree model file ({fault}). {remedy}",
            name=name,
            fault=quoted(str(fault)),
            remedy=_REMEDY,
        ) from None


def _field(name: str, value: object) -> bytes:
    encode = msgspec.json.encode
    if name in {"columns", "nodes"} and isinstance(value, Sequence):
        return b'"%b": [\n  %b\n]' % (name.encode(), b",\n  ".join(map(encode, value)))
    return b'"%b": %b' % (name.encode(), encode(value))


def _printable(fault: Exception) -> str:
    """A fault may quote the file, at any length and with control codes."""
    return quoted(label_text(str(fault)[:300]))


def _check_size(n_bytes: int, name: str) -> None:
    if n_bytes > MOST_BYTES:
        raise ModelFileError(
            "{name} is over {limit:,} bytes, the limit for a model file. Fit a smaller tree, with "
            "{depth} or {leaves}.",
            name=name,
            limit=MOST_BYTES,
            depth=Option("max_depth"),
            leaves=Option("max_leaf_nodes"),
        )


def _format_of(data: bytes | str, name: str) -> int:
    try:
        found = msgspec.json.decode(data, type=_Header).gaintree_format
    except msgspec.ValidationError:
        found = 0
    if found < 1:
        raise ModelFileError(
            "{name} is no gaintree model file: it has no valid 'gaintree_format'. Make one with "
            "`{way}`.",
            name=name,
            way=Variants("tree.save", "gaintree fit DATA -o MODEL"),
        )
    if found > FORMAT:
        raise ModelFileError(
            "{name} has format {found}, which is newer than this release reads ({known}). Upgrade "
            "gaintree to open it.",
            name=name,
            found=found,
            known=FORMAT,
        )
    return found


def _checked_model(file: _File) -> Model:
    columns = tuple(each.column() for each in file.columns)
    exposure, weight = (each.column() if each else None for each in (file.exposure, file.weight))
    schema = Schema(
        columns, file.target.column(), file.named, exposure, weight, bool(file.table_order)
    )
    check_schema(schema)
    if len(file.importances) != len(file.columns):
        raise TreeFaultError("there must be one importance for each column")
    nodes, importances = to_nodes(schema, file.nodes), np.array(file.importances, np.float64)
    if file.event is not None and file.event not in schema.classes:
        raise TreeFaultError("the event is none of the classes")
    if not all(0 <= node < len(nodes) for node in file.edits or ()):
        raise TreeFaultError("an edit is of no node")
    if not all(0 <= node < len(nodes) and gain >= 0 for node, gain in (file.gains or {}).items()):
        raise TreeFaultError("a gain is negative, or of no node")
    n_classes = len(schema.classes)
    model = Model(
        schema,
        nodes,
        file.algorithm,
        file.criterion,
        importances,
        None if file.event is None else schema.classes.index(file.event),
        _by_class(file.costs, (n_classes, n_classes), Message("costs")),
        _by_class(file.class_weights, (n_classes,), Message("class weights")),
        monotone=file.monotone or {},
        gains=file.gains or {},
        edits=file.edits or {},
        refitted=bool(file.refitted),
        options=file.options or {},
    )
    check_figures(model)
    return model


def _by_class(
    figures: Sequence[object] | None, shape: tuple[int, ...], what: Message
) -> Floats | None:
    if figures is None:
        return None
    if not figures or np.array(figures, object).shape != shape:
        raise TreeFaultError("the {what} do not match the classes", what=what)
    array = np.array(figures, np.float64)
    if not (np.isfinite(array).all() and array.min() >= 0):
        raise TreeFaultError("the {what} must be numbers from 0 up", what=what)
    return array
