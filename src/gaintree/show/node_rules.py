"""Words the rule of every node at which a row can end."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gaintree.arrays import Array, Longs
from gaintree.show.phrases import Language, Phrases
from gaintree.show.rule import RuleWriter
from gaintree.tree.batch import Batch
from gaintree.tree.binary import is_other, with_binary
from gaintree.tree.conditions import label_text, levels_text
from gaintree.tree.constraints import Path, listed_levels, paths_below
from gaintree.tree.nodes import VALUES, Model
from gaintree.tree.routing import routes_of
from gaintree.tree.views import Decision, node_at


def node_rules(model: Model, lang: Language = None) -> dict[int, str]:
    """The conditions of each leaf, and of each test that keeps a value which has no branch."""
    say = Phrases(lang)
    writer, texts = RuleWriter(say), {}
    paths: dict[int, Path] = {0: {}}
    for index in range(len(model.nodes)):
        node, path = node_at(model, index), paths.pop(index)
        if not isinstance(node, Decision):
            texts[index] = writer.conditions(path.values())
            continue
        paths.update((branch.node.index, longer) for branch, longer in paths_below(node, path))
        if model.nodes.split[index] == VALUES:
            levels = levels_text(listed_levels(node.branches))
            other = say("not in", column=label_text(node.column.name), levels=levels)
            texts[index] = writer.conditions(path.values(), other)
    return texts


class RowRules:
    """The rule of each scored row. One with a 2 in a 0/1 column gets the thresholds that it met."""

    def __init__(self, model: Model, lang: Language = None) -> None:
        self._model, self._lang = model, Phrases(lang).lang
        self._plain = self._worded(model)

    def of(self, batch: Batch, ends: Longs) -> Array:
        """For rows that end at these nodes, as an array of objects."""
        rules, columns = self._plain[ends], self._model.schema.columns
        for at, cells in zip(routes_of(self._model).tested.tolist(), batch.columns, strict=True):
            if columns[at].is_binary and (others := is_other(cells)).any():
                rules[others] = self._exact[ends[others]]
        return rules

    @cached_property
    def _exact(self) -> Array:
        return self._worded(replace(self._model, schema=with_binary(self._model.schema, ())))

    def _worded(self, model: Model) -> Array:
        texts = node_rules(model, self._lang)
        return np.array([texts.get(node, "") for node in range(len(model.nodes))], object)
