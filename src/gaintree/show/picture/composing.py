"""Decides how much of a tree to draw, and which way up, so that it can be read on one screen."""

from dataclasses import replace

from gaintree.data.classes import with_event
from gaintree.data.reading.tested import by_name, read_answered
from gaintree.show.labelling import labelled
from gaintree.show.phrases import Phrases
from gaintree.show.picture.cards import Cards
from gaintree.show.picture.distributions import Distribution, distributions
from gaintree.show.picture.folding import fold
from gaintree.show.picture.highlight import Highlight, follow
from gaintree.show.picture.impurity import Impurities
from gaintree.show.picture.options import Options
from gaintree.show.picture.scene import build_scene
from gaintree.show.picture.shapes import Scene
from gaintree.show.picture.title import titled
from gaintree.tree.binary import worded_for
from gaintree.tree.nodes import Model

SCREEN = 1920, 1080
# Unless a limit is given: a tree this small is drawn whole, and no tree shows more than this.
NEVER_FOLDED, MOST_LEAVES = 16, 40

_FEWEST_TESTS = 3
# Readers expect a tree to run down, so it turns on its side only for this much gain.
_WORTH_TURNING = 1.3


def compose(model: Model, options: Options) -> Scene:
    """The picture of a tree, under any title."""
    is_limited = options.full or (options.max_depth, options.max_leaves) != (None, None)
    must_fit = not is_limited and model.nodes.n_leaves > NEVER_FOLDED
    options = replace(options, max_leaves=MOST_LEAVES) if must_fit else options
    cards = _cards(with_event(model, options.event), options)
    draw = _fitted if must_fit else build_scene
    scene = draw(cards)
    to_beat = _merit(scene) * _WORTH_TURNING
    if options.direction == "auto" and len(cards.folding.drawn) > to_beat:
        turned = draw(replace(cards, sideways=True))
        scene = turned if _merit(turned) > to_beat else scene
    return titled(scene, options.title)


def _cards(model: Model, options: Options) -> Cards:
    """Rows are read by the model's own names, and the boxes have the labels."""
    shown, row = labelled(model, options.labels, options.class_labels), options.highlight
    highlight = Highlight() if row is None else follow(model, shown, row)
    folding = fold(model, options.max_depth, options.max_leaves, highlight.path)
    X, y = options.X, options.y
    found: dict[int, Distribution] = {}
    if options.data is not None:
        X, _ = read_answered(model, options.data, options.file, model.schema.target)
        model, y = by_name(model), X[model.schema.target.name]
    if X is not None:
        found, columns = distributions(model, folding, X, y)
        shown = worded_for(shown, columns.items())
    return Cards(
        worded_for(shown, enumerate(highlight.cells)),
        folding,
        Phrases(options.lang),
        sideways=options.direction == "right",
        distributions=found,
        highlight=highlight,
        impurities=Impurities(model) if options.impurity else None,
    )


def _fitted(cards: Cards) -> Scene:
    """Close tests until the picture fits the screen. A highlighted path stays open."""
    depth, folding = cards.model.nodes.depth, cards.folding
    while True:
        scene = build_scene(replace(cards, folding=folding))
        too_wide, too_tall = scene.width > SCREEN[0], scene.height > SCREEN[1]
        spare = [node for node in folding.opened if node and node not in cards.highlight.path]
        if not (too_wide or too_tall) or not spare or len(folding.opened) <= _FEWEST_TESTS:
            return scene
        too_deep, too_broad = (too_wide, too_tall) if cards.sideways else (too_tall, too_wide)
        deepest = max(depth[node] for node in folding.opened)
        if too_deep and (last_layer := {node for node in spare if depth[node] == deepest}):
            folding = folding.closing(last_layer)
        elif too_broad:
            folding = folding.closing(spare[-1 - len(spare) // 12 :])
        else:
            return scene


def _merit(scene: Scene) -> float:
    """The boxes shown, less in proportion as the picture must shrink to fit the screen."""
    return (len(scene.edges) + 1) * min(1, SCREEN[0] / scene.width, SCREEN[1] / scene.height)
