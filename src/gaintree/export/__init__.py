"""Writes a tree for wherever it must run or be shown. Each target is imported when asked for."""

from pathlib import Path

from gaintree.collector import collector_paused
from gaintree.errors import MissingExtraError, ParameterError
from gaintree.export.cells import cleaning_notices
from gaintree.export.walk import columns_tested
from gaintree.files import PathLike, atomic_writer
from gaintree.messages import Message, Option, log
from gaintree.tree.nodes import LEAF, Model

FORMATS = ("sql", "python", "octave", "onnx", "dot", "mermaid")


@collector_paused()
def export(
    model: Model,
    format: str,  # noqa: A002 - the name that users know
    path: PathLike | None = None,
    *,
    dialect: str = "sqlite",
    table: str = "data",
    column: str = "prediction",
    probabilities: bool = False,
    leaf: bool = False,
) -> str | bytes:
    """The tree in another language: bytes for `onnx`, and text for the rest.

    Logs a warning for each tested column that needs cleaning before the export can read it.

    Args:
        model: The tree.
        format: One of `FORMATS`.
        path: A file to write as well. An Octave function is named after it.
        dialect: For `sql`: sqlite, duckdb, postgres, mysql, spark, bigquery or snowflake.
        table: For `sql`: the table to select from, such as `melons` or `shop.melons`.
        column: For `sql`: the name of the answer, for a table that has a `prediction` already.
        probabilities: For `sql`: whether to add a column per class. The other scoring formats
            always offer probabilities.
        leaf: For `sql` and `python`: whether to give the node where a row ends, as `apply` does.

    Raises:
        ExportError: The target cannot express this tree exactly.
    """
    if leaf and format in FORMATS and format not in {"sql", "python"}:
        template = "{option} is for sql and python. Choose one of them, or drop it."
        raise ParameterError(template, option=Option("leaf"))
    result: str | bytes
    if format == "sql":
        from gaintree.export.sql import sql_query

        result = sql_query(model, dialect, table, column, probabilities=probabilities, leaf=leaf)
    elif format == "python":
        from gaintree.export.python import python_module

        result = python_module(model, leaf=leaf)
    elif format == "octave":
        from gaintree.export.octave import octave_function

        result = octave_function(model, Path(path or "").stem)
    elif format == "onnx":
        try:
            from gaintree.export.onnx import onnx_model
        except ModuleNotFoundError as error:
            raise MissingExtraError(Message("Exporting to ONNX"), "onnx") from error
        result = onnx_model(model)
    elif format in {"dot", "mermaid"}:
        from gaintree.export.diagrams import dot_graph, mermaid_chart

        result = dot_graph(model) if format == "dot" else mermaid_chart(model)
    else:
        raise ParameterError(
            "There is no format {name!r}. Choose from {choices}.",
            name=format,
            choices=", ".join(FORMATS),
        )
    if format not in {"dot", "mermaid"}:
        log(*cleaning_notices(columns_tested(model, model.nodes.split != LEAF)))
    if path is not None:
        with atomic_writer(path) as stream:
            stream.write(result.encode() if isinstance(result, str) else result)
    return result
