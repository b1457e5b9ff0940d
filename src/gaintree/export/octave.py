"""A tree as a function file, in the language that Octave and MATLAB share."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from gaintree.data.missing import missing_numbers
from gaintree.export.cells import PADDING, SPACES, Vocabulary, doubtful_sizes, is_read_as_text
from gaintree.export.levels import holds_text, require_doubles, require_one_type
from gaintree.export.walk import Arm, Check, Step, Walk
from gaintree.tree.conditions import label_text, number_text, value_text
from gaintree.tree.nodes import CLASS_TIE, Model
from gaintree.tree.schema import Column, Label

_DEFAULT_NAME = "predict_tree"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
_KEYWORD = re.compile(
    r"break|case|catch|classdef|continue|do|else|elseif|end\w*|for|function|global|if|otherwise"
    r"|parfor|persistent|return|spmd|switch|try|until|unwind_protect\w*|while"
)
_PADDING, _SPACES = (
    "[{}]+".format("".join(f"\\x{{{ord(each):x}}}" for each in characters))
    for characters in (PADDING, SPACES)
)
_UNITS = "Give seconds, 12%% as 0.12, and 5K as 5000."

_HELP = """% A decision tree, exported by gaintree.
%
% ROW is a struct or containers.Map of values by column name, or a cell array or vector in the
% order of COLUMNS. [], NaN and an absent name are blanks. Dates and times are text, in UTC:
% '2024-02-29' or '2024-02-29 13:45:00.25'. A cell that cannot be read is an error."""

_CLASSIFY = f"""  probabilities = tree_answer(x);
  prediction = classes{{find(probabilities >= max(probabilities) - {CLASS_TIE!r}, 1)}};"""

_WEIGH_COSTS = """  probabilities = tree_answer(x);
  % A row for each actual class, and a column for each answer.
  costs = [{costs}];
  expected = probabilities * costs;
  prediction = classes{{find(expected <= min(expected) * (1 + {tie!r}), 1)}};"""

_BLEND = """function total = tree_answer(x)
% A blank takes every branch, so add up the answers reached, each by its weight.
  total = 0;
  pending = {1, @node_0};
  while ~isempty(pending)
    [weight, step] = pending{end, :};
    pending(end, :) = [];
    while isa(step, 'function_handle')
      step = step(x);
    end
    if iscell(step)
      pending = [pending; num2cell(weight * [step{:, 1}]'), step(:, 2)];
    else
      total = total + weight * step;
    end
  end
end"""

_CELL = """function value = read_cell(row, columns, position)
% One value, with NaN for a blank.
  name = columns{position};
  value = [];
  if isstruct(row)
    if isfield(row, name), value = row.(name); end
  elseif isa(row, 'containers.Map')
    if isKey(row, name), value = row(name); end
  elseif numel(row) ~= numel(columns)
    error('A row needs %d values, not %d.', numel(columns), numel(row));
  elseif iscell(row)
    value = row{position};
  else
    value = row(position);
  end
  if isa(value, 'string')
    value = char(value);
  elseif isempty(value) && ~ischar(value)
    value = NaN;
  end
end"""

_NUMBER = """function number = read_number(value)
  if isempty(value)
    value = NaN;
  elseif ischar(value)
    error('Expected a number, not the text "%s".', value);
  end
  number = double(value);
end"""

_LEVEL = """function value = read_level(value, known)
% The level that a cell stands for, or else its text; NaN for a blank.
  if ~ischar(value)
    if isnan(value), return; end
    if islogical(value), value = mat2str(value); else, value = sprintf('%.15g', value); end
    if isfield(known, 'sure') && ~any(strcmp(value, known.sure))
      error('Expected text, not %s.', value);
    end
  end
  if known.lower || (any(strcmpi(value, {'true', 'false'})) && ~any(strcmp(value, known.texts)))
    value = lower(value);
  end
  found = find(strcmp(value, known.texts), 1);
  if ~isempty(found)
    value = known.levels{found};
  elseif ~isfield(known, 'alike') ...
      || any(known.compare(regexprep(value, known.padding, ''), known.alike))
    error('"%s" may be a level in another spelling. Write it as in training.', value);
  end
end"""

_TIME = """function count = read_time(text, unit)
% Whole units of so many microseconds since 1970.
  count = NaN;
  if isempty(text) || (isnumeric(text) && isnan(text)), return; end
  if ~ischar(text) || isempty(regexp(text, '^\\d{4}-\\d\\d-\\d\\d([ T][\\d:.]+Z?)?$', 'once'))
    error('Give dates and times as text, such as 2024-02-29 13:45:00.');
  end
  part = [sscanf(text, '%d-%d-%d%*c%d:%d:%f')', 0, 0, 0];
  days = datenum(part(1), part(2), part(3)) - datenum(1970, 1, 1);
  if part(2) < 1 || part(2) > 12 || part(3) < 1 || part(3) > eomday(part(1), part(2)) ...
      || any(part(4:6) >= [24, 60, 61])
    error('There is no date or time %s.', text);
  end
  clock = round(1e6 * (3600 * part(4) + 60 * part(5) + part(6)));
  count = days * (86400e6 / unit) + floor(clock / unit);
end"""


def octave_function(model: Model, name: str = "") -> str:
    """The file of a function called `name`, or `predict_tree` if no function can have that name."""
    walk, schema = Walk(model), model.schema
    require_one_type(walk.columns, "Octave")
    require_doubles([*walk.columns, schema.target], "Octave")
    fields = {
        column.name: f"x.{column.name}"
        if _is_name(column.name) and not column.name.startswith("column_")
        else f"x.column_{schema.positions[column.name] + 1}"
        for column in walk.columns
    }
    parts = ["\n".join(_main(walk, name if _is_name(name) else _DEFAULT_NAME, fields))]
    if walk.blends:
        parts.append(_BLEND)
    parts.extend("\n".join(_function(walk, *each, fields)) for each in walk.routines().items())
    parts.extend([_CELL, *dict.fromkeys(map(_reader, walk.columns))])
    return "\n\n".join(parts) + "\n"


def _is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not _KEYWORD.fullmatch(text)


def _main(walk: Walk, name: str, fields: dict[str, str]) -> Iterator[str]:
    schema = walk.model.schema
    results = "prediction" if schema.is_regression else "[prediction, probabilities, classes]"
    yield f"function {results} = {name}(row)"
    yield _HELP
    yield f"  columns = {_cell_array(column.name for column in schema.columns)};"
    if not schema.is_regression:
        yield f"  classes = {_cell_array(schema.classes)};"
    yield "  x = struct();"
    for column in walk.columns:
        field = fields[column.name]
        cell = f"read_cell(row, columns, {schema.positions[column.name] + 1})"
        yield from _reading(column, field, cell)
        if sizes := doubtful_sizes(column, walk.checks[column.name]):
            low, high = map(number_text, sizes)
            yield f"  if abs({field}) > {low} && abs({field}) < {high}"
            yield f"    error('%g may be in another unit. {_UNITS}', {field});"
            yield "  end"
    yield "  prediction = tree_answer(x);" if schema.is_regression else _classify(walk.model)
    yield "end"


def _reader(column: Column) -> str:
    """The source of the function that `_reading` calls."""
    if column.is_temporal:
        return _TIME
    return _LEVEL if is_read_as_text(column) else _NUMBER


def _reading(column: Column, field: str, cell: str) -> Iterator[str]:
    if is_read_as_text(column):
        yield from _known_texts(Vocabulary(column))
        yield f"  {field} = read_level({cell}, known);"
        return
    if column.is_temporal:
        yield f"  {field} = read_time({cell}, {'86400e6' if column.kind == 'date' else 1});"
    else:
        yield f"  {field} = read_number({cell});"
    for number in missing_numbers(column):
        yield f"  if {field} == {number_text(number)}, {field} = NaN; end"


def _known_texts(words: Vocabulary) -> Iterator[str]:
    """The struct from which `read_level` knows a column."""
    levels = [*words.levels.values(), *[math.nan] * len(words.blanks)]
    yield f"  known = struct('lower', {_literal(words.column.is_boolean)});"
    yield f"  known.texts = {_cell_array([*words.levels, *words.blanks])};"
    yield f"  known.levels = {_cell_array(levels)};"
    if holds_text(words.column):
        yield f"  known.alike = {_cell_array(words.lookalikes(words.column.levels))};"
        yield f"  known.compare = @{'strcmpi' if words.folds_case else 'strcmp'};"
        yield f"  known.padding = '^{_PADDING}|{_PADDING}$|{_SPACES}';"
    if words.lost_level is not None:
        yield f"  known.sure = {_cell_array(words.sure_texts)};"


def _function(walk: Walk, node: int, steps: list[Step], fields: dict[str, str]) -> Iterator[str]:
    yield f"function answer = {f'node_{node}' if walk.blends else 'tree_answer'}(x)"
    for step in steps:
        indent = "  " * (step.depth + 1)
        if step.checks:
            condition = step.condition(lambda it: _condition(it, fields[it.column.name]), "&&")
            yield f"{indent}if {condition}{_remark(step.checks[-1], fields)}"
        if step.arm is None:
            continue
        answer = _assignment(walk, step.arm)
        if step.checks:
            yield f"{indent}  {answer}\n{indent}  return\n{indent}end"
        elif step.depth:
            yield f"{indent}{answer}\n{indent}return\n{indent[2:]}end"
        else:
            yield f"{indent}{answer}"
    yield "end"


def _classify(model: Model) -> str:
    if model.costs is None:
        return _CLASSIFY
    rows = (", ".join(map(number_text, row)) for row in model.costs.tolist())
    return _WEIGH_COSTS.format(costs="; ".join(rows), tie=CLASS_TIE)


def _remark(check: Check, fields: dict[str, str]) -> str:
    """A comment with what the code cannot show: a column's own name, or a threshold's date."""
    column = check.column
    if column.kind != "number" and check.relation in {"<=", ">"}:
        bound = value_text(column, check.threshold)
        return f"  % {label_text(column.name)} {check.relation} {bound}"
    return "" if fields[column.name] == f"x.{column.name}" else f"  % {label_text(column.name)}"


def _assignment(walk: Walk, arm: Arm) -> str:
    model = walk.model
    if arm.action == "blend":
        rows = (f"{each.blank_share!r}, {_outcome(model, each)}" for each in walk.blended(arm.node))
        return "answer = {" + "\n              ".join(rows) + "};"
    if arm.action == "enter" or model.schema.is_regression:
        return f"answer = {_outcome(model, arm)};"
    label = model.schema.classes[model.node_class[arm.node]]
    return f"answer = {_outcome(model, arm)};  % {label_text(label)}"


def _outcome(model: Model, arm: Arm) -> str:
    if arm.action == "enter":
        return f"@node_{arm.node}"
    numbers = ", ".join(map(number_text, model.nodes.value[arm.node].tolist()))
    return numbers if model.schema.is_regression else f"[{numbers}]"


def _condition(check: Check, field: str) -> str:
    blank = f"any(isnan({field}))" if holds_text(check.column) else f"isnan({field})"
    if check.relation in {"is blank", "is known"}:
        return blank if check.relation == "is blank" else f"~{blank}"
    if not check.column.is_categorical:
        test = f"{field} {check.relation} {number_text(check.threshold)}"
    elif holds_text(check.column):
        several = f"any(strcmp({field}, {_cell_array(check.levels)}))"
        test = several if check.levels[1:] else f"strcmp({field}, {_literal(check.levels[0])})"
    else:
        numbers = ", ".join(map(_literal, check.levels))
        test = f"any({field} == [{numbers}])" if check.levels[1:] else f"({field} == {numbers})"
    if check.relation == "not in":
        return f"~{test}" if check.or_blank else f"~{blank} && ~{test}"
    return f"{blank} || {test}" if check.or_blank else test


def _cell_array(labels: Iterable[Label]) -> str:
    return f"{{{', '.join(map(_literal, labels))}}}"


def _literal(label: Label) -> str:
    if isinstance(label, bool):
        return str(label).lower()
    if not isinstance(label, str):
        return number_text(label)
    # Quotes have no escapes in MATLAB, so control characters are joined on by their codes.
    pieces = [
        "'" + "".join(run).replace("'", "''") + "'"
        if is_printable
        else f"native2unicode(uint8({list(''.join(run).encode())}), 'UTF-8')"
        for is_printable, run in groupby(label, str.isprintable)
    ] or ["''"]
    return f"[{', '.join(pieces)}]" if pieces[1:] else pieces[0]
