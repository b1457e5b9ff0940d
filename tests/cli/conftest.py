import csv
import io
from typing import NamedTuple

import pytest

from gaintree.cli import main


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
