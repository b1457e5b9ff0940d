"""What a model needs beside its tree to reach a decision: the event, and the costs of mistakes."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.classes import class_position
from gaintree.errors import ParameterError
from gaintree.learn.constraints import monotone_terms
from gaintree.learn.preparation import Prepared
from gaintree.learn.settings import Costs, Settings
from gaintree.messages import Option
from gaintree.tree.schema import Schema


class DecisionTerms(TypedDict):
    """Fields of `Model`."""

    named_event: int | None
    costs: Floats | None
    class_weights: Floats | None
    monotone: Mapping[str, int]


def decision_terms(settings: Settings, schema: Schema, prepared: Prepared) -> DecisionTerms:
    """The settings' event and costs by position, and the class weights unless they are equal."""
    costs, class_weights = settings.costs, prepared.class_weights
    monotone, event = monotone_terms(settings, schema, prepared.config, prepared.class_totals)
    if settings.event is not None:
        event = class_position(settings.event, schema, Option("event"))
    is_weighted = abs(class_weights - class_weights[0]).max() > 1e-12 * class_weights[0]
    return DecisionTerms(
        named_event=event,
        costs=cost_matrix(costs, schema) if costs else None,
        class_weights=class_weights if is_weighted else None,
        monotone=monotone,
    )


def cost_matrix(costs: Costs, schema: Schema) -> Floats:
    """The cost of each answer for each actual class. Unless given, a mistake costs 1."""
    matrix, option = 1 - np.eye(len(schema.classes)), Option("costs")
    for label, given in costs.items():
        actual = class_position(label, schema, option)
        if isinstance(given, Mapping):
            for answer, cost in given.items():
                matrix[actual, class_position(answer, schema, option)] = cost
        else:
            matrix[actual], matrix[actual, actual] = given, 0.0
    if len(matrix) > 1 and not matrix.any():
        raise ParameterError("{option} makes every mistake free. Give one a cost.", option=option)
    return matrix
