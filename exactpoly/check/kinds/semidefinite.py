"""A symmetric matrix is positive semidefinite, or is not."""

from fractions import Fraction
from typing import Any

from ..grammar import boolean, items, rational, rationals, record, require, show, tag


def verify(model: Any, claim: Any, evidence: Any) -> str:
    tag(model, "type", "matrix")
    rows = items(record(model, "type", "rows")[1])
    size = len(rows)
    matrix = [rationals(row, size) for row in rows]
    require(matrix == list(map(list, zip(*matrix, strict=True))), "the matrix is not symmetric")
    subject = f"the {size} x {size} matrix"
    if boolean(record(claim, "semidefinite")[0]):
        lower, pivots = record(evidence, "lower", "pivots")
        lower, pivots = [rationals(r, size) for r in items(lower, size)], rationals(pivots, size)
        require(all(pivot >= 0 for pivot in pivots), "a pivot is negative")
        for i, row in enumerate(lower):
            weighted = [a * pivot for a, pivot in zip(row, pivots, strict=True)]
            products = [_dot(weighted, other) for other in lower[: i + 1]]
            require(products == matrix[i][: i + 1], "the factors do not multiply to the matrix")
        return f"{subject} is positive semidefinite"
    vector, value = record(evidence, "vector", "value")
    vector, value = rationals(vector, size), rational(value)
    require(_dot(vector, [_dot(row, vector) for row in matrix]) == value < 0, "the vector fails")
    return f"{subject} is not positive semidefinite: a vector gives {show(value)}"


def _dot(left: list[Fraction], right: list[Fraction]) -> Fraction:
    return sum((a * b for a, b in zip(left, right, strict=True) if a and b), Fraction(0))
