"""What a receiver sees when the zero word is sent. Each frame depends on its number alone."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Floats, Indices
from exactpoly.exact.reals import decimal
from exactpoly.models.codes import Code

CHANNELS = {"awgn": "Eb/N0 in dB", "bsc": "Crossover probability", "bec": "Erasure probability"}
MAX_DECIBELS, MAX_DIGITS = 40, 9


@dataclass(frozen=True)
class Channel:
    """A kind of channel for one code. `punctured` bits are not sent, and have an LLR of 0."""

    code: Code
    name: str
    seed: int
    digits: int
    punctured: tuple[int, ...]

    def __post_init__(self) -> None:
        if self.name not in CHANNELS:
            raise InputError(f"unknown channel {self.name!r}; choose from {', '.join(CHANNELS)}")
        if not all(0 <= bit < self.code.n for bit in self.punctured):
            raise InputError(f"punctured bits must be from 0 to {self.code.n - 1}")
        if len(self.punctured) == self.code.n:
            raise InputError("every bit is punctured")

    @property
    def rate(self) -> Fraction:
        return Fraction(self.code.dimension, self.code.n - len(self.punctured))

    def quality(self, parameter: Fraction) -> float:
        """The mean LLR of the AWGN channel at this Eb/N0; for the others, the probability."""
        if self.name != "awgn":
            if not 0 <= parameter <= 1:
                raise InputError(f"a probability must be from 0 to 1, not {decimal(parameter, 9)}")
            return float(parameter)
        if abs(parameter) > MAX_DECIBELS:
            raise InputError(f"Eb/N0 must be from -{MAX_DECIBELS} to {MAX_DECIBELS} dB")
        if not self.rate:
            raise InputError("this code has rate 0, so Eb/N0 is undefined; use the bsc or the bec")
        return 4 * float(self.rate) * math.pow(10, parameter / 10)

    def receive(self, quality: float, frames: range) -> tuple[Indices, Indices]:
        """A row per frame: the finite LLRs times 10^digits, and the signs of the infinite ones."""
        draws = self._draws(frames)
        if self.name == "awgn":
            from scipy.special import ndtri

            llrs = quality + math.sqrt(2 * quality) * ndtri(draws)
        elif self.name == "bsc":
            with np.errstate(divide="ignore"):
                size = np.log1p(-quality) - np.log(quality)
            llrs = np.where(draws < quality, -size, size)
        else:
            llrs = np.where(draws < quality, 0, math.inf)
        llrs[:, self.punctured] = 0
        infinite = np.isinf(llrs)
        costs = np.rint(np.where(infinite, 0, llrs) * 10**self.digits)
        return costs.astype(np.int64), infinite.astype(np.int64)  # the zero word shows no -inf

    def _draws(self, frames: range) -> Floats:
        """Uniform on (0, 1). numpy keeps raw PCG64 the same in all versions, unlike its normals."""
        stream = np.random.PCG64(self.seed).advance(frames.start * self.code.n)
        raw = stream.random_raw((len(frames), self.code.n))
        draws: Floats = ((raw >> 12).view(np.int64) + 0.5) * 2.0**-52
        return draws
