"""What benchmarks share: timing, peak memory and printing."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from exactpoly.report import plain
from exactpoly.report.table import Cell, Table

T = TypeVar("T")

EXACTPOLY = Path(sys.executable).with_name("exactpoly")


@dataclass(frozen=True)
class Process:
    seconds: float  # of CPU time
    wall: float
    megabytes: float  # at the peak; the system counts this process's size at the start too
    output: str


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """CPU seconds in this process, and the result."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def run(*command: str | Path, cwd: Path | None = None) -> Process:
    """Measure a whole process, which must succeed."""
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if child.returncode:
        raise RuntimeError(f"{command[0]} ended with status {child.returncode}:\n{output[-2000:]}")
    return Process(usage.ru_utime + usage.ru_stime, wall, _megabytes(usage), output)


def peak_megabytes() -> float:
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def show(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]], note: str = ""
) -> None:
    """Print a Markdown table, with floats to three digits."""
    short = [[float(f"{c:.3g}") if isinstance(c, float) else c for c in row] for row in rows]
    print("".join(plain.markdown(Table(title, columns, short, note))), flush=True)
