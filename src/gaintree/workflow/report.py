"""Gathers what a report shows: the scores, the pruning curve and the worked steps."""

from dataclasses import replace
from pathlib import Path

from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike
from gaintree.learn import fitting
from gaintree.learn.steps import work_out
from gaintree.messages import Message, log
from gaintree.show.phrases import Language
from gaintree.workflow.experiment import Experiment

_MOST_STEPS = 300
# A step works out every column, so a wide table gets fewer steps.
_MOST_WORKINGS = 6_000


def check_report_name(path: PathLike) -> None:
    """Refuse a name that promises something other than HTML."""
    if Path(path).suffix.lower() not in {".html", ".htm", ""}:
        raise ParameterError(
            "A report is HTML. Give it a name such as {stem}.html.", stem=Path(path).stem
        )


def report_page(
    experiment: Experiment, fitted: fitting.FitResult, folds: int | None, lang: Language
) -> str:
    """The page about a fit. It words options as the command does, whoever asks for it."""
    from gaintree.show.report import Contents, Source, report_html

    table, settings, model = experiment.table, experiment.settings, fitted.model
    try:
        evaluation = experiment.evaluate(folds, model)
        remarks = evaluation.notices
    except DataError:
        evaluation = None
        remarks = (Message("Too few rows to validate on, so the report has no scores."),)
        log(*remarks)
    source = Source(
        name=experiment.name,
        n_rows=table.n_rows,
        blanks=experiment.blanks,
        notices=[
            each.text(command=True, lang=lang, private=True)
            for each in (*experiment.notices, *remarks)
        ],
        options=[
            Message("{option}", option=each).text(command=True) for each in experiment.options
        ],
    )
    n_steps = max(1, min(_MOST_STEPS, _MOST_WORKINGS // len(model.schema.columns)))
    heaviest = (-model.rows).argsort(kind="stable")[:n_steps].tolist()
    # A tree that was sized in another way still gets a curve, to set its size against.
    validating = replace(settings, prune="cost_complexity", ccp_alpha=None)
    contents = Contents(
        model=model,
        source=source,
        grown_leaves=fitted.grown_leaves,
        pruning_path=fitted.pruning_path or fitting.fit_table(table, validating).pruning_path,
        follows_path=fitted.pruning_path is not None,
        evaluation=evaluation,
        working=work_out(table, settings, fitted, nodes=heaviest),
    )
    return report_html(contents, lang)
