"""The gains, calibration and size charts, read back from their shapes."""

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.show.phrases import Phrases
from gaintree.show.picture.performance import calibration_chart, gains_chart, size_chart
from gaintree.show.picture.shapes import Box, Line
from gaintree.show.picture.vector import svg_text

SAY = Phrases()


def table(seed, kind):
    random = np.random.default_rng(seed)
    x, exposure = random.integers(0, 4, 600), random.uniform(0.5, 2, 600)
    y = {
        "classes": random.random(600) < 0.05 + x / 8,
        "numbers": random.gamma(1 + x),
        "rates": random.poisson(exposure * (1 + x)),
    }[kind]
    return pl.DataFrame({"x": x, "y": y} | ({"years": exposure} if kind == "rates" else {}))


def fitted(kind, **options):
    exposure = "years" if kind == "rates" else None
    return gaintree.fit(table(0, kind), target="y", exposure=exposure, **options)


def shapes(scene, kind):
    return [mark for mark in scene.parts[0].block.marks if isinstance(mark[2], kind)]


@pytest.mark.parametrize("kind", ["classes", "numbers", "rates"])
def test_charts_agree_with_the_rows_ranked_one_by_one(kind):
    tree = fitted(kind, algorithm="cart", prune="none").tree
    later = table(1, kind)
    tested = {"New rows": gaintree.evaluate(tree, later).scores}
    for chart, draw in ("gains", gains_chart), ("calibration", calibration_chart):
        assert gaintree.chart(chart, tree, later).svg == svg_text(draw(tree.model, tested, SAY))
    diagonal, *curves = (line for *_, line in shapes(gains_chart(tree.model, tested, SAY), Line))
    (_, height), (width, _) = diagonal.points
    ratios = []
    for rows, curve in zip([table(0, kind), later], curves, strict=False):
        predicted = tree.predict_proba(rows)[:, 1] if kind == "classes" else tree.predict(rows)
        size, y = rows.get_column("years", default=pl.ones(600, eager=True)), rows["y"]
        cuts = sorted(set(predicted), reverse=True)
        tops = [
            [each.filter(predicted >= cut).sum() / each.sum() for each in (size, y)] for cut in cuts
        ]
        drawn = [(x / width, 1 - y / height) for x, y in curve.points]
        np.testing.assert_allclose(drawn, [[0, 0], *tops], atol=1e-9)
        ratios += [
            (cut, y.filter(predicted == cut).sum() / size.filter(predicted == cut).sum())
            for cut in cuts
        ]
    boxes = shapes(calibration_chart(tree.model, tested, SAY), Box)
    dots = np.array([(x + it.radius, y + it.radius) for x, y, it in boxes if it.radius][:8])
    assert np.corrcoef(dots[:, 0], np.array(ratios)[:, 0])[0, 1] == pytest.approx(1)
    assert np.corrcoef(dots[:, 1], np.array(ratios)[:, 1])[0, 1] == pytest.approx(-1)


def test_the_size_chart_marks_the_tree_that_was_kept():
    fit = fitted("classes")
    path = fit.pruning_path
    kept = f"Kept: {fit.tree.n_leaves} leaves, {path.log_losses[path.chosen]:.4g}"
    assert kept in size_chart(fit.tree.model, path, SAY).text
    with pytest.raises(gaintree.ParameterError, match="cannot replay edits"):
        fit.cut(0).chart("gains")


def test_there_are_no_gains_of_negative_numbers_or_of_classes_with_no_event():
    rows = table(0, "numbers")
    for target in pl.col("y") - 3, pl.col("x").cast(str) + "!":
        model = gaintree.fit(rows.with_columns(y=target), target="y", algorithm="cart").tree.model
        assert gains_chart(model, {}, SAY) is None
