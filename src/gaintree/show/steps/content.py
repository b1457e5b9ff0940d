"""What worked steps say, in any form: a section for each node, and one before and after."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gaintree.messages import Option
from gaintree.show.figures import Rate, size_text
from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Block, Conclusion, Section
from gaintree.show.steps.column import members_text, path_text
from gaintree.show.steps.formulas import Formulas
from gaintree.show.steps.pruning import subtree_blocks, trial_sections, trial_text
from gaintree.show.steps.search import score_term, search_blocks, with_enough_digits
from gaintree.show.wording import (
    answer_text,
    branch_text,
    classes_text,
    count_text,
    measure_text,
    rows_text,
)
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import CLASS_TIE
from gaintree.tree.schema import Label
from gaintree.tree.steps import NodeSteps, Verdict, Working
from gaintree.tree.views import Decision, Leaf, node_at

_ALGORITHMS = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
_WITHOUT_FIGURES = {"leaf limit", "gain", "pooled"}


def sections(working: Working, say: Phrases) -> Iterator[Section]:
    """The method, the nodes, the subtrees that pruning compared, and what was left out."""
    yield Section("", list(_method(working, say)))
    for steps in working.nodes:
        yield node_section(working, steps, say)
    if working.subtrees:
        yield Section(say["subtrees"], list(subtree_blocks(working, say)))
    yield from trial_sections(working, say)
    total = len(working.model.nodes)
    hidden = total - sum(steps.index is not None for steps in working.nodes)
    left_out: list[Block] = [say("nodes left out", n=hidden, total=total)] if hidden else []
    if working.n_removed_unshown:
        left_out.append(say("removed left out", n=working.n_removed_unshown))
    if left_out:
        depth, node = Option("max_depth", flag="steps-depth"), Option("node", flag="steps-node")
        yield Section("", [*left_out, say("how to see more", depth=depth, node=node)])


def node_section(working: Working, steps: NodeSteps, say: Phrases) -> Section:
    """One node's rows, search, outcome and pruning."""
    title = say["removed node"] if steps.index is None else say("node", n=steps.index)
    heading = title + say["colon"] + path_text(steps.path, say)
    return Section(heading, list(_node_blocks(working, steps, say)))


def _method(working: Working, say: Phrases) -> Iterator[Block]:
    model, method = working.model, working.method
    if not working.nodes:
        return
    yield say(
        "method",
        algorithm=_ALGORITHMS.get(model.algorithm, model.algorithm),
        target=label_text(model.schema.target.name),
        term=score_term(method, say),
    )
    yield from [say["not replayed"]] * (working.nodes[0].stop == "as it stands")
    if method.taught:
        kind = "classes" if working.classes else "rates" if model.is_rate else "numbers"
        yield say(f"about teacher: {kind}", it=_event(working))
    yield from _about_splits(working, say)
    if method.weighted or method.impurity == "poisson":
        yield say["about rates" if method.impurity == "poisson" else "about weights"]
    if method.held_out:
        yield say("about held out", rows=size_text(model, method.held_out, say))
    if method.taught:
        yield say["taught alpha"]
    elif method.n_folds:
        yield say("alpha by folds" if method.n_folds > 1 else "alpha by hold-out", n=method.n_folds)


def _about_splits(working: Working, say: Phrases) -> Iterator[Block]:
    method, splits = working.method, working.splits
    if any(split.shared for split in splits):
        yield from [say["about blanks"]] * method.has_ratios
    elif method.impurity == "gini" and method.score == "gain":
        yield say["least gini index"]
    if monotone := working.model.monotone:
        yield say("about monotone", columns=say["list"].join(map(label_text, monotone)))
    if method.has_sds:
        yield say["about sds"]
    if any(split.cost for split in splits):
        yield say["about cost"]
    if any(each.standing == "not allowed" for split in splits for each in split.alternatives):
        yield say["about not allowed"]


def _event(working: Working) -> str:
    """The class whose probability a teacher gives."""
    classes, counts = working.model.schema.classes, working.model.nodes.counts[0]
    return label_text(classes[max(counts.argsort(kind="stable")[-2:])]) if classes else ""


def _node_blocks(working: Working, steps: NodeSteps, say: Phrases) -> Iterator[Block]:
    model, rows, search = working.model, steps.searched, steps.search
    write = with_enough_digits(Formulas(working.method, say, rows), search)
    final = None if steps.index is None else node_at(model, steps.index)
    if final and steps.grown_path is not None:
        counts = model.nodes.counts[final.index].tolist()
        now = rows_text(final.rows, say) + say["colon"]
        now += classes_text(model.schema.classes, counts, say, counted=True)
        yield say("moved", path=path_text(steps.grown_path, say), now=now)
    yield from _rows_blocks(working, steps, write)
    if search:
        yield from search_blocks(search, () if working.method.taught else working.classes, write)
    if steps.stop:
        yield from _stop_blocks(working, steps, write)
    elif search and (split := search.best[0].split):
        column = search.best[0].column
        n_branches = max(len(split.parts), len(column.levels) * working.method.has_empty_branches)
        text = say("split on", column=label_text(column.name), n=n_branches)
        if isinstance(final, Decision):
            children = model.nodes.children(final.index)
            numbers = say("children", first=children[0], last=children[-1])
            text = say("remark", text=text, remark=numbers)
        yield Conclusion(text)
    notable = [
        it for it in steps.verdicts if it.measure not in _WITHOUT_FIGURES or it.outcome != "kept"
    ]
    for verdict in notable:
        if not (search and search.is_given):
            yield _verdict_text(working, verdict, say, is_last=verdict is notable[-1])
        yield from [trial_text(working, verdict.trial, say)] if verdict.trial else []
    yield from [say["by chance"]] * (working.method.is_chance and not steps.path)
    if steps.heir is not None:
        yield say("heir", n=steps.heir)
    if isinstance(final, Leaf) or (steps.stop and not final):
        yield from _answer(working, steps, write)


def _stop_blocks(working: Working, steps: NodeSteps, write: Formulas) -> Iterator[Block]:
    """Why a node is a leaf; or what it is, in a tree whose growth is not replayed."""
    say, node = write.say, node_at(working.model, steps.index or 0)
    edit = working.model.edits.get(node.index, "")
    if steps.stop != "as it stands":
        yield _stop_text(steps, write)
    elif isinstance(node, Decision):
        branches = [branch_text(each, say) for each in node.branches]
        key = {"split": "split by hand", "grow": "grown afresh"}.get(edit, "split as it stands")
        yield Conclusion(say(key, branches=" | ".join(branches)))
    elif edit == "cut":
        yield say["cut by hand"]


def _rows_blocks(working: Working, steps: NodeSteps, write: Formulas) -> Iterator[Block]:
    if not steps.rows.weight:
        return
    say, own = write.say, _targets_text(working.classes, replace(write, node=steps.rows))
    if working.model.is_rate:
        exposure, rate = steps.rows.weight, steps.rows.mean
        figures = Rate(None, rate, rate * exposure, exposure, None)
        yield say["comma"].join(figures.counts(say)) + say["colon"] + figures.headline(say)
    else:
        yield rows_text(steps.rows.weight, say) + say["colon"] + own
    if steps.rows.members:
        yield f"D = {members_text(steps.rows.members)}"
    if working.method.taught:
        yield say["teacher"] + say["colon"] + _targets_text((), write)
    yield write.impurity(steps.searched)


def _targets_text(classes: Sequence[Label], write: Formulas) -> str:
    say, rows = write.say, write.node
    if classes:
        return classes_text(classes, rows.counts, say, counted=True)
    return say("moments", mean=write.mean(rows), sd=measure_text(rows.sd))


def _stop_text(steps: NodeSteps, write: Formulas) -> str:
    say, limit = write.say, steps.limit or 0
    if write.method.taught and steps.stop in {"pure", "small gain"}:
        return say["stop: little to explain"]
    if steps.stop == "pure" and not steps.rows.counts:
        return say["stop: constant"]
    text = write.figure(limit) if steps.stop == "small gain" else count_text(limit)
    if steps.stop == "too small" and write.method.impurity == "poisson":
        return say("stop: too little exposure", limit=measure_text(limit))
    return say(f"stop: {steps.stop}", limit=text)


def _answer(working: Working, steps: NodeSteps, write: Formulas) -> Iterator[Block]:
    say, rows, answer = write.say, steps.rows, answer_text(working.model, steps.answer)
    yield Conclusion(say("leaf answers", answer=answer))
    if not rows.weight:
        return
    if steps.is_pooled:
        yield say["pooled answer"]
    elif working.model.costs is not None and steps.index is not None:
        yield say["by costs"]
    elif working.method.taught:
        yield say["shrunk to teacher"]
    elif not working.classes:
        if answer != answer_text(working.model, rows.mean) and steps.stop != "as it stands":
            yield say["shrunk"]
    elif steps.grown_path is None:
        least = max(rows.counts) - CLASS_TIE * rows.weight
        if sum(count >= least for count in rows.counts) > 1:
            yield say["classes tie: as met" if working.model.schema.table_order else "classes tie"]


def _verdict_text(working: Working, verdict: Verdict, say: Phrases, *, is_last: bool) -> str:
    measure, raised, regression = verdict.measure, verdict.as_raised, not working.classes
    if measure in _WITHOUT_FIGURES:
        return say("verdict", figures=say[f"pruning: {measure}"], outcome=say[verdict.outcome])
    wording = measure_text if regression or measure == "alpha" else count_text
    loss = "deviance" if working.model.is_rate else "squared error"
    key = f"held-out {loss}" if regression and measure == "held-out errors" else measure
    figures = say(f"pruning: {key}", leaf=wording(verdict.as_leaf), kept=wording(verdict.as_is))
    if raised is not None:
        figures += (
            say("as raised", n=wording(raised)) if math.isfinite(raised) else say["raised lost"]
        )
    outcome = say["kept so far" if verdict.outcome == "kept" and not is_last else verdict.outcome]
    won = raised if verdict.outcome == "raised" and raised is not None else verdict.as_leaf
    if measure == "estimated errors" and verdict.outcome != "kept" and won > verdict.as_is:
        outcome = say("remark", text=outcome, remark=say["within slack"])
    if measure == "held-out errors" and math.isclose(verdict.as_leaf, verdict.as_is):
        outcome = say("remark", text=outcome, remark=say["on a tie"])
    return say("verdict", figures=figures, outcome=outcome)
