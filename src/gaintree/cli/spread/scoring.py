"""`gaintree predict --scheduler`: adds the answers to each partition, and writes it as Parquet."""

import secrets
import shutil
from pathlib import Path

from gaintree.cli.answers import answer_names
from gaintree.cli.console import notice
from gaintree.cli.reading_options import FileOptions
from gaintree.cli.spread.session import table_on_cluster
from gaintree.cluster.prediction import as_column
from gaintree.data.series import Native
from gaintree.errors import ParameterError
from gaintree.public import Tree
from gaintree.tree.nodes import Model


def predict_on_cluster(
    scheduler: str, model: Model, data: Path, file: FileOptions, output: Path | None, *, proba: bool
) -> None:
    """Write the folder `output` whole or not at all."""
    if output is None or (output.exists() and (output.is_file() or any(output.iterdir()))):
        raise ParameterError("With --scheduler, predict writes Parquet. Give -o a new folder.")
    folder = output.resolve()
    with table_on_cluster(scheduler, data, file) as table:
        names = answer_names(list(table.columns), model.schema.classes if proba else ())
        tree = Tree(model)
        scored = table.map_partitions(
            _with_answers,
            tree,
            names,
            meta=_with_answers(table._meta, tree, names),  # noqa: SLF001
        )
        draft = folder.with_name(f".gaintree-{secrets.token_hex(6)}")
        try:
            scored.to_parquet(draft, write_index=False)
            draft.replace(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    notice(f"Wrote the predictions to {output}.")


def _with_answers(frame: Native, tree: Tree, names: list[str]) -> Native:
    answers = [as_column(tree.predict(frame, n_jobs=1))]
    if len(names) > 1:
        answers.extend(tree.predict_proba(frame, n_jobs=1).T)
    return frame.assign(**dict(zip(names, answers, strict=True)))
