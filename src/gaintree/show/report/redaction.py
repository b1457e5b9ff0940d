"""Takes the user's cells out of worked steps, since a report is passed around.

A step names the cells on either side of every column's best cut. At a node of two rows, that is
both rows in full. So a split that is not in the tree keeps its counts, but not its conditions,
unless they are levels that the page names anyway.
"""

from dataclasses import replace

from gaintree.show.report.words import Words
from gaintree.tree.conditions import Comparison, Membership
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.steps import Candidate, NodeSteps, Working
from gaintree.tree.views import Branch

# A tested column with no more levels than this has them all named. Longer lists are of people.
MOST_LEVELS_NAMED = 50


def redacted_steps(working: Working, say: Words) -> Working:
    """The same counts and scores, with no value that the tree itself does not show."""
    columns = (working.model.schema.columns[at] for at in routes_of(working.model).tested)
    named = {each.name for each in columns if 0 < len(each.levels) <= MOST_LEVELS_NAMED}
    return replace(working, nodes=tuple(_node(working, each, named, say) for each in working.nodes))


def _node(working: Working, steps: NodeSteps, named: set[str], say: Words) -> NodeSteps:
    def redacted(branches: tuple[Branch, ...], *, numbered: bool = False) -> tuple[Branch, ...]:
        return tuple(
            branch
            if branch.condition.column.name in named
            else _without_values(branch, str(number) if numbered else "…", say)
            for number, branch in enumerate(branches, 1)
        )

    if steps.index is None:
        steps = replace(steps, path=redacted(steps.path))
    if steps.grown_path is not None:
        steps = replace(steps, grown_path=redacted(steps.grown_path))
    if (search := steps.search) is None:
        return steps
    candidates: dict[str, Candidate] = {}
    is_redacted = False
    for each in search.candidates:
        if split := each.split:
            is_drawn = _is_drawn(working.model, steps.index, split.branches[0])
            branches = split.branches if is_drawn else redacted(split.branches, numbered=True)
            is_redacted |= branches != split.branches
            split = replace(split, branches=branches, gap=None)
        candidates[each.column.name] = replace(each, split=split)
    best = tuple(candidates[each.column.name] for each in search.best)
    search = replace(search, candidates=(*candidates.values(),), best=best, is_redacted=is_redacted)
    return replace(steps, search=search)


def _is_drawn(model: Model, index: int | None, branch: Branch) -> bool:
    """Whether a branch is of the node's own test. In an edited tree, the best split may not be."""
    if index is None or not model.nodes.n_children[index]:
        return False
    condition, column = branch.condition, model.schema.columns[model.nodes.column[index]]
    return condition.column.name == column.name and (
        not isinstance(condition, Comparison) or condition.threshold == model.nodes.threshold[index]
    )


def _without_values(branch: Branch, number: str, say: Words) -> Branch:
    condition = branch.condition
    if isinstance(condition, Comparison):
        name = say["higher" if condition.above else "lower"]
    elif isinstance(condition, Membership):
        name = say("group", n=number)
    else:
        return branch
    return replace(branch, condition=Membership(condition.column, (name,)))
