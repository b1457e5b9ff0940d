"""Writes a file whole or not at all."""

import os
import secrets
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]

STANDARD_OUTPUT = 1
_MOST_LINKS = 40
# What `kill`, a job's time limit and a closed terminal send. Windows has no SIGHUP.
_ENDING_SIGNALS = [each for each in signal.Signals if each.name in {"SIGTERM", "SIGHUP"}]


def destination(path: PathLike) -> Path:
    """What a write to `path` reaches, past links and folders that are yet to be made."""
    return Path(os.path.realpath(path))


def descriptor_of(path: PathLike) -> int | None:
    """The open descriptor that a name such as `-`, `/dev/stdout` or `/dev/fd/3` stands for."""
    if os.fspath(path) == "-":
        return STANDARD_OUTPUT
    link = Path(path)
    for _ in range(_MOST_LINKS):
        link = destination(link.parent) / link.name
        if link.parent == destination("/dev/fd") and link.name.isdecimal():
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream whose bytes replace the file `path` when the block ends without an error.

    A descriptor, a pipe or a device is written to, never replaced.
    """
    target, descriptor = destination(path), descriptor_of(path)
    if descriptor == STANDARD_OUTPUT and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif descriptor is not None:
        # Opening it again by name would wipe a file that the shell opened to append to.
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif target.exists() and not target.is_file():
        with target.open("wb") as stream:
            yield stream
    else:
        with draft_of(target) as draft, draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A name for a file or folder that becomes `target` if the block ends well, or is removed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".gaintree-{secrets.token_hex(6)}")
    with _unwinding_on_signals():
        try:
            yield draft
            draft.replace(target)
        finally:
            if draft.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
            else:
                draft.unlink(missing_ok=True)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Let the block clean up before a signal that would end the process does so.

    A signal that the program handles or ignores is left to it.
    """
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    try:
        with ExitStack() as restore:
            with suppress(ValueError):  # only the main thread may set a handler
                for number in _ENDING_SIGNALS:
                    if signal.getsignal(number) == signal.SIG_DFL:
                        restore.callback(signal.signal, number, signal.signal(number, unwind))
            yield
    finally:
        if received:
            signal.raise_signal(received[0])
