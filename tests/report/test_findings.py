"""What a report says at its top, against figures worked out here."""

import html
import io
import re

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.cli import main
from gaintree.errors import ParameterError
from gaintree.show.segments.text import findings
from tests.support import EXAMPLES


def words(path, part="findings"):
    section = re.search(rf'<section id="{part}".*?</section>', path.read_text("utf-8"), re.DOTALL)[
        0
    ]
    section = re.sub(r"</?(a|b|button)\b[^>]*>", "", section)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", section)).split())


def plans(**bad_of_rows):
    """A table in which each plan has so many bad rows, of so many."""
    rows = [
        (plan, "bad" if at < bad else "good")
        for plan, (bad, total) in bad_of_rows.items()
        for at in range(total)
    ]
    return pl.DataFrame(rows, ["plan", "y"], orient="row")


TRAINING = plans(a=(60, 100), b=(15, 150), c=(5, 250))


@pytest.fixture
def said(tmp_path):
    def report(table, test=None, **options):
        fit = gaintree.fit(table, **{"algorithm": "id3"} | options)
        fit.report(tmp_path / "page.html", test=test, folds=2)
        return words(tmp_path / "page.html")

    return report


def test_the_findings_give_the_base_rate_the_segments_and_how_they_held(said):
    found = said(TRAINING, plans(a=(28, 50), b=(8, 75), c=(4, 125)))
    assert "how likely y is to be bad. In training, that was so in 16% of rows: 80 of 500" in found
    assert "20% of the rows held 75% of all cases of y = bad. They are in segment #1." in found
    assert "60% #1 rate of bad? 100 rows, 20% of all cases: 60 lift: 3.75 plan = a" in found
    assert "In test data: 56% of 50 rows" in found
    assert "20% of rows that it ranked highest held 70% of" in found
    assert "right for 86.4% of rows; always answering good gives 84%" in found
    assert "No segment moved" in found
    assert "Take care" not in found


def test_drift_and_a_useless_tree_are_warned_of(said):
    found = said(TRAINING, plans(a=(30, 300), b=(5, 50), c=(0, 2)))
    assert "has moved by more than chance in segment #1." in found
    assert "segment #3 was 50% of training, and is 0.57% of test data" in found
    assert "no better than guessing (test data)" in found


def test_a_small_tables_chance_shift_is_drift_neither_here_nor_in_segments(said):
    tree = gaintree.fit(TRAINING, algorithm="id3").tree
    few = plans(a=(4, 7), b=(0, 4), c=(0, 9))
    for later, verdict in [(few, "within chance"), (pl.concat([few] * 20), "some shift")]:
        segments = tree.segments(later)
        assert segments["psi"].sum() > 0.1
        assert verdict in findings(tree.model, segments)[0]
        assert ("mix of rows has changed" in said(TRAINING, later)) == (later is not few)


def test_class_weights_leave_the_sentences_to_the_counts(said, tmp_path):
    found = said(TRAINING, TRAINING, class_weight="balanced")
    assert "so in 16% of rows" in found
    assert "88.7% #1 weighted rate of bad" in found
    assert "88.7% 3.75 60 100 20% 60% 60%" in words(tmp_path / "page.html", "segments")


def test_numbers_rates_and_many_classes(said):
    table = pl.DataFrame(
        {"x": list("aaab") * 10, "y": [10_000.5, 10_000.5, 10_000.5, 50_000.5] * 10}
    )
    found = said(
        table, table.with_columns(y=pl.col("y") + 100), algorithm="cart", task="regression"
    )
    assert "25% of the rows had a mean y of 50,000" in found
    assert "There, the mean was 20,100." in found
    assert "off by 100 on average; guessing those rows' own mean is off by 15,000" in found
    found = said(table, table.with_columns(y=pl.col("y") * 3), algorithm="cart", task="regression")
    assert "missed by more than the rows' own average would (test data)" in found
    table = pl.DataFrame({"x": list("aaaab") * 10, "years": 2, "n": [1, 1, 1, 1, 12] * 10})
    found = said(table, table.with_columns(years=4), algorithm="cart", exposure="years")
    assert "There, the rate was 0.8." in found
    assert "the rate was 1.6: 160 in an exposure of 100" in found
    assert "20% of the exposure held 75% of all n" in found
    found = said(EXAMPLES / "lenses.csv")
    assert "3 classes. The commonest is no lenses, with 62.5%" in found


def test_equal_segments_come_largest_first_and_a_coded_event_is_named(said):
    table = plans(a=(2, 2), b=(9, 9), c=(0, 30)).with_columns(y=(pl.col("y") == "bad").cast(int))
    assert "100% #2 rate of y = 1? 9 rows" in said(table).partition("matter most ")[2][:40]


def test_the_findings_say_what_steers_the_tree(said):
    table = pl.DataFrame({"debt": [1, 2, 3, 4] * 10, "y": ["good", "good", "good", "bad"] * 10})
    found = said(table, algorithm="cart", increasing="debt", costs={"bad": 1})
    assert "The prediction of bad never falls as these rise: debt." in found


def test_a_tree_of_one_leaf_says_that_nothing_held(said):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"x": random.random(200), "y": random.choice(["a", "a", "b"], 200)})
    found = said(table, algorithm="auto")
    assert found.startswith("No segments were found No split held up.")
    assert "--prune none" in found
    assert "stands out" not in found


def test_a_later_table_may_lack_the_target_or_the_weight(said):
    counted = TRAINING.group_by("plan", "y", maintain_order=True).len()
    options = {"target": "y", "weight": "len"}
    assert "on the 500 rows of test data" in said(counted, counted, **options)
    assert "on the 6 rows of test data" in said(counted, counted.drop("len"), **options)
    assert "by cross-validation" in said(TRAINING, TRAINING.drop("y"))


def test_no_cell_of_the_later_table_is_in_the_page(write, tmp_path):
    later = pl.concat([TRAINING, pl.DataFrame({"plan": "Secret plan", "y": ["Secret"] * 900})])
    later.with_columns(name=pl.lit("Secret")).write_csv(tmp_path / "later.csv")
    page = write(TRAINING, "-a", "id3", "--test", str(tmp_path / "later.csv")).read_text("utf-8")
    assert "secret" not in page.lower()
    assert "(new class 1)" in page


def test_the_later_file_is_read_with_the_options_of_the_first(tmp_path):
    for name in ("first.csv", "later.csv"):
        TRAINING.write_csv(tmp_path / name, include_header=False)
    fit = gaintree.fit(tmp_path / "first.csv", names=["plan", "y"], header=False)
    fit.report(tmp_path / "page.html", test=tmp_path / "later.csv", folds=2)
    assert "on the 500 rows of later.csv" in words(tmp_path / "page.html")


def test_a_later_table_is_read_once_so_it_may_be_piped(write, monkeypatch, caplog):
    piped = io.BytesIO(b"Second quarter\n" + TRAINING.write_csv().encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    page = write(TRAINING, "-a", "id3", "--test", "-")
    assert "on the 500 rows of standard input" in words(page)
    assert "standard input: Skipped" in words(page, "data")
    assert sum("Skipped" in each for each in caplog.messages) == 1
    assert main(["report", "-", "--test", "-", "-o", str(page)]) == 1


def test_a_saved_tree_takes_piped_rows_with_their_own_names(tmp_path, monkeypatch):
    page, model = tmp_path / "page.html", tmp_path / "model.json"
    gaintree.fit(TRAINING, algorithm="id3").tree.save(model)
    piped = io.BytesIO(b"plan,outcome,n\na,bad,30\na,good,10\nc,good,60\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    options = ["-m", str(model), "-t", "outcome", "--weight", "n", "-o", str(page)]
    assert main(["report", "-", *options]) == 0
    assert "100 rows of standard input, which it may have learned from" in words(page)
    assert "right for 90% of rows" in words(page)


def test_a_title_and_labels_reach_the_whole_page(write):
    labels = ["--label", "plan=Tariff", "--class-label", "bad=Default", "--title", "<Q3>"]
    path = write(TRAINING, "-a", "id3", *labels)
    assert "<h1>&lt;Q3&gt;</h1>" in path.read_text("utf-8")
    for part in ("findings", "segments", "tree"):
        assert "Tariff" in words(path, part)
    for part in ("findings", "segments", "charts", "scores"):
        assert "Default" in words(path, part)
        assert "bad" not in words(path, part)


def test_the_scores_are_those_of_evaluate(pages):
    found = gaintree.fit(EXAMPLES / "lenses.csv", algorithm="id3").evaluate(2).to_dict()
    matrix = re.search(r'id="confusion".*?</table>', pages("lenses").read_text("utf-8"), re.DOTALL)[
        0
    ]
    assert (
        list(map(float, re.findall(r">(\d+)</td>", matrix)))
        == np.ravel(found["confusion"]).tolist()
    )


def test_a_saved_or_edited_tree_is_never_cross_validated(tmp_path):
    page, model, table = (tmp_path / name for name in ("page.html", "model.json", "table.csv"))
    TRAINING.write_csv(table)
    fit = gaintree.fit(table, algorithm="cart", max_depth=1).split(0, "plan", at="c")
    fit.tree.save(model)
    command = list(map(str, ["report", table, "--model", model, "-o", page]))
    assert main(command) == 0
    assert "edited by hand at #0" in words(page)
    assert "500 rows of table.csv, which it may have learned from" in words(page)
    assert "cross-validation" not in page.read_text("utf-8").lower()
    assert main([*command, "--test", str(table)]) == 0
    assert "may have learned" not in words(page)
    plans(a=(1, 5), z=(1, 4)).write_csv(table)
    assert main(command) == 0
    assert "80 of 500" in words(page)
    assert "9 rows of table.csv, which it may have learned from" in words(page)
    assert main([*command, "--max-depth", "2"]) == 1
    with pytest.raises(ParameterError, match="cannot be cross-validated"):
        fit.report(page, folds=3)
