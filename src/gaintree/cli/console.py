"""Results go to standard output, and notices to standard error."""

import io
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gaintree.errors import ParameterError
from gaintree.tree.conditions import label_text


def emit(text: str) -> None:
    """Print a result, ending it with one line break if it has none."""
    sys.stdout.write(text if text.endswith("\n") else f"{text}\n")
    sys.stdout.flush()


def notice(*lines: str) -> None:
    """Print lines for the user, with any control characters spelt out."""
    sys.stderr.writelines(f"{label_text(line)}\n" for line in lines)


def guard_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work is done, an output that is a folder or one of the inputs."""
    if output.is_dir():
        raise ParameterError(f"{output} is a folder. Give -o the name of a file.")
    sources = [Path("/dev/stdin") if str(each) == "-" else each for each in inputs]
    if output.is_file() and any(each.exists() and each.samefile(output) for each in sources):
        raise ParameterError(f"{output} is an input of this command. Give -o another name.")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


@contextmanager
def session() -> Iterator[None]:
    """Make the standard streams take any text, and show logs and warnings as notices."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal shows what it can. A file or a pipe gets every character.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    log, handler = logging.getLogger("gaintree"), _Notices()
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: notice(str(message))
            yield
    finally:
        log.removeHandler(handler)
