"""A progress bar on standard error, for work that turns out to be long."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from gaintree.catalogues import translate

QUIET_SECONDS = 1.0


class _Bar:
    """Remembers the fraction done, and draws it once shown. Quick work never imports Rich."""

    def __init__(self, description: str, stack: ExitStack) -> None:
        self._description = description
        self._stack = stack
        self._fraction = 0.0
        self._draw: Callable[[float], None] | None = None

    def update(self, fraction: float) -> None:
        self._fraction = fraction
        if self._draw is not None:
            self._draw(fraction)

    def show(self) -> None:
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            # A log has no live display, so it keeps the last state.
            transient=console.is_terminal,
            redirect_stdout=False,
        )
        task = bar.add_task(translate(self._description), total=1.0)
        self._draw = lambda fraction: bar.update(task, completed=fraction)
        self._draw(self._fraction)
        self._stack.enter_context(bar)


@contextmanager
def progress_bar(description: str, enabled: bool) -> Iterator[Callable[[float], None]]:  # noqa: FBT001
    """Yields a function to call with the fraction done. The bar appears after a quiet second."""
    with ExitStack() as stack:
        bar = _Bar(description, stack)
        if not enabled:
            yield bar.update
            return
        timer = threading.Timer(QUIET_SECONDS, bar.show)
        timer.start()
        try:
            yield bar.update
        finally:
            timer.cancel()
            timer.join()
