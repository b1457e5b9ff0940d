"""The report in a real browser."""

import datetime as dt
import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.cli import main
from gaintree.show.wording import answer_text
from gaintree.tree.conditions import label_text
from tests.support import AWKWARD_NAMES, EXAMPLES
from tests.trees import random_rows

LENSES = EXAMPLES / "lenses.csv"

ENTER_ROWS = """rows => rows.map(row => {
    for (const label of document.querySelectorAll("#fields label")) {
        const [field, text] = [label.control, row[label.textContent]];
        const options = [...(field.options ?? [])];
        const option = options.find(each => each.text === text) ?? options.at(-1);
        field.value = text === null ? "" : (option?.value ?? text);
    }
    document.getElementById("row").dispatchEvent(new Event("input"));
    const answer = document.getElementById("answer");
    return [answer.textContent, JSON.parse(answer.dataset.values)];
})"""
BOXES = """() => [...document.querySelectorAll(".card, .condition")]
    .map(each => each.getBoundingClientRect().toJSON())"""


def every_kind(*, regression, n=400):
    random = np.random.default_rng(0)
    x, day, second, grade, word, flag = (
        random.normal(size=n),
        *(random.integers(top, size=n) for top in (900, 10**7, 4, 6, 2)),
    )
    y = x + day / 300 + second / 3e6 + grade % 2 + word % 3 + flag + random.normal(size=n) / 2
    start = dt.datetime(1969, 11, 1)  # noqa: DTZ001
    table = pl.DataFrame(
        {
            "x": x,
            "day": [start.date() + dt.timedelta(int(each)) for each in day],
            "moment": [start + dt.timedelta(seconds=int(each)) for each in second],
            "grade": grade,
            "word": [f"w{each}" for each in word],
            "flag": np.array(["off", "on"])[flag],
        }
    )
    blanked = [column.scatter(random.choice(n, n // 10), None) for column in table]
    classes = np.array(["low", "mid", "top"])[np.digitize(y, [4, 6])]
    return pl.DataFrame(blanked).with_columns(y=y if regression else classes)


def typed(value):
    if isinstance(value, dt.datetime):
        return value.isoformat(timespec="milliseconds")
    return None if value is None else str(value)


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
@pytest.mark.parametrize(
    ("algorithm", "regression"),
    [
        *((each, False) for each in ("auto", "id3", "c45", "c45 --costs low=4,top=2", "cart")),
        ("auto", True),
        ("cart", True),
    ],
)
def test_the_form_answers_as_predict_does(write, visit, tmp_path, algorithm, regression):
    options = ["-a", *algorithm.split(), "--prune", "none", "--max-depth", "7"]
    page = visit(write(every_kind(regression=regression), *options))
    main(["fit", str(tmp_path / "table.csv"), *options, "-o", str(tmp_path / "model.json")])
    tree = gaintree.load(tmp_path / "model.json")
    assert {column.kind for column in tree.model.schema.columns} >= {"date", "datetime"}
    rows = random_rows(tree.model, 60, seed=0).with_columns(pl.col("moment").dt.truncate("1ms"))
    texts = [{name: typed(cell) for name, cell in row.items()} for row in rows.to_dicts()]
    answers, values = zip(*page.evaluate(ENTER_ROWS, texts), strict=True)
    predicted = tree.predict(rows)
    assert list(answers) == [answer_text(tree.model, each) for each in predicted]
    expected = predicted[:, None] if regression else tree.predict_proba(rows)
    assert np.array(values) == pytest.approx(expected, abs=1e-12)


def test_the_page_leads_with_the_events_rate(write, visit):
    table = pl.DataFrame({"x": list("aabb"), "n": [1, 99, 8, 92], "y": ["bad", "good"] * 2})
    page = visit(write(table, "-a", "id3", "--weight", "n", "--costs", "bad=19"))
    assert page.inner_text("#node-2").splitlines() == ["bad", "bad 8% · lift 1.78", "8 of 100"]
    assert "bad 4.5% · lift 1.00" in page.inner_text("#node-0")
    assert "4.5% 9 of 200" in page.inner_text(".tiles")
    assert "above 5%" in page.inner_text(".note")
    page.click("[data-sort=rate]")
    cells = page.locator("#rule-rows tr").first.locator("td").all_inner_texts()
    assert cells[1:] == ["x = b", "bad", "bad 8%", "8", "100", "1.78", "50%"]


def test_a_row_lights_its_path_until_the_form_is_cleared(write, visit):
    page = visit(write(LENSES, "-a", "id3"))
    page.get_by_label("tearRate").select_option(label="reduced")
    assert page.locator(".card.lit > b").all_inner_texts() == ["tearRate", "no lenses"]
    page.get_by_label("tearRate").select_option(label="(any other value)")
    assert "has no branch for this value" in page.inner_text("#outcome")
    page.get_by_role("button", name="Clear").click()
    assert page.locator(".lit").count() == 0


def test_a_half_typed_number_gets_no_answer(write, visit):
    page = visit(write(pl.DataFrame({"x": [0.5, 2.5] * 9, "y": ["a", "b"] * 9})))
    page.get_by_label("x", exact=True).press_sequentially("2e")
    assert page.inner_text("#outcome").strip() == "Finish or clear x."


def test_folding_and_selecting_by_mouse_and_keyboard(write, visit):
    page = visit(write(LENSES, "-a", "id3"))
    cards = page.locator(".card")
    assert cards.count() == 15
    page.click("#node-3 > b")
    assert page.inner_text("#step h4") == "Node 3: tearRate = normal and astigmatic = no"
    page.click("#node-1 .toggle")
    assert cards.count() == 3
    assert page.get_attribute("#node-1", "aria-selected") == "true"
    page.keyboard.press("Enter")
    assert cards.count() == 15
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#node h3") == "Answers no lenses"
    page.dblclick("#node-0 > b")
    assert cards.count() == 1


def test_panning_and_zooming(write, visit):
    page = visit(write(LENSES, "-a", "id3"))
    before = page.locator("#node-0").bounding_box()
    page.mouse.move(100, 300)
    page.mouse.down()
    page.mouse.move(160, 340, steps=4)
    page.mouse.up()
    assert page.locator("#node-0").bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=0.1)
    page.get_by_label("Zoom in").click()
    assert page.locator("#node-0").bounding_box()["width"] == pytest.approx(1.25 * before["width"])
    page.keyboard.down("Control")
    page.mouse.move(100, 300)
    page.mouse.wheel(0, 100)
    page.wait_for_function(
        "width => document.getElementById('node-0').getBoundingClientRect().width < width",
        arg=1.2 * before["width"],
    )
    page.keyboard.up("Control")
    page.click("#fit")
    assert page.locator("#node-0").bounding_box() == pytest.approx(before)


def test_rules_filter_sort_and_lead_to_their_leaf(write, visit):
    page = visit(write(LENSES, "-a", "id3"))
    page.click("[data-sort=rows]")
    page.locator("#rule-rows button").first.click()
    assert "tearRate = reduced" in page.inner_text("#step h4")
    page.fill("#filter", "HARD")
    assert page.inner_text("#rule-count") == "2 of 2 rules"


def test_scores_are_those_of_evaluate(write, visit, capsys):
    page = visit(write(LENSES))
    main(["evaluate", str(LENSES), "--folds", "2", "--format", "json"])
    confusion = json.loads(capsys.readouterr().out)["confusion"]
    shown = page.locator("#confusion td").all_inner_texts()
    assert list(map(float, shown)) == np.ravel(confusion).tolist()
    assert page.locator("#curve circle.chosen").count() == 1
    assert page.locator("#importances i").count() > 0


def test_awkward_names_stay_text(write, visit):
    names = [*AWKWARD_NAMES, "<img src=x>", "<!--<script>", "{{7*7}}", "{n}", '"><b>', "__proto__"]
    table = pl.DataFrame({"</script><img src=x>": names * 3, "</title><img>": names[::-1] * 3})
    page = visit(write(table, "-a", "id3"))
    page.click("#fit")
    expected = sorted(map(label_text, names))
    for place in (".condition", ".card.leaf > b", "#confusion tbody th", "#fields option"):
        assert all(each in "".join(page.locator(place).all_text_contents()) for each in expected)
    assert "</script><img src=x>" in page.inner_text("#step")
    assert page.title().startswith("Predicting </title><img>")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_large_tree_opens_readably_and_draws_only_what_is_in_view(write, visit):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"a": random.random(16_000), "y": random.choice(list("pqr"), 16_000)})
    options = ["-a", "cart", "--prune", "none", "--max-leaf-nodes", "5000"]
    page = visit(write(table.with_columns(b=random.random(16_000)), "-t", "y", *options))
    assert "5,000" in page.inner_text(".tiles")
    assert page.locator("#node-0").bounding_box()["height"] > 45
    page.click("#unfold-all")
    page.click("[data-sort=confidence]")
    page.locator("#rule-rows button").last.click()
    assert "300 nodes with the most rows" in page.inner_text("#step")
    assert page.locator(".card[aria-selected=true]").is_visible()
    page.click("#zoom-out", click_count=3)
    boxes = page.evaluate(BOXES)
    assert 10 < len(boxes) < 1500
    for one, other in combinations(boxes, 2):
        apart_across = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert apart_across or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]


@pytest.mark.parametrize("y", [["a"], [0.5], ["a", "a", "b"], [0.5, 0.5]])
def test_a_bare_root_has_a_page(write, visit, y):
    page = visit(write(pl.DataFrame({"x": [3] * len(y), "y": y}), "--header", "--lang", "zh"))
    assert page.locator(".card").count() == 1
    assert page.inner_text("#answer") == str(y[0])
    assert page.inner_text("#rules h2") == "规则"


def test_of_many_classes_the_form_has_the_answer_and_the_likeliest(visit, tmp_path):
    x = np.random.default_rng(0).random(1200)
    table = pl.DataFrame({"x": x, "y": [f"c{at:02}" for at in (40 * x).astype(int)]})
    fit = gaintree.fit(table, target="y", max_depth=3)
    fit.report(tmp_path / "report.html", folds=2)
    rows = table[:20]
    page = visit(tmp_path / "report.html")
    answers, values = zip(
        *page.evaluate(ENTER_ROWS, [{"x": str(each)} for each in rows["x"]]), strict=True
    )
    assert list(answers) == fit.tree.predict(rows).tolist()
    assert np.count_nonzero(values, axis=1).max() == 10
    assert np.sort(values)[:, -10:] == pytest.approx(np.sort(fit.tree.predict_proba(rows))[:, -10:])
