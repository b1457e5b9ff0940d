"""Words the rule of every node at which a row can end."""

from gaintree.show.phrases import Language, Phrases
from gaintree.show.rule import Rule, RuleWriter
from gaintree.tree.conditions import label_text, levels_text
from gaintree.tree.constraints import Path, listed_levels, paths_below
from gaintree.tree.nodes import VALUES, Model
from gaintree.tree.views import Decision, node_at


def node_rules(model: Model, lang: Language = None) -> dict[int, str]:
    """The conditions of each leaf, and of each test that keeps a value which has no branch."""
    say = Phrases(lang)
    writer, texts = RuleWriter(say), {}
    paths: dict[int, Path] = {0: {}}
    for index in range(len(model.nodes)):
        node, path = node_at(model, index), paths.pop(index)
        rule = Rule(model, tuple(path.values()), (index,), node.prediction, 0, 0)
        if not isinstance(node, Decision):
            texts[index] = writer.conditions(rule)
            continue
        paths.update((branch.node.index, longer) for branch, longer in paths_below(node, path))
        if model.nodes.split[index] == VALUES:
            levels = levels_text(listed_levels(node.branches))
            other = say("not in", column=label_text(node.column.name), levels=levels)
            above = writer.conditions(rule)
            if len(path) == 1 and all(
                each.takes_blank and each.saw_blank for each in path.values()
            ):
                above = f"({above})"
            texts[index] = say["and"].join([above, other]) if path else other
    return texts
