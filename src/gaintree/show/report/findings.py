"""The plain sentences that a report opens with, and the few segments that matter most."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from gaintree.show.figures import model_notes, rate_of
from gaintree.show.picture.performance import QUOTED_SHARE
from gaintree.show.report.contents import Contents, LaterTable, Trial
from gaintree.show.report.segments import (
    Segment,
    figure_text,
    grouped,
    has_ranking,
)
from gaintree.show.report.words import Words
from gaintree.show.scores import figures
from gaintree.show.segments.text import has_shifted
from gaintree.show.wording import count_text, percent_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import LEAF, MEAN, Model
from gaintree.tree.scores import ClassScores, Scores

_N_LEADING, _MOST_NAMED = 4, 8
# No more than these is hardly better than guessing: an AUC, and a score over the baseline's.
_WEAK_AUC, _WEAK_RATIO = 0.55, 1.1


def leading_segments(model: Model, segments: list[Segment]) -> list[Segment]:
    """Those that hold most beyond their fair share, and the one that falls most short of it.

    So size counts as well as rate. Of classes with no event, the largest of each of a few answers.
    """
    leaves = [each for each in segments if model.nodes.split[each.node] == LEAF]
    leaves = [each for each in leaves if each.node and model.rows[each.node]]
    if not has_ranking(model):
        largest: dict[int, Segment] = {}
        for each in leaves:
            largest.setdefault(model.node_class.item(each.node), each)
        return [*largest.values()][:_N_LEADING]
    excess = {each.node: _excess(model, each.node) for each in leaves}
    ranked = sorted(excess, key=excess.__getitem__, reverse=True)
    kept = {node for node in ranked[: _N_LEADING - 1] if excess[node] > 0}
    kept |= {node for node in ranked[len(kept) - _N_LEADING :] if excess[node] < 0}
    return [each for each in leaves if each.node in kept]


def findings(contents: Contents, leading: list[Segment], say: Words) -> dict[str, list[Markup]]:
    """Sentences under the key of each heading that has any."""
    model, is_bare = contents.model, len(contents.model.nodes) == 1
    found = {
        "no finding": _no_split(contents, say) if is_bare else (),
        "take care": _warnings(contents, say),
        "what": _overview(contents, say),
        "stands out": () if is_bare else _concentration(model, leading, say),
        "holds": () if is_bare else _held(contents, say),
    }
    return {key: listed for key, each in found.items() if (listed := list(each))}


def trial_name(contents: Contents, trial: Trial, say: Words) -> str:
    """Such as `Cross-validation` or `later.csv`."""
    if contents.test and trial.kind == "test":
        return label_text(contents.test.name)
    return say[f"trial {trial.kind}"]


def _kind(model: Model) -> str:
    """What a tree that has a ranking predicts, as the keys of its sentences name it."""
    return "event" if model.schema.classes else "rate" if model.is_rate else "number"


def _total(model: Model, node: int) -> float:
    """A node's events in training, or the sum of its targets."""
    if model.is_plain_number:
        return model.rows.item(node) * model.nodes.counts.item(node, MEAN)
    return rate_of(model, [node]).events


def _excess(model: Model, node: int) -> float:
    return _total(model, node) - _total(model, 0) * model.rows.item(node) / model.rows.item(0)


def _subject(model: Model, say: Words) -> str:
    """What is counted: such as `cases of churn = yes`, or `claims`."""
    target = label_text(model.schema.target.name)
    if model.event is None:
        return target
    return say("cases of", target=target, event=label_text(model.schema.classes[model.event]))


def _overview(contents: Contents, say: Words) -> Iterator[Markup]:
    model, classes = contents.model, contents.model.schema.classes
    target, rows = label_text(model.schema.target.name), model.rows.item(0)
    if not has_ranking(model):
        yield say.html("predicts classes", target=target, n=count_text(len(classes)))
        commonest = int(model.nodes.counts[0].argmax())
        if rows:
            share = percent_text(model.nodes.counts.item(0, commonest) / rows)
            yield say.html("commonest", answer=label_text(classes[commonest]), share=share)
    else:
        kind = _kind(model)
        event = "" if model.event is None else label_text(classes[model.event])
        yield say.html(f"predicts {kind}", target=target, event=event)
        if rows:
            total, size = _total(model, 0), count_text(rows)
            figure = figure_text(model, total / rows)
            yield say.html(f"overall {kind}", figure=figure, n=count_text(total), rows=size)
    if len(model.nodes) > 1:
        yield say.html("sorts rows", n=count_text(model.nodes.n_leaves))
    if model.edits:
        yield say.html("was edited", nodes=_listed(sorted(model.edits), say))
    if model.refitted:
        yield say.html("was refitted")
    yield from map(Markup.escape, model_notes(model, say))
    if model.class_weights is not None:
        yield say.html("has weights")


def _no_split(contents: Contents, say: Words) -> Iterator[Markup]:
    was_pruned = contents.sizes is not None and contents.sizes.grown_leaves > 1
    yield say.html("no split held" if was_pruned else "no split made")
    yield say.html("what to try", target=label_text(contents.model.schema.target.name))
    if was_pruned:
        yield say.html("force a split")


def _concentration(model: Model, leading: list[Segment], say: Words) -> Iterator[Markup]:
    if not leading:
        return
    nodes, total = [each.node for each in leading], model.rows.item(0)
    if not has_ranking(model):
        share = percent_text(model.rows[nodes].sum() / total)
        yield say.html("largest hold", nodes=_segments(nodes, say), share=share)
        return
    if high := [node for node in nodes if _excess(model, node) > 0]:
        rows, events = model.rows[high].sum(), sum(_total(model, node) for node in high)
        kind = _kind(model)
        # A number's total may be nothing, so it is given as a mean.
        part = events / (rows if kind == "number" else _total(model, 0))
        yield say.html(
            f"highest {kind}",
            nodes=_segments(high, say),
            share=percent_text(rows / total),
            figure=figure_text(model, part) if kind == "number" else percent_text(part),
            subject=_subject(model, say),
        )
    if model.event is not None and len(answers := _answers(model)) == 1:
        yield say.html("one answer", answer=label_text(model.schema.classes[answers.pop()]))


def _answers(model: Model) -> set[int]:
    return set(model.node_class[model.nodes.split == LEAF].tolist())


def _segments(nodes: list[int], say: Words) -> Markup:
    return say.html("some segments" if nodes[1:] else "one segment", nodes=_listed(nodes, say))


def _listed(nodes: list[int], say: Words) -> Markup:
    """Such as `#4, #9 and #12`, each a link to its node."""
    links = [Markup('<a href="#node={0}">#{0}</a>').format(node) for node in nodes[:_MOST_NAMED]]
    if hidden := len(nodes) - len(links):
        links.append(Markup.escape(say("more", n=hidden)))
    if len(links) == 1:
        return links[0]
    others = Markup.escape(say["list"]).join(links[:-1])
    return say.html("last of list", others=others, last=links[-1])


def _telling(contents: Contents) -> Sequence[Trial]:
    """The trials that the findings rest on. A table of later rows is the best evidence."""
    return [each for each in contents.trials if each.kind == "test"] or contents.trials


def _found_in_top(scores: Scores) -> float | None:
    """The share of the events that the gains chart quotes; None if there are none."""
    tops = np.array([QUOTED_SHARE, 1.0])
    found, total = sum((fold.totals_in_top(tops) for fold in scores.tiers), np.zeros(2))
    return float(found / total) if total else None


def _held(contents: Contents, say: Words) -> Iterator[Markup]:
    for trial in _telling(contents):
        yield Markup(" ").join([_where(contents, trial, say), *_claims(contents.model, trial, say)])
    if not contents.trials:
        yield say.html("no scores")
    if (test := contents.test) and "moved" in test.segments and not test.segments["moved"].any():
        yield say.html("none moved", file=label_text(test.name))


def _where(contents: Contents, trial: Trial, say: Words) -> Markup:
    evaluation, test = trial.evaluation, contents.test
    return say.html(
        f"on {trial.kind}",
        rows=rows_text(evaluation.scores.rows, say),
        file=label_text(test.name if test and trial.kind == "test" else contents.source.name),
        column=label_text(evaluation.split.column) if evaluation.split else "",
    )


def _claims(model: Model, trial: Trial, say: Words) -> Iterator[Markup]:
    scores, shown = trial.evaluation.scores, figures(trial.evaluation)
    if trial.kind == "test" and has_ranking(model):
        rows = sum(fold.rows.sum() for fold in scores.tiers)
        figure = figure_text(model, sum(fold.totals.sum() for fold in scores.tiers) / rows)
        yield say.html(f"{_kind(model)} there", figure=figure, subject=_subject(model, say))
    if model.is_plain_number:
        own, baseline, _ = map(grouped, shown["MAE"])
        yield say.html("was off", own=own, baseline=baseline)
        return
    if (found := _found_in_top(scores)) is not None:
        yield say.html(
            "found in exposure" if model.is_rate else "found in rows",
            top=percent_text(QUOTED_SHARE),
            share=percent_text(found),
            subject=_subject(model, say),
        )
    if not isinstance(scores, ClassScores):
        return
    if scores.costs is not None:
        yield say.html("was costly", answer=label_text(scores.cheapest), **shown["cost"]._asdict())
    elif found is None or len(_answers(model)) > 1:
        answer = label_text(scores.majority)
        yield say.html("was right", answer=answer, **shown["accuracy"]._asdict())


def _warnings(contents: Contents, say: Words) -> Iterator[Markup]:
    for leak in contents.source.leaks:
        yield say.html("leaks", notice=label_text(leak))
    if len((model := contents.model).nodes) == 1:
        return
    if weak := [each for each in _telling(contents) if _is_weak(model, each.evaluation.scores)]:
        # An error of numbers counts a change of level too, which may leave their order sound.
        key = "is far off" if model.is_plain_number and weak[-1].kind != "folds" else "is weak"
        yield say.html(key, trial=trial_name(contents, weak[-1], say))
    if contents.test:
        yield from _drift(model, contents.test, say)


def _is_weak(model: Model, scores: Scores) -> bool:
    if model.is_rate:
        share = _found_in_top(scores)
        return share is not None and share <= _WEAK_RATIO * QUOTED_SHARE
    if not isinstance(scores, ClassScores):
        return scores.r2 is not None and scores.r2 <= 0
    if scores.event is not None:
        return (auc := scores.figures["auc"].value) is not None and auc <= _WEAK_AUC
    own, baseline = scores.figures["balanced_accuracy"]
    return own is not None and baseline is not None and own <= _WEAK_RATIO * baseline < 1


def _drift(model: Model, test: LaterTable, say: Words) -> Iterator[Markup]:
    frame, file = test.segments, label_text(test.name)
    if "moved" in frame and (moved := frame.filter("moved")["node"].to_list()):
        yield say.html("some moved", file=file, nodes=_segments(moved, say))
    if has_shifted(model, frame):
        most = frame.sort("psi").row(-1, named=True)
        yield say.html(
            "mix shifted",
            file=file,
            index=f"{frame['psi'].sum():.3f}",
            node=_listed([most["node"]], say),
            before=percent_text(most["train_share"]),
            after=percent_text(most["share"]),
        )
