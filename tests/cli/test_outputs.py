"""Where `-o` writes, and what a signal or a closed stream leaves behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gaintree
from gaintree.tree.storage import save
from tests.support import EXAMPLES
from tests.trees import chain_model

WRITERS = {
    "fit t.csv": "{",
    "predict m.json t.csv": "编号,",
    "report t.csv --folds 2": "<!doctype html",
    "plot m.json --data t.csv": "<",
    "export m.json --format octave": "function",
}


@pytest.fixture(autouse=True)
def files(run):
    shutil.copy(EXAMPLES / "watermelon.csv", "t.csv")
    run("fit", "t.csv", "-a", "id3", "-o", "m.json")


@pytest.mark.parametrize("way", ["out/../{}", "link/../{}", "out/../soft.svg", "out/../hard.svg"])
@pytest.mark.parametrize(
    ("command", "source"),
    [(each, name) for each in WRITERS for name in ("t.csv", "m.json") if name in each],
)
def test_no_way_to_an_input_replaces_it(run, command, source, way):
    # The suffix lets plot get as far as the check.
    kept = Path(source).rename("in.svg")
    before = kept.read_bytes()
    Path("link").symlink_to("nowhere")
    Path("soft.svg").symlink_to(kept)
    Path("hard.svg").hardlink_to(kept)
    status, _, err = run(*command.replace(source, "in.svg").split(), "-o", way.format(kept))
    assert (status, "is an input" in err, kept.read_bytes()) == (1, True, before)


def test_a_home_folder_in_quotes_is_an_input_too(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "is an input" in run("fit", "~/t.csv", "-o", "t.csv").err


@pytest.mark.parametrize("data", ["parts", "parts/*.parquet", "p*"])
def test_a_part_of_a_spread_table_is_an_input(run, data):
    Path("parts").mkdir()
    Path("parts/0.parquet").touch()
    assert "is an input" in run("fit", data, "--scheduler", "local", "-o", "parts/0.parquet").err


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
@pytest.mark.parametrize(("command", "start"), WRITERS.items())
def test_standard_output_gets_the_result_alone(run, command, start, name):
    status, out, _ = run(*command.split(), "-o", name)
    assert status == 0
    assert out.removeprefix("\ufeff").lower().startswith(start)
    assert sorted(os.listdir()) == ["m.json", "t.csv"]  # noqa: PTH208


def test_the_printout_makes_way_for_the_model(run):
    _, out, err = run("fit", "t.csv", "-a", "id3", "-o", "-")
    assert json.loads(out) == json.loads(Path("m.json").read_bytes())
    assert str(gaintree.load("m.json")) in err


@pytest.mark.parametrize(
    "line",
    [
        "fit t.csv -o /dev/stdout >> log",
        "fit t.csv -o /dev/fd/3 3>> log",
        "predict m.json t.csv -o link >> log",
    ],
)
def test_a_log_is_added_to(shell, line):
    assert shell(f"echo first > log; ln -s /dev/stdout link; gaintree {line}").status == 0
    assert Path("log").read_text("utf-8").startswith(("first\n{", "first\n编号"))


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_the_model_is_saved_with_streams_closed(shell, closing):
    status, _, err = shell(f"gaintree fit t.csv -a id3 -o new.json {closing}")
    assert (status, "Traceback" in err) == (0, False)
    assert Path("new.json").read_bytes() == Path("m.json").read_bytes()


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_the_model_is_saved_with_a_broken_pipe(stream):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "gaintree", "fit", "t.csv", "-a", "id3", "-o", "new.json"],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writing},
        check=False,
    )
    os.close(writing)
    assert (done.returncode, b"Error" in (done.stderr or b"")) == (0, False)
    assert Path("new.json").read_bytes() == Path("m.json").read_bytes()


def signalled_while_writing(name, code):
    """The exit status of a program that gets a signal when its draft is full."""
    script = (
        "import os, signal, sys, gaintree, gaintree.cli\n"
        f"os.fsync = lambda _: os.kill(os.getpid(), signal.{name})\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
    )
    return subprocess.run([sys.executable, "-c", script + code], check=False).returncode


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("SIGTERM", "gaintree.cli.main('predict m.json t.csv -o old'.split())"),
        ("SIGHUP", "gaintree.load('m.json').save('old')"),
    ],
)
def test_a_signal_ends_the_process_and_leaves_no_draft(name, code):
    Path("old").write_text("as it was")
    assert signalled_while_writing(name, code) == -signal.Signals[name]
    assert sorted(os.listdir()) == ["m.json", "old", "t.csv"]  # noqa: PTH208
    assert Path("old").read_text() == "as it was"


def test_a_programs_own_handler_is_left_to_it():
    code = (
        "heard = []; signal.signal(signal.SIGTERM, lambda *_: heard.append(1))\n"
        "gaintree.load('m.json').save('new.json')\n"
        "sys.exit(heard != [1] or signal.getsignal(signal.SIGHUP) != signal.SIG_DFL)"
    )
    assert signalled_while_writing("SIGTERM", code) == 0
    assert Path("new.json").read_bytes() == Path("m.json").read_bytes()


def test_any_thread_can_save():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gaintree.load("m.json").save, "new.json").result()
    assert Path("new.json").read_bytes() == Path("m.json").read_bytes()


def test_a_deep_tree_prints_in_memory_that_grows_with_its_nodes(run):
    save(chain_model(2000), "deep.json")
    tree = gaintree.load("deep.json")
    tracemalloc.start()
    text = str(tree)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4001 * 4000
    assert text.splitlines()[-1].lstrip().startswith("[2000] └─ x > 1999")
    assert run("show", "deep.json").out == f"{text}\n"


@pytest.mark.parametrize("cell", ["{}.5", "level {}"], ids=["deep", "wide"])
def test_fit_prints_the_top_of_a_large_tree(run, cell):
    table = "x,y\n" + "".join(f"{cell.format(n)},{n % 2}\n" for n in range(600)) * 2
    _, out, err = run("fit", table, "-a", "id3", "-o", "m.json")
    assert (len(out.splitlines()) < 70, "…" in out, "600 leaves" in out) == (True, True, True)
    assert "--show-depth" in err
    _, out, err = run("fit", table, "-a", "id3", "--show-depth", 600)
    assert out.startswith(str(gaintree.load("m.json")))
    assert "--show-depth" not in err


def test_a_model_can_be_piped(shell):
    table = "printf 'x,rate,y\\n1.5,3,a\\n2.5,3,b\\n' | gaintree fit - -a id3 -o - 2>/dev/null"
    # The tree does not test `rate`, so its cell may hold anything.
    assert shell(f"{table} | gaintree explain - x=9 rate=12%").out.endswith("Answer: b\n")
    assert "only one model or table" in shell("gaintree predict - - </dev/null").err
