"""C4.5's pruning, with its estimates taken from passes of counts.

A split can be judged once those below it have been. The splits that are ready have no rows in
common, so one trial tree raises the heaviest branch of them all.
"""

import numpy as np

from gaintree.arrays import Array, Longs
from gaintree.cluster.recounting import Counter, children_of, recount, subtrees_of
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.pruning.pessimistic import estimates_of
from gaintree.learn.pruning.raising import outcome_of, weigh_children
from gaintree.learn.pruning.verdicts import CUT, ESTIMATED_ERRORS, RAISED, VERDICT
from gaintree.tree.nodes import LEAF


class SpreadRaising:
    """The pruning of one tree. `pending` are the splits that have yet to be judged."""

    def __init__(self, config: Config, draft: Draft, confidence: float, count: Counter) -> None:
        self.config, self.confidence, self.count = config, confidence, count
        self.tree = draft._replace(nodes=draft.nodes.copy())
        self.estimates = estimates_of(self.tree.tallies, confidence)
        self.pending = np.flatnonzero(draft.nodes["split"] != LEAF)

    def run(self) -> tuple[Draft, Array]:
        """The pruned tree and its verdicts."""
        verdicts = [np.empty(0, VERDICT)]
        while len(self.pending):
            children, parents = children_of(self.tree.nodes, self.pending)
            waiting = parents[np.isin(children, self.pending)]
            verdicts.append(self._judge(np.delete(self.pending, waiting)))
        return self.tree.cut_back(), np.concatenate(verdicts)

    def _judge(self, ready: Longs) -> Array:
        nodes = self.tree.nodes
        weighed = [
            weigh_children(self.config, self.tree, nodes[at], self.estimates) for at in ready
        ]
        as_is, heaviest = map(np.array, zip(*weighed, strict=True))
        # Raising a leaf needs no pass. Such splits go first, so that more share the next one.
        if (easy := nodes["split"][heaviest] == LEAF).any():
            ready, as_is, trial = ready[easy], as_is[easy], self.tree
            as_raised = self.estimates[ready]
        else:
            trial = self._raised(ready, heaviest)
            below, owners = subtrees_of(trial, ready)
            is_leaf = trial.nodes["split"][below] == LEAF
            errors = estimates_of(trial.tallies[below[is_leaf]], self.confidence)
            as_raised = np.bincount(owners[is_leaf], errors)
        verdicts = np.empty(len(ready), VERDICT)
        verdicts["origin"], verdicts["measure"] = nodes["origin"][ready], ESTIMATED_ERRORS
        as_leaf = verdicts["as_leaf"] = self.estimates[ready]
        verdicts["as_is"], verdicts["as_raised"] = as_is, as_raised
        outcome = verdicts["outcome"] = np.array(list(map(outcome_of, as_leaf, as_is, as_raised)))

        cut = ready[outcome == CUT]
        nodes["split"][cut], nodes["n_children"][cut] = LEAF, 0
        self.estimates[ready] = np.where(outcome == CUT, as_leaf, as_is)
        self.pending = np.setdiff1d(self.pending, ready)
        if len(raised := ready[outcome == RAISED]):
            self._adopt(trial, subtrees_of(trial, raised)[0])
        return verdicts

    def _raised(self, ready: Longs, heaviest: Longs) -> Draft:
        nodes = self.tree.nodes.copy()
        nodes[ready] = nodes[heaviest]
        nodes["share"][ready] = self.tree.nodes["share"][ready]
        trial = Draft(nodes, self.tree.tallies.copy(), self.tree.levels)
        return recount(trial, ready, self.pending, self.count)

    def _adopt(self, trial: Draft, chosen: Longs) -> None:
        """Take some of the trial's nodes, whose splits must then be judged again."""
        size = len(self.tree.nodes)
        nodes = np.concatenate((self.tree.nodes, trial.nodes[size:]))
        tallies = np.concatenate((self.tree.tallies, trial.tallies[size:]))
        nodes[chosen], tallies[chosen] = trial.nodes[chosen], trial.tallies[chosen]
        self.tree = Draft(nodes, tallies, trial.levels)
        self.estimates = np.append(self.estimates, np.zeros(len(nodes) - size))
        self.estimates[chosen] = estimates_of(tallies[chosen], self.confidence)
        self.pending = np.union1d(self.pending, chosen[nodes["split"][chosen] != LEAF])
