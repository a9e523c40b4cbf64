"""Comparisons that keep both of their sides, so that a table can show them."""

from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from exactpoly.claims.values import contains, normal, related, shown
from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.report.table import Cell

# What the running claim has begun and not yet handed over: a forgotten `yield` must not pass.
pending: ContextVar[list["Subject"] | None] = ContextVar("pending", default=None)


@dataclass(frozen=True)
class Comparison:
    """One decided relation. A `refuting` one states what is printed, and must come out false."""

    subject: "Subject"
    left: Cell
    relation: str
    right: Cell
    holds: bool

    @property
    def refuting(self) -> bool:
        return self.subject.refuting

    @property
    def passed(self) -> bool:
        return self.holds != self.refuting

    def __bool__(self) -> NoReturn:
        raise InputError("yield each comparison; do not assert, chain or combine it")


class Subject:
    """A labelled value that waits for its comparison."""

    def __init__(self, label: str, value: Any, *, refuting: bool) -> None:
        if not isinstance(label, str) or not label.strip():
            raise InputError("a comparison needs a label first, and then the value")
        self.label, self.refuting = label, refuting
        self._value, self._each = normal(value), False
        if (begun := pending.get()) is not None:
            begun.append(self)

    @property
    def each(self) -> "Subject":
        """Compare every item with one value, or with its partner in a list of the same length."""
        if not isinstance(self._value, tuple | frozenset) or not self._value:
            raise InputError(f"{self.label}: .each needs a list with at least one item")
        self._each = True
        return self

    def __eq__(self, other: object) -> Comparison:  # type: ignore[override]
        return self._compare("=", other)

    def __ne__(self, other: object) -> Comparison:  # type: ignore[override]
        return self._compare("!=", other)

    def __lt__(self, other: object) -> Comparison:
        return self._compare("<", other)

    def __le__(self, other: object) -> Comparison:
        return self._compare("<=", other)

    def __gt__(self, other: object) -> Comparison:
        return self._compare(">", other)

    def __ge__(self, other: object) -> Comparison:
        return self._compare(">=", other)

    def __bool__(self) -> NoReturn:
        raise InputError(f"{self.label} is compared with nothing")

    def is_true(self) -> Comparison:
        return self._compare("=", True)

    def is_false(self) -> Comparison:
        return self._compare("=", False)

    def is_in(self, container: Any) -> Comparison:
        """Membership of a list, a set or a polyhedron."""
        return self._compare("in", container)

    def same_set(self, others: Any) -> Comparison:
        """Equality, apart from order and repetition."""
        self._value = frozenset(self._value)
        return replace(self._compare("=", frozenset(normal(others))), relation="= (as sets)")

    def about(self, digits: str) -> Comparison:
        """Within one unit of the last place of a decimal such as ``"5.4039"``."""
        if not isinstance(digits, str) or "/" in digits:
            raise InputError(f'{self.label}: give the digits as a string, such as "0.25"')
        middle, unit = rational(digits), Fraction(10) ** int(Decimal(digits).as_tuple().exponent)
        return replace(self._compare("about", (middle - unit, middle + unit)), right=digits)

    def _compare(self, relation: str, other: Any) -> Comparison:
        left, right = self._value, normal(other)
        if not self._each:
            return Comparison(
                self, shown(left), relation, shown(right), _holds(left, relation, right)
            )
        paired = isinstance(right, tuple) and relation not in ("in", "about")
        if paired and (isinstance(left, frozenset) or len(left) != len(right)):
            raise InputError(f"{self.label}: .each pairs up two lists of the same length")
        items = sorted(left, key=repr) if isinstance(left, frozenset) else left
        for item, partner in zip(items, right if paired else [right] * len(left), strict=True):
            if not _holds(item, relation, partner):
                return Comparison(self, shown(item), relation, shown(partner), False)
        return Comparison(self, shown(left), f"each {relation}", shown(right), True)


def _holds(left: Any, relation: str, right: Any) -> bool:
    if relation == "!=":
        return not related(left, "=", right)
    if relation == "about":
        return related(left, ">=", right[0]) and related(left, "<=", right[1])
    return contains(right, left) if relation == "in" else related(left, relation, right)


def expect(label: str, value: Any) -> Subject:
    """Begin a comparison that must hold: ``yield expect("Z", z) == 37``."""
    return Subject(label, value, refuting=False)


def refute(label: str, value: Any) -> Subject:
    """Begin a counterexample: the comparison says what is printed, and must be false."""
    return Subject(label, value, refuting=True)
