"""Batch work on local processes or a Dask cluster, behind one `concurrent.futures.Executor`."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from itertools import islice
from typing import Any, ParamSpec, TypeVar

from exactpoly.errors import InputError, LimitError, MissingExtraError, TimeLimitError
from exactpoly.running import NEVER, Deadline, cores

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")

MAX_JOBS = 1024
_TASKS_A_WORKER = 4  # in flight, so that one slow task does not leave the other workers idle
_ATTEMPTS = 4
_CONNECTING_SECONDS = 10


class Workers(Executor):
    """`jobs` local processes (0: one per core), or the Dask cluster at the address `scheduler`.

    Use it in a ``with`` block. Leaving the block abandons unfinished tasks.
    """

    def __init__(self, jobs: int | None = None, *, scheduler: str | None = None) -> None:
        if jobs is not None and scheduler is not None:
            raise InputError("give either a number of jobs or a scheduler, not both")
        if jobs is not None and not 0 <= jobs <= MAX_JOBS:
            raise InputError(f"the number of jobs must be from 0 to {MAX_JOBS}, not {jobs}")
        self._client = None if scheduler is None else _connect(scheduler)
        self._pool: Executor | None = self._client and self._client.get_executor(pure=False)
        self._lifeline: Any = ()
        threads = sum(self._client.nthreads().values()) if self._client else 0
        self.count: int = jobs or threads or cores()

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """As any executor's, but a pool that has lost a process is replaced."""
        pool = self._pool or self._start()
        if self._client:
            self.check_contact()
            return pool.submit(fn, *args, **kwargs)
        try:
            return pool.submit(_stoppable, fn, *args, **kwargs)
        except BrokenExecutor:
            self.shutdown()
            return self._start().submit(_stoppable, fn, *args, **kwargs)

    def check_contact(self) -> None:
        """Dask leaves tasks pending for ever when its scheduler goes, so end as at a time limit."""
        if self._client and self._client.status != "running":
            raise TimeLimitError("the Dask scheduler has stopped answering")

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for end in self._lifeline:
            end.close()
        if self._client:
            self._client.close()
        elif self._pool:
            self._pool.shutdown(wait, cancel_futures=True)
            self._pool = None

    def _start(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        context = get_context("spawn")  # a fork would copy HiGHS's threads in a broken state
        self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self.count, context, _serve, self._lifeline[:1])
        return self._pool


def map_in_order(
    function: Callable[[S], T],
    items: Iterable[S],
    executor: Executor | None = None,
    deadline: Deadline = NEVER,
) -> Generator[T, None, None]:
    """``map(function, items)``, here or on the executor, reading only a few items ahead.

    A task whose worker is lost is run again. When the deadline passes, results that are ready still
    come, and then TimeLimitError. A Deadline that is sent to a worker keeps its remaining time.
    """
    if executor is None:
        for item in items:
            deadline.check()
            yield function(item)
        return
    window = _TASKS_A_WORKER * (executor.count if isinstance(executor, Workers) else cores())
    remaining, pending = iter(items), deque[tuple[S, Future[T]]]()
    try:
        while True:
            room = 0 if pending and deadline.expired else window - len(pending)
            for item in islice(remaining, room):
                deadline.check()
                pending.append((item, executor.submit(function, item)))
            if not pending:
                return
            for _ in range(_ATTEMPTS):
                if not _is_lost(pending[0][1], executor, deadline):
                    break
                pending = deque(
                    (item, executor.submit(function, item) if _was_lost(task) else task)
                    for item, task in pending
                )
            else:
                raise LimitError("the workers keep stopping; they may be out of memory")
            yield pending.popleft()[1].result()
    finally:
        for _, task in pending:
            task.cancel()


def _is_lost(task: Future[T], executor: Executor, deadline: Deadline) -> bool:
    while not task.done():
        deadline.check()
        if isinstance(executor, Workers):
            executor.check_contact()
        wait([task], timeout=0.1)  # briefly, since Ctrl-C can move the deadline
    return _was_lost(task)


def _was_lost(task: Future[T]) -> bool:
    if not task.done():
        return False
    if task.cancelled():
        return True
    error = task.exception()
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"  # Dask's


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("cluster") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty")
    try:
        return Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None


_computing = threading.Event()


def _stoppable(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    _computing.set()
    try:
        return function(*args, **kwargs)
    finally:
        _computing.clear()


def _serve(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and stop when it closes the lifeline or dies."""

    def watch() -> None:
        from multiprocessing.connection import wait as wait_for

        wait_for([lifeline])
        _computing.wait(timeout=1)  # half a result in the pipe would hang the parent
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
