"""One sweep of belief propagation, in Fractions or Decimals.

Only nonnegative numbers are added, multiplied and divided. So in Decimals, zeros are exact, and
relative errors add up without cancellation.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

from .grammar import require
from .graphs import Factor, Graph

MAX_EXPONENT = 10**5

Rows = list[list[Any]]
Joint = dict[tuple[int, int], dict[tuple[int, int], Any]]  # (place, state) twice


class Sweep:
    """`messages[a][k]` goes from factor a to the variable at place k of its scope."""

    def __init__(self, graph: Graph, messages: list[Rows], number: Callable[[Fraction], Any]):
        self.graph, self.one = graph, number(Fraction(1))
        self.messages = [[list(map(number, row)) for row in rows] for rows in messages]
        self.weights = [_weights(factor, number) for factor in graph.factors]
        self.around: list[list[tuple[int, int]]] = [[] for _ in graph.sizes]
        for a, factor in enumerate(graph.factors):
            for k, i in enumerate(factor.scope):
                self.around[i].append((a, k))
        self.cavities: list[Rows] = [[[] for _ in rows] for rows in messages]
        self.products: Rows = [[] for _ in graph.sizes]
        for edges, products, size in zip(self.around, self.products, graph.sizes, strict=True):
            for s in range(size):
                entries = [self.messages[a][k][s] for a, k in edges]
                products.append(math.prod(entries, start=self.one))
                for (a, k), rest in zip(
                    edges, _others(entries, operator.mul, self.one), strict=True
                ):
                    self.cavities[a][k].append(rest)
        self.sent = [self._sums(a, rows) for a, rows in enumerate(self.cavities)]
        require(all(map(any, self.products)), "a belief is 0 in every state")
        for new, old in zip(self.sent, self.messages, strict=True):
            pattern = [[list(map(bool, row)) for row in rows] for rows in (new, old)]
            require(pattern[0] == pattern[1], "a sweep changes which entries are 0")

    def _sums(self, a: int, incoming: Rows, joint: Joint | None = None) -> Rows:
        """What factor a sends. For a table, `joint` gets the same sums split by another place."""
        factor, weights = self.graph.factors[a], self.weights[a]
        if factor.type in ("parity", "clause") and factor.scope:
            return _rule_sums(factor, weights, incoming, self.one)
        sums = [[0 * self.one] * size for size in factor.shape]
        for states, weight in zip(factor.states(), weights, strict=True):
            entries = [row[s] for row, s in zip(incoming, states, strict=True)]
            for k, rest in enumerate(_others(entries, operator.mul, self.one) if weight else ()):
                sums[k][states[k]] += (term := weight * rest)
                for j, s in enumerate(states) if joint is not None else ():
                    if j != k and joint is not None:
                        joint[k, states[k]][j, s] += term
        return sums

    def joint(self, a: int) -> Joint:
        """`sent[a][k][x]` split by the state y at each other place j, as [k, x][j, y]."""
        joint: Joint = defaultdict(lambda: defaultdict(int))
        incoming = self.cavities[a]
        if self.graph.factors[a].type not in ("parity", "clause"):
            self._sums(a, incoming, joint)
            return joint
        for j, y in ((j, y) for j in range(len(incoming)) for y in (0, 1)):
            clamped = [
                *incoming[:j],
                [incoming[j][s] * (s == y) for s in (0, 1)],
                *incoming[j + 1 :],
            ]
            for k, row in enumerate(self._sums(a, clamped)):
                if k != j:
                    joint[k, 0][j, y], joint[k, 1][j, y] = row
        return joint

    def beliefs(self) -> Rows:
        return [normalized(row) for row in self.products]

    def partition(self) -> Any:
        """The product of all Z_a, over that of all Z_i^(d_i - 1)."""
        pairs = zip(self.products, self.around, strict=True)
        parts = [sum(row) ** (1 - len(edges)) for row, edges in pairs]
        for a, factor in enumerate(self.graph.factors):
            if factor.scope:
                parts[factor.scope[0]] *= sum(
                    map(operator.mul, self.cavities[a][0], self.sent[a][0])
                )
            else:
                parts.append(self.weights[a][0])
        require(all(parts), "a factor's belief is 0 in every state")
        return math.prod(parts, start=self.one)


def normalized(row: list[Any]) -> list[Any]:
    total = sum(row)
    return [entry / total for entry in row]


def _others(items: Sequence[Any], join: Callable[[Any, Any], Any], unit: Any) -> list[Any]:
    """For each item, the join of all the others."""
    before = accumulate(items[:-1], join, initial=unit)
    after = list(accumulate(reversed(items[1:]), join, initial=unit))
    return list(map(join, before, reversed(after))) if items else []


def _weights(factor: Factor, number: Callable[[Fraction], Any]) -> list[Any]:
    """A table, or for a rule the weights of the values 0 and 1 of its XOR or OR."""
    if factor.type == "weights":
        return list(map(number, factor.values))
    energies: Any
    if factor.type == "parity":
        energies = [math.inf, 0] if factor.parity else [0, math.inf]
    else:
        energies = [factor.cost, 0] if factor.type == "clause" else factor.energies
    weights = []
    energy: Any
    for energy in energies if factor.scope else energies[:1]:
        if energy in (0, math.inf):
            weights.append(number(Fraction(energy == 0)))
            continue
        require(number is not Fraction, "a rational fixed point needs rational weights")
        require(abs(energy) <= MAX_EXPONENT, f"an energy is beyond {MAX_EXPONENT}")
        weights.append(number(-energy).exp())
    return weights


def _rule_sums(factor: Factor, weights: list[Any], incoming: Rows, one: Any) -> Rows:
    gate = operator.xor if factor.type == "parity" else operator.or_
    orders = [1 if sign else -1 for sign in factor.signs] or [1] * len(incoming)

    def join(left: list[Any], right: list[Any]) -> list[Any]:
        sums = [left[0] * right[0], left[0] * right[1] + left[1] * right[0]]
        sums[gate(1, 1)] += left[1] * right[1]
        return sums

    literals = [row[::order] for row, order in zip(incoming, orders, strict=True)]
    rests = zip(_others(literals, join, [one, 0 * one]), orders, strict=True)
    return [
        [rest[0] * weights[z] + rest[1] * weights[gate(1, z)] for z in (0, 1)][::order]
        for rest, order in rests
    ]
