"""The manual's examples run, and print what the pages show.

A page's `console` and `pycon` blocks run in order, in one folder. A command that is shown with no
output need only succeed, notices may be left out, and `…` stands for any text.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

import gaintree
from gaintree.cli import COMMANDS, main
from tests.support import EXAMPLES, ROOT, library

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages' commands need a cluster or a large table.
UNRUN = {"performance.md", "scale.md"}
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [
    page for page in PAGES if page.name not in UNRUN and BLOCK.search(page.read_text("utf-8"))
]


def run(command, capsys):
    """A command's exit status, output and notices. gaintree runs in this process, for speed."""
    program, *arguments = shlex.split(command)
    if program == "gaintree" and not {"|", ">"} & set(arguments):
        capsys.readouterr()
        return main(arguments), *capsys.readouterr()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command,
        shell=True,
        check=False,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
    )
    return done.returncode, done.stdout, done.stderr


def check_console(block, capsys):
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = example.splitlines()
        status, output, notices = run(command, capsys)
        assert status == 0, f"{command}\n{notices}"
        if shown:
            wanted = "".join(f"{line}\n" for line in shown if line not in notices.splitlines())
            pattern = ".*".join(map(re.escape, wanted.split("…")))
            assert re.fullmatch(pattern, output, re.DOTALL), f"{command}\n{notices}{output}"


def check_python(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "page", None, 0)
    differences = []
    result = doctest.DocTestRunner(verbose=False).run(
        test, out=differences.append, clear_globs=False
    )
    assert result.attempted
    assert not result.failed, "".join(differences)
    names.update(test.globs)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            check_console(block, capsys)
        else:
            check_python(block, names)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_names_every_option(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    option = re.compile(r"--[a-z][a-z-]+")
    _, usage, _ = run(f"gaintree {command} --help", capsys)
    offered = set(option.findall(usage))
    assert "--help" in offered
    assert offered <= set(option.findall((ROOT / "docs/commands.md").read_text("utf-8")))


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in gaintree.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    titles = [text.content for mark, text in pairwise(tokens) if mark.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md", EXAMPLES / "README.md"]:
        html = MarkdownIt().render(page.read_text("utf-8"))
        for link in re.findall(r'<(?:a href|img src)="(?!https?:)(.*?)"', html):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []


@pytest.mark.parametrize(("name", "lift"), [("watermelon", "lift"), ("watermelon.zh", "提升度")])
def test_the_notebook_runs_and_displays_its_results(name, lift):
    notebook = library("nbformat").read(EXAMPLES / f"{name}.ipynb", as_version=4)
    library("nbclient").execute(notebook, cwd=EXAMPLES, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}
    _, _, tree, steps, rules, path, answer = (output.data for output in outputs)
    assert "纹理" in tree["image/svg+xml"]
    assert "0.458" in steps["text/html"]
    assert "<table" in rules["text/html"]
    assert lift in path["image/svg+xml"]
    assert answer["text/plain"] == "'是'"
