"""Turns a draft tree into the `Model` that is saved, shown and run, and back."""

import numpy as np

from gaintree.arrays import Floats, Longs, ranges
from gaintree.learn.config import Config
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.draft import NODE, Draft
from gaintree.learn.preparation import Prepared
from gaintree.learn.tallies import WEIGHT, means_of, squared_errors_of
from gaintree.learn.thresholds import Placement
from gaintree.tree.nodes import BLEND, GROUPS, LEAF, THRESHOLD, Model, Nodes
from gaintree.tree.schema import Schema


def to_model(
    draft: Draft,
    schema: Schema,
    prepared: Prepared,
    values: Floats,
    placement: Placement,
    names: tuple[str, str],
) -> Model:
    """The model of a breadth-first tree. `names` are its algorithm's and its criterion's."""
    records = draft.nodes
    split = records["split"].astype(np.uint8)
    is_test, is_cut = split != LEAF, split == THRESHOLD
    column = np.where(is_test, records["column"], np.int32(-1))
    threshold = placement(schema, records)
    starts, lengths = records["level_start"], records["level_stop"] - records["level_start"]
    levels = draft.levels
    if any(each.kind == "ordered" for each in schema.columns):
        is_ordered = is_cut & np.array([each.kind == "ordered" for each in schema.columns])[column]
        first, stop = (each[is_ordered] for each in _reachable_codes(schema, draft, threshold))
        codes = ranges(first, stop - first)
        branches = codes > np.repeat(threshold[is_ordered], stop - first)
        starts = starts.copy()
        starts[is_ordered] = len(levels) + np.cumsum(stop - first) - (stop - first)
        lengths[is_ordered] = stop - first
        levels = np.concatenate((levels, np.stack((codes, branches), axis=1, dtype=np.int32)))
        split[is_ordered], threshold[is_ordered] = GROUPS, 0.0
    level_code, level_branch = levels.take(ranges(starts, lengths), axis=0).T.copy()
    nodes = Nodes(
        split=split,
        column=column,
        n_children=records["n_children"].copy(),
        threshold=threshold,
        blank_branch=records["blank_branch"] * is_test,
        saw_blank=(records["saw_blank"] > 0) & is_test,
        level_start=np.concatenate(([0], np.cumsum(lengths))),
        level_code=level_code,
        level_branch=level_branch,
        share=records["share"].copy(),
        counts=_counts(prepared, draft.tallies),
        value=values,
    )
    gains = np.bincount(column[is_test], records["gain"][is_test], len(schema.columns))
    return Model(schema, nodes, *names, gains / (gains.sum() or 1.0))


def to_draft(model: Model, config: Config, tallies: Floats) -> Draft:
    """The draft of a model whose nodes have these tallies. No placement moves its thresholds."""
    nodes, records = model.nodes, np.zeros(len(model.nodes), NODE)
    for name in "split column first_child n_children blank_branch saw_blank depth share".split():  # noqa: SIM905
        records[name] = getattr(nodes, name)
    records["level_start"], records["level_stop"] = nodes.level_start[:-1], nodes.level_start[1:]
    records["low"], records["high"] = nodes.threshold, np.nextafter(nodes.threshold, np.inf)
    draft = Draft(records, tallies, np.stack((nodes.level_code, nodes.level_branch), axis=1))
    records["gain"] = gains_of(config, draft)
    return draft


def gains_of(config: Config, draft: Draft) -> Floats:
    """What each split of a breadth-first tree gains, by its tallies as they now stand."""
    losses = weighted_impurities(config, draft.tallies)
    gains = losses - np.bincount(draft.parents, losses[1:], len(losses))
    return np.asarray(np.maximum(gains, 0.0) * (draft.nodes["split"] != LEAF))


def gains_with_blanks(config: Config, grown: Draft, pruned: Draft) -> dict[int, float]:
    """The gain per row of each test that shared blanks, if it has the rows that it was grown on."""
    if not config.blends_blanks:
        return {}
    nodes = pruned.nodes
    shares = (nodes["split"] != LEAF) & (nodes["blank_branch"] == BLEND) & (nodes["saw_blank"] > 0)
    tests = np.flatnonzero(shares)
    origins, tallies = nodes["origin"][tests], pruned.tallies[tests]
    weights = tallies.sum(axis=1) if config.n_classes else tallies[:, WEIGHT]
    gains = (grown.nodes["gain"][origins] / weights).clip(0)
    kept = np.isclose(grown.tallies[origins], tallies).all(axis=1)
    pairs = zip(tests[kept].tolist(), gains[kept].tolist(), strict=True)
    return {node: float(f"{gain:.6g}") for node, gain in pairs}


def _counts(prepared: Prepared, tallies: Floats) -> Floats:
    """Tallies in the units of the user's own weights."""
    count_per_weight = prepared.size_per_weight / prepared.weight_scale
    if prepared.config.n_classes == 0:
        weights = tallies[:, WEIGHT]
        moments = (
            means_of(tallies),
            squared_errors_of(tallies) / np.where(weights > 0, weights, 1.0),
        )
        return np.stack((weights * count_per_weight, *moments), axis=1)
    if (count_per_weight == 1).all():
        return tallies
    # Taking class weights back out leaves whole counts a rounding error away from whole.
    counts = tallies * count_per_weight
    return np.where(np.abs(counts - counts.round()) < 1e-9 * counts, counts.round(), counts)


def _reachable_codes(schema: Schema, draft: Draft, threshold: Floats) -> tuple[Longs, Longs]:
    """For each node that cuts an ordered column, the range of its codes that can get there."""
    nodes = draft.nodes
    first, stop = np.zeros((2, len(nodes)), np.int64)
    column, split = nodes["column"].tolist(), nodes["split"].tolist()
    first_child, cuts = nodes["first_child"].tolist(), threshold.tolist()
    pending: list[tuple[int, dict[int, tuple[int, int]]]] = [(0, {})]
    while pending:
        node, limits = pending.pop()
        if split[node] == LEAF:
            continue
        tested, below = schema.columns[column[node]], [limits] * nodes["n_children"][node]
        if split[node] == THRESHOLD and tested.kind == "ordered":
            low, high = first[node], stop[node] = limits.get(column[node], (0, len(tested.levels)))
            middle = int(cuts[node]) + 1
            below = [limits | {column[node]: side} for side in ((low, middle), (middle, high))]
        pending.extend(enumerate(below, first_child[node]))
    return first, stop
