"""The table of cost-complexity pruning: each subtree's alpha, leaves and error."""

from collections.abc import Iterator, Sequence

from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Block, Table
from gaintree.show.summary import error_figure
from gaintree.show.wording import measure_text
from gaintree.tree.nodes import Model
from gaintree.tree.steps import Subtree, Working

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
    n_leaves = (model.rows[model.nodes.n_children == 0] > 0).sum()  # empty ones are added later
    kept = [at for at, each in enumerate(subtrees) if each.leaves == n_leaves]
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
