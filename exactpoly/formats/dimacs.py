"""DIMACS formulas: .cnf, and .wcnf with a `p` line or in the form of 2022. State 1 is true."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import dropwhile

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational_text
from exactpoly.exact.reals import Extended
from exactpoly.files import Source
from exactpoly.formats.tokens import Row, Stream, integers, is_title, line_of, located, rows
from exactpoly.formats.weights import limit_variables
from exactpoly.models.factors import Clause
from exactpoly.models.graphs import FactorGraph

_COMMENT = re.compile(r'^[ \t"]*[cC].*', re.MULTILINE)
_SATLIB_ENDING = re.compile(r"^[ \t]*%\s+0\s*\Z", re.MULTILINE)
_KEYWORDS = ("p", "h")


@dataclass(frozen=True)
class _Header:
    weighted: bool = True
    variables: int | None = None
    clauses: int | None = None
    top: Extended = math.inf  # a clause of at least this weight is hard


def read_dimacs(source: Source, max_sat: bool = False) -> FactorGraph:
    """One factor per clause. Variable k has the index k - 1 and the name xk."""
    text = _SATLIB_ENDING.sub("", _COMMENT.sub("", source.text))
    found = list(dropwhile(_is_preamble, rows(Source(source.name, text), titles=False)))
    if not found:
        raise source.error("there is no formula here")
    header = _header(source, found.pop(0)) if found[0].tokens[0].lower() == "p" else _Header()
    stream, clauses = Stream(source, found), []
    while stream.remaining:
        cost = _weight(stream, header) if header.weighted else Fraction(1) if max_sat else math.inf
        clauses.append((_literals(stream, header), cost))
    if header.clauses not in (None, len(clauses)):
        raise source.error(f"the header declares {header.clauses} clauses, not {len(clauses)}")
    n = header.variables or max((abs(k) for literals, _ in clauses for k in literals), default=0)
    return FactorGraph([2] * n, (_clause(*c) for c in clauses), [f"x{k + 1}" for k in range(n)])


def _is_preamble(row: Row) -> bool:
    return row.tokens[0].lower() not in _KEYWORDS and is_title(row.tokens)


def _header(source: Source, row: Row) -> _Header:
    kind, *counts = row.text.lower().split()[1:] or [""]
    numbers = integers(source, Row(row.line, " ".join(counts)))
    if (kind, len(numbers)) not in (("cnf", 2), ("wcnf", 2), ("wcnf", 3)) or min(numbers) < 0:
        raise source.error("expected 'p cnf VARIABLES CLAUSES' or 'p wcnf ... TOP'", row.line)
    with located(source, row.line):
        limit_variables(numbers[0])
    return _Header(kind == "wcnf", numbers[0], numbers[1], *map(Fraction, numbers[2:]))


def _weight(stream: Stream, header: _Header) -> Extended:
    if stream.tokens[stream.position].lower() == "h":
        stream.position += 1
        return math.inf
    (weight,) = stream.rationals(1, "the weight of a clause")
    return math.inf if weight >= header.top else weight


def _literals(stream: Stream, header: _Header) -> list[int]:
    try:
        count = stream.tokens.index("0", stream.position) - stream.position
    except ValueError:
        raise stream.error("the last clause does not end in 0", -stream.remaining) from None
    text = " ".join(stream.take(count + 1, "a clause")[:-1])
    literals = integers(stream.source, Row(stream.line() or 1, text))
    largest = max(map(abs, literals), default=0)
    if 0 in literals:
        raise stream.error("a clause must end in a plain 0")
    if header.variables is not None and largest > header.variables:
        raise stream.error(f"variable {largest} is beyond the {header.variables} declared")
    limit_variables(largest)
    return literals


def _clause(literals: list[int], cost: Extended) -> Clause:
    signs = {abs(literal) - 1: int(literal > 0) for literal in literals}
    if len(signs) < len(set(literals)):  # always true; kept, so that factor k is clause k
        return Clause((), (), 0)
    return Clause(signs.keys(), signs.values(), cost)


def write_dimacs(model: FactorGraph, weighted: bool = False) -> Iterator[str]:
    """With a `p` line, since the form of 2022 loses unused variables."""
    clauses = [factor for factor in model.factors if isinstance(factor, Clause)]
    if len(clauses) < len(model.factors) or set(model.sizes) - {2}:
        raise InputError("DIMACS holds only clauses on binary variables; write JSON or UAI")
    limit_variables(model.n)
    soft = [clause.cost for clause in clauses if isinstance(clause.cost, Fraction)]
    if not weighted and any(
        c.cost != math.inf and (c.cost or c.scope or not model.n) for c in clauses
    ):
        raise InputError("a .cnf file loses the costs of soft clauses; write .wcnf")
    if any(cost.denominator != 1 for cost in soft):
        raise InputError("the weights in a .wcnf file must be integers; write JSON")
    top = rational_text(sum(soft) + 1)
    yield line_of(
        ("p", "wcnf", model.n, len(clauses), top)
        if weighted
        else ("p", "cnf", model.n, len(clauses))
    )
    for clause in clauses:
        literals = [v + 1 if s else -v - 1 for v, s in zip(clause.scope, clause.signs, strict=True)]
        if weighted:
            weight = top if isinstance(clause.cost, float) else rational_text(clause.cost)
            yield line_of((weight, *literals, 0))
        else:
            yield line_of((*literals, 0) if clause.cost else (1, -1, 0))
