"""Grows a saved tree further: a model becomes a draft again, and any node a root."""

from dataclasses import replace

import numpy as np

from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn.conversion import to_draft
from gaintree.learn.draft import Subtrees, join
from gaintree.learn.fitting import observations_of, prepare_rows
from gaintree.learn.learner import Learner
from gaintree.learn.preparation import class_totals
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import LocalRows
from gaintree.learn.settings import Settings
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import Model
from gaintree.tree.routing import split_rows
from gaintree.tree.schema import Schema


def grow_below(model: Model, node: int, table: TrainingTable, settings: Settings) -> Model:
    """The model with the subtree at `node` learned afresh from the rows that reach it."""
    rows, recipe = prepare_rows(table, settings)
    model = _with_schema(model, rows.schema)
    with Threads(thread_count(settings.n_jobs)) as threads:
        learner = Learner(rows, recipe, settings, threads, observations_of(rows, recipe).row_weight)
        draft = to_draft(model, learner.config, tally_nodes(rows, model).reached)
        reaching, config = _rows_at(model, node, rows.table), rows.prepared.config
        config = config._replace(max_depth=config.max_depth - int(model.nodes.depth[node]))
        prepared = rows.prepared._replace(config=config, class_totals=class_totals(reaching))
        _, subtree = replace(learner, rows=LocalRows(reaching, prepared)).run()
    subtree.nodes["share"][0] = draft.nodes["share"][node]
    return learner.model(
        join(draft, [Subtrees(0, np.array([node]), subtree)])
    ).without_unused_values()


def _with_schema(model: Model, schema: Schema) -> Model:
    """The model over a table's columns, which must include its own, with the same levels."""
    columns = {column.name: column for column in schema.columns}
    pairs = [(own, columns.get(own.name)) for own in model.schema.columns]
    for own, given in [*pairs, (model.schema.target, schema.target)]:
        if given is None or own.kind != given.kind or own.levels not in (given.levels, ()):
            raise DataError(
                "{name!r} differs from the column that the tree was learned from.", name=own.name
            )
    positions = np.array([*map(schema.positions.get, model.schema.positions), -1], np.int32)
    nodes = replace(model.nodes, column=positions[model.nodes.column])
    return replace(model, schema=schema, nodes=nodes)


def _rows_at(model: Model, node: int, table: TrainingTable) -> TrainingTable:
    nodes, path = model.nodes, [node]
    while path[-1]:
        path.append(int(nodes.parent[path[-1]]))
    rows = np.arange(table.n_rows)
    weights = table.row_weights()
    for child in reversed(path[:-1]):
        cells = table.columns[nodes.column[nodes.parent[child]]][rows]
        [(rows, weights)] = split_rows(model, [child], cells, rows, weights)
    columns = [cells[rows] for cells in table.columns]
    return TrainingTable(table.schema, columns, table.target[rows], weights)
