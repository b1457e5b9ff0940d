"""The report in a real browser."""

import datetime as dt
from importlib.resources import files
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.data.reading.scoring import parse_cell
from gaintree.show import report
from gaintree.show.report.fields import field_of
from gaintree.show.wording import answer_text
from gaintree.tree.conditions import label_text
from tests.report.support import OVERFLOWING, PRINTED, check_printout
from tests.support import AWKWARD_NAMES, library
from tests.trees import random_rows


def expect(locator):
    return library("playwright.sync_api").expect(locator)


ENTER_ROWS = """rows => rows.map(row => {
    document.body.hidden = true;  // or most of the time goes on laying out each row's path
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


def every_kind(*, regression, n=250):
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
    ("options", "regression"),
    [
        *(({"algorithm": each}, False) for each in ("auto", "id3", "c45")),
        ({"algorithm": "c45", "costs": {"low": 4, "top": 2}}, False),
        ({"algorithm": "cart"}, True),
    ],
)
def test_the_form_answers_as_predict_does(visit, tmp_path, options, regression):
    fit = gaintree.fit(every_kind(regression=regression), prune=None, max_depth=7, **options)
    fit.report(tmp_path / "report.html", folds=2)
    page, tree = visit(tmp_path / "report.html"), fit.tree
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
    assert page.inner_text("#node-2").splitlines() == [
        "#2",
        "bad",
        "bad 8% · lift 1.78",
        "8 of 100",
    ]
    assert "bad 4.5% · lift 1.00" in page.inner_text("#node-0")
    assert "above 5%" in page.inner_text(".note")
    cells = page.locator("#rule-rows tr").first.locator("td").all_inner_texts()
    assert "|".join(map(str.strip, cells)) == "#2|x = b|bad|8%|1.78|8|100|50%"


def test_a_row_lights_its_path_until_the_form_is_cleared(pages, visit):
    page = visit(pages("lenses"))
    page.get_by_label("tearRate").select_option(label="reduced")
    assert page.locator(".card.lit > b").all_inner_texts() == ["tearRate", "no lenses"]
    page.get_by_label("tearRate").select_option(label="(any other value)")
    assert "has no branch for this value" in page.inner_text("#outcome")
    page.get_by_role("button", name="Clear").click()
    assert page.locator(".lit").count() == 0


def test_a_field_is_read_in_its_notation_or_marked(write, visit):
    table = pl.DataFrame({"rate": ["5%", "9%"] * 9, "y": ["a", "b"] * 9})
    page = visit(write(table, "-a", "cart", "--prune", "none"))
    field = page.get_by_label("rate", exact=True)
    for text, answer in [("6%", "a"), ("0.08", "b"), ("6", ""), ("6,5%", ""), ("2e", "")]:
        field.fill(text)
        assert page.inner_text("#answer") == answer
        assert field.get_attribute("aria-invalid") == str(not answer).lower()
    assert "rate cannot be read. Write a number such as 12.5%." in page.inner_text("#outcome")
    field.fill("0.06")
    field.hover()
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, 100)
    page.wait_for_function("top => scrollY > top", arg=top)
    assert field.input_value() == "0.06"
    field.fill("")
    assert "rate is blank. Training had no blanks here" in page.inner_text("#outcome")


NOTATIONS = {
    "12.5": ["41.36", "-3", "1e3", ".5", "1,234.5", "1.234"],
    "12": ["12", "1.5"],
    "1.234,5": ["41,36", "1.234", "1.234,5", "-0,5"],
    "1.234.000": ["1.200", "1200"],
    "$1,234.50": ["$1,200", "1200", "-$5"],
    "12,5 €": ["41,36 €", "41,36"],
    "12.5%": ["7%", "0.07", "120 %", "0"],
    "125.5K": ["125K", "1.5M", "125000"],
    "12.5 kg": ["7 kg", "7"],
    "1:30": ["09:30", "9:30:15"],
}


def test_a_typed_number_is_the_one_that_predict_reads(tabs, tmp_path):
    pieces = ["", "-", "$", "€"], ["7", "41,36", "1,234", "1.234", "0.5", "1 000", "007", "999"]
    odd = [*map("".join, product(*pieces, ["", "%", "K", " kg", "e2"])), "1e999", "1.2.3", "9:75"]
    script, (page, _) = (files(report) / "assets" / "row.js").read_text("utf-8"), tabs("desktop")
    read = f"""([column, texts]) => {{ {script}
        return texts.map(value => cellOf({{value, validity: {{}}}}, column)); }}"""
    for sample, usual in NOTATIONS.items():
        cells = [sample.replace("1", f"{at + 1}", 1) for at in range(24)]
        table = pl.DataFrame({"x": cells, "y": ["a"] * 12 + ["b"] * 12})
        table.write_csv(path := tmp_path / "table.csv")
        model = gaintree.fit(path, algorithm="cart", prune=None, missing="-999").tree.model
        texts = [*usual, *odd]
        numbers = page.evaluate(read, [field_of(model, 0, "en"), texts])
        assert None not in numbers[: len(usual)], sample
        for text, number in zip(texts, numbers, strict=True):
            if number is not None:
                cell = parse_cell(model.schema.columns[0], text)
                cell = cell.total_seconds() if isinstance(cell, dt.timedelta) else cell
                assert cell == (None if np.isnan(number) else number), (sample, text)


def test_folding_and_selecting_by_mouse_and_keyboard(pages, visit):
    page = visit(pages("lenses"))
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
    assert page.locator("[aria-selected] small").all_inner_texts() == ["#2"]
    page.dblclick("#node-0 > b")
    assert cards.count() == 1


def test_panning_and_zooming(pages, visit):
    page = visit(pages("lenses"))
    page.evaluate("document.querySelector('.explorer').scrollIntoView()")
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


def test_segments_filter_and_sort_by_any_figure(pages, visit):
    page = visit(pages("lenses"))

    def column(at):
        return page.locator(f"#rule-rows tr:visible td:nth-child({at})").all_inner_texts()

    for at, name in [(4, "headline"), (5, "lift"), (6, "events"), (7, "rows"), (8, "share")]:
        for is_falling in (True, False):
            page.dispatch_event(f"[data-sort='{name}']", "click")
            figures = [float(each.strip().rstrip("%")) for each in column(at)]
            assert figures == sorted(figures, reverse=is_falling)
    page.select_option("#wanted", label="no lenses")
    assert set(column(3)) == {"no lenses"}
    page.fill("#least", "12")
    assert column(2) == ["tearRate = reduced"]
    page.fill("#filter", "NORMAL")
    assert page.inner_text("#rule-count") == "0 of 9 segments"


def test_the_address_names_the_node_and_back_returns(pages, visit):
    page = visit(pages("lenses"), "#node=3")
    selected = page.locator(".card[aria-selected=true]")
    expect(selected).to_have_id("node-3")
    expect(selected).to_be_in_viewport()
    page.click("#node-1 > b")
    assert page.url.endswith("#node=1")
    for _ in range(2):
        page.click("#rule-rows [href='#node=2']")
        expect(selected).to_have_id("node-2")
        expect(selected).to_be_in_viewport()
    for node in ("node-1", "node-3"):
        page.go_back()
        expect(selected).to_have_id(node)


def test_a_leaf_has_one_headline_and_a_term_opens_by_keyboard(pages, visit):
    page = visit(pages("churn"))
    headline = page.locator(".leading .headline b").first.inner_text()
    page.locator(".leading a").first.click()
    expect(page.locator("#node .headline b")).to_have_text(headline)
    assert page.inner_text("#node").count("%") == 1
    page.locator(".leading .term").first.press("Enter")
    assert page.inner_text(":popover-open").startswith("Lift is")
    page.keyboard.press("Escape")
    assert not page.locator(":popover-open").count()


@pytest.mark.parametrize("visit", ["phone"], indirect=True)
@pytest.mark.parametrize("name", ["churn", "soybean"])
def test_on_a_phone_nothing_runs_off_and_a_swipe_scrolls_past_the_tree(pages, visit, name):
    page = visit(pages(name))
    assert page.evaluate(OVERFLOWING) == []
    page.locator("#findings .term").first.tap()
    expect(page.locator(":popover-open")).to_be_in_viewport(ratio=1)
    assert page.inner_text("#hint").startswith("Swipe")
    page.tap("#node-1 > b")
    assert page.url.endswith("#node=1")
    box, top = page.locator("#node-1").bounding_box(), page.evaluate("scrollY")
    session = page.context.new_cdp_session(page)

    def swipe(across, down):
        x, y = box["x"] + 20, box["y"] + 20
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
            points = [{"x": x + across * step, "y": y + down * step}] * (kind != "touchEnd")
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe(20, 0)
    assert page.locator("#node-1").bounding_box()["x"] > box["x"] + 40
    swipe(0, -30)
    page.wait_for_function("top => scrollY > top + 40", arg=top)


@pytest.mark.parametrize(("name", "paper"), [("churn", "Letter"), ("soybean", "A4")])
def test_the_printout_is_whole(pages, visit, tmp_path, name, paper):
    page = visit(pages(name))
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    check_printout(tmp_path / "report.pdf", page.evaluate(PRINTED))


def test_awkward_names_stay_text(write, visit):
    names = [*AWKWARD_NAMES, "<img src=x>", "<!--<script>", "{{7*7}}", "{n}", '"><b>', "__proto__"]
    table = pl.DataFrame({"</script><img src=x>": names * 3, "</title><img>": names[::-1] * 3})
    page = visit(write(table, "-a", "id3"))
    page.click("#fit")
    page.click("#segments [data-sort=answer]")
    expected = sorted(map(label_text, names))
    for place in (
        ".condition",
        ".card.leaf > b",
        "#confusion tbody th",
        "td.answer",
        "#fields option",
    ):
        assert all(each in "".join(page.locator(place).all_text_contents()) for each in expected)
    assert "</script><img src=x>" in page.inner_text("#step")
    assert page.title().startswith("Predicting </title><img>")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_large_tree_opens_readably_and_draws_only_what_is_in_view(write, visit):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"a": random.random(4_000), "y": random.choice(list("pqr"), 4_000)})
    options = ["-a", "cart", "--prune", "none", "--max-leaf-nodes", "1200"]
    page = visit(write(table.with_columns(b=random.random(4_000)), "-t", "y", *options))
    assert page.inner_text("#rule-count") == "16 of 1,200 segments"
    assert page.locator("#node-0").bounding_box()["height"] > 45
    page.click("#unfold-all")
    page.dblclick("[data-sort=share]")
    page.locator("#rule-rows a").first.click()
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
    assert page.locator(".card > b").all_inner_texts() == [str(y[0])]
    assert "这棵树没有划分" in page.inner_text(".warning")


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


def test_another_value_of_a_binary_column_is_said_to_be_so(visit, write):
    page = visit(write(pl.DataFrame({"flag": [0, 1] * 20, "y": ["no", "yes"] * 20}), "-a", "cart"))
    page.fill("#field-0", "2")
    assert "This value is taken as flag = 1." in page.inner_text("#reasons")
