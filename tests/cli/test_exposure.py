"""Counts with an exposure, from a file to a model and on to later files."""

import json
import math

import numpy as np
import pytest

import gaintree

CELLS = "zone,claims,years\na,1,10\na,3,30\nb,6,5\nb,18,15\nb,0,0\n"
UNPRUNED = ["--algorithm", "cart", "--prune", "none"]


@pytest.fixture
def model(run):
    assert run("fit", CELLS, "--exposure", "years", *UNPRUNED, "-o", "model.json").status == 0
    return gaintree.load("model.json")


def test_a_leaf_predicts_its_events_over_its_exposure(model):
    assert [column.name for column in model.columns] == ["zone"]
    np.testing.assert_allclose(model.predict([{"zone": "a"}, {"zone": "b"}]), [0.1, 1.2])
    np.testing.assert_allclose(model.model.rows, [60, 40, 20])


def test_a_weight_repeats_both_the_count_and_its_exposure(run):
    table = "zone,n,years,claims\na,3,1,0\na,1,2,1\nb,2,1,4\n"
    run("fit", table, "--exposure", "years", "--weight", "n", *UNPRUNED, "-o", "model.json")
    np.testing.assert_allclose(gaintree.load("model.json").model.nodes.counts[1, :2], [5, 0.2])


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize(("name", "options"), [("years", []), ("t", ["--exposure", "t"])])
def test_a_later_file_is_read_with_its_exposure(run, name, options):
    later = f"{name},zone,claims\n10,a,2\n10,b,12\n"
    found = json.loads(run("evaluate", later, "-m", "model.json", "--format", "json", *options).out)
    assert found["deviance"] == pytest.approx(2 * (2 * math.log(2) - 1) / 20)


def test_gains_are_of_the_poisson_criterion(run):
    [found] = json.loads(run("gains", CELLS, "--exposure", "years", "--format", "json").out)
    gain = 4 * math.log(0.1) + 24 * math.log(1.2) - 28 * math.log(28 / 60)
    assert found["poisson_gain"] == pytest.approx(gain / 60)


def test_steps_and_the_summary_give_the_deviance(run):
    table = "zone,claims,years\na,0,10\na,4,10\nb,20,20\n"
    printed = run("fit", table, "--exposure", "years", *UNPRUNED, "--steps").out
    left, whole = 4 * math.log(2), 4 * math.log(0.4 / 0.6) + 20 * math.log(1 / 0.6)
    assert "24 events, exposure 40: rate 0.6" in printed
    assert f"1/40·Σw·y·ln(y/0.6) = {whole:.4g}/40 = {whole / 40:.4g}" in printed
    assert f"Training deviance: {2 * left / 40:.4g}, {1 - left / whole:.1%} explained" in printed


def test_steps_say_what_a_teacher_of_rates_predicts(run):
    counts = np.random.default_rng(0).poisson(np.linspace(0.2, 4, 200))
    table = "x,years,claims\n" + "".join(f"{x / 7},2,{n}\n" for x, n in enumerate(counts))
    printed = run("fit", table, "--exposure", "years", "--keep", "x", "--steps").out
    assert "y is the logarithm of its rate" in " ".join(printed.split())
    assert f"{counts.sum()} events, exposure 400" in printed


def test_the_report_draws_the_deviance_of_each_size(run, tmp_path):
    table = "x,years,claims\n" + "".join(f"{x},2,{x % 3 + 9 * (x > 9)}\n" for x in range(20))
    assert run("report", table, "--exposure", "years", "--folds", 2, "-o", "page.html").status == 0
    assert ">Deviance (lower is better)</text>" in (tmp_path / "page.html").read_text("utf-8")


def test_a_lone_event_leaves_the_validated_deviance_blank(run):
    table = "zone,claims,years\na,0,1\nb,1,2\nb,0,3\n"
    done = run("evaluate", table, "--exposure", "years", "--format", "json")
    assert json.loads(done.out)["deviance"] is None
    assert "The deviance is infinite, and blank" in done.err


def test_a_few_whole_counts_are_not_taken_for_classes(run):
    run("fit", "x,n\n1,0\n2,1\n3,2\n", "--criterion", "poisson", "-o", "model.json")
    assert gaintree.load("model.json").model.is_rate


@pytest.mark.parametrize(
    ("last_line", "options", "words"),
    [
        ("b,-1,2", "", "'claims' is negative in line 3"),
        ("b,1,-2", "", "'years' is blank, negative or infinite in line 3"),
        ("b,1,", "", "'years' is blank, negative or infinite in line 3"),
        ("b,1,0", "", "'years' is 0 in line 3, yet 'claims' has events"),
        ("b,0,2", "", "needs some events"),
        ("b,many,2", "", "'many'"),
        ("b,1,2", "--algorithm c45", "learns classes only"),
        ("b,1,2", "--task classification", "does not suit --task classification"),
        ("b,1,2", "--criterion squared_error", "does not suit --criterion squared_error"),
        ("b,1,2", "--target years", "so --exposure cannot name it"),
    ],
)
def test_mistakes(run, last_line, options, words):
    table = f"zone,claims,years\na,0,1\n{last_line}\n"
    status, _, notices = run("fit", table, "--exposure", "years", *options.split())
    assert status == 1
    assert words in notices
