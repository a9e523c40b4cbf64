"""What an enumeration may spend: time, memory and cores."""

import math
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from exactpoly.errors import InputError, LimitError
from exactpoly.running import NEVER, Deadline, cores

T = TypeVar("T")


class MemoryLimitError(LimitError):
    """The arrays of an enumeration would outgrow the memory limit."""


class Limits:
    """A deadline, and megabytes for working arrays: by default, half of the machine's memory."""

    def __init__(self, deadline: Deadline = NEVER, megabytes: float | None = None) -> None:
        if megabytes is not None and not megabytes > 0:
            raise InputError(f"a memory limit must be a positive number of MB, not {megabytes}")
        self.deadline, self._bytes = deadline, 2**20 * (megabytes or _installed_megabytes() / 2)

    def check(self, size: int = 0) -> None:
        """Raise if time is up, or if `size` bytes are too many."""
        self.deadline.check()
        if size > self._bytes:
            raise MemoryLimitError(f"this needs more than {self._bytes / 2**20:,.0f} MB of memory")

    def shared(self, work: Callable[[slice], T], count: int, step: int) -> list[T]:
        """The work on each slice of range(count), on all cores. It can be stopped between them."""

        def run(start: int) -> T:
            self.check()
            return work(slice(start, start + step))

        if count <= step:
            return [run(0)]
        with ThreadPoolExecutor(cores()) as pool:  # an exception cancels the remaining slices
            return list(pool.map(run, range(0, count, step)))


def _installed_megabytes() -> float:
    if sys.platform == "win32":
        return math.inf  # Windows refuses an allocation instead of killing the process
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**20
