"""Progress bars on standard error."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from exactpoly.running import Advance, display

_PATIENCE = 0.5  # seconds; quicker work shows no bar and never loads rich


def install() -> None:
    display.set(_patient_bar)


@contextmanager
def _patient_bar(description: str, total: int | None) -> Iterator[Advance]:
    start, done, show = time.monotonic(), 0, None

    def advance(steps: int) -> None:
        nonlocal done, show
        done += steps
        if show is None and time.monotonic() - start > _PATIENCE:
            show = stack.enter_context(_bar(description, total))
        if show:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
