"""A tree as Graphviz DOT or a Mermaid flowchart, with the figures of the other pictures."""

import re
from collections.abc import Iterator

from gaintree.messages import Message, log
from gaintree.show.figures import leads_with_rate, rate_of
from gaintree.show.phrases import Phrases
from gaintree.show.picture.labels import brief_figures, node_number
from gaintree.show.picture.palette import Colours, legible_on
from gaintree.show.wording import answer_text, branch_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.views import Branch, Decision, Leaf, node_at

# Graphviz reads at most 16,384 bytes between two quotes, but joins strings with `+`.
_DOT_PIECE = 2_000
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000
# All that Mermaid could take for its own syntax, HTML or Markdown.
_MERMAID_SYNTAX = re.compile(r"[^\w ,=.\-≤]|[.\-](?!\w)|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")


def dot_graph(model: Model) -> str:
    """The source of a directed graph."""
    lines = [
        "digraph tree {",
        "  graph [ordering=out];",
        '  node [shape=box, fontname="sans-serif", fontsize=12];',
        '  edge [fontname="sans-serif", fontsize=10];',
    ]
    colours = Colours(model, list(range(len(model.nodes))))
    for node, caption, edges in _boxes(model):
        fill = colours.of_node(node.index)
        style = f', style="rounded,filled", fillcolor="{fill}", fontcolor="{legible_on(fill)}"'
        style = style if isinstance(node, Leaf) else ""
        lines.append(f"  n{node.index} [label={_dot_text(caption)}{style}];")
        lines.extend(
            f"  n{node.index} -> n{child} [label={_dot_text([f' {text} '])}];"
            for child, text in edges
        )
    return "\n".join([*lines, "}\n"])


def mermaid_chart(model: Model) -> str:
    """The source of a top-down flowchart."""
    lines = ["flowchart TD"]
    for node, caption, edges in _boxes(model):
        label = "<br>".join(map(_mermaid_text, caption))
        box = f'("{label}")' if isinstance(node, Leaf) else f'["{label}"]'
        lines.append(f"  n{node.index}{box}")
        lines.extend(
            f'  n{node.index} -->|"{_mermaid_text(text)}"| n{child}' for child, text in edges
        )
    chart = "\n".join(lines) + "\n"
    if len(model.nodes) - 1 > _MERMAID_EDGES or len(chart) > _MERMAID_CHARACTERS:
        template = (
            "Mermaid draws a chart this large only if its maxEdges is at least {edges} and its "
            "maxTextSize at least {size}. DOT has no such limits."
        )
        log(Message(template, edges=len(model.nodes) - 1, size=len(chart)))
    return chart


def _boxes(model: Model) -> Iterator[tuple[Leaf | Decision, list[str], list[tuple[int, str]]]]:
    """Each node, the lines of its caption, and its children with the words on their edges."""
    say = Phrases()
    for index in range(len(model.nodes)):
        node = node_at(model, index)
        if isinstance(node, Decision):
            title = label_text(node.column.name)
            edges = [(each.node.index, _edge_text(node, each, say)) for each in node.branches]
        else:
            title, edges = answer_text(model, node.prediction), []
        if not model.has_counts:
            figures = []
        elif leads_with_rate(model):
            figures = rate_of(model, [index]).texts(say, beside_answer=isinstance(node, Leaf))
        elif isinstance(node, Leaf) and node.rows:
            figures = [" · ".join(brief_figures(model, [index], say, is_leaf=True))]
        else:
            figures = [rows_text(node.rows, say)]
        yield node, [node_number(index), title, *filter(None, figures)], edges


def _edge_text(decision: Decision, branch: Branch, say: Phrases) -> str:
    text = branch_text(branch, say)
    return re.sub("^<=", "≤", text.removeprefix(f"{label_text(decision.column.name)} "))


def _dot_text(lines: list[str]) -> str:
    text = "\n".join(lines)
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
    pieces = (text[start : start + _DOT_PIECE] for start in range(0, len(text), _DOT_PIECE))
    return " + ".join(f'"{piece.translate(escapes)}"' for piece in pieces)


def _mermaid_text(text: str) -> str:
    return _MERMAID_SYNTAX.sub(lambda match: f"#{ord(match[0])};", text)
