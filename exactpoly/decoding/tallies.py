"""A simulation's counts, and the file from which it resumes."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from exactpoly.decoding.channels import Channel
from exactpoly.exact.rationals import rational_text
from exactpoly.files import PathLike, Source, write_text

MAX_KEPT = 10_000
_HEADER = {"format": "exactpoly-simulation", "version": 1}
_SECONDS_BETWEEN_SAVES = 5


@dataclass
class Tally:
    """Of frames 0 to ``frames - 1``."""

    frames: int = 0
    errors: int = 0
    ties: int = 0
    failing: list[int] = field(default_factory=list)  # the first MAX_KEPT errors and ties

    @property
    def failures(self) -> int:
        return self.errors + self.ties

    def add_failure(self, frame: int, *, tie: bool) -> None:
        """Count the frames up to this one, which is the next to fail."""
        # No call comes between these changes, so KeyboardInterrupt cannot either.
        self.failing += [frame] if len(self.failing) < MAX_KEPT else []
        self.frames, self.errors, self.ties = frame + 1, self.errors + (not tie), self.ties + tie

    @property
    def consistent(self) -> bool:
        numbers = [self.frames, self.errors, self.ties, *self.failing]
        return (
            all(type(number) is int and number >= 0 for number in numbers)
            and len(self.failing) == min(self.failures, MAX_KEPT)
            and self.failing == sorted({frame for frame in self.failing if frame < self.frames})
            and self.failures <= self.frames
        )


class Ledger:
    """A tally for each parameter, read from the file `path` if it exists, and saved there."""

    def __init__(self, channel: Channel, path: PathLike | None) -> None:
        code = json.dumps([channel.code.n, channel.code.checks]).encode()
        self._settings = {
            "code": hashlib.sha256(code).hexdigest(),
            "channel": channel.name,
            "seed": channel.seed,
            "digits": channel.digits,
            "punctured": list(channel.punctured),
        }
        self._path, self._tallies = path, dict[str, Tally]()
        if path is not None and Path(path).exists() and Path(path).stat().st_size:
            self._tallies = self._read(Source.read(Path(path)))
        self.save()  # a path that cannot be written should cost no time

    def __getitem__(self, parameter: Fraction) -> Tally:
        return self._tallies.setdefault(rational_text(parameter), Tally())

    def save(self) -> None:
        self._saved = time.monotonic()
        if self._path is not None:
            points = {name: vars(tally) for name, tally in self._tallies.items()}
            write_text(
                self._path, [json.dumps(_HEADER | self._settings | {"points": points}), "\n"]
            )

    def save_if_due(self) -> None:
        if time.monotonic() > self._saved + _SECONDS_BETWEEN_SAVES:
            self.save()

    def _read(self, source: Source) -> dict[str, Tally]:
        try:
            saved: dict[str, Any] = json.loads(source.text)
            tallies = {name: Tally(**counts) for name, counts in saved["points"].items()}
            others = [name for name, value in self._settings.items() if saved[name] != value]
            sound = _HEADER.items() <= saved.items() and all(t.consistent for t in tallies.values())
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            sound = False
        if not sound:
            raise source.error("this is not the saved state of a simulation, or it is damaged")
        if others:
            raise source.error(f"this simulation was saved with a different {' and '.join(others)}")
        return tallies
