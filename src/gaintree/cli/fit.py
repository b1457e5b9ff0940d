"""`gaintree fit`: learn a tree from a file."""

import glob
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from gaintree.cli.console import aside, emit, guard_output, is_standard_output, notice
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.options import DataFile, Scheduler
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.cli.show import Lang
from gaintree.cli.steps_options import StepsOptions
from gaintree.errors import ParameterError
from gaintree.tree.nodes import Model

# A tree with more nodes than this is folded to its top, which has a line for each node.
_MOST_NODES, _TOP_LINES = 500, 60


@dataclass(frozen=True, kw_only=True)
class Printing:
    """How the tree is printed."""

    show_depth: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="Print the first N tests of a path. A large tree is folded unless given.",
        ),
    ] = None
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw lines in ASCII.")] = False
    lang: Lang = "en"

    def tree(self, model: Model) -> tuple[str, list[str]]:
        """The printout, and a notice if it had to be folded."""
        from gaintree.show.text import tree_lines

        nodes, depth, most_lines, notices = model.nodes, self.show_depth, None, []
        if depth is None and len(nodes) > _MOST_NODES:
            # Nodes are stored a level at a time. The root's branches alone may be too many.
            depth, most_lines = max(1, nodes.depth.item(_TOP_LINES) - 1), _TOP_LINES
            notices.append(
                f"Printed only the top of this large tree. To see more, give --show-depth N, up "
                f"to {nodes.height}, or run 'gaintree show' on the model saved with -o."
            )
        lines = tree_lines(model, depth, ascii_only=self.ascii_only, lang=self.lang)
        shown = list(islice(lines, most_lines))
        if next(lines, None):
            shown.append("..." if self.ascii_only else "…")
        return "\n".join(shown), notices


def fit(
    data: DataFile,
    *,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="MODEL", help="Save the tree as JSON; - for standard output."
        ),
    ] = None,
    scheduler: Scheduler = None,
    printing: Printing,
    steps: StepsOptions,
    columns: ColumnOptions,
    learning: LearningOptions,
    file: FileOptions,
) -> None:
    """Learn a tree from a table, and print it.

    Example: gaintree fit melons.csv --target ripe --algorithm id3 -o melons.json
    """
    from gaintree.cli.summary import summary_text, training_score
    from gaintree.cli.training import prepare_training
    from gaintree.learn import fitting
    from gaintree.show.progress import progress_bar

    if output is not None:
        guard_output(output, *([data] if scheduler is None else _parquet_files(data)))
    if scheduler is None:
        training = prepare_training(data, file, columns, learning)
        notice(*training.notices)
        with progress_bar("Learning", sys.stderr.isatty()) as progress:
            fitted = fitting.fit(training.table, training.settings, progress)
        score = training_score(fitted.model, training)
    elif steps != StepsOptions():
        raise ParameterError("Worked steps need the table in memory. Drop --scheduler for them.")
    else:
        from gaintree.cli.cluster.fitting import fit_on_cluster

        fitted, score = fit_on_cluster(scheduler, data, file, columns, learning)
    # Saved first, so that a reader who closes the pipe early still gets the file.
    if output is not None:
        from gaintree.tree.storage import save

        save(fitted.model, output)
    tree, notices = printing.tree(fitted.model)
    result = f"{tree}\n\n{summary_text(fitted, score, printing.lang)}"
    if scheduler is None:
        result = steps.printout(training, fitted, printing.lang, result)
    if output is None:
        emit(result)
    elif is_standard_output(output):
        aside(f"{result}\n")
    else:
        with suppress(BrokenPipeError):
            emit(result)
        notices.append(f"Saved the model to {output}.")
    notice(*notices)


def _parquet_files(data: Path) -> list[Path]:
    """The files that a file, a folder or a pattern stands for on a cluster."""
    pattern = os.path.expanduser(data)  # noqa: PTH111 - Path's own refuses a name such as ~$a
    named = [data, *map(Path, glob.glob(pattern, recursive=True))]  # noqa: PTH207 - may be absolute
    inside = (file for each in named if each.is_dir() for file in each.rglob("*"))
    return [*named, *(file for file in inside if file.suffix in {".parquet", ".parq", ".pq"})]
