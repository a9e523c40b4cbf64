"""What the formats that list factor tables share: limits, and weights written as decimals."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import cache

from flint import ctx

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import MAX_EXPONENT, rational
from exactpoly.models.factors import MAX_TABLE, Factor, WeightTable
from exactpoly.models.graphs import MAX_COORDINATES, FactorGraph

MAX_VARIABLES = 1_000_000
MAX_ROUNDED_DIGITS = 1000

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)


def limit_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise LimitError(f"a model file may have up to {MAX_VARIABLES:,} variables")


def table_size(shape: list[int], so_far: int = 0) -> int:
    """The size of a table that a file declares, after others with `so_far` entries."""
    size = 1
    for states in shape:
        size *= states
        if size > MAX_TABLE or so_far + size > MAX_COORDINATES:
            raise LimitError(
                f"tables may have up to {MAX_TABLE:,} entries each and {MAX_COORDINATES:,} in all"
            )
    return size


def decimal_tables(model: FactorGraph) -> list[list[str]]:
    """Every factor's weights as exact decimals, which is all that other programs read."""
    _ = model.factor_starts  # refuses tables that are too large
    spell, tables = cache(_decimal), []
    for number, factor in enumerate(model.factors):
        texts = [spell(weight) for weight in factor.weights or ()]
        if not texts or "" in texts:
            raise InputError(
                f"factor {number} has a weight that no decimal spells exactly; "
                "write JSON instead, or round the weights with --digits"
            )
        tables.append(texts)
    return tables


def _decimal(weight: Fraction) -> str:
    places = weight.denominator.bit_length()
    scaled, rest = divmod(weight.numerator * 10**places, weight.denominator)
    if rest:
        return ""
    value = Decimal(scaled).scaleb(-places, _EXACT).normalize(_EXACT)
    return f"{value:e}" if 15 < abs(value.adjusted()) < MAX_EXPONENT else f"{value:f}"


def rounded(model: FactorGraph, digits: int) -> FactorGraph:
    """The model with weights rounded to significant digits. Only a weight of 0 becomes 0."""
    if not 1 <= digits <= MAX_ROUNDED_DIGITS:
        raise InputError(f"the number of digits must be from 1 to {MAX_ROUNDED_DIGITS}")
    _ = model.factor_starts
    factors = [WeightTable(f.scope, _rounded(f, digits), f.shape) for f in model.factors]
    return FactorGraph(model.sizes, factors, model.names, model.labels)


def _rounded(factor: Factor, digits: int) -> list[Fraction]:
    if max(abs(factor.float_energies[factor.support]), default=0) > 2 * MAX_EXPONENT:
        raise LimitError(f"an energy beyond {2 * MAX_EXPONENT:,} cannot be written as a weight")
    with ctx.workprec(4 * digits + 64):
        weights = factor.weights or [rational(w.mid().fmpq()) for w in factor.ball_weights()]
    context = Context(prec=digits)
    return [Fraction(context.divide(weight.numerator, weight.denominator)) for weight in weights]
