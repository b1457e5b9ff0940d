"""A tree as a Python module that needs only the standard library."""

import datetime as dt
from collections.abc import Iterator

from gaintree.export.walk import Arm, Check, Step, Walk
from gaintree.tree.nodes import CLASS_TIE, Model
from gaintree.tree.schema import Column

_HEAD = '''"""A decision tree, exported by gaintree.

A row is a dict of values by column name. None, NaN and an absent key are blanks.
"""'''

_CLASSIFY = f'''def predict(row):
    """The most probable class. Of classes that tie, the first."""
    probabilities = predict_proba(row)
    highest = max(probabilities.values())
    return next(name for name in CLASSES if probabilities[name] >= highest - {CLASS_TIE!r})


def predict_proba(row):
    """The probability of each class, as a dict."""
    answer = _answer(_read(row))
    return {{name: answer.get(name, 0.0) for name in CLASSES}}'''

_REGRESS = '''def predict(row):
    """The predicted number."""
    return _answer(_read(row))'''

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

_CELL = """def _cell(row, name, convert, spellings=None):
    value = row.get(name)
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    return spellings[value] if spellings and value in spellings else convert(value)"""

_TEXT = """def _text(value):
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)"""

_NUMBER = """def _number(value):
    return float(value) if isinstance(value, str) else value"""

_DATETIME = '''def _datetime(value):
    """A date, a time or ISO 8601 text as a time without a zone, in UTC if it had one."""
    time = datetime.datetime.fromisoformat(str(value))
    return time.replace(tzinfo=None) - (time.utcoffset() or datetime.timedelta())'''


def python_module(model: Model) -> str:
    """Source with `predict(row)` and, for classes, `predict_proba(row)`."""
    walk, regression = Walk(model), model.schema.is_regression
    has_dates = any(column.kind in {"date", "datetime"} for column in walk.columns)
    head = [_HEAD, "import datetime"] if has_dates else [_HEAD]
    if not regression:
        head.append(f"CLASSES = {model.schema.classes!r}")
    parts = ["\n\n".join(head), _REGRESS if regression else _CLASSIFY]
    if walk.blends:
        zero, add = ("0.0", "total += weight * step") if regression else ("{}", _ADD_PROBABILITIES)
        parts.append(_BLEND.format(zero=zero, add=add))
    parts.extend("\n".join(_function(walk, *routine)) for routine in walk.routines().items())
    parts.extend(["\n".join(_reader(walk.columns)), _CELL])
    parts.extend(dict.fromkeys(filter(None, (_conversion(each)[1] for each in walk.columns))))
    return "\n\n\n".join(parts) + "\n"


def _function(walk: Walk, node: int, steps: list[Step]) -> Iterator[str]:
    yield f"def _node_{node}(row):" if walk.blends else "def _answer(row):"
    for step in steps:
        indent = "    " * (step.depth + 1)
        if step.checks:
            conditions = [_condition(check) for check in step.checks]
            joined = " and ".join(f"({each})" for each in conditions)
            yield f"{indent}if {joined if conditions[1:] else conditions[0]}:"
            indent += "    "
        if step.arm is None:
            continue
        if step.arm.action == "blend":
            yield f"{indent}return ["
            for arm in walk.blended(node):
                yield f"{indent}    ({arm.blank_share!r}, {_outcome(walk.model, arm)}),"
            yield f"{indent}]"
        else:
            yield f"{indent}return {_outcome(walk.model, step.arm)}"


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
        literal = repr(bound if isinstance(bound, dt.date) else float(bound))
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
        spellings = f", {dict(column.spellings)!r}" if column.spellings else ""
        cell = f"_cell(row, {column.name!r}, {_conversion(column)[0]}{spellings})"
        yield f"        {column.name!r}: {cell},"
    yield "    }"


def _conversion(column: Column) -> tuple[str, str]:
    """The function that reads a column's cells, and any source that it needs."""
    if column.kind == "number":
        return "float", ""
    if column.kind == "date":
        return "lambda value: _datetime(value).date()", _DATETIME
    if column.kind == "datetime":
        return "_datetime", _DATETIME
    types = set(map(type, column.levels))
    if types <= {int, float}:
        return "_number", _NUMBER
    return ("_text", _TEXT) if types == {str} else ("lambda value: value", "")
