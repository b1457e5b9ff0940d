"""The tables of pruning: cost-complexity's subtrees, and the decisions on held-out rows."""

from collections.abc import Iterator, Sequence

from gaintree.show.figures import size_text
from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Block, Section, Table
from gaintree.show.steps.column import path_text
from gaintree.show.summary import error_figure
from gaintree.show.wording import measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.steps import Subtree, Trial, Working

# Of a long path, the smallest trees are listed, those near the one kept, and the largest.
_SMALLEST, _NEAR = 12, 3


def subtree_blocks(working: Working, say: Phrases) -> Iterator[Block]:
    """What alpha prices, the subtrees from the bare root down, and why one was kept."""
    model, method = working.model, working.method
    cost = say("cost: impurity", impurity=say[method.impurity])
    if method.taught or (model.algorithm == "auto" and working.classes):
        cost = say["cost: taught" if method.taught else "cost: estimated"]
    yield say("about subtrees", cost=cost)
    yield _table(model, working.subtrees, say)
    if method.is_chance:
        yield say["by chance"]
    elif method.ccp_alpha is not None:
        yield say("given alpha", alpha=measure_text(method.ccp_alpha))
    elif method.n_folds:
        chooser = "teacher's size" if method.taught else "best validated"
        yield say["largest validated" if method.fills_limit else chooser]


def _table(model: Model, subtrees: Sequence[Subtree], say: Phrases) -> Table:
    kept = [at for at, each in enumerate(subtrees) if each.is_kept]
    headings, last = [*_figures(model, subtrees[0], say)], len(subtrees) - 1
    listed = {*range(_SMALLEST), last, *(at + by for at in kept for by in range(-_NEAR, _NEAR + 1))}
    rows = []
    for at, subtree in enumerate(subtrees):
        if at in listed or {at - 1, at + 1} <= listed:
            rows.append(
                [*_figures(model, subtree, say).values(), say["kept subtree"] * (at in kept)]
            )
        elif at - 1 in listed:
            rows.append(["…", *[""] * len(headings)])
    return Table([*headings, ""], rows, range(len(headings)))


def _figures(model: Model, subtree: Subtree, say: Phrases) -> dict[str, str]:
    key, error = error_figure(model, subtree.error)
    measure = say(key, figure="").strip()
    cells = {
        "α": measure_text(subtree.alpha),
        say["leaves heading"]: f"{subtree.leaves:,}",
        "R(T)": measure_text(subtree.cost),
        say("in training", measure=measure): error,
    }
    if subtree.validated_error is not None:
        _, error = error_figure(model, subtree.validated_error)
        cells[say("validated", measure=measure)] = error
    if subtree.log_loss is not None:
        measure = say("log loss", figure="").strip()
        cells[say("validated", measure=measure)] = f"{subtree.log_loss:.3f}"
    return cells


def trial_sections(working: Working, say: Phrases) -> Iterator[Section]:
    """The decisions on held-out rows in their turn, if there were any."""
    method, way = working.method, "pre" if working.method.top_down else "post"
    rows, measure = {}, ""
    for steps in working.nodes:
        if steps.search and steps.verdicts and (trial := steps.verdicts[-1].trial):
            measure, *figures = _scores(working.model, trial, say)
            column = label_text(steps.search.best[0].column.name)
            outcome = say[f"{way}: {steps.verdicts[-1].outcome}"]
            if steps.search.is_given:
                outcome = say("remark", text=outcome, remark=say["given"])
            rows[trial.turn] = [path_text(steps.path, say), column, *figures, outcome]
    if rows:
        size = size_text(working.model, method.tested, say)
        about = [say(f"about {way}", measure=measure, rows=size)]
        about += [say["tested in part"]] * method.tested_in_part
        headings = [say[key] for key in ("node heading", "column", "before", "after", "decision")]
        table = Table(headings, [rows[turn] for turn in sorted(rows)], range(2, 4))
        yield Section(say[f"{way}-pruning"], [*about, table])


def trial_text(working: Working, trial: Trial, say: Phrases) -> str:
    """What one decision means to the whole tree."""
    measure, before, after = _scores(working.model, trial, say)
    key = "pre: whole tree" if working.method.top_down else "post: whole tree"
    return say(key, measure=measure, before=before, after=after)


def _scores(model: Model, trial: Trial, say: Phrases) -> tuple[str, str, str]:
    """The name of a score, and its figure before the change and after."""
    if not model.schema.is_regression:
        return say["accuracy"], percent_text(1 - trial.before), percent_text(1 - trial.after)
    (key, before), (_, after) = error_figure(model, trial.before), error_figure(model, trial.after)
    return say(key, figure="").strip(), before, after
