"""Factor graphs: discrete variables, and factors whose weights multiply."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product, repeat
from typing import Any, Self

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Floats, Indices, Mask, starts_of
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.rationals import rational, to_fmpq
from exactpoly.models import descriptions
from exactpoly.models.codes import Code
from exactpoly.models.descriptions import Sizes, Tables
from exactpoly.models.factors import MAX_TABLE, EnergyTable, Factor, Parity, WeightTable, whole

MAX_COORDINATES = 2**24

Key = int | str  # a variable or a state, by index or by name
Assignment = tuple[int, ...]
AssignmentLike = Iterable[Key] | Mapping[Key, Key]


@dataclass(frozen=True, init=False, repr=False)
class FactorGraph:
    """Variable i has ``sizes[i]`` states, the name ``names[i]``, and perhaps ``labels[i]``.

    >>> tree = FactorGraph.from_weights({(0, 1): [1, 2, 3, 1], (1, 2): [2, 1, 1, 3], 2: [1, 2]})
    >>> tree.weight([0, 1, 1]), tree.energy([0, 1, 1]), tree.is_forest
    (Fraction(12, 1), -ln(12), True)
    """

    sizes: tuple[int, ...]
    factors: tuple[Factor, ...]
    names: tuple[str, ...]
    labels: tuple[tuple[str, ...] | None, ...]

    def __init__(
        self,
        sizes: Iterable[int],
        factors: Iterable[Factor] = (),
        names: Iterable[str] | None = None,
        labels: Iterable[Iterable[str] | None] | None = None,
    ) -> None:
        sizes = tuple([whole(size, "a number of states") for size in sizes])
        names = [f"x{i}" for i in range(len(sizes))] if names is None else names
        labels = [None] * len(sizes) if labels is None else labels
        labels = tuple(None if states is None else tuple(states) for states in labels)
        vars(self).update(sizes=sizes, factors=tuple(factors), names=tuple(names), labels=labels)
        self._validate()

    def _validate(self) -> None:
        _require_names(self.names, self.n, "the variables")
        if len(self.labels) != self.n:
            raise InputError(f"expected labels (or None) for each of {self.n} variables")
        for name, size, labels in zip(self.names, self.sizes, self.labels, strict=True):
            if not size:
                raise InputError(f"the variable {name} has no states")
            if labels is not None:
                _require_names(labels, size, f"the states of {name}")
        if sum(self.sizes) > MAX_COORDINATES:
            raise LimitError(f"the variables have more than {MAX_COORDINATES:,} states in all")
        for index, factor in enumerate(self.factors):
            if not isinstance(factor, Factor):
                raise InputError(f"factor {index} is not a Factor; see FactorGraph.from_weights")
            for variable, size in zip(factor.scope, factor.shape, strict=True):
                if variable >= len(self.sizes):
                    raise InputError(f"factor {index} uses variable {variable} of only {self.n}")
                if size != self.sizes[variable]:
                    raise InputError(
                        f"factor {index} gives {self.names[variable]} {size} states, "
                        f"but it has {self.sizes[variable]}"
                    )

    @classmethod
    def from_weights(cls, tables: Tables, *, states: Sizes = None) -> Self:
        """A model from a dict, or a list of pairs, of scopes and rational weights.

        A scope holds indices or names. A table is flat (last variable fastest) or nested. The
        list may also hold Factors. `states` is one size for all, a list of sizes, or a dict from
        names to sizes or to state labels; by default the sizes are read off the tables.
        """
        return cls(*descriptions.from_tables(WeightTable, tables, states))

    @classmethod
    def from_energies(cls, tables: Tables, *, states: Sizes = None) -> Self:
        """As `from_weights`, with rational energies; `math.inf` forbids a state."""
        return cls(*descriptions.from_tables(EnergyTable, tables, states))

    @classmethod
    def from_code(cls, code: Code, llrs: Iterable[Any] | None = None) -> Self:
        """One parity factor per check. With `llrs`, a 1 in bit i costs energy ``llrs[i]``."""
        factors: list[Factor] = [Parity(check) for check in code.checks]
        if llrs is not None:
            costs = [[math.inf, 0] if x in (-math.inf, "-inf") else [0, x] for x in llrs]
            if len(costs) != code.n:
                raise InputError(f"expected {code.n} LLRs, not {len(costs)}")
            factors += [EnergyTable([bit], cost) for bit, cost in enumerate(costs)]
        return cls([2] * code.n, factors)

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """The model that `as_data` describes. Numbers may also be integers or decimals."""
        return cls(*descriptions.from_data(data))

    def as_data(self) -> dict[str, Any]:
        """The model as plain JSON values, as it stands in model files and certificates."""
        variables = [
            {"name": name, "states": list(labels) if labels else size}
            for name, size, labels in zip(self.names, self.sizes, self.labels, strict=True)
        ]
        factors = [factor.as_data() for factor in self.factors]
        return {"type": "factor-graph", "variables": variables, "factors": factors}

    def __repr__(self) -> str:
        return f"<FactorGraph with {self.n} variables and {len(self.factors)} factors>"

    def with_factors(self, *factors: Factor) -> Self:
        """The same variables, with these factors after the others."""
        return replace(self, factors=self.factors + factors)

    def given(self, evidence: Mapping[Any, Any]) -> Self:
        """The model with variables fixed to states, by one more unary 0/1 factor for each."""
        fixed = sorted((self.variable(v), self.state(v, state)) for v, state in evidence.items())
        sizes = self.sizes
        return self.with_factors(
            *(WeightTable([v], [s == x for s in range(sizes[v])], sizes[v]) for v, x in fixed)
        )

    # Variables, states and assignments

    @property
    def n(self) -> int:
        return len(self.sizes)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def variable(self, key: Key) -> int:
        """The index of a variable given by name or index."""
        index = self._indices.get(key) if isinstance(key, str) else whole(key, "a variable")
        if index is None or index >= self.n:
            raise InputError(f"the model has no variable {key!r}")
        return index

    def state(self, variable: Key, key: Key) -> int:
        """The index of a variable's state, given by label or index."""
        index = self.variable(variable)
        if isinstance(key, str):
            if key in (labels := self.state_names(index)):
                return labels.index(key)
        elif whole(key, "a state") < self.sizes[index]:
            return int(key)
        raise InputError(f"the variable {self.names[index]} has no state {key!r}")

    def state_names(self, variable: int) -> tuple[str, ...]:
        return self.labels[variable] or tuple(map(str, range(self.sizes[variable])))

    def assignment(self, states: AssignmentLike) -> Assignment:
        """One state index per variable, from a list, a dict, or a string such as ``"011"``."""
        if isinstance(states, Mapping):
            states = [
                s for _, s in sorted({self.variable(v): s for v, s in states.items()}.items())
            ]
        keys = list(states)
        if len(keys) != self.n:
            raise InputError(f"an assignment needs {self.n} states, not {len(keys)}")
        return tuple(self.state(variable, key) for variable, key in enumerate(keys))

    def assignments(self) -> Iterator[Assignment]:
        """Every assignment, those of weight 0 included, with the last variable fastest."""
        if math.prod(self.sizes) > MAX_TABLE:
            raise LimitError(f"the model has more than {MAX_TABLE:,} assignments")
        return product(*map(range, self.sizes))

    def energy(self, assignment: AssignmentLike) -> Energy:
        """The exact total energy: a Fraction, a LogSum, or `math.inf`."""
        x = self.assignment(assignment)
        return total_energy(f.energy([x[v] for v in f.scope]) for f in self.factors)

    def weight(self, assignment: AssignmentLike) -> Fraction:
        """The product of the factors' weights, where that is rational."""
        x = self.assignment(assignment)
        weights = [f.weight([x[v] for v in f.scope]) for f in self.factors]
        if 0 in weights:
            return Fraction(0)
        if None not in weights:
            return rational(math.prod(to_fmpq(weight) for weight in weights if weight))
        energy = self.energy(x)
        if isinstance(energy, float) or (weight := (-LogSum.of(energy)).exp()) is None:
            raise InputError("this weight is irrational; ask for the energy instead")
        return weight

    @cached_property
    def has_rational_weights(self) -> bool:
        return all(
            getattr(f, "cost", 0) in (0, math.inf) if f.structured else f.weights is not None
            for f in self.factors
        )

    # The graph

    @cached_property
    def factors_of(self) -> tuple[tuple[int, ...], ...]:
        """For each variable, the indices of the factors on it."""
        found: list[list[int]] = [[] for _ in self.sizes]
        for index, factor in enumerate(self.factors):
            for variable in factor.scope:
                found[variable].append(index)
        return tuple(map(tuple, found))

    @cached_property
    def degrees(self) -> tuple[int, ...]:
        """How many factors each variable is in, unary ones included."""
        return tuple(map(len, self.factors_of))

    @cached_property
    def neighbors(self) -> tuple[tuple[int, ...], ...]:
        """For each variable, the other variables with which it shares a factor."""
        return tuple(
            tuple(sorted({u for a in factors for u in self.factors[a].scope} - {v}))
            for v, factors in enumerate(self.factors_of)
        )

    @cached_property
    def components(self) -> tuple[tuple[int, ...], ...]:
        """The variables of each connected component."""
        seen, unvisited, components = set(), dict(enumerate(self.factors)), []
        for root in range(self.n):
            if root in seen:
                continue
            seen.add(root)
            component = [root]
            for variable in component:
                for index in self.factors_of[variable]:
                    if index in unvisited:
                        fresh = [v for v in unvisited.pop(index).scope if v not in seen]
                        seen.update(fresh)
                        component += fresh
            components.append(tuple(sorted(component)))
        return tuple(components)

    @property
    def cycle_rank(self) -> int:
        """The number of independent cycles in the bipartite graph of variables and factors."""
        links = sum(len(factor.scope) - 1 for factor in self.factors if factor.scope)
        return links - self.n + len(self.components)

    @property
    def is_forest(self) -> bool:
        return self.cycle_rank == 0

    # All tables end to end, for array code

    @cached_property
    def node_starts(self) -> Indices:
        """Where each variable's states begin when all are listed in turn; n + 1 entries."""
        return starts_of(self.sizes)

    @cached_property
    def factor_starts(self) -> Indices:
        """Where each factor's table begins in `energies`; one more entry for the end."""
        for factor in self.factors:
            factor.require_table()
        sizes = [factor.size for factor in self.factors]
        if sum(sizes) > MAX_COORDINATES:
            raise LimitError(f"the factors' tables have more than {MAX_COORDINATES:,} entries")
        return starts_of(sizes)

    @cached_property
    def energies(self) -> tuple[Energy, ...]:
        """The exact energies of all factors, table after table."""
        _ = self.factor_starts  # refuses before any table is built
        return tuple(energy for factor in self.factors for energy in factor.energies)

    @cached_property
    def float_energies(self) -> Floats:
        """`energies` approximately; infinite exactly where they are."""
        flat = np.empty(self.factor_starts[-1])
        np.concatenate([flat[:0], *(factor.float_energies for factor in self.factors)], out=flat)
        flat.flags.writeable = False
        return flat

    @property
    def support(self) -> Mask:
        """Where `energies` is finite."""
        return np.isfinite(self.float_energies)


def total_energy(energies: Iterable[Energy], shares: Iterable[Any] | None = None) -> Energy:
    """The sum of energies, or of shares (not negative) times energies, with 0 times inf = 0."""
    pairs = [
        pair
        for pair in zip(repeat(1) if shares is None else shares, energies, strict=False)
        if pair[0]
    ]
    finite = [energy for _, energy in pairs if not isinstance(energy, float)]
    if len(finite) < len(pairs):
        return math.inf
    total = LogSum.combination((share for share, _ in pairs), finite)
    return total if total.terms else total.constant


def _require_names(names: tuple[str, ...], count: int, what: str) -> None:
    if (
        not all(isinstance(name, str) for name in names)
        or not len(set(names)) == len(names) == count
    ):
        raise InputError(f"{what} need {count} distinct strings as names")
