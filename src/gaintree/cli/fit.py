"""`gaintree fit`: learn a tree from a file."""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Annotated, Literal

import typer

import gaintree
from gaintree.cli.console import (
    aside,
    emit,
    guard_output,
    is_standard_output,
    notice,
    shows_progress,
)
from gaintree.cli.options import DataFile, ModelOutput, Scheduler
from gaintree.errors import ParameterError
from gaintree.messages import Message
from gaintree.options import check_options, option, whole
from gaintree.workflow.options import LearningOptions

_PANEL = "Worked steps"


@dataclass(frozen=True, kw_only=True)
class StepsOptions:
    """Any one of them asks for the steps."""

    steps: bool = option(_PANEL, False, "", "Show every gain, tie, stop and pruning decision.")
    steps_format: Literal["text", "markdown"] | None = option(
        _PANEL, None, "FORM", "text, or markdown with LaTeX formulas."
    )
    steps_depth: int | None = option(
        _PANEL, None, "N", "Go down N levels from the root, or from --steps-node.", whole(0)
    )
    steps_node: int | None = option(_PANEL, None, "N", "Show only this node. The root is 0.")

    def __post_init__(self) -> None:
        check_options(self, StepsOptions)


def fit(
    data: DataFile,
    *,
    output: ModelOutput = None,
    scheduler: Scheduler = None,
    show_depth: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="Print the first N tests of a path. A large tree is folded unless given.",
            rich_help_panel="Other",
        ),
    ] = None,
    ascii_only: Annotated[
        bool, typer.Option("--ascii", help="Draw lines in ASCII.", rich_help_panel="Other")
    ] = False,
    steps: StepsOptions,
    options: LearningOptions,
) -> None:
    """Learn a tree from a table, and print it.

    Example: gaintree fit melons.csv --target ripe --algorithm id3 -o melons.json
    """
    from gaintree.show.summary import top_text

    if output is not None:
        tables = [data] if scheduler is None else _parquet_files(data)
        guard_output(output, *tables, options.validation)
    if scheduler is not None and steps != StepsOptions():
        raise ParameterError("Worked steps need the table in memory. Drop --scheduler for them.")
    fitted = gaintree.fit(data, scheduler=scheduler, verbose=shows_progress(), **vars(options))
    # Saved first, so that a reader who closes the pipe early still gets the file.
    if output is not None:
        fitted.tree.save(output)
    top, is_folded = top_text(fitted.tree.model, show_depth, ascii_only=ascii_only)
    result = f"{top}\n\n{fitted.summary()}"
    if steps != StepsOptions():
        worked = fitted.steps(node=steps.steps_node, max_depth=steps.steps_depth)
        if steps.steps_format == "markdown":
            result = f"{worked.to_markdown()}\n{indent(result, ' ' * 4)}"
        else:
            result = f"{worked}\n\n{result}"
    folded = Message(
        "Printed only the top of this large tree. To see more, give --show-depth N, up "
        "to {depth}, or run 'gaintree show' on the model saved with -o.",
        depth=fitted.tree.depth,
    )
    emit_beside(result, output, *[folded] * is_folded)


def emit_beside(result: str, output: Path | None, *notices: Message) -> None:
    """Print a tree, out of the way of any model file that was written, and say where that is."""
    if output is None:
        emit(result)
    elif is_standard_output(output):
        aside(f"{result}\n")
    else:
        with suppress(BrokenPipeError):
            emit(result)
    notice(*notices)
    if output is not None and not is_standard_output(output):
        notice(Message("Saved the model to {path}.", path=output))


def _parquet_files(data: Path) -> list[Path]:
    """The files that a file, a folder or a pattern stands for on a cluster."""
    pattern = os.path.expanduser(data)  # noqa: PTH111 - Path's own refuses a name such as ~$a
    named = [data, *map(Path, glob.glob(pattern, recursive=True))]  # noqa: PTH207 - may be absolute
    inside = (file for each in named if each.is_dir() for file in each.rglob("*"))
    return [*named, *(file for file in inside if file.suffix in {".parquet", ".parq", ".pq"})]
