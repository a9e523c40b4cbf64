"""Runs cddlib in a child process. It holds the GIL, so only killing it can interrupt it."""

import atexit
import os
import pickle
import sys
import threading
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from exactpoly.errors import LimitError
from exactpoly.polytopes import cddlib
from exactpoly.running import Deadline

_idle: list[Any] = []  # children are reused, so that only the first call waits for one


def convert(
    inequalities: cddlib.Rows, equations: cddlib.Rows, width: int, deadline: Deadline
) -> tuple[cddlib.Rows, cddlib.Rows]:
    child = _take()
    alarm = threading.Timer(min(deadline.remaining, threading.TIMEOUT_MAX), child.kill)
    try:
        alarm.start()
        pickle.dump((inequalities, equations, width), child.stdin)
        child.stdin.flush()
        rays, lines = pickle.load(child.stdout)
    except BaseException as error:
        _stop(child)
        if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise
        deadline.check()
        raise LimitError("cddlib stopped without an answer; it may be out of memory") from None
    finally:
        alarm.cancel()
    if deadline.expired:  # the alarm may have gone off just now
        _stop(child)
    else:
        _idle.append(child)
    return rays, lines


def _take() -> Any:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _stop(child)
        return child
    return Popen([sys.executable, "-P", cddlib.__file__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def _stop(child: Any) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)
