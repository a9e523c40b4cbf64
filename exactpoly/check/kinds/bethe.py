"""Distinct BP fixed points, each rational or enclosed, with their beliefs and Bethe values."""

from collections import defaultdict
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from fractions import Fraction
from itertools import combinations
from typing import Any

from ..grammar import (
    index,
    indices,
    items,
    rational,
    rationals,
    record,
    require,
    rounded,
    show,
    tag,
)
from ..graphs import Graph, read_graph
from ..messages import Rows, Sweep, normalized

# Each operation errs by 10^-79 and each weight by 10^-74, relatively. It would take more than
# 10^13 of them to use up the slack.
CONTEXT = Context(80, Emin=MIN_EMIN, Emax=MAX_EMAX)
SLACK = Decimal("1e-60")

Slot = tuple[int, int, int]  # a factor, a place in its scope, and a state
Row = dict[int, Decimal]


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph, points = read_graph(model), items(record(claim, "fixed_points")[0])
    require(points, "no fixed point is claimed")
    inverses = items(record(evidence, "preconditioners")[0], len(points))
    found, texts = [], []
    for point, inverse in zip(points, inverses, strict=True):
        exact = tag(point, "kind", "rational", "enclosed") == "rational"
        messages = _messages(graph, point.get("messages"))
        if exact:
            require(inverse is None, "a rational fixed point needs no preconditioner")
            texts.append(_rational(graph, messages, point))
        else:
            with localcontext(CONTEXT):
                texts.append(_enclosed(graph, messages, point, inverse))
        entries = (
            [x for rows in messages for row in rows for x in normalized(row)]
            if len(points) > 1
            else []
        )
        found.append((entries, 1 if exact else 1 + 4 * rational(point["radius"])))
    for (first, factor), (second, other) in combinations(found, 2):
        pairs = zip(first, second, strict=True)
        apart = any(max(pair) > min(pair) * factor * other for pair in pairs)
        require(apart, "two fixed points are not shown to differ")
    count = "a fixed point" if len(points) == 1 else f"{len(points)} distinct fixed points"
    return f"BP on {graph} has {count}, with the stated beliefs: {'; '.join(texts)}"


def _messages(graph: Graph, value: Any) -> list[Rows]:
    factors = zip(items(value, len(graph.factors)), graph.factors, strict=True)
    messages = [list(map(rationals, items(rows, len(f.scope)), f.shape)) for rows, f in factors]
    valid = (min(row) >= 0 and any(row) for rows in messages for row in rows)
    require(all(valid), "a message is negative or all zeros")
    return messages


def _rational(graph: Graph, messages: list[Rows], point: Any) -> str:
    *_, beliefs, z = record(point, "kind", "messages", "beliefs", "z")
    stated = list(map(rationals, items(beliefs, len(graph.sizes)), graph.sizes))
    sweep = Sweep(graph, messages, Fraction)
    sent = [list(map(normalized, rows)) for rows in sweep.sent]
    require(sent == messages, "a sweep changes a message")
    require(sweep.beliefs() == stated, "a belief is wrong")
    require(sweep.partition() == rational(z), "the Bethe partition function is wrong")
    return f"rational, with Z_Bethe = {z if len(z) <= 80 else f'about {rounded(rational(z))}'}"


def _enclosed(graph: Graph, messages: list[Rows], point: Any, inverse: Any) -> str:
    *_, references, radius, shape, beliefs, log_z = record(
        point, "kind", "messages", "references", "radius", "shape", "beliefs", "log_z"
    )
    stated = list(map(items, items(beliefs, len(graph.sizes)), graph.sizes))
    box = _Box(
        Sweep(graph, messages, _decimal), graph.assignment(references), rational(radius), shape
    )
    box.require_contraction(inverse)
    # In the box, ln Z_a moves by at most its reach, and ln Z_i by at most its drift.
    spread = sum(box.reach) + SLACK
    for row, bounds, edges, moves in zip(
        box.sweep.beliefs(), stated, box.sweep.around, box.drifts, strict=True
    ):
        drift = max(moves) + SLACK
        require(drift <= Decimal("0.5"), "the box is too large")
        spread += abs(len(edges) - 1) * drift
        for belief, pair in zip(row, bounds, strict=True):
            factor = 1 + 4 * drift if row.count(0) < len(row) - 1 else 1
            lower, upper = rationals(pair, 2)
            require(
                lower <= belief / factor and min(belief * factor, 1) <= upper, "a belief is wrong"
            )
    lower, upper = rationals(log_z, 2)
    value = box.sweep.partition().ln()
    require(lower <= value - spread and value + spread <= upper, "the Bethe value is wrong")
    low, high = rounded(lower, 20, ROUND_FLOOR), rounded(upper, 20, ROUND_CEILING)
    return f"the only one in its box, with ln Z_Bethe in [{low}, {high}]"


class _Box:
    """Its coordinates are the logarithms of message entries over those at the reference states."""

    def __init__(self, sweep: Sweep, references: list[int], radius: Fraction, shape: Any) -> None:
        self.sweep, self.scopes = sweep, [factor.scope for factor in sweep.graph.factors]
        self.references = references
        require(
            all(row[s] for row, s in zip(sweep.products, references, strict=True)),
            "a reference has belief 0",
        )
        slots = [
            (a, k, s)
            for a, scope in enumerate(self.scopes)
            for k, i in enumerate(scope)
            for s, entry in enumerate(sweep.messages[a][k])
            if entry and s != references[i]
        ]
        self.coordinates: dict[Slot, int] = {slot: count for count, slot in enumerate(slots)}
        sizes = [index(size, 2**53) for size in items(shape, len(slots))]
        require(
            0 < radius <= Fraction(1, 4) and all(sizes),
            f"the radius {show(radius)[:40]} or its shape is invalid",
        )
        unit = _decimal(radius) / max(sizes, default=1)
        self.radii = [unit * size for size in sizes]
        self.drifts = [[Decimal(0)] * size for size in sweep.graph.sizes]
        for (a, k, s), r in zip(slots, self.radii, strict=True):
            self.drifts[self.scopes[a][k]][s] += r
        self.reach = [
            sum(
                (self.radii[c] for j, y in self._inputs(a) for c in self._cavity(a, j, y)),
                Decimal(0),
            )
            for a in range(len(self.scopes))
        ]
        require(max(self.reach, default=0) <= Decimal("0.5"), "the box is too large")

    def _inputs(self, a: int) -> list[tuple[int, int]]:
        return [(j, y) for j, row in enumerate(self.sweep.messages[a]) for y in range(len(row))]

    def _cavity(self, a: int, j: int, y: int) -> list[int]:
        """The coordinates whose sum is the logarithm of this cavity entry."""
        slots = ((b, k, y) for b, k in self.sweep.around[self.scopes[a][j]] if b != a)
        return [self.coordinates[slot] for slot in slots if slot in self.coordinates]

    def _linearized(self) -> tuple[list[Row], list[Decimal]]:
        """The rows of I - J at the centre, and bounds on the residual plus the nonlinear terms."""
        rows, errors, current = [], [], -1
        for (a, k, s), own in self.coordinates.items():
            if a != current:
                current, joint = a, self.sweep.joint(a)
                cavities = {pair: self._cavity(a, *pair) for pair in self._inputs(a)}
            sent, old = self.sweep.sent[a][k], self.sweep.messages[a][k]
            r = self.references[self.scopes[a][k]]
            row = {own: Decimal(1)}
            for (j, y), columns in cavities.items():
                if columns and j != k:
                    slope = joint[k, s][j, y] / sent[s] - joint[k, r][j, y] / sent[r]
                    row |= dict.fromkeys(columns if slope else (), -slope)
            ratio = sent[s] * old[r] / (sent[r] * old[s])
            rows.append(row)
            errors.append(max(ratio, 1 / ratio) * (1 + SLACK) - 1 + 8 * self.reach[a] ** 2)
        return rows, errors

    def require_contraction(self, inverse: Any) -> None:
        """|I - Y (I - J)| r + |Y| errors < r, row by row."""
        rows, errors = self._linearized()
        given = [None] * len(rows) if inverse is None else items(inverse, len(rows))
        for own, value in enumerate(given):
            defect: Row = defaultdict(Decimal, {own: Decimal(1)})
            total = SLACK * self.radii[own]
            for column, entry in [(own, Decimal(1))] if inverse is None else _row(value, len(rows)):
                total += abs(entry) * errors[column]
                for other, slope in rows[column].items():
                    defect[other] -= entry * slope
            total += sum(abs(entry) * self.radii[column] for column, entry in defect.items())
            require(total < self.radii[own], "the box is not shown to be mapped into itself")


def _row(value: Any, size: int) -> list[tuple[int, Decimal]]:
    columns, entries = record(value, "columns", "values")
    columns = indices(columns, size)
    return list(zip(columns, map(_decimal, rationals(entries, len(columns))), strict=True))


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator
