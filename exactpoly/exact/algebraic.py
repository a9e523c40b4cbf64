"""Real algebraic numbers, each a polynomial in the generator of a real number field."""

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, total_ordering
from typing import Any, TypeAlias

from flint import arb, arb_poly, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_poly

from exactpoly.errors import InputError
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import RationalLike, rational, to_fmpq
from exactpoly.exact.reals import Enclosure, Real, ball, decimal

Operand: TypeAlias = "Algebraic | Fraction | fmpq | int"

_RATIONALS = (numbers.Rational, fmpq, fmpz)


class NumberField:
    """The rationals with one real root of an irreducible polynomial, counted from the least."""

    def __init__(self, polynomial: fmpz_poly, index: int) -> None:
        self.polynomial, self.index = polynomial, index
        self.modulus = fmpq_poly(polynomial)
        self._root, self._bits = arb(), 0

    def root(self) -> arb:
        if self._bits < ctx.prec:
            self._root, self._bits = _real_roots(self.polynomial)[self.index], ctx.prec
        return self._root


@total_ordering
class Algebraic(Real):
    """A real root of an integer polynomial. Arithmetic and comparisons are exact.

    >>> golden = (1 + sqrt(5)) / 2
    >>> golden**6, golden.minimal_polynomial, golden * golden == golden + 1
    (9 + 4*sqrt(5), (-1, -1, 1), True)
    """

    def __init__(self, field: NumberField, coordinates: fmpq_poly) -> None:
        self.field, self.coordinates = field, coordinates % field.modulus

    @staticmethod
    def roots(coefficients: Iterable[RationalLike]) -> "list[Algebraic]":
        """The distinct real roots in increasing order. The constant coefficient comes first."""
        polynomial = fmpq_poly([to_fmpq(rational(c)) for c in coefficients]).numer()
        if polynomial.is_zero():
            raise InputError("every number is a root of the zero polynomial")
        return sorted(_roots(polynomial))

    def _combined(self, other: object, operation: Callable[[Any, Any], Any]) -> Any:
        if isinstance(other, _RATIONALS):
            other = other if isinstance(other, fmpq) else to_fmpq(rational(other))
            return Algebraic(self.field, operation(self.coordinates, other))
        if not isinstance(other, Algebraic):
            return NotImplemented
        if other.field is self.field or other.coordinates.degree() < 1:
            return Algebraic(self.field, operation(self.coordinates, other.coordinates))
        # The result is an eigenvalue of the same operation on the tensor product.
        left, right = self._matrix(), other._matrix()
        units = [left**0, right**0]
        matrix = operation(_kronecker(left, units[1]), _kronecker(units[0], right))
        return _root_at(matrix.charpoly().numer(), lambda: operation(self.ball(), other.ball()))

    def __add__(self, other: Operand) -> Any:
        return self._combined(other, operator.add)

    def __mul__(self, other: Operand) -> Any:
        return self._combined(other, operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Algebraic":
        return Algebraic(self.field, -self.coordinates)

    def __sub__(self, other: Operand) -> Any:
        return self + -other

    def __rsub__(self, other: Operand) -> Any:
        return -self + other

    def __abs__(self) -> "Algebraic":
        return -self if self.sign() < 0 else self

    def __truediv__(self, other: Operand) -> Any:
        return self * (other**-1 if isinstance(other, Algebraic) else 1 / rational(other))

    def __rtruediv__(self, other: Operand) -> Any:
        return self**-1 * other

    def __pow__(self, exponent: int) -> "Algebraic":
        base, power = self.coordinates, fmpq_poly(1)
        if exponent < 0:
            if not self:
                raise ZeroDivisionError("division by zero")
            base = base.xgcd(self.field.modulus)[1]
        for bit in f"{abs(operator.index(exponent)):b}":
            power = power * power * (base if bit == "1" else 1) % self.field.modulus
        return Algebraic(self.field, power)

    def __bool__(self) -> bool:
        return self.coordinates.degree() >= 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, LogSum):  # rational or transcendental, by Baker's theorem
            return (value := other.as_rational()) is not None and self == value
        if isinstance(other, Algebraic) and other.field is not self.field:
            return self._identity == other._identity
        return not self - other if isinstance(other, (Algebraic, *_RATIONALS)) else NotImplemented  # type: ignore[operator]

    def __lt__(self, other: "Operand | LogSum | float") -> bool:
        if isinstance(other, float):
            return other > 0 if math.isinf(other) else self < rational(other)
        if not isinstance(other, Algebraic | LogSum):
            return bool((self - other).sign() < 0)
        if self == other:
            return False
        return bool(next(d for d in _balls(lambda: self.ball() - ball(other)) if 0 not in d) < 0)

    def __hash__(self) -> int:
        value = self.as_rational()
        return hash(self._identity if value is None else value)

    def sign(self) -> int:
        if not self:
            return 0
        return 1 if next(ball for ball in _balls(self.ball) if 0 not in ball) > 0 else -1

    def as_rational(self) -> Fraction | None:
        return rational(self.coordinates[0]) if self.coordinates.degree() < 1 else None

    def _matrix(self) -> fmpq_mat:
        """Multiplication by this number."""
        size = self.field.modulus.degree()
        rows = [self.coordinates.left_shift(k) % self.field.modulus for k in range(size)]
        return fmpq_mat([[row[k] for k in range(size)] for row in rows])

    @cached_property
    def _identity(self) -> tuple[tuple[int, ...], int]:
        field = _root_at(self._matrix().charpoly().numer(), self.ball).field
        return tuple(map(int, field.polynomial.coeffs())), field.index

    @property
    def minimal_polynomial(self) -> tuple[int, ...]:
        """Coprime integer coefficients, from the constant one to the positive leading one."""
        return self._identity[0]

    @property
    def degree(self) -> int:
        return len(self.minimal_polynomial) - 1

    @cached_property
    def interval(self) -> tuple[Fraction, Fraction]:
        """Short bounds between which the minimal polynomial has no other root."""
        coefficients, index = self._identity
        roots = _real_roots(fmpz_poly(list(coefficients)))
        if self.degree == 1:
            return self.bounds()
        rivals = [Enclosure.of(root) for k, root in enumerate(roots) if k != index]
        digits = 3
        while True:
            ends = zip(self.bounds(4 * digits), ("ROUND_FLOOR", "ROUND_CEILING"), strict=True)
            lower, upper = (rational(decimal(end, digits, way)) for end, way in ends)
            if all(rival.upper < lower or upper < rival.lower for rival in rivals):
                return lower, upper
            digits *= 2

    def ball(self) -> arb:
        """A ball around the value, at flint's current working precision."""
        return arb(arb_poly(self.coordinates.coeffs())(self.field.root()))

    def bounds(self, bits: int = 128) -> tuple[Fraction, Fraction]:
        if (value := self.as_rational()) is not None:
            return value, value
        ball = next(
            ball for ball in _balls(self.ball, bits + 32) if ball.rel_accuracy_bits() > bits
        )
        lower, upper = Enclosure.of(ball).bounds()
        return Fraction(lower), Fraction(upper)

    def polynomial_text(self, power: str = "^{}", times: str = "*") -> str:
        """The minimal polynomial in x."""
        text = ""
        for k, c in reversed(list(enumerate(self.minimal_polynomial))):
            size = str(fmpz(abs(c))) + times * (k > 0) if abs(c) != 1 or not k else ""
            term = size + "x" * (k > 0) + power.format(k) * (k > 1)
            text += f" {'-' if c < 0 else '+'} {term}" * (c != 0)
        return text[3:]

    def expression(self) -> str | None:
        return self._written("{}*", "sqrt({})", "({})/{}", "{}/{}")

    def latex(self) -> str | None:
        return self._written("{}", r"\sqrt{{{}}}", *[r"\frac{{{}}}{{{}}}"] * 2)

    def _written(self, times: str, root: str, long_ratio: str, ratio: str) -> str | None:
        """Rationals and quadratic numbers have a closed form."""
        if self.degree > 2 or max(map(abs, self.minimal_polynomial)) > 10**30:
            return None
        if self.degree == 1:
            top, bottom = self.minimal_polynomial
            return ratio.format(-top, bottom) if bottom > 1 else str(-top)
        c, b, a = self.minimal_polynomial
        factors = fmpz(b * b - 4 * a * c).factor_smooth(20)
        square = math.prod(int(p) ** (count // 2) for p, count in factors)
        radicand, common = (b * b - 4 * a * c) // square**2, math.gcd(b, square, 2 * a)
        top, scale, bottom = -b // common, square // common, 2 * a // common
        sign = "+" if self._identity[1] else "-"
        text = f"{top} {sign} " if top else sign.strip("+")
        text += times.format(scale) * (scale > 1) + root.format(radicand)
        return text if bottom == 1 else (long_ratio if top else ratio).format(text, bottom)

    def __repr__(self) -> str:
        return self.expression() or f"<the root of {self.polynomial_text()} near {float(self):g}>"


def sqrt(value: RationalLike) -> Algebraic:
    """The square root of a rational, exactly."""
    if (square := rational(value)) < 0:
        raise InputError(f"{square} has no real square root")
    return Algebraic.roots([-square, 0, 1])[-1]


def root_in(polynomial: fmpz_poly, ball: arb) -> Algebraic | None:
    """The root that the ball meets, if there is exactly one."""
    near = [root for root in _roots(polynomial) if root.ball().overlaps(ball)]
    return near[0] if len(near) == 1 else None


def _root_at(polynomial: fmpz_poly, ball: Callable[[], arb]) -> Algebraic:
    """The root that `ball` encloses at every precision."""
    return next(root for root in _balls(lambda: root_in(polynomial, ball())) if root is not None)  # type: ignore[no-any-return]


def _roots(polynomial: fmpz_poly) -> list[Algebraic]:
    return [
        Algebraic(NumberField(factor, index), fmpq_poly([0, 1]))
        for factor, _ in polynomial.factor()[1]
        for index in range(len(_real_roots(factor)))
    ]


def _real_roots(polynomial: fmpz_poly) -> list[arb]:
    """Disjoint balls. flint gives real roots, and only those, an imaginary part of exactly 0."""
    roots: Any = polynomial.complex_roots()
    return sorted(root.real for root, _ in roots if root.imag.is_zero())


def _balls(compute: Callable[[], Any], bits: int = 64) -> Iterator[Any]:
    """What `compute` gives at ever higher precision."""
    while True:
        with ctx.workprec(bits):
            found = compute()
        yield found
        bits *= 2


def _kronecker(left: fmpq_mat, right: fmpq_mat) -> fmpq_mat:
    return fmpq_mat([[x * y for x in p for y in q] for p in left.tolist() for q in right.tolist()])
