"""Extreme rays of cones. Vertices and facets are both of this kind."""

from collections.abc import Iterable
from math import gcd
from typing import Any

from .grammar import index, indices, items, record, require, scaled
from .linear import Row, SparseRow, has_rank
from .polyhedra import Described, rows_of, unit


class Span:
    """A subspace, by exact elimination."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.basis: dict[int, Row] = {}  # by the column of a positive pivot
        self.extend(rows)

    def extend(self, rows: Iterable[Row]) -> None:
        for row in map(self.remainder, rows):
            if any(row):
                column = next(k for k, entry in enumerate(row) if entry)
                self.basis[column] = row if row[column] > 0 else tuple(-entry for entry in row)

    def remainder(self, row: Row) -> Row:
        """Equal for two rows just if one is a positive multiple of the other, modulo the span."""
        for column, pivot in self.basis.items():
            if factor := row[column]:
                row = _primitive(
                    [pivot[column] * a - factor * b for a, b in zip(row, pivot, strict=True)]
                )
        return _primitive(row)

    def __contains__(self, row: Row) -> bool:
        return not any(self.remainder(row))


def verify_dual(given: Described, rays: list[Row], lines: list[Row]) -> list[frozenset[int]]:
    """These are a basis of the lines, and distinct extreme rays, of the dual of the given cone.

    Returns, for each ray, the given rays on which it is 0.
    """
    signed, level = _sparse(given.rays), _sparse(given.lines)
    rank = given.n + 1 - len(lines)
    require(len(Span(lines).basis) == len(lines), "the lines or equations are dependent")
    require(not any(any(_values(signed + level, x)) for x in lines), "a line or equation fails")
    require(has_rank(signed + level, rank), "a line or equation is missing")
    faces = []
    for number, ray in enumerate(rays):
        values = _values(signed, ray)
        require(min(values) >= 0 and not any(_values(level, ray)), f"entry {number} is not valid")
        faces.append(frozenset(k for k, value in enumerate(values) if not value))
        extreme = any(values) and has_rank(level + [signed[k] for k in faces[-1]], rank - 1)
        require(extreme, f"entry {number} is not extreme")
    require(len(set(faces)) == len(faces), "an entry is repeated")
    return faces


def verify_cover(given: Described, faces: list[frozenset[int]], lines: int, evidence: Any) -> None:
    """Every facet of the given cone is among these proper faces.

    The cells form a cycle modulo 2 on the boundary, so they cover all of it an odd number of
    times if they cover any part so. Following a flag of faces down to nothing shows that they do.
    """
    dependencies, cells, flag = record(evidence, "dependencies", "cells", "flag")
    span = _known_lines(given, dependencies)
    dimension = given.n + 1 - lines - len(span.basis)
    face = sum(1 << k for k, row in enumerate(given.rays) if row not in span)
    masks = [face & sum(1 << k for k in rows) for rows in faces]
    chain: set[int] = set()
    for mask, simplices in zip(masks, items(cells, len(faces)), strict=True):
        for rows in items(simplices):
            cell = sum(1 << k for k in indices(items(rows, dimension - 1), len(given.rays)))
            require(not cell & ~mask, "a cell does not lie in the face of its entry")
            chain ^= {cell}
    require(not _boundary(chain), "the cells leave a gap, so an entry may be missing")
    for step, number in enumerate(items(flag, dimension)):
        smaller = face & masks[index(number, len(masks))]
        require(smaller != face, "the faces of the flag do not shrink")
        face, chain = smaller, _boundary(chain) if step else chain
        chain = {cell for cell in chain if not cell & ~face}
    require(not face and chain == {0}, "the cells do not cover the boundary")


def _boundary(chain: set[int]) -> set[int]:
    """The sides that belong to an odd number of the cells. A cell has a bit for each row."""
    sides: set[int] = set()
    for cell in chain:
        rest = cell
        while rest:
            sides ^= {cell ^ (rest & -rest)}
            rest &= rest - 1
    return sides


def verify_reduced(
    given: Described, rays: list[Row], lines: list[Row], evidence: Any, spanning: list[Row] | None
) -> Span:
    """These are a basis of the lines, and distinct extreme rays, of the given cone itself.

    The rays in `spanning`, unless that is None, generate the cone together with the lines.
    """
    fields = ["dependencies", "interior", "witnesses"] + ["combinations"] * (spanning is not None)
    dependencies, interior, witnesses, *combinations = record(evidence, *fields)
    span = _known_lines(given, dependencies)
    spanned = all(line in span for line in lines)
    independent = len(Span(lines).basis) == len(lines) == len(span.basis)
    require(spanned and independent, "the lines or equations are not a basis")
    others = {span.remainder(row): row for row in given.rays if row not in span}
    place = {remainder: k for k, remainder in enumerate(others)}
    signed, level = _sparse(others.values()), _sparse(span.basis.values())

    def zeros(functional: Row) -> list[int]:
        values = _values(signed, functional)
        valid = min(values, default=0) >= 0 and not any(_values(level, functional))
        require(valid, "a witness or the interior point is not valid")
        return [k for k, value in enumerate(values) if not value]

    require(not zeros(rows_of([interior], given.n)[0]), "a line or equation is missing")
    found = [place.get(span.remainder(ray)) for ray in rays]
    for number, witness in enumerate(rows_of(items(witnesses, len(rays)), given.n)):
        require(zeros(witness) == [found[number]], f"entry {number} is not shown to be extreme")
    require(len(set(found)) == len(found), "an entry is repeated")
    if spanning is not None:
        sums = [_combination(spanning, entry)[1] for entry in items(combinations[0])]
        require(
            others.keys() <= set(map(span.remainder, spanning + sums)), "an entry may be missing"
        )
    return span


def verify_empty(given: Described, evidence: Any) -> str:
    if given.by_constraints:
        span = _known_lines(given, *record(evidence, "dependencies"))
        require(unit(given.n) in span, "the constraints are not shown to imply 1 = 0")
    else:
        require(evidence == {} and not given.rays, "the polyhedron has a point")
    return f"{given.title} is empty"


def _known_lines(given: Described, dependencies: Any) -> Span:
    """Rays with a positive combination that lies in the span of lines are lines themselves."""
    span = Span(given.lines)
    for dependency in items(dependencies):
        rows, total = _combination(given.rays, dependency)
        require(total in span, "a dependency does not sum to 0")
        span.extend(rows)
    return span


def _combination(candidates: list[Row], entry: Any) -> tuple[list[Row], Row]:
    """Some of the rows, and a positive multiple of their sum with positive weights."""
    numbers, weights = record(entry, "rows", "weights")
    rows = [candidates[k] for k in indices(numbers, len(candidates))]
    factors, _ = scaled(weights, len(rows))
    require(rows and min(factors) > 0, "the weights of a combination must be positive")
    return rows, tuple(_values(_sparse(zip(*rows, strict=True)), tuple(factors)))


def _primitive(row: Row | list[int]) -> Row:
    common = gcd(*row) or 1
    return tuple(entry // common for entry in row)


def _sparse(rows: Iterable[Row]) -> list[SparseRow]:
    return [{k: entry for k, entry in enumerate(row) if entry} for row in rows]


def _values(rows: list[SparseRow], x: Row) -> list[int]:
    return [sum([entry * x[k] for k, entry in row.items()]) for row in rows]
