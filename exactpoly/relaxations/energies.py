"""The energy of every coordinate of a model, as integer arrays."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exactpoly.exact.integers import Floats, Indices, Integers, holding, magnitude, times
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.rationals import to_fmpq
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector
from exactpoly.lp.program import Costs
from exactpoly.models.factors import Factor, WeightTable
from exactpoly.models.graphs import Assignment
from exactpoly.relaxations.layout import Layout, is_soft, is_table

Finite = Fraction | LogSum


class Energies:
    """Coordinate j has ``rational[j] + ln atoms[up[j]] - ln atoms[down[j]]``, or is forbidden.

    A forbidden coordinate has infinite energy; the arrays give it 0.
    """

    def __init__(self, layout: Layout) -> None:
        factors, count = layout.graph.factors, layout.coordinates
        self._layout = layout
        weighted = np.zeros(count, dtype=bool)
        kinds = np.array([factor.type == WeightTable.type for factor in factors], dtype=bool)
        weighted[layout.nodes :] = np.repeat(kinds, np.diff(layout.entry_starts))
        tops, bottoms = _ratios(factors, layout.nodes)
        self.forbidden = np.where(weighted, tops, bottoms) == 0
        plain, logs = ~weighted & ~self.forbidden, np.flatnonzero(weighted & ~self.forbidden)
        common = math.lcm(*set(bottoms[plain].tolist()))
        scales = common // holding(np.where(plain, bottoms, 1), max(common, magnitude(bottoms)))
        self.rational = Vector(times(tops * plain, scales), common)
        numbers = np.concatenate([[1], bottoms[logs], tops[logs]])
        self.atoms, places = np.unique(numbers, return_inverse=True)  # the first is 1
        self.up, self.down = np.zeros((2, count), dtype=np.int64)
        self.up[logs], self.down[logs] = places[1:].reshape(2, -1)

    @property
    def logarithmic(self) -> bool:
        return len(self.atoms) > 1

    @cached_property
    def unit(self) -> Fraction | None:
        """A positive rational of which every assignment's energy is a multiple, if any."""
        if self.logarithmic:
            return None
        common = abs(int(np.gcd.reduce(self.rational.numerators, initial=0)))
        return Fraction(common or 1, self.rational.denominator)

    def of(self, assignment: Assignment) -> Energy:
        """As `FactorGraph.energy`, with arrays."""
        layout, used = self._layout, np.zeros(len(self.forbidden), dtype=np.int64)
        for group in layout.groups:
            states, firsts = (
                np.array(assignment, int)[group.scopes],
                layout.entry_starts[group.factors],
            )
            if group.kind == "table":
                used[firsts + states @ group.strides] = 1
                continue
            if group.kind == "all-different":
                broken = ~np.diff(np.sort(states)).all(axis=1)
            elif group.kind == "parity":
                broken = states.sum(axis=1) % 2 != group.parameters
            else:
                broken = (states != group.parameters).all(axis=1)
            if not np.diff(layout.entry_starts)[group.factors[broken]].all():
                return math.inf  # only a soft clause has a coordinate
            used[firsts[broken]] = 1
        return math.inf if used[self.forbidden].any() else self @ Vector(used)

    def __matmul__(self, point: Vector) -> Finite:
        constant = self.rational @ point
        if not self.logarithmic:
            return constant
        masses = holding(point.numerators, magnitude(point.numerators) * len(point) * 2)
        powers = np.zeros(len(self.atoms), dtype=masses.dtype)
        np.add.at(powers, self.up, masses)
        np.subtract.at(powers, self.down, masses)
        used = np.flatnonzero(powers[1:]) + 1
        counts = powers[used].tolist()
        shares = {count: fmpq(count, point.denominator) for count in set(counts)}
        terms = dict(zip(self.atoms[used].tolist(), map(shares.__getitem__, counts), strict=True))
        return LogSum(to_fmpq(constant), terms) if terms else constant

    @cached_property
    def logarithms(self) -> Floats:
        return _logarithms(self.atoms)

    @cached_property
    def exact(self) -> Costs:
        if not self.logarithmic:
            return self.rational
        logs = [LogSum()] + [LogSum(terms={atom: fmpq(1)}) for atom in self.atoms[1:].tolist()]
        keys = list(zip(self.rational, self.up.tolist(), self.down.tolist(), strict=True))
        built = {(q, up, down): logs[up] - logs[down] + q for q, up, down in set(keys)}
        return tuple(built[key] for key in keys)

    def rounded(self, bits: int) -> Vector:
        """Lower bounds on the energies, with about `bits` bits (at most 44) of each logarithm."""
        if not self.logarithmic:
            return self.rational
        logs = self.logarithms
        shift = bits - math.frexp(max(logs[-1], 1))[1]
        # Each scaled logarithm errs by under 2^-2, so that subtracting 1 keeps the floor below.
        steps = np.floor(np.ldexp(logs[self.up] - logs[self.down], shift)).astype(np.int64)
        return self.rational + Vector(steps - (self.up != self.down)) * Fraction(2) ** -shift


def _ratios(factors: tuple[Factor, ...], nodes: int) -> tuple[Integers, Integers]:
    """Numerators and denominators of the numbers in the model, with 1/0 for infinity."""
    numbers: list[Any] = []
    for factor in factors:
        if not factor.structured:
            numbers += vars(factor)["values"]
        elif is_table(factor):
            numbers += factor.energies
        elif is_soft(factor):
            numbers.append(vars(factor)["cost"])
    flat: list[int] = []
    for number in numbers:
        flat += (1, 0) if type(number) is float else number.as_integer_ratio()
    try:
        pairs = np.array(flat, dtype=np.int64)
    except OverflowError:
        pairs = np.array(flat, dtype=object)
    pairs = np.concatenate([np.tile([0, 1], nodes), holding(pairs, magnitude(pairs))])
    return pairs[::2], pairs[1::2]


def _logarithms(numbers: Integers) -> Floats:
    """ln n to within 2^-47 max(1, ln n), by correctly rounded operations alone."""
    extra: Indices = np.zeros(len(numbers), dtype=np.int64)
    if numbers.dtype == object:
        extra = np.array([max(number.bit_length() - 62, 0) for number in numbers.tolist()])
        numbers = numbers >> extra.astype(object)
    mantissas, exponents = np.frexp(numbers.astype(float))
    ratio = (2 * mantissas - 1) / (2 * mantissas + 1)  # from 0 to 1/3
    series = np.zeros(len(numbers))
    for odd in range(37, 0, -2):  # of atanh
        series = series * ratio * ratio + 1 / odd
    logs: Floats = 2 * ratio * series + (exponents + extra - 1) * 0.6931471805599453
    return logs


def applied(matrix: SparseMatrix, costs: Costs) -> Costs:
    """``matrix @ costs``, for log sums too."""
    if isinstance(costs, Vector):
        return matrix @ costs
    zero, used = LogSum(), [bool(cost.terms or cost.constant) for cost in costs]
    rows = ({j: entry for j, entry in row.items() if used[j]} for row in matrix)
    return tuple(LogSum.combination(r.values(), (costs[j] for j in r)) if r else zero for r in rows)


def added(left: Costs, right: Costs, sign: int = 1) -> Costs:
    if isinstance(left, Vector) and isinstance(right, Vector):
        return left + right * sign
    pairs: Iterable[Any] = zip(left, right, strict=True)
    return tuple(LogSum.combination((1, sign), pair) for pair in pairs)
