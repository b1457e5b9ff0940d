"""A tree as an ONNX model in double precision, with an input per tested column."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from gaintree.data.missing import missing_numbers
from gaintree.errors import ExportError
from gaintree.export.cells import Vocabulary
from gaintree.export.levels import holds_text, require_doubles, require_one_type
from gaintree.export.names import Names
from gaintree.export.onnx.ensemble import Fork, Tip, decision_fork, doubles, ensemble_attributes
from gaintree.export.walk import Arm, Walk
from gaintree.tree.nodes import CLASS_TIE, Model
from gaintree.tree.schema import TRUTHS, UNSEEN_CODE, Column

_ML = "ai.onnx.ml"
_OPSETS = (helper.make_opsetid("", 21), helper.make_opsetid(_ML, 5))
# ONNX Runtime before 1.23 answers some trees wrongly, so the model asks for more than it reads.
_IR_VERSION = 11
_ROWS = "rows"
_CASES = (str.lower, str.title, str.upper)


@dataclass
class _Graph:
    """A graph in the making. Values go by their names, which the methods return."""

    names: Names
    nodes: list[NodeProto] = field(default_factory=list)
    inputs: list[ValueInfoProto] = field(default_factory=list)
    outputs: list[ValueInfoProto] = field(default_factory=list)

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:  # noqa: ANN401
        result = self.names.fresh(f"{operator}_{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def constant(self, values: ArrayLike) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.asarray(values)))

    def input(self, name: str, element: int, shape: list[str | int]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, source: str, wanted: str, element: int, shape: list[str | int]) -> None:
        name = self.names.fresh(wanted)
        self.nodes.append(helper.make_node("Identity", [source], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, element, shape))


def onnx_model(model: Model) -> bytes:
    """A serialised model whose outputs are `prediction` and, for classes, `probabilities`."""
    walk, schema = Walk(model), model.schema
    graph = _Graph(Names(column.name for column in schema.columns))
    # A tree that tests nothing still needs an input, to know how many rows there are.
    columns = walk.columns or schema.columns[:1] or [Column(graph.names.fresh("x0"))]
    require_one_type([*columns, schema.target], "ONNX")
    require_doubles(columns, "ONNX")
    if not all(column.name for column in columns):
        raise ExportError("An ONNX input needs a name. Name every column, and fit the tree again.")
    cells = graph.add("Concat", *(_encoded(graph, column) for column in columns), axis=1)
    features = {column.name: feature for feature, column in enumerate(columns)}
    values = (_blended_values if walk.blends else _leaf_values)(graph, walk, cells, features)
    _add_outputs(graph, model, values)
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "tree", graph.inputs, graph.outputs),
        opset_imports=_OPSETS,
        ir_version=_IR_VERSION,
        producer_name="gaintree",
    )
    if not schema.is_regression:
        helper.set_model_props(proto, {"classes": json.dumps(schema.classes)})
    return bytes(proto.SerializeToString())


def _encoded(graph: _Graph, column: Column) -> str:
    """An input as a matrix of one column: numbers as they are, levels as codes, blanks as NaN."""
    is_text = holds_text(column)
    cells = graph.input(column.name, TensorProto.STRING if is_text else TensorProto.DOUBLE, [_ROWS])
    if column.kind == "date":
        cells = graph.add("Floor", cells)
    for value in () if is_text else missing_numbers(column):
        is_missing = graph.add("Equal", cells, graph.constant(value))
        cells = graph.add("Where", is_missing, graph.constant(math.nan), cells)
    if column.is_categorical:
        blanks = Vocabulary(column).blanks if is_text else [math.nan]
        codes: dict[Any, float] = dict.fromkeys(blanks, math.nan)
        codes |= {
            key: code for key, code in column.codes.items() if is_text or type(key) is not str
        }
        for text in (case(word) for word in TRUTHS for case in _CASES if is_text):
            if (level := column.level_meant(text)) is not None:
                codes.setdefault(text, column.codes[level])
        keys = {"keys_strings": list(codes)} if is_text else {"keys_tensor": doubles(list(codes))}
        cells = graph.add(
            "LabelEncoder",
            cells,
            domain=_ML,
            values_tensor=doubles(list(codes.values())),
            default_tensor=doubles([UNSEEN_CODE]),
            **keys,
        )
    if is_text and "" in column.codes:
        # ONNX text has no null, and here the empty text is a level.
        blank = graph.input(graph.names.fresh(f"{column.name} is blank"), TensorProto.BOOL, [_ROWS])
        cells = graph.add("Where", blank, graph.constant(math.nan), cells)
    return graph.add("Unsqueeze", cells, graph.constant([1]))


def _leaf_values(graph: _Graph, walk: Walk, cells: str, features: dict[str, int]) -> str:
    """One tree finds the node that answers each row, and its values are looked up."""
    forks: dict[int, Fork | Tip] = {0: Tip(0, 0.0)}

    def onward(arm: Arm) -> Fork | Tip:
        return forks[arm.node] if arm.action == "enter" else Tip(0, arm.node)

    for node, arms in reversed(walk.arms.items()):
        forks[node] = decision_fork(features[arms[0].check.column.name], arms, onward)
    found = graph.add("TreeEnsemble", cells, domain=_ML, **ensemble_attributes([forks[0]], 1))
    nodes = graph.add(
        "Cast", graph.add("Squeeze", found, graph.constant([1])), to=TensorProto.INT64
    )
    return graph.add("Gather", graph.constant(walk.model.nodes.value), nodes)


def _blended_values(graph: _Graph, walk: Walk, cells: str, features: dict[str, int]) -> str:
    """The weighted sum of the answers that each row reaches.

    A row needs a weight for every arm, so `Scan` takes the rows singly to keep memory small.
    """
    body = _Graph(graph.names)
    row = body.input(body.names.fresh("row"), TensorProto.DOUBLE, [len(features)])
    values = _blend_row(body, walk, row, features)
    body.output(values, "values", TensorProto.DOUBLE, [walk.model.nodes.value.shape[1]])
    subgraph = helper.make_graph(body.nodes, "blend", body.inputs, body.outputs)
    # ONNX Runtime cannot scan no rows, so a spare row is added, and dropped again.
    spare = graph.add("Concat", graph.constant(np.zeros((1, len(features)))), cells, axis=0)
    scanned = graph.add("Scan", spare, body=subgraph, num_scan_inputs=1)
    return graph.add(
        "Slice", scanned, graph.constant([1]), graph.constant([np.iinfo(np.int64).max])
    )


def _blend_row(graph: _Graph, walk: Walk, row: str, features: dict[str, int]) -> str:
    every_arm = [arm for arms in walk.arms.values() for arm in arms]
    # Slot 0 stands above the root, and each arm has one of the others.
    slots = {id(arm): slot for slot, arm in enumerate(every_arm, 1)}
    entrances = {0: 0} | {arm.node: slots[id(arm)] for arm in every_arm if arm.action == "enter"}
    above, first_sibling = np.zeros((2, len(every_arm) + 1), np.int64)
    stumps: list[Fork | Tip] = [Tip(0, 1.0)]
    for node, arms in walk.arms.items():
        first = slots[id(arms[0])]
        above[first : first + len(arms)] = entrances[node]
        first_sibling[first : first + len(arms)] = first
        feature = features[arms[0].check.column.name]
        stumps.append(decision_fork(feature, arms, lambda arm: Tip(slots[id(arm)], 1.0)))

    # A stump per decision marks the arm that the row takes. Where that is the arm that blends,
    # which comes first, each of its siblings gets its share.
    matrix = graph.add("Unsqueeze", row, graph.constant([0]))
    marks = graph.add("TreeEnsemble", matrix, domain=_ML, **ensemble_attributes(stumps, len(above)))
    taken = graph.add("Squeeze", marks, graph.constant([0]))
    shares = graph.constant([0.0, *(arm.blank_share for arm in every_arm)])
    blank = graph.add("Gather", taken, graph.constant(first_sibling))
    weights = graph.add("Add", taken, graph.add("Mul", blank, shares))

    # Multiply along each path. Every round doubles the length of the paths covered.
    while above.any():
        weights = graph.add("Mul", weights, graph.add("Gather", weights, graph.constant(above)))
        above = above[above]

    answers = [arm for arm in every_arm if arm.action == "answer"]
    reached = graph.add("Gather", weights, graph.constant([slots[id(arm)] for arm in answers]))
    values = graph.constant(walk.model.nodes.value[[arm.node for arm in answers]])
    return graph.add("MatMul", reached, values)


def _add_outputs(graph: _Graph, model: Model, values: str) -> None:
    if model.schema.is_regression:
        numbers = graph.add("Squeeze", values, graph.constant([1]))
        graph.output(numbers, "prediction", TensorProto.DOUBLE, [_ROWS])
        return
    target = model.schema.target
    classes = np.array(target.levels, object if holds_text(target) else None)
    if model.costs is None:
        highest = graph.add("ReduceMax", values, graph.constant([1]))
        bound = graph.add("Sub", highest, graph.constant(CLASS_TIE))
        tied = graph.add("GreaterOrEqual", values, bound)
    else:
        expected = graph.add("MatMul", values, graph.constant(model.costs))
        least = graph.add("ReduceMin", expected, graph.constant([1]))
        # ONNX Runtime would drop a product with 1 + CLASS_TIE, which it takes for 1.
        bound = graph.add("Add", least, graph.add("Mul", least, graph.constant(CLASS_TIE)))
        tied = graph.add("LessOrEqual", expected, bound)
    first = graph.add("ArgMax", graph.add("Cast", tied, to=TensorProto.INT32), axis=1, keepdims=0)
    labels = graph.add("Gather", graph.constant(classes), first)
    graph.output(labels, "prediction", helper.np_dtype_to_tensor_dtype(classes.dtype), [_ROWS])
    graph.output(values, "probabilities", TensorProto.DOUBLE, [_ROWS, len(classes)])
