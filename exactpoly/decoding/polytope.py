"""The fundamental polytope and cone of a code, with every inequality written out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Integers
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.polytopes.descriptions import HDescription
from exactpoly.polytopes.polyhedron import Polyhedron, Provenance
from exactpoly.polytopes.symmetry import Frame

MAX_ENTRIES = 5_000_000  # inequalities times coordinates

_MOVES = "automorphisms of the Tanner graph"


def fundamental_polytope(code: CodeLike) -> Polyhedron:
    """The points of the unit cube that satisfy the odd-set inequalities of every check."""
    code = as_code(code)
    count = sum(2 ** len(check) // 2 for check in code.checks) + 2 * code.n
    bounds = np.array([[0, 1], [1, -1]])
    polytope = _polyhedron(code, "fundamental-polytope", count, _odd_sets, bounds)
    frame = Frame.of_reflections(
        np.ones(code.n, np.int64), f"reflections by codewords and {_MOVES}"
    )
    return replace(polytope, frame=frame)


def fundamental_cone(code: CodeLike) -> Polyhedron:
    """The x >= 0 in which no bit exceeds the sum of the other bits of any of its checks."""
    code = as_code(code)
    count = sum(map(len, code.checks)) + code.n
    cone = _polyhedron(code, "fundamental-cone", count, _single_bits, np.array([[0, 1]]))
    return replace(cone, frame=Frame.of_coordinates(code.n, _MOVES))


def _odd_sets(degree: int) -> Integers:
    sets = np.arange(2**degree)[:, None] >> np.arange(degree) & 1
    odd = sets[sets.sum(axis=1) % 2 == 1]
    return np.column_stack([odd.sum(axis=1) - 1, 1 - 2 * odd])


def _single_bits(degree: int) -> Integers:
    return 1 - 2 * np.eye(degree, degree + 1, 1, dtype=np.int64) - np.eye(1, degree + 1, dtype=int)


def _polyhedron(
    code: Code, name: str, count: int, of_check: Callable[[int], Integers], of_bit: Integers
) -> Polyhedron:
    if count * code.n > MAX_ENTRIES:
        raise LimitError(
            f"the {name.replace('-', ' ')} is too large to write out: inequalities times bits "
            f"exceeds {MAX_ENTRIES:,}. `certify` and `decode` have no such limit"
        )
    blocks = [(check, of_check(len(check))) for check in code.checks]
    blocks += [((bit,), of_bit) for bit in range(code.n)]
    rows = np.zeros((count, code.n + 1), dtype=np.int64)
    start = 0
    for bits, block in blocks:
        rows[start : start + len(block), [0, *(bit + 1 for bit in bits)]] = block
        start += len(block)
    return Polyhedron(HDescription(rows, rows[:0]), provenance=Provenance(code.as_data(), name))
