import csv
import io
import shlex
import subprocess
import sys
from typing import NamedTuple

import pytest

from gaintree.cli import main
from tests.support import program


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.reader(io.StringIO(self.out.removeprefix("\ufeff"))))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. An argument with a line break is a file's contents."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        words = list(map(str, arguments))
        for at, word in enumerate(words):
            if "\n" in word:
                (tmp_path / "data.csv").write_text(word, encoding="utf-8")
                words[at] = "data.csv"
        return Result(main(words), *capsys.readouterr())

    return command


@pytest.fixture
def shell(tmp_path):
    """Runs a line of shell in the same folder, where `gaintree` is this checkout's."""

    def command(line):
        define = f'gaintree() {{ {shlex.quote(sys.executable)} -m gaintree "$@"; }}'
        done = subprocess.run(
            [program("bash"), "-c", f"{define}; {line}"],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    return command
