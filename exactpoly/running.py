"""What long computations share: a deadline, the cores, and a way to report progress."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from exactpoly.errors import InputError, TimeLimitError

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)
_interrupt: ContextVar[threading.Event | None] = ContextVar("interrupt", default=None)


class Deadline:
    """The moment at which a time limit in seconds runs out; never, for ``None``."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds >= 0:
            raise InputError(f"a time limit must be at least 0 seconds, not {seconds}")
        self._end = math.inf if seconds is None else time.monotonic() + seconds
        self._interrupt = _interrupt.get()

    def __reduce__(self) -> tuple[type["Deadline"], tuple[float]]:
        return Deadline, (self.remaining,)  # another machine has another clock

    @property
    def remaining(self) -> float:
        if self._interrupt and self._interrupt.is_set():
            return 0.0
        return max(0.0, self._end - time.monotonic())

    @property
    def expired(self) -> bool:
        return not self.remaining

    def check(self) -> None:
        if self.expired:
            raise TimeLimitError("the time limit passed before there was anything to report")


NEVER = Deadline()


@contextmanager
def stopping_on_interrupt() -> Iterator[None]:
    """Let Ctrl-C end the deadlines made in this block, so that what is proved is still reported.

    KeyboardInterrupt follows when the block ends, or at once on a second Ctrl-C.
    """
    previous, pressed = signal.getsignal(signal.SIGINT), threading.Event()
    if previous is not signal.default_int_handler or (
        threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def press(*_: object) -> None:
        signal.signal(signal.SIGINT, previous)
        pressed.set()

    token = _interrupt.set(pressed)
    signal.signal(signal.SIGINT, press)
    try:
        yield
    except TimeLimitError:
        if not pressed.is_set():
            raise
    finally:
        signal.signal(signal.SIGINT, previous)
        _interrupt.reset(token)
    if pressed.is_set():
        raise KeyboardInterrupt


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A context that yields ``advance(steps)``. Silent unless a front end has set `display`."""
    show = display.get()
    return show(description, total) if show else nullcontext(lambda steps: None)
