"""A tree as one `SELECT` that adds its answers to a table's columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

import numpy as np

from gaintree.arrays import Array
from gaintree.errors import ExportError, ParameterError
from gaintree.export.levels import require_one_type
from gaintree.export.names import Names
from gaintree.export.sql.blend import Lines, Stages, Sum, indented, weighted_sum
from gaintree.export.sql.cells import Reader
from gaintree.export.sql.dialects import Dialect, find_dialect
from gaintree.export.sql.spelling import ROW, Spelling, alias_text, name_key
from gaintree.export.walk import Walk, unblended
from gaintree.messages import Message, Option
from gaintree.tree.nodes import CLASS_TIE, Model

# PostgreSQL's limit, and a little under SQLite's.
_MOST_COLUMNS = 1_600
# SQLite's functions take no more than 127.
_MOST_ARGUMENTS = 100
_MOST_NODES_FOR_JIT = 200


def sql_query(
    model: Model, dialect_name: str, table: str, column: str, *, probabilities: bool, leaf: bool
) -> str:
    """The query. The answer's `column` may be followed by one per class, and then by the node."""
    dialect, schema, walk = find_dialect(dialect_name), model.schema, Walk(model)
    if probabilities and schema.is_regression:
        raise ParameterError("A regression tree has no probabilities. Export it without them.")
    require_one_type([*walk.columns, schema.target], "SQL")
    _require_distinct_names(walk, dialect)
    spell = Spelling(dialect)
    taken = [*schema.positions, schema.target.name, table]
    names = Names(taken, partial(name_key, dialect))
    extras = [f"probability_{label}" for label in schema.classes if probabilities] + ["node"] * leaf
    wanted = [column, *(each if column == "prediction" else f"{column}_{each}" for each in extras)]
    aliases = [spell.name(names.fresh(alias_text(dialect, each))) for each in wanted]

    stages, read = Stages(names), Reader(walk, spell)
    clash = _clash_check(spell, table, aliases[0])
    if walk.blends:
        if dialect.hides_columns:
            _copy_numbers(walk, read, stages)
        prediction, *others = _blended_outputs(model, read, stages, probabilities=probabilities)
        refusals = read.refusals(walk.columns)
        outputs = [_unless([*clash, *refusals], prediction)]
        outputs += [_unless(refusals, each) for each in others]
    else:
        outputs = [_prediction_case(model, read, clash)]
        if probabilities:
            outputs += [_case(model, each, read, spell.double, []) for each in model.nodes.value.T]
    if leaf:
        clash = _clash_check(spell, table, aliases[-1])
        outputs.append(_case(unblended(model), np.arange(len(model.nodes)), read, str, clash))
    hidden = [name for stage in stages.columns.values() for name in stage]
    head, source = _with(stages, dialect, f"{spell.table(table)} AS {ROW}", [])
    columns = [[spell.star(hidden)], *map(_named, outputs, aliases)]
    if dialect.name == "postgres" and len(model.nodes) > _MOST_NODES_FOR_JIT:
        head.insert(
            0, "-- Run SET jit = off first: compiling this query is slower than running it."
        )
    query = "\n".join([*head, *_select(columns), f"FROM {source}\n"])
    if (size := len(query.encode())) > dialect.query_bytes:
        raise ExportError(
            "This query has {size:,} bytes, and {dialect} takes {limit:,}. Fit a smaller tree, or "
            "one of the cart or auto algorithm, or leave out {option}.",
            size=size,
            dialect=dialect.name,
            limit=dialect.query_bytes,
            option=Option("probabilities", flag="proba"),
        )
    return query


def _clash_check(spell: Spelling, table: str, alias: str) -> Lines:
    """A branch that no row takes, lest an older answer of the same name pass for the new one."""
    both = f"{spell.table(table)} AS {ROW}, (SELECT 1 AS {alias}) AS added"
    return [
        "-- An error here means that the table has this column already: export under another name.",
        f"WHEN EXISTS (SELECT {alias} FROM {both} WHERE FALSE) THEN NULL",  # noqa: S608
    ]


def _unless(refusals: Lines, answer: Lines) -> Lines:
    if not refusals:
        return answer
    return ["CASE", *indented([*refusals, f"ELSE {answer[0]}", *answer[1:]]), "END"]


def _require_distinct_names(walk: Walk, dialect: Dialect) -> None:
    counts = Counter(name_key(dialect, name) for name in walk.model.schema.positions)
    for column in walk.columns:
        if counts[name_key(dialect, column.name)] > 1:
            raise ExportError(
                "{dialect} cannot tell the column {name!r} from another whose name is nearly the "
                "same. Rename one, and fit the tree again.",
                dialect=dialect.name,
                name=column.name,
            )


def _copy_numbers(walk: Walk, read: Reader, stages: Stages) -> None:
    """A blend asks at every node whether a cell is blank, so each is read once, beforehand."""
    for column in walk.columns:
        if column.kind == "number":
            cell = read.cells[column.name]
            wanted = f"blend_{re.sub('[^A-Za-z0-9]', '_', column.name[:40])}"
            [cell.value] = stages.store(Sum([cell.value], stage=-1), wanted).lines


def _prediction_case(model: Model, read: Reader, first: Lines) -> Lines:
    if model.schema.is_regression:
        return _case(model, model.nodes.value[:, 0], read, read.spell.literal, first)
    labels = [read.spell.literal(label) for label in model.schema.classes]
    return _case(model, model.node_class, read, labels.__getitem__, first)


def _case(
    model: Model, answers: Array, read: Reader, literal: Callable[..., str], first: Lines
) -> Lines:
    """A `CASE` that gives a row its node's entry in `answers`, or NULL if it must be blended."""
    # Leaves of one class still differ in their probabilities, so a blend cannot skip any.
    walk = Walk(model, None if model.nodes.blends else answers)
    if not walk.arms:
        return _unless(first, [literal(answers[0].item())])
    # A blend's refusals stand outside it.
    if not walk.blends:
        first = [*first, *read.refusals(walk.columns)]
    lines = ["CASE", *indented([*first, "-- The tree."] if first else [])]
    for step in walk.nested_steps():
        indent = "  " * step.depth
        result = "CASE"
        if step.arm:
            result = (
                "NULL" if step.arm.action == "blend" else literal(answers[step.arm.node].item())
            )
        if step.checks:
            lines.append(f"{indent}  WHEN {step.condition(read.condition, 'AND')} THEN {result}")
        else:
            lines += [f"{indent}  ELSE {result}", f"{indent}END"]
    return lines


def _blended_outputs(
    model: Model, read: Reader, stages: Stages, *, probabilities: bool
) -> list[Lines]:
    """The prediction, and perhaps the probabilities. Only `hides_columns` dialects use `stages`."""
    spell, dialect, positions = read.spell, read.spell.dialect, range(model.nodes.value.shape[1])
    if dialect.hides_columns:
        totals = [weighted_sum(model, position, read, stages) for position in positions]
    else:
        totals = [_own_subquery(model, position, read) for position in positions]
    if model.schema.is_regression:
        blended = totals[0].lines
    else:
        choosing = stages if dialect.hides_columns else Stages(Names(()))
        stored = [choosing.store(total, f"blend_class_{at}") for at, total in enumerate(totals, 1)]
        blended = _best_class(model, stored, spell, choosing)
        if dialect.hides_columns:
            totals = stored
        else:
            blended = _scalar_subquery(choosing, dialect, blended)
    plain = _prediction_case(model, read, [])
    plain[-1] += ","
    remark = (
        "-- Where a blank gave NULL above, weigh every branch by its share of the training rows."
    )
    prediction = ["COALESCE(", *indented([*plain, remark, *blended]), ")"]
    return [prediction, *(total.lines for total in totals if probabilities)]


def _own_subquery(model: Model, position: int, read: Reader) -> Sum:
    stages = Stages(Names(()))
    total = weighted_sum(model, position, read, stages)
    return Sum(_scalar_subquery(stages, read.spell.dialect, total.lines)) if total.stage else total


def _best_class(model: Model, stored: list[Sum], spell: Spelling, stages: Stages) -> Lines:
    """The likeliest class, or with costs the one whose negated expected cost is greatest."""
    slack = f"- {spell.double(CLASS_TIE)}"
    if model.costs is not None:
        slack, stage = f"* {spell.double(1 + CLASS_TIE)}", max(each.stage for each in stored)
        merits = [
            " + ".join(
                f"{spell.double(-cost)} * {each.lines[0]}"
                for cost, each in zip(costs, stored, strict=True)
            )
            for costs in model.costs.T.tolist()
        ]
        stored = [stages.store(Sum([each], stage=stage), "blend_merit") for each in merits]
    names = greatest = [each.lines[0] for each in stored]
    while len(greatest) > 1:
        starts = range(0, len(greatest), _MOST_ARGUMENTS)
        groups = [greatest[start : start + _MOST_ARGUMENTS] for start in starts]
        greatest = [
            f"{spell.dialect.greatest}({', '.join(group)})" if group[1:] else group[0]
            for group in groups
        ]
    least = f"{greatest[0]} {slack}"
    [winning] = stages.store(
        Sum([least], stage=max(each.stage for each in stored)), "blend_top"
    ).lines
    cases = [
        f"WHEN {name} >= {winning} THEN {spell.literal(label)}"
        for name, label in zip(names, model.schema.classes, strict=True)
    ]
    return ["CASE", *indented(cases), "END"]


def _scalar_subquery(stages: Stages, dialect: Dialect, result: Lines) -> Lines:
    if sum(map(len, stages.columns.values())) > _MOST_COLUMNS:
        raise _too_large(dialect, Message("columns"))
    head, source = _with(stages, dialect, "", result)
    return ["(", *indented([*head, *_select([result]), f"FROM {source}"]), ")"]


def _with(stages: Stages, dialect: Dialect, source: str, result: Lines) -> tuple[Lines, str]:
    """A `WITH` clause in which each stage adds its columns, and what to select from after it.

    Without a table as `source`, the stages have one row, and read the cells of an outer query.
    They then pass on only what a later stage or the `result` reads, lest a chain grow ever wider.
    """
    if len(stages.columns) > dialect.most_stages:
        raise _too_large(dialect, Message("nested subqueries"))
    alias = f" AS {ROW}" if source else ""
    lines: Lines = []
    ordered = [stage for _, stage in sorted(stages.columns.items())]
    passed = [["*"]] * len(ordered) if source else _passed_on(ordered, result)
    for number, (stage, kept) in enumerate(zip(ordered, passed, strict=True), 1):
        name = stages.names.fresh(f"blend_{number}")
        columns = [_named(expression, column) for column, expression in stage.items()]
        body = _select([*([each] for each in kept), *columns])
        if source:
            body.append(f"FROM {source}")
        if not alias:
            # This stops the planner from pasting the columns back into one deep expression.
            body.append("LIMIT 1 OFFSET 0")
        lines += [f"{'), ' if lines else 'WITH '}{name} AS (", *indented(body)]
        source = name + alias
    return [*lines, ")"] if lines else [], source


def _passed_on(stages: list[dict[str, Lines]], result: Lines) -> list[list[str]]:
    """For each stage, the columns of earlier ones that are read after it."""
    readers = [*(chain(*stage.values()) for stage in stages), result]
    last_read = {
        name: at
        for at, lines in enumerate(readers)
        for name in re.findall(r"blend_\w+", "\n".join(lines))
    }
    passed: list[list[str]] = [[]]
    for at, before in enumerate(stages[:-1], 1):
        passed.append([name for name in [*passed[-1], *before] if last_read[name] > at])
    return passed


def _too_large(dialect: Dialect, what: Message) -> ExportError:
    return ExportError(
        "Blending this tree's blanks takes more {what} than {dialect} allows. Prune the tree, or "
        "fit it with the cart or auto algorithm.",
        what=what,
        dialect=dialect.name,
    )


def _named(expression: Lines, name: str) -> Lines:
    return [*expression[:-1], f"{expression[-1]} AS {name}"]


def _select(columns: Iterable[Lines]) -> Lines:
    lines: Lines = []
    for column in columns:
        if lines:
            lines[-1] += ","
        lines += column
    return ["SELECT", *indented(lines)]
