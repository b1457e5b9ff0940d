"""Worked steps: one description of their content, as text, Markdown or HTML."""

from collections import defaultdict

from gaintree.show.columns import for_notebook
from gaintree.show.phrases import Language, Phrases
from gaintree.show.steps.content import node_section, sections
from gaintree.show.steps.markdown import as_markdown
from gaintree.show.steps.page import as_html
from gaintree.show.steps.terminal import as_text
from gaintree.tree.steps import NodeSteps, Subtree, Working


class WorkedSteps:
    """Why a tree's nodes are what they are. It prints itself, and shows itself in a notebook."""

    def __init__(self, working: Working, lang: Language = None) -> None:
        self._working, self._say = working, Phrases(lang)

    @property
    def nodes(self) -> tuple[NodeSteps, ...]:
        """The figures behind the printout, a record for each node, depth first."""
        return self._working.nodes

    @property
    def subtrees(self) -> tuple[Subtree, ...]:
        """The table of cost-complexity pruning, whole: a record for each size, the root first."""
        return self._working.subtrees

    def to_markdown(self) -> str:
        """Markdown, with formulas in LaTeX."""
        return as_markdown(sections(self._working, self._say))

    def to_html(self) -> str:
        """An HTML fragment that needs no script, style sheet or network."""
        return for_notebook(as_html(sections(self._working, self._say)))

    def __repr__(self) -> str:
        return as_text(sections(self._working, self._say))

    def _repr_html_(self) -> str:
        return self.to_html()


def html_by_node(working: Working, lang: Language = None) -> dict[int, str]:
    """A fragment for each worked node of the final tree, after any split that it replaced."""
    say, by_node = Phrases(lang), defaultdict(list)
    for steps in working.nodes:
        if (index := steps.heir if steps.index is None else steps.index) is not None:
            by_node[index].append(node_section(working, steps, say))
    return {index: as_html(own) for index, own in by_node.items()}
