"""`gaintree predict --scheduler`: adds the answers to each partition, and writes it as Parquet."""

from functools import partial
from pathlib import Path

import numpy as np

from gaintree.cluster.prediction import as_column
from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.tested import answer_names, by_name, tested_columns
from gaintree.data.series import Native
from gaintree.errors import ParameterError
from gaintree.files import destination, draft_of
from gaintree.public import Tree
from gaintree.show.node_rules import RowRules
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Column
from gaintree.workflow.cluster.session import table_on_cluster


def predict_on_cluster(
    scheduler: str,
    model: Model,
    data: Path,
    file: FileOptions,
    output: Path | None,
    *,
    proba: bool,
    rules: RowRules | None,
) -> None:
    """Write the folder `output` whole or not at all. With `rules`, each row gets its node."""
    folder = destination(output) if output else None
    if folder is None or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise ParameterError("On a cluster, predict writes Parquet. Give -o a new folder.")
    # The workers are let go before a draft is removed, so that they do not write it again.
    with draft_of(folder) as draft, table_on_cluster(scheduler, data, file) as table:
        names = answer_names(
            list(table.columns), model.schema.classes if proba else (), leaf=bool(rules)
        )
        tree = Tree(model)
        answer = partial(_with_answers, tree, names, rules, proba=proba)
        scored = table.map_partitions(answer, meta=answer(table._meta))  # noqa: SLF001
        _warn_as_in_memory(tree, table)
        scored.to_parquet(draft, write_index=False)


def _warn_as_in_memory(tree: Tree, table: Native) -> None:
    """Score here a few rows that stand for all. A worker sees one part, and warns unheard."""
    tested = tested_columns(tree.model)
    names = [column.name for column in tested]
    if names and set(names) <= set(table.columns):
        Tree(by_name(tree.model)).predict(
            table[names].map_partitions(_telling_rows, tested, meta=table[names]).compute()
        )


def _telling_rows(frame: Native, tested: tuple[Column, ...]) -> Native:
    """The first row with each level, with a number, and with a blank."""
    is_telling = np.arange(len(frame)) < 2  # a lone row's blanks are no cause to warn
    for column in tested:
        cells = frame[column.name] if column.is_categorical else frame[column.name].isna()
        is_telling |= ~cells.duplicated().to_numpy()
    return frame[is_telling]


def _with_answers(
    tree: Tree, names: list[str], rules: RowRules | None, frame: Native, *, proba: bool
) -> Native:
    answers = [as_column(tree.predict(frame, n_jobs=1))]
    if proba:
        answers.extend(tree.predict_proba(frame, n_jobs=1).T)
    if rules:
        nodes = tree.apply(frame, n_jobs=1)
        answers += [nodes, as_column(rules.of(tree._match(frame, {}), nodes))]  # noqa: SLF001
    return frame.assign(**dict(zip(names, answers, strict=True)))
