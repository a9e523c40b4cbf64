"""Symmetries of a code, and lower bounds on the weight over the faces of its odd sets."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

from .codes import Checks, Point
from .cuts import Cut, bound
from .grammar import boolean, index, indices, items, record, require

MAX_SETS = 10**6

Bits = tuple[int, ...]
Moves = list[list[int]]


def read_symmetries(value: Any, n: int, checks: Checks) -> Moves:
    moves, known = [indices(items(move, n), n) for move in items(value)], set(map(tuple, checks))
    images = (tuple(sorted(move[bit] for bit in bits)) for move in moves for bits in known)
    require(known.issuperset(images), "a permutation is no symmetry of the checks")
    return moves


def closure(sets: Iterable[Bits], moves: Moves, marked: int = 0) -> set[Bits]:
    """All images of sorted sets. The last `marked` bits of each stand apart."""
    found, fresh = set[Bits](), set(sets)
    while fresh:
        found |= fresh
        require(len(found) <= MAX_SETS, "the orbits are too large")
        images = (([m[bit] for bit in s], len(s) - marked) for s in fresh for m in moves)
        fresh = {(*sorted(image[:size]), *image[size:]) for image, size in images} - found
    return found


def verify_faces(
    n: int, checks: Checks, moves: Moves, cuts: list[Cut], proofs: Any, goal: Fraction
) -> None:
    """Require weight at least `goal` on the face of each odd set with three or more bits."""
    done = []
    for entry in items(proofs):
        number, symmetries, regions = record(entry, "check", "symmetries", "regions")
        check = checks[index(number, len(checks))]
        own = read_symmetries(symmetries, n, checks)
        require(all(sorted(m[bit] for bit in check) == check for m in own), "the check moves")
        closed, faces = list[Bits](), list[Bits]()
        for region in items(regions):
            given, supersets, proof = record(region, "bits", "supersets", "proof")
            bits = sorted(indices(given, n))
            require(set(bits) <= set(check), "a region is not within its check")
            others = [] if boolean(supersets) else [bit for bit in check if bit not in bits]
            cut = Cut(others, bits, 1 - len(bits)) if bits else Cut([], check, -2)
            least = bound(Point([1] * n, 1), [(0, 1)] * n, cuts, proof, cut)
            require(least >= goal, "the proof for a face falls short")
            (closed if supersets else faces).append(tuple(bits))
        if () not in closed:
            _cover(check, closure(closed, own), closure(faces, own))
        done.append(tuple(check))
    wide = (tuple(check) for check in checks if len(check) > 2)
    require(closure(done, moves).issuperset(wide), "a check is left out")


def _cover(check: list[int], closed: set[Bits], faces: set[Bits]) -> None:
    """Each odd set must contain a closed one, or have a proof of its own."""
    sets: Iterable[Bits] = combinations(check, 3)
    while listed := list(islice(sets, MAX_SETS + 1)):
        require(len(listed) <= MAX_SETS, "there are too many odd sets")
        left = set(listed) - closed
        require(left <= faces, "an odd set is left out")
        sets = _larger(left, check)


def _larger(sets: set[Bits], check: list[int]) -> Iterable[Bits]:
    for small in sets:
        for pair in combinations(check[check.index(small[-1]) + 1 :], 2):
            if sets.issuperset(combinations(small + pair, len(small))):
                yield small + pair
