"""The minimal pseudocodewords of a code, and how many there are of each pseudoweight."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

import numpy as np

from exactpoly.decoding.polytope import fundamental_cone
from exactpoly.decoding.pseudoweights import pseudoweights
from exactpoly.errors import InputError
from exactpoly.exact.integers import Integers, Mask, holding
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.polytopes.cones import product
from exactpoly.polytopes.search import Budget, Found
from exactpoly.polytopes.sorting import classes, narrowed
from exactpoly.polytopes.vertices import VertexListing, vertices
from exactpoly.report.table import Cell, Table
from exactpoly.results import Fields, Result, Standing

KINDS = {"awgn": "AWGN", "bsc": "BSC", "bec": "BEC", "max_fractional": "max-fractional"}


@dataclass(frozen=True)
class SpectralLine:
    """How many minimal pseudocodewords of this pseudoweight are codewords, and how many are not."""

    pseudoweight: Fraction
    codewords: int
    others: int

    @property
    def multiplicity(self) -> int:
        return self.codewords + self.others


@dataclass(frozen=True)
class Spectrum(Result):
    kind: str
    lines: tuple[SpectralLine, ...]
    listing: VertexListing

    @property
    def standing(self) -> Standing:
        return Standing.EXACT if self.listing.complete else Standing.INCOMPLETE

    @property
    def counts(self) -> dict[str, int]:
        rays = self.listing.parts["rays"]
        codewords = sum(line.codewords for line in self.lines)
        return {"rays": rays.count, "codewords": codewords, "orbits": len(rays.rays)}

    def fields(self) -> Fields:
        lines = (vars(line) | {"multiplicity": line.multiplicity} for line in self.lines)
        stopped = {} if self.listing.complete else {"stopped": self.listing.found.cause}
        return {"kind": self.kind, "counts": self.counts, **stopped, "spectrum": lines}

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {**self.counts, "group order": self.listing.group_order}
        yield Table.of_facts("Minimal pseudocodewords", facts, self.listing.found.warning)
        rows = (
            (x.pseudoweight, float(x.pseudoweight), x.multiplicity, x.codewords) for x in self.lines
        )
        columns = ("pseudoweight", "about", "multiplicity", "codewords")
        yield Table(f"Spectrum of the {KINDS[self.kind]} pseudoweight", columns, rows)


def minimal_pseudocodewords(code: CodeLike, **budget: Unpack[Budget]) -> VertexListing:
    """The extreme rays of the fundamental cone, by orbits under permutations of the bits.

    >>> minimal_pseudocodewords("example9").orbits
    [Orbit(kind='ray', representative=Vector(1, 1, 1), size=1)]
    """
    return vertices(fundamental_cone(code), orbits=True, **budget)


def spectrum(code: CodeLike, kind: str = "awgn", **budget: Unpack[Budget]) -> Spectrum:
    """The minimal pseudocodewords, counted by one of the four pseudoweights."""
    code, kind = as_code(code), kind.lower().replace("-", "_")
    if kind not in KINDS:
        raise InputError(f"the kind of pseudoweight must be one of {', '.join(KINDS)}")
    listing = minimal_pseudocodewords(code, **budget)
    part = listing.parts["rays"]
    rays, counts = part.rays[:, 1:], Counter[tuple[Fraction, bool]]()
    if part.sizes is not None and len(rays):
        # A pseudoweight depends only on how often each value occurs.
        order, starts = classes(narrowed(np.sort(rays, axis=1)))
        sizes = np.column_stack([part.sizes, _codewords(code, part, part.sizes)])
        totals = np.add.reduceat(holding(sizes, part.count)[order], starts)
        for k, (total, codewords) in zip(order[starts].tolist(), totals.tolist(), strict=True):
            weight = getattr(pseudoweights(rays[k]), kind)
            counts[weight, True] += codewords
            counts[weight, False] += total - codewords
    weights = sorted({weight for weight, _ in counts})
    lines = (SpectralLine(w, counts[w, True], counts[w, False]) for w in weights)
    return Spectrum(kind, tuple(lines), listing)


def _codewords(code: Code, orbits: Found, sizes: Integers) -> Integers:
    """How many members of each orbit are codewords."""
    checks, counts = code.matrix().T, np.zeros_like(sizes)
    binary = np.flatnonzero((orbits.rays <= 1).all(axis=1))

    def even(rays: Integers) -> Mask:
        return np.asarray((product(rays[:, 1:], checks) % 2 == 0).all(axis=1))

    if any(len(check) in (1, 2) for check in code.checks):
        # Such checks tie bits together, and the cone can then have symmetries that the code lacks.
        for k in binary.tolist():
            counts[k] = sum(int(even(rays).sum()) for rays in orbits.where(np.array([k])).blocks())
    else:
        counts[binary] = np.where(even(orbits.rays[binary]), sizes[binary], 0)
    return counts
