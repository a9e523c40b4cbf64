"""The file from which an adjacency decomposition resumes."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactpoly.exact.integers import Integers
from exactpoly.files import PathLike, Source, write_text

_FORMAT = "exactpoly-checkpoint-1"
_INTERVAL = 10.0  # seconds between writes


@dataclass
class Progress:
    """A ray of each orbit found, and the numbers of those whose neighbours are among the found."""

    rays: list[list[int]]
    explored: set[int]


class Checkpoint:
    """The progress of a decomposition and of those that run inside it. Without a path, nothing."""

    def __init__(self, path: PathLike | None) -> None:
        self._path, self._due = path, time.monotonic() + _INTERVAL
        self._states: dict[str, Any] = {}  # by the digest of the cone, as they stand in the file
        self._running: dict[str, Progress] = {}
        if path is not None and Path(path).exists():
            self._source = Source.read(path)
            self._states = _parsed(self._source)

    @contextmanager
    def following(self, cone: tuple[Integers, ...], progress: Progress) -> Iterator[Progress]:
        """Yield what was saved about this cone, and save `progress` from now on."""
        if self._path is None:
            yield Progress([], set())
            return
        name = _digest([_hexadecimal(part.tolist()) for part in cone])
        outermost = not self._running
        if outermost and self._states and name not in self._states:
            raise self._source.error("this checkpoint belongs to another problem; name a new file")
        rays, explored = self._states.get(name, ([], []))
        self._running[name] = progress
        try:
            yield Progress([[int(x, 16) for x in ray.split()] for ray in rays], set(explored))
            if not outermost:
                del self._running[name]
                self._states.pop(name, None)
        finally:
            if outermost:
                self._save()

    def tick(self) -> None:
        if self._path is not None and time.monotonic() > self._due:
            self._save()

    def _save(self) -> None:
        for name, progress in self._running.items():
            # A run that was stopped while it took up the saved rays has nothing to add.
            if len(progress.rays) >= len(self._states.get(name, ([], []))[0]):
                self._states[name] = _hexadecimal(progress.rays), sorted(progress.explored)
        document = {"format": _FORMAT, "digest": _digest(self._states), "cones": self._states}
        write_text(str(self._path), [json.dumps(document), "\n"])
        self._due = time.monotonic() + _INTERVAL


def _parsed(source: Source) -> dict[str, Any]:
    if not source.text:  # as made by mktemp
        return {}
    try:
        document = json.loads(source.text)
        if document["format"] == _FORMAT and document["digest"] == _digest(document["cones"]):
            return dict(document["cones"])
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise source.error("this is not a checkpoint, or it is damaged; name a new file")


def _hexadecimal(rows: list[list[int]]) -> list[str]:
    """Decimal text has a limit on digits."""
    return [" ".join(f"{entry:x}" for entry in row) for row in rows]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
