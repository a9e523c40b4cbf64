"""The smallest graph cover in which a point of the fundamental polytope is a codeword.

In a cover of degree M, bit i is 1 in M x[i] copies, and each copy of a check sees an even number of
ones. So M x is integral with an even sum over every check; and that is enough.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.rationals import rational_text
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.results import Fields

MAX_COVER = 250_000  # bits plus edges of a cover that is written out

LocalCodewords = dict[tuple[int, ...], int]  # the bits that are 1, and in how many copies


@dataclass(frozen=True)
class Cover:
    """A cover of `base`, with a codeword in which a share ``point[i]`` of bit i's copies is 1."""

    base: Code
    point: Vector
    degree: int
    local_codewords: tuple[LocalCodewords, ...]  # by check

    @classmethod
    def of(cls, code: Code, point: Vector) -> Self:
        """The point must lie in the fundamental polytope."""
        tops = point.numerators.tolist()
        factor = 1 + any(sum(tops[bit] for bit in bits) % 2 for bits in code.checks)
        degree = point.denominator * factor
        counts = ({bit: tops[bit] * factor for bit in bits if tops[bit]} for bits in code.checks)
        return cls(code, point, degree, tuple(_even_patterns(ones, degree) for ones in counts))

    @property
    def explicit(self) -> bool:
        """Whether the cover is small enough for `permutations`, `code` and `codeword`."""
        return self.degree * (self.base.n + len(self.base.edge_bits)) <= MAX_COVER

    @cached_property
    def permutations(self) -> list[list[int]]:
        """Edge by edge: copy c of the check is joined to copy ``permutation[c]`` of the bit."""
        self._require_explicit()
        found = []
        for bits, words in zip(self.base.checks, self.local_codewords, strict=True):
            for bit in bits:
                zero = np.repeat([bit not in word for word in words], list(words.values()))
                found.append(np.argsort(np.argsort(zero, kind="stable")).tolist())
        return found

    @property
    def code(self) -> Code:
        """The cover as a code. Copy c of bit or check i has the number ``i * degree + c``."""
        edges = list(zip(self.base.edge_bits.tolist(), self.permutations, strict=True))
        checks = (
            [bit * self.degree + permutation[copy] for bit, permutation in edges[start:stop]]
            for start, stop in pairwise(self.base.edge_starts.tolist())
            for copy in range(self.degree)
        )
        return Code(self.base.n * self.degree, checks)

    @property
    def codeword(self) -> list[int]:
        """The codeword of `code` that realises the point."""
        self._require_explicit()
        ones = self.point.over(self.degree).tolist()
        return [int(copy < count) for count in ones for copy in range(self.degree)]

    def as_data(self) -> Fields:
        if self.explicit:
            return {"permutations": self.permutations, "codeword": self.codeword}
        return self.local_data()

    def local_data(self) -> Fields:
        listed = [
            [(w, rational_text(k)) for w, k in words.items()] for words in self.local_codewords
        ]
        return {"local_codewords": listed}

    def _require_explicit(self) -> None:
        if not self.explicit:
            raise LimitError(
                f"a cover is written out up to {MAX_COVER:,} bits and edges; "
                "`local_codewords` describes this one"
            )


def _even_patterns(ones: dict[int, int], copies: int) -> LocalCodewords:
    """Patterns of even weight, one per copy, that hold each bit as often as `ones` says.

    Two weights suffice: the even numbers on either side of the mean.
    """
    total = sum(ones.values())
    weight = total // copies // 2 * 2
    heavy = (total - weight * copies) // 2  # the copies of weight + 2
    shares = {bit: max(0, count - (copies - heavy)) for bit, count in ones.items()}
    missing = (weight + 2) * heavy - sum(shares.values())
    for bit, count in ones.items():
        step = min(missing, min(count, heavy) - shares[bit])
        shares[bit], missing = shares[bit] + step, missing - step
    rest = [count - shares[bit] for bit, count in ones.items()]
    light = _wound(list(ones), rest, copies - heavy)
    return dict(light + _wound(list(ones), list(shares.values()), heavy))


def _wound(bits: list[int], lengths: Sequence[int], copies: int) -> Counter[tuple[int, ...]]:
    """Wind the bits, end to end, around a circle of copies: all copies get equally many."""
    patterns: Counter[tuple[int, ...]] = Counter()
    if copies:
        starts = [start % copies for start in accumulate(lengths, initial=0)]
        for here, there in pairwise(sorted({*starts, copies})):
            arcs = zip(bits, starts, lengths, strict=False)
            word = tuple(bit for bit, start, length in arcs if (here - start) % copies < length)
            patterns[word] += there - here
    return patterns
