"""Results go to standard output, and notices to standard error."""

import io
import json
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gaintree.errors import ParameterError
from gaintree.files import STANDARD_OUTPUT, descriptor_of, destination
from gaintree.messages import Message
from gaintree.tree.conditions import label_text


def emit(text: str) -> None:
    """Print a result, ending it with one line break if it has none."""
    sys.stdout.write(text if text.endswith("\n") else f"{text}\n")
    sys.stdout.flush()


def emit_json(result: object) -> None:
    """Print a result for a program to read. Dates are written as ISO text."""
    emit(json.dumps(result, ensure_ascii=False, indent=2, default=str))


def aside(text: str) -> None:
    """Write to standard error. The work goes on though nobody is reading."""
    with suppress(OSError):
        sys.stderr.write(text)
        sys.stderr.flush()


def notice(*lines: str) -> None:
    """Print lines for the user, with any control characters spelt out."""
    aside("".join(f"{label_text(Message.of(line).text(command=True))}\n" for line in lines))


def shows_progress() -> bool:
    """Whether someone is watching."""
    return sys.stderr.isatty()


def is_standard_output(output: Path | None) -> bool:
    """Whether -o was given `-`, `/dev/stdout` or another name for it."""
    return output is not None and descriptor_of(output) == STANDARD_OUTPUT


def guard_output(output: Path, *inputs: Path | str | None) -> None:
    """Refuse, before any work is done, an output that is a folder or one of the inputs."""
    target = destination("/dev/stdout" if str(output) == "-" else output)
    if target.is_dir():
        raise ParameterError("{path} is a folder. Give -o the name of a file.", path=output)
    if target.is_file() and any(_is_read_from(target, each) for each in inputs if each):
        raise ParameterError(
            "{path} is an input of this command. Give -o another name.", path=output
        )


def guard_input(*inputs: Path | None) -> None:
    """Refuse to take two things from standard input."""
    if list(map(str, inputs)).count("-") > 1:
        raise ParameterError("Standard input can give only one model or table. Name a file.")


def _is_read_from(file: Path, source: Path | str) -> bool:
    # The reader takes `~` for the home folder, even where the shell did not.
    names = ["/dev/stdin"] if str(source) == "-" else [str(source), os.path.expanduser(source)]  # noqa: PTH111
    return any(Path(name).exists() and file.samefile(name) for name in names)


class _Notices(logging.Handler):
    """Shows each log record and warning once, however many folds or passes repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self.show(record.getMessage() if record.args else record.msg)

    def show(self, message: object, *_: object, **__: object) -> None:
        if isinstance(message, Warning) and len(message.args) == 1:
            message = message.args[0]
        if (text := message if isinstance(message, str) else str(message)) not in self._shown:
            self._shown.add(text)
            notice(text)


@contextmanager
def session() -> Iterator[None]:
    """Make the standard streams take any text, and show logs and warnings as notices."""
    log, notices = logging.getLogger("gaintree"), _Notices()
    with _standard_streams(), warnings.catch_warnings():
        # PYTHONWARNINGS must neither hide a notice nor turn it into a traceback.
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = notices.show
        log.addHandler(notices)
        try:
            yield
        finally:
            log.removeHandler(notices)


@contextmanager
def _standard_streams() -> Iterator[None]:
    with ExitStack() as stack:
        for name in ("stdin", "stdout", "stderr"):
            if getattr(sys, name) is None:
                # This also takes the closed stream's descriptor, which a saved file would get.
                stack.callback(setattr, sys, name, None)
                setattr(sys, name, stack.enter_context(Path(os.devnull).open("r+")))
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # A terminal shows what it can. A file or a pipe gets every character.
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
                stack.callback(_drain, stream)
        yield


def _drain(stream: io.TextIOWrapper) -> None:
    """Drop what a broken stream still holds, or Python would complain of it on exit."""
    try:
        stream.flush()
    except OSError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
