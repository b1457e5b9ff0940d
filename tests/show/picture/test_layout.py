"""Nothing overlaps, and what is drawn is what the model holds."""

import itertools
import re
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaintree.errors import ParameterError
from gaintree.show.picture import plot
from gaintree.show.picture.composing import SCREEN
from gaintree.show.picture.palette import CLASS_COLOURS, INK
from gaintree.show.picture.shapes import Box, Words
from gaintree.show.picture.tidy import centres
from gaintree.tree.nested import from_dict
from gaintree.tree.nodes import LEAF, THRESHOLD
from tests.support import library
from tests.trees import chain_model, counted, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")

NAME = st.text("Wil _-纹한$<\n", min_size=1, max_size=60).map("n{}".format)
MODELS = st.builds(
    random_model,
    st.integers(0, 10_000),
    regression=st.booleans(),
    blend=st.booleans(),
    n_leaves=st.integers(1, 60),
    names=st.just(()) | st.lists(NAME, min_size=2, max_size=8, unique=True),
)
OPTIONS = st.builds(
    lambda direction, limit: {"direction": direction, **limit},
    st.sampled_from(["auto", "down", "right"]),
    st.sampled_from([{}, {"full": True}, {"max_depth": 2}, {"max_leaves": 3}, {"max_leaves": 9}]),
)


def lines(part):
    return [shape.text for _, _, shape in part.block.marks if isinstance(shape, Words)]


def parts(scene, *roles):
    return [part for part in scene.parts if part.role in roles]


def figure(part, unit):
    (found,) = (match for line in lines(part) if (match := re.fullmatch(unit, line)))
    return float(found[1].replace(",", ""))


def rows_drawn(part):
    return figure(part, r"(?:[\d,.]+ of (?=\S+$)|(?=\S+ rows?$))([\d,.]+)(?: rows?)?")


def leaves_hidden(scene):
    return sum(figure(part, r"\+ ([\d,]+) lea(f|ves)") for part in parts(scene, "folded"))


def assert_clear(scene):
    """No two parts overlap or leave the page, and no edge crosses a part that is not its own."""
    low = np.array([(part.x, part.y) for part in scene.parts])
    high = low + [part.block.size for part in scene.parts]
    assert (low >= 0).all()
    assert (high <= (scene.width, scene.height)).all()
    overlaps = ((low[:, None] < high[None]) & (low[None] < high[:, None])).all(axis=2)
    assert overlaps.sum() == len(scene.parts)
    names = [(part.role, part.node) for part in scene.parts]
    t = np.linspace(0, 1, 20)[:, None]
    for edge in scene.edges:
        start, a, b, c, d, end = map(np.array, edge.points)
        curve = (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d
        points = np.vstack([start + t * (a - start), curve, d + t * (end - d)])[:, None]
        near = np.flatnonzero(((low < points.max(axis=0)) & (points.min(axis=0) < high)).all(1))
        inside = (low[near] + 1.01 < points) & (points < high[near] - 1.01)
        crossed = [names[at] for at in near[inside.all(axis=2).any(axis=0)]]
        assert crossed == [("condition", edge.node)]


@given(MODELS, OPTIONS, st.booleans())
def test_nothing_overlaps(model, options, with_data):
    if with_data:
        X = random_rows(model, 60, 0)
        y = np.arange(60.0) if model.schema.is_regression else [model.schema.classes[0]] * 60
        options = {**options, "X": X, "y": y, "highlight": X.row(0, named=True)}
    assert_clear(plot(model, **options).scene)


@given(MODELS, OPTIONS)
def test_the_counts_drawn_are_the_models(model, options):
    scene = plot(model, **options).scene
    for part in parts(scene, "test", "leaf", "folded"):
        if part.node is not None:
            assert lines(part)[-1] == f"#{part.node}"
            assert rows_drawn(part) == pytest.approx(model.rows[part.node], abs=0.005)
    ends = parts(scene, "leaf", "folded")
    assert sum(map(rows_drawn, ends)) == pytest.approx(model.rows[0], abs=0.005 * len(ends))
    assert len(parts(scene, "leaf")) + leaves_hidden(scene) == (model.nodes.split == LEAF).sum()
    assert len(ends) <= options.get("max_leaves", 60)
    drawn = [edge for edge in scene.edges if edge.node is not None]
    widths = [edge.thickness for edge in sorted(drawn, key=lambda edge: model.rows[edge.node])]
    assert widths == sorted(widths)


@given(st.integers(0, 1000), st.booleans())
def test_a_leaf_shows_its_answer_and_classes_and_an_edge_its_threshold(seed, blend):
    model = random_model(seed, blend=blend)
    nodes, scene = model.nodes, plot(model).scene
    for part in parts(scene, "leaf"):
        counts = nodes.counts[part.node]
        assert lines(part)[0] == model.schema.classes[counts.argmax()]
        bar = [s for _, _, s in part.block.marks if isinstance(s, Box) and s.height == 6]
        shares = {box.fill: box.width / bar[0].width for box in bar[1:]}
        wanted = {CLASS_COLOURS[at]: n / counts.sum() for at, n in enumerate(counts) if n}
        assert shares == pytest.approx(wanted)
    for part in parts(scene, "condition"):
        test = nodes.parent[part.node]
        if nodes.split[test] == THRESHOLD:
            sign, number = lines(part)[0].split(" ", 1)
            assert sign == "≤>"[part.node - nodes.first_child[test]]
            if model.schema.columns[nodes.column[test]].kind == "number":
                assert float(number) == nodes.threshold[test]
        has_blanks = nodes.saw_blank[test] and not blend
        takes_them = part.node == nodes.first_child[test] + nodes.blank_branch[test]
        assert bool({"or blank", "is blank"} & set(lines(part))) == (has_blanks and takes_them)


def test_a_regression_leaf_shows_its_mean_and_spread():
    model = random_model(3, regression=True)
    for part in parts(plot(model).scene, "leaf"):
        _, mean, variance = model.nodes.counts[part.node]
        assert float(lines(part)[0]) == pytest.approx(mean, rel=1e-3)
        assert figure(part, "± (.*)") == pytest.approx(variance**0.5, rel=1e-2)


@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(1, 50)), max_size=60))
def test_tidy_trees_keep_order_centre_parents_and_mirror(growth):
    children, breadths = [[]], [10]
    for where, breadth in growth:
        children[int(where * len(children))].append(len(children))
        children.append([])
        breadths.append(breadth)
    at = centres(children, breadths)
    layer = [0]
    while layer := [child for node in layer for child in children[node]]:
        for one, other in itertools.pairwise(layer):
            assert at[other] - at[one] >= (breadths[one] + breadths[other]) / 2 - 1e-9
    for node, below in enumerate(children):
        assert not below or at[node] == pytest.approx((at[below[0]] + at[below[-1]]) / 2)
    mirrored = centres([below[::-1] for below in children], breadths)
    assert mirrored == pytest.approx([-each for each in at])


@pytest.mark.parametrize("options", [{}, {"full": True}])
def test_500_leaves_with_long_names(options):
    names = [f"{at} is a name that runs to forty letters." for at in range(8)]
    scene = plot(random_model(1, n_leaves=500, names=names), **options).scene
    assert_clear(scene)
    assert len(parts(scene, "leaf")) + leaves_hidden(scene) == 500
    if not options:
        assert scene.width <= SCREEN[0]
        assert scene.height <= SCREEN[1]
        assert f"{leaves_hidden(scene):.0f} of 500 leaves folded" in lines(scene.parts[-1])


def test_a_deep_tree_is_folded_and_can_be_drawn_whole():
    model = chain_model(2000)
    assert plot(model).scene.height <= SCREEN[1]
    whole = ET.fromstring(plot(model, full=True, direction="down").svg)
    assert len(whole.findall("*[@class='leaf']")) == 2001


def test_a_depth_cut_shows_just_the_nodes_above_it():
    model = random_model(5, n_leaves=200)
    for depth in (0, 1, 6):
        drawn = parts(plot(model, max_depth=depth).scene, "test", "leaf", "folded")
        assert {part.node for part in drawn} == set(np.flatnonzero(model.nodes.depth <= depth))


def test_a_test_with_a_thousand_branches_bundles_most_but_not_the_highlighted():
    model = from_dict({"code": {f"c{at}": "ab"[at % 2] for at in range(1000)}})
    scene = plot(model, highlight={"code": "c777"}).scene
    assert_clear(scene)
    named = [lines(part)[0] for part in parts(scene, "condition")]
    assert "c777" in named
    assert named[-1] == f"+{leaves_hidden(scene):.0f} more"
    assert len(named) - 1 + leaves_hidden(scene) == 1000


@given(st.integers(0, 1000), st.booleans())
def test_the_highlight_ends_where_predict_does(seed, blend):
    from gaintree import Tree

    model = random_model(seed, blend=blend, n_leaves=30)
    X = random_rows(model, 1, seed)
    scene = plot(model, highlight=X.row(0, named=True)).scene
    marked = {edge.node for edge in scene.edges if edge.colour == INK}
    assert f"This row → {Tree(model).predict(X)[0]}" in lines(scene.parts[-1])
    node, path = Tree(model).apply(X)[0], set()
    while node:
        path.add(node)
        node = model.nodes.parent[node]
    assert marked == path or (blend and marked > path)


def test_many_classes_are_numbered_in_the_legend_and_the_bars():
    classes = [f"disease {at:02}" for at in range(19)]
    scene = plot(counted({"sign": dict(zip("abcdefghijklmnopqrs", classes, strict=True))})).scene
    key = lines(scene.parts[-1])
    numbers = dict(zip(key[2::2], key[1::2], strict=True))
    assert len(set(numbers.values())) == 19
    assert {lines(part)[0]: lines(part)[-2] for part in parts(scene, "leaf")} == numbers


@pytest.mark.parametrize("sight", ["deuteranomaly", "protanomaly", "tritanomaly"])
@pytest.mark.parametrize("severity", [0, 100])
def test_colour_blind_readers_can_tell_the_classes_apart(sight, severity):
    convert = library("colorspacious").cspace_convert
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in CLASS_COLOURS]) / 255
    eye = {"name": "sRGB1+CVD", "cvd_type": sight, "severity": severity}
    seen = convert(convert(colours, eye, "sRGB1").clip(0, 1), "sRGB1", "CAM02-UCS")
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"direction": "up"}, "direction must be one of"),
        ({"max_depth": -1}, "max_depth"),
        ({"max_leaves": 0}, "max_leaves"),
        ({"max_leaves": 3, "full": True}, "only one"),
        ({"X": [[1]]}, "both X and y"),
        ({"lang": "fr"}, "lang must be"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(ParameterError, match=message):
        plot(chain_model(1), **options)
