"""The factors of a factor graph. Every kind offers the same flat tables.

A table lists the joint states of the scope with the last variable fastest, so that
``table.reshape(factor.shape)`` has one axis per variable. Energy is minus the log of weight.
"""

import math
import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any, ClassVar

import numpy as np
from flint import arb

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Floats, Mask
from exactpoly.exact.logsums import Energy, ln
from exactpoly.exact.rationals import rational, rational_text, to_fmpq
from exactpoly.exact.reals import Extended

MAX_TABLE = 2**22
MAX_FLOAT_ENERGY = 10**300
_ZERO, _ONE = Fraction(0), Fraction(1)


def whole(value: Any, what: str) -> int:
    """The value as a Python integer that is not negative."""
    try:
        if (number := operator.index(value)) >= 0:
            return number
    except TypeError:
        pass
    raise InputError(f"{what} must be a whole number, not {value!r}")


def extended(value: object) -> Extended:
    """A rational energy, or infinity."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, str | float) and str(value).lower().lstrip("+-") in ("inf", "infinity"):
        if str(value).startswith("-"):
            raise InputError("an energy cannot be -inf; +inf forbids a state")
        return math.inf
    return rational(value)


def _text(value: Extended) -> str:
    return "inf" if isinstance(value, float) else rational_text(value)


def _float_energy(energy: Extended) -> float:
    if isinstance(energy, float):
        return energy
    top, bottom = energy.numerator, energy.denominator
    if abs(top) < MAX_FLOAT_ENERGY or abs(top) < MAX_FLOAT_ENERGY * bottom:
        return top / bottom
    return float(MAX_FLOAT_ENERGY if top > 0 else -MAX_FLOAT_ENERGY)


def _minus_log(weight: Fraction) -> float:
    top, bottom = weight.numerator, weight.denominator
    if not top:
        return math.inf
    if abs(top.bit_length() - bottom.bit_length()) < sys.float_info.max_exp - 24:
        return 0.0 - math.log(top / bottom)
    return math.log(bottom) - math.log(top)


@dataclass(frozen=True, init=False)
class Factor(ABC):
    """A function of the variables in `scope`, which have `shape` states."""

    scope: tuple[int, ...]
    shape: tuple[int, ...]

    type: ClassVar[str]
    structured: ClassVar[bool] = False  # whether the tables are only built on demand

    def _set(self, scope: Iterable[int], shape: Iterable[int] | int, **others: object) -> None:
        scope = tuple([whole(variable, "a variable's index") for variable in scope])
        if len(set(scope)) < len(scope):
            raise InputError(f"the scope {scope} repeats a variable")
        sizes = shape if isinstance(shape, Iterable) else [shape] * len(scope)
        shape = tuple([whole(size, "a number of states") for size in sizes])
        if len(shape) != len(scope):
            raise InputError(f"the scope {scope} does not fit the shape {shape}")
        vars(self).update(scope=scope, shape=shape, **others)

    @property
    def size(self) -> int:
        """The number of joint states, however large."""
        return math.prod(self.shape)

    def require_table(self) -> None:
        if self.structured and self.size > MAX_TABLE:
            raise LimitError(
                f"the {self.type} factor on {len(self.scope)} variables would need a table of "
                f"more than {MAX_TABLE:,} entries"
            )

    def states(self) -> Iterator[tuple[int, ...]]:
        """The joint states, in the order of the tables."""
        self.require_table()
        return product(*map(range, self.shape))

    def position(self, states: Sequence[int]) -> int:
        """Where a joint state stands in the tables."""
        position = 0
        for state, size in zip(states, self.shape, strict=True):
            position = position * size + state
        return position

    @abstractmethod
    def energy(self, states: Sequence[int]) -> Energy:
        """The energy of one joint state of the scope; never needs a table."""

    def weight(self, states: Sequence[int]) -> Fraction | None:
        """The weight of one joint state, or None if it is irrational."""
        return _weight(self.energy(states))

    @property
    @abstractmethod
    def energies(self) -> tuple[Energy, ...]:
        """Exact energies: Fractions, LogSums, and `math.inf` at weight 0."""

    @property
    @abstractmethod
    def float_energies(self) -> Floats:
        """Approximate energies, infinite exactly where the weight is 0. Do not write to it."""

    @property
    def support(self) -> Mask:
        """Where the weight is positive."""
        return np.isfinite(self.float_energies)

    @cached_property
    def weights(self) -> tuple[Fraction, ...] | None:
        """Exact weights, or None if one is irrational (a finite energy other than 0)."""
        found = tuple(w for w in map(_weight, self.energies) if w is not None)
        return found if len(found) == self.size else None

    def ball_weights(self) -> list[arb]:
        """Balls around the weights at flint's working precision; exactly 0 off the support."""
        if self.weights is not None:
            return [arb(to_fmpq(weight)) for weight in self.weights]
        return [arb(-to_fmpq(e)).exp() if isinstance(e, Fraction) else arb() for e in self.energies]

    @abstractmethod
    def _parameters(self) -> dict[str, Any]: ...

    def as_data(self) -> dict[str, Any]:
        return {"type": self.type, "scope": list(self.scope), **self._parameters()}


def _weight(energy: Energy) -> Fraction | None:
    return _ZERO if isinstance(energy, float) else None if energy else _ONE


@dataclass(frozen=True, init=False)
class _Table(Factor):
    values: tuple[Any, ...]

    def _fill(self, scope: Iterable[int], shape: Iterable[int] | int, values: list[Any]) -> None:
        self._set(scope, shape, values=tuple(values))
        if len(values) != self.size:
            raise InputError(
                f"the factor on {self.scope} needs {rational_text(self.size)} {self.type}, "
                f"not {len(values)}"
            )

    def _parameters(self) -> dict[str, Any]:
        return {"values": list(map(_text, self.values))}


class WeightTable(_Table):
    """A table of rational weights, zeros allowed. `shape` may be one size for all variables."""

    type = "weights"

    def __init__(self, scope: Iterable[int], values: Iterable[Any], shape: Iterable[int] | int = 2):
        self._fill(scope, shape, list(map(rational, values)))
        if any(weight.numerator < 0 for weight in self.values):
            raise InputError(f"the factor on {self.scope} has a negative weight")

    def energy(self, states: Sequence[int]) -> Energy:
        return _energy(self.weight(states))

    def weight(self, states: Sequence[int]) -> Fraction:
        return self.weights[self.position(states)]

    @cached_property
    def weights(self) -> tuple[Fraction, ...]:
        return self.values

    @cached_property
    def energies(self) -> tuple[Energy, ...]:
        return tuple(map(_energy, self.values))

    @cached_property
    def float_energies(self) -> Floats:
        return np.array(list(map(_minus_log, self.values)))


def _energy(weight: Fraction) -> Energy:
    return _ZERO if weight == 1 else -ln(weight) if weight else math.inf


class EnergyTable(_Table):
    """A table of rational energies, with `math.inf` or ``"inf"`` for forbidden states."""

    type = "energies"

    def __init__(self, scope: Iterable[int], values: Iterable[Any], shape: Iterable[int] | int = 2):
        self._fill(scope, shape, list(map(extended, values)))

    def energy(self, states: Sequence[int]) -> Energy:
        return self.energies[self.position(states)]

    @property
    def energies(self) -> tuple[Extended, ...]:
        return self.values

    @cached_property
    def float_energies(self) -> Floats:
        return np.array(list(map(_float_energy, self.values)))


class Constraint(Factor):
    """A rule: energy 0 where it holds, and `cost` (infinite, unless soft) where it does not."""

    structured = True
    cost: Extended = math.inf

    @abstractmethod
    def holds(self, states: Sequence[Any]) -> Any:
        """Whether the rule holds; given arrays of states, an array of answers."""

    def energy(self, states: Sequence[int]) -> Extended:
        return _ZERO if self.holds(states) else self.cost

    @cached_property
    def _satisfied(self) -> Mask:
        self.require_table()
        if self.size == 1:  # perhaps with more axes than numpy has
            return np.array([self.holds([0] * len(self.scope))])
        return np.broadcast_to(self.holds(np.indices(self.shape, sparse=True)), self.shape).ravel()

    @cached_property
    def energies(self) -> tuple[Extended, ...]:
        return tuple(_ZERO if good else self.cost for good in self._satisfied.tolist())

    @cached_property
    def float_energies(self) -> Floats:
        return np.where(self._satisfied, 0.0, _float_energy(self.cost))


@dataclass(frozen=True, init=False)
class Parity(Constraint):
    """The binary variables in `scope` sum to `parity` modulo 2."""

    parity: int
    type = "parity"

    def __init__(self, scope: Iterable[int], parity: int = 0):
        if whole(parity, "a parity") > 1:
            raise InputError(f"a parity is 0 or 1, not {parity}")
        self._set(scope, 2, parity=int(parity))

    def holds(self, states: Sequence[Any]) -> Any:
        return sum(states) % 2 == self.parity

    def _parameters(self) -> dict[str, Any]:
        return {"parity": self.parity}


@dataclass(frozen=True, init=False)
class Clause(Constraint):
    """Some binary variable in `scope` equals its sign (1: a positive literal; 0: a negated one)."""

    signs: tuple[int, ...]
    cost: Extended
    type = "clause"

    def __init__(self, scope: Iterable[int], signs: Iterable[int], cost: object = math.inf):
        signs = tuple([whole(sign, "a sign") for sign in signs])
        self._set(scope, 2, signs=signs, cost=extended(cost))
        if len(signs) != len(self.scope) or max(signs, default=0) > 1:
            raise InputError(f"the clause on {self.scope} needs a sign, 0 or 1, for each variable")
        if self.cost < 0:
            raise InputError(f"the clause on {self.scope} has a negative cost")

    def holds(self, states: Sequence[Any]) -> Any:
        return sum(state == sign for state, sign in zip(states, self.signs, strict=True)) > 0

    def _parameters(self) -> dict[str, Any]:
        return {"signs": list(self.signs), "cost": _text(self.cost)}


class AllDifferent(Constraint):
    """No two variables in `scope` agree. By default n variables have n states each."""

    type = "all-different"

    def __init__(self, scope: Iterable[int], shape: Iterable[int] | int | None = None):
        scope = tuple(scope)
        self._set(scope, len(scope) if shape is None else shape)

    def holds(self, states: Sequence[Any]) -> Any:
        return sum(one == other for one, other in combinations(states, 2)) == 0

    def _parameters(self) -> dict[str, Any]:
        return {}
