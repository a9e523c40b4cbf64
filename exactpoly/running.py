"""What long computations share: a deadline, and a way to report progress."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

from exactpoly.errors import InputError, TimeLimitError

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


class Deadline:
    """The moment at which a time limit in seconds runs out; never, for ``None``."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds >= 0:
            raise InputError(f"a time limit must be at least 0 seconds, not {seconds}")
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._end

    def check(self) -> None:
        if self.expired:
            raise TimeLimitError("the time limit passed before there was anything to report")


NEVER = Deadline()


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A context that yields ``advance(steps)``. Silent unless a front end has set `display`."""
    show = display.get()
    return show(description, total) if show else nullcontext(lambda steps: None)
