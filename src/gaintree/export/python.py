"""A tree as a Python module that needs only the standard library."""

import datetime as dt
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from gaintree.data.missing import BLANKS, missing_texts, missing_values
from gaintree.export.cells import (
    PADDING,
    Vocabulary,
    doubtful_sizes,
    has_decimal_commas,
    has_only_thousands_points,
    is_read_as_text,
)
from gaintree.export.levels import holds_text, mixes_types
from gaintree.export.walk import Arm, Check, Step, Walk, unblended
from gaintree.tree.conditions import number_text
from gaintree.tree.nodes import CLASS_TIE, Model
from gaintree.tree.schema import Column, Label

_HEAD = '''"""A decision tree, exported by gaintree.

A row is a dict of values by column name. None, NaN and an absent key are blanks. A cell that
cannot be read raises ValueError.
"""

import datetime'''

_CLASSIFY = f'''def predict(row):
    """The most probable class. Of classes that tie, the first."""
    probabilities = predict_proba(row)
    highest = max(probabilities.values())
    return next(name for name in CLASSES if probabilities[name] >= highest - {CLASS_TIE!r})'''

_WEIGH_COSTS = f'''def predict(row):
    """The class of least expected cost. Of classes that tie, the first."""
    probabilities = list(predict_proba(row).values())
    expected = [sum(p * cost for p, cost in zip(probabilities, COSTS[name])) for name in CLASSES]
    least = min(expected) * (1 + {CLASS_TIE!r})
    return next(name for name, cost in zip(CLASSES, expected) if cost <= least)'''

_PROBABILITIES = '''def predict_proba(row):
    """The probability of each class, as a dict."""
    answer = _answer(_read(row))
    return {name: answer.get(name, 0.0) for name in CLASSES}'''

_REGRESS = '''def predict(row):
    """The predicted number."""
    return _answer(_read(row))'''

_NODE = '''def node(row):
    """The number of the node where the row ends."""
    row = _read(row)'''

_BLEND = '''def _answer(row):
    """A blank takes every branch, so add up the answers reached, each by its weight."""
    total = {zero}
    pending = [(1.0, _node_0)]
    while pending:
        weight, step = pending.pop()
        if callable(step):
            pending.append((weight, step(row)))
        elif isinstance(step, list):
            pending.extend((weight * share, branch) for share, branch in step)
        else:
            {add}
    return total'''
_ADD_PROBABILITIES = """for name, probability in step.items():
                total[name] = total.get(name, 0.0) + weight * probability"""

_CELL = """def _cell(row, name, read, known):
    value = row.get(name)
    try:
        if value is None or type(value).__name__ == "NAType" or value != value:
            if value is not None and "like_nan" in known:
                raise ValueError(
                    f"pandas reads the level {known['like_nan']!r} as NaN. "
                    "Load the table with keep_default_na=False, or give None for a blank."
                )
            return None
        if isinstance(value, str) and value in known["blanks"]:
            return None
        cell = read(value, known)
        return None if cell != cell or cell in known["blanks"] else cell
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {name!r} holds {value!r}: {error}") from None"""

_NUMBER = '''def _number(value, known):
    """A duration or a time of day is its seconds."""
    if type(value) in (float, int) and len(known) == 1:
        return float(value)
    if isinstance(value, datetime.time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if type(value).__name__ == "timedelta64":
        return value / type(value)(1, "s")
    if type(value).__name__ == "datetime64":
        raise ValueError("it is a date, not a number.")
    if "commas" in known and isinstance(value, str) and value.strip()[-4:-3] == ".":
        raise ValueError("the point may mark thousands. Give a number.")
    number = float(value)
    if number in known["blanks"]:
        return None
    if "points" in known and "." in str(value) and abs(number) < 1000:
        raise ValueError("the point may mark thousands. Give an integer.")
    if "doubtful" in known and known["doubtful"](abs(number)):
        raise ValueError("it may be in another unit. Give seconds, 12% as 0.12, and 5K as 5000.")
    return number'''

_LEVEL = f'''def _level(value, known):
    """The level that a cell stands for, or else its text."""
    levels = known["levels"]
    if isinstance(value, str) and value in levels:
        return levels[value]
    text = value.decode() if isinstance(value, bytes) else str(value)
    if "lower" in known or (text not in levels and text.lower() in ("true", "false")):
        text = text.lower()
    if not isinstance(value, str):
        if "sure" in known and text not in known["sure"]:
            raise ValueError("it may have been written otherwise. Load the column as text.")
        if text not in levels and "." in text:
            text = text.rstrip("0").removesuffix(".")
    if text in levels or text in known["blanks"]:
        return levels.get(text)
    if "alike" not in known or known["alike"]("".join(text.strip({PADDING!r}).split())):
        raise ValueError("it may be a level in another spelling. Write it as in training.")
    return text'''

_DATETIME = '''def _datetime(value, known):
    """A date, a time or ISO 8601 text as a time without a zone, in UTC if it had one."""
    time = datetime.datetime.fromisoformat(str(value))
    return time.replace(tzinfo=None) - (time.utcoffset() or datetime.timedelta())'''

# What pandas.read_csv takes for a blank, even among words.
_PANDAS_BLANKS = {
    *("NA", "N/A", "n/a", "<NA>", "#NA", "#N/A"),
    *("NaN", "nan", "-NaN", "-nan", "NULL", "null", "None"),
}


def python_module(model: Model, *, leaf: bool) -> str:
    """Source with `predict(row)` and perhaps `predict_proba(row)` and `node(row)`."""
    walk, regression = Walk(model), model.schema.is_regression
    head = [_HEAD] if regression else [_HEAD, f"CLASSES = {model.schema.classes!r}"]
    classify = _CLASSIFY
    if model.costs is not None:
        costs = dict(zip(model.schema.classes, model.costs.T.tolist(), strict=True))
        head.append(f"# What each answer costs for a row of each of CLASSES.\nCOSTS = {costs!r}")
        classify = _WEIGH_COSTS
    parts = ["\n\n".join(head), *([_REGRESS] if regression else [classify, _PROBABILITIES])]
    if walk.blends:
        zero, add = ("0.0", "total += weight * step") if regression else ("{}", _ADD_PROBABILITIES)
        parts.append(_BLEND.format(zero=zero, add=add))
    for node, steps in walk.routines().items():
        name = f"_node_{node}" if walk.blends else "_answer"
        parts.append(
            "\n".join([f"def {name}(row):", *_body(walk, steps, partial(_outcome, model))])
        )
    if leaf:
        plain = Walk(unblended(model))
        parts.append(
            "\n".join([_NODE, *_body(plain, plain.routines()[0], lambda arm: str(arm.node))])
        )
    parts.extend(["\n".join(_reader(walk.columns)), _CELL])
    parts.extend(dict.fromkeys(filter(None, (_conversion(each)[1] for each in walk.columns))))
    parts.append("\n".join(_known_table(walk)))
    return "\n\n\n".join(parts) + "\n"


def _body(walk: Walk, steps: list[Step], outcome: Callable[[Arm], str]) -> Iterator[str]:
    for step in steps:
        indent = "    " * (step.depth + 1)
        if step.checks:
            yield f"{indent}if {step.condition(_condition, 'and')}:"
            indent += "    "
        if step.arm is None:
            continue
        if step.arm.action == "blend":
            yield f"{indent}return ["
            for arm in walk.blended(step.arm.node):
                yield f"{indent}    ({arm.blank_share!r}, {outcome(arm)}),"
            yield f"{indent}]"
        else:
            yield f"{indent}return {outcome(step.arm)}"


def _outcome(model: Model, arm: Arm) -> str:
    if arm.action == "enter":
        return f"_node_{arm.node}"
    value = model.nodes.value[arm.node].tolist()
    if model.schema.is_regression:
        return repr(value[0])
    return repr({name: p for name, p in zip(model.schema.classes, value, strict=True) if p})


def _condition(check: Check) -> str:
    cell = f"row[{check.column.name!r}]"
    if check.relation == "is blank":
        return f"{cell} is None"
    if check.relation == "is known":
        return f"{cell} is not None"
    if not check.column.is_categorical:
        bound = check.bound
        literal = repr(bound) if isinstance(bound, dt.date) else number_text(bound)
        test = f"{cell} {check.relation} {literal}"
    elif len(check.levels) == 1:
        test = f"{cell} {'==' if check.relation == 'in' else '!='} {check.levels[0]!r}"
    else:
        test = f"{cell} {check.relation} {{{', '.join(map(repr, check.levels))}}}"
    if check.or_blank:
        return f"{cell} is None or {test}"
    return test if check.relation == "in" else f"{cell} is not None and {test}"


def _reader(columns: list[Column]) -> Iterator[str]:
    yield "def _read(row):"
    yield '    """The cells that the tree tests, with None for a blank."""'
    if not all(column.name[:1].isalpha() for column in columns):
        # In pandas a column's name may be a number or a tuple, which the tree knows as its text.
        yield "    row = {str(name): value for name, value in row.items()}"
    yield "    return {"
    for column in columns:
        name = repr(column.name)
        yield f"        {name}: _cell(row, {name}, {_conversion(column)[0]}, _KNOWN[{name}]),"
    yield "    }"


def _conversion(column: Column) -> tuple[str, str]:
    """The function that reads a column's cells, and any source that it needs."""
    if column.kind == "date":
        return "lambda *cell: _datetime(*cell).date()", _DATETIME
    if column.kind == "datetime":
        return "_datetime", _DATETIME
    if mixes_types(column):
        return "lambda value, _: value", ""
    return ("_level", _LEVEL) if is_read_as_text(column) else ("_number", _NUMBER)


def _known_table(walk: Walk) -> Iterator[str]:
    yield "# What training showed of each column's cells."
    yield "_KNOWN = {"
    for column in walk.columns:
        known = _known(column, walk.checks[column.name])
        yield f"    {column.name!r}: {{"
        yield from (f"        {key!r}: {source}," for key, source in known)
        yield "    },"
    yield "}"


def _known(column: Column, checks: list[Check]) -> Iterator[tuple[str, str]]:
    if not is_read_as_text(column):
        yield "blanks", _set([*BLANKS, *missing_texts(column), *missing_values(column)])
        if sizes := doubtful_sizes(column, checks):
            below = f" < {sizes[1]}" if sizes[1] < math.inf else ""
            yield "doubtful", f"lambda size: {sizes[0]} < size{below}"
        if has_only_thousands_points(column):
            yield "points", "True"
        elif has_decimal_commas(column):
            yield "commas", "True"
        return
    words = Vocabulary(column)
    yield "blanks", _set(words.blanks)
    yield "levels", repr(words.levels)
    if words.column.is_boolean:
        yield "lower", "True"
    if holds_text(column):
        key = "text.lower()" if words.folds_case else "text"
        yield "alike", f"lambda text: {key} in {_set(words.lookalikes(column.levels))}"
    if words.lost_level is not None:
        yield "sure", _set(words.sure_texts)
    if like_nan := _PANDAS_BLANKS.intersection(words.levels):
        yield "like_nan", repr(min(like_nan))


def _set(values: Sequence[Label | dt.date]) -> str:
    return f"{{{', '.join(map(repr, values))}}}" if values else "()"
