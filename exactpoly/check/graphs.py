"""Factor graphs as certificates state them, with assignments and points of the local polytope."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from .grammar import index, indices, items, rational, record, require, tag
from .logsums import LogSum, ln, total

MAX_TABLE = 2**22
MAX_STATES = 2**24

Energy = LogSum | Fraction | float  # the only float is math.inf, at weight 0
Tables = list[list[Fraction]]
_ZERO = Fraction(0)


@dataclass(frozen=True)
class Factor:
    """Tables list the joint states of the scope with its last variable fastest."""

    type: str
    scope: list[int]
    shape: list[int]
    values: Sequence[Any] = ()  # of "weights" or "energies"
    parity: int = 0
    signs: Sequence[int] = ()
    cost: Fraction | float = math.inf  # of breaking a parity, clause or all-different rule

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    def states(self) -> Iterator[tuple[int, ...]]:
        require(self.size <= max(MAX_TABLE, len(self.values)), "a factor's table is too large")
        return product(*map(range, self.shape))

    def position(self, states: Sequence[int]) -> int:
        position = 0
        for state, size in zip(states, self.shape, strict=True):
            position = position * size + state
        return position

    def energy(self, states: Sequence[int]) -> Energy:
        match self.type:
            case "parity":
                holds = sum(states) % 2 == self.parity
            case "clause":
                holds = any(s == sign for s, sign in zip(states, self.signs, strict=True))
            case "all-different":
                holds = len(set(states)) == len(states)
            case _:
                return self.energies[self.position(states)]
        return _ZERO if holds else self.cost

    @cached_property
    def energies(self) -> list[Energy]:
        if self.type == "weights":
            return [_ZERO if w == 1 else -ln(w) if w else math.inf for w in self.values]
        return list(self.values if self.type == "energies" else map(self.energy, self.states()))


@dataclass(frozen=True)
class Graph:
    sizes: list[int]
    factors: list[Factor]

    def __str__(self) -> str:
        return f"the model with {len(self.sizes)} variables and {len(self.factors)} factors"

    def assignment(self, value: Any) -> list[int]:
        """Read one state per variable."""
        return list(map(index, items(value, len(self.sizes)), self.sizes))

    def energy(self, assignment: Sequence[int]) -> LogSum | float:
        energies = (f.energy([assignment[v] for v in f.scope]) for f in self.factors)
        return average((1, energy) for energy in energies)

    def places(self, scope: Iterable[int], part: Sequence[int]) -> list[int]:
        """For each entry of a table on `scope`, its place in one on some of those variables."""
        strides, stride, places = {}, 1, [0]
        for v in reversed(part):
            strides[v], stride = stride, stride * self.sizes[v]
        for v in scope:
            steps = [state * strides.get(v, 0) for state in range(self.sizes[v])]
            places = [place + step for place in places for step in steps]
        return places

    def tables(self, value: Any) -> tuple[Tables, Tables]:
        """Read {"nodes": ..., "factors": ...}: any rationals, in tables of the right sizes."""
        nodes, factors = record(value, "nodes", "factors")
        return _tables(nodes, self.sizes), _tables(factors, [f.size for f in self.factors])

    def violation(self, nodes: Tables, factors: Tables) -> str | None:
        """Why the tables are not in the local polytope, or None if they are."""
        if any(min(table) < 0 or sum(table) != 1 for table in nodes + factors):
            return "a table is not a distribution"
        for factor, table in zip(self.factors, factors, strict=True):
            sums = [[_ZERO] * size for size in factor.shape]
            for states, mass in zip(factor.states(), table, strict=True):
                for row, state in zip(sums, states, strict=True) if mass else ():
                    row[state] += mass
            if sums != [nodes[variable] for variable in factor.scope]:
                return "a factor's table disagrees with a variable's"
        return None

    def require_local(self, nodes: Tables, factors: Tables) -> None:
        reason = self.violation(nodes, factors)
        require(reason is None, str(reason))

    def local_point(self, value: Any) -> tuple[Tables, Tables]:
        """Read node and factor tables, and require that they lie in the local polytope."""
        nodes, factors = self.tables(value)
        self.require_local(nodes, factors)
        return nodes, factors

    def average_energy(self, factors: Tables) -> LogSum | float:
        pairs = zip(self.factors, factors, strict=True)
        return average(pair for f, table in pairs for pair in zip(table, f.energies, strict=True))


def average(pairs: Iterable[tuple[Fraction | int, Energy]]) -> LogSum | float:
    """The sum of share times energy, for shares of at least 0, with 0 times infinity = 0."""
    used = [(share, energy) for share, energy in pairs if share]
    finite = [share * energy for share, energy in used if not isinstance(energy, float)]
    return total(finite) if len(finite) == len(used) else math.inf


def read_graph(model: Any) -> Graph:
    tag(model, "type", "factor-graph")
    _, variables, factors = record(model, "type", "variables", "factors")
    described = [record(variable, "name", "states") for variable in items(variables)]
    _names([name for name, _ in described])
    sizes = [_names(s) if isinstance(s, list) else index(s, MAX_STATES + 1) for _, s in described]
    require(all(sizes) and sum(sizes) <= MAX_STATES, "a variable has no states, or too many")
    known: dict[str, Fraction] = {}
    return Graph(sizes, [_factor(factor, sizes, known) for factor in items(factors)])


def _names(names: list[Any]) -> int:
    require(all(isinstance(name, str) for name in names), "a name must be a string")
    require(len(set(names)) == len(names), "a name is repeated")
    return len(names)


def _factor(data: Any, sizes: list[int], known: dict[str, Fraction]) -> Factor:
    kind = tag(data, "type", "weights", "energies", "parity", "clause", "all-different")
    scope = indices(data.get("scope"), len(sizes))
    shape = [sizes[variable] for variable in scope]
    if kind == "all-different":
        record(data, "type", "scope")
        return Factor(kind, scope, shape)
    if kind in ("weights", "energies"):
        texts = items(record(data, "type", "scope", "values")[2])
        require(len(texts) == math.prod(shape), "a table has the wrong length")
        values = [_extended(text, known) for text in texts]
        require(kind == "energies" or all(0 <= w < math.inf for w in values), "a weight is invalid")
        return Factor(kind, scope, shape, values)
    require(set(shape) <= {2}, f"a {kind} factor needs binary variables")
    if kind == "parity":
        return Factor(kind, scope, shape, parity=index(record(data, "type", "scope", kind)[2], 2))
    *_, signs, cost = record(data, "type", "scope", "signs", "cost")
    signs, cost = [index(sign, 2) for sign in items(signs, len(scope))], _extended(cost, known)
    require(cost >= 0, "a clause has a negative cost")
    return Factor(kind, scope, shape, signs=signs, cost=cost)


def _extended(text: Any, known: dict[str, Fraction]) -> Fraction | float:
    return math.inf if text == "inf" else _rational(text, known)


def _rational(text: Any, known: dict[str, Fraction]) -> Fraction:
    """Tables repeat a few numbers many times, so read each once."""
    if not isinstance(text, str) or text not in known:
        known[text] = rational(text)
    return known[text]


def _tables(value: Any, sizes: list[int]) -> Tables:
    known: dict[str, Fraction] = {}
    pairs = list(zip(items(value, len(sizes)), sizes, strict=True))
    require(all(len(items(table)) == size for table, size in pairs), "a table has the wrong length")
    return [[_rational(text, known) for text in table] for table, _ in pairs]
