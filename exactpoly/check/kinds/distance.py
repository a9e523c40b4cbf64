"""Bounds on a code's fractional distance and least pseudoweights."""

import math
from fractions import Fraction
from typing import Any

from ..codes import Checks, in_cone, is_vertex, pseudoweights, read_code, read_point
from ..cuts import Cut, odd_set
from ..faces import Moves, read_symmetries, verify_faces
from ..grammar import index, items, rational, record, require, show
from ..rankings import ranking_bound, verify_form

NAMES = {
    "max_fractional": "the least max-fractional weight",
    "fractional_distance": "the fractional distance",
    "awgn": "the least AWGN pseudoweight",
    "bsc": "the least BSC pseudoweight",
}

Bound = Fraction | float  # the only float is infinity


def verify(model: Any, claim: Any, evidence: Any) -> str:
    n, checks = read_code(model)
    symmetries, listed, *proofs = record(evidence, "symmetries", "cuts", *NAMES)
    moves, cuts = read_symmetries(symmetries, n, checks), []
    for rows, plus in (items(cut, 2) for cut in items(listed)):
        cuts.append(odd_set(plus, checks[index(items(rows, 1)[0], len(checks))], 0))
    peak: Bound = Fraction(1)  # at most the least max-fractional weight
    parts = []
    for kind, bracket, proof in zip(NAMES, record(claim, *NAMES), proofs, strict=True):
        if bracket is None:
            require(kind in ("awgn", "bsc") and proof is None, "a claim is missing")
            continue
        *ends, witness = record(bracket, "lower", "upper", "witness")
        lower, upper = (math.inf if end == "inf" else rational(end) for end in ends)
        require(upper == _weight(kind, n, checks, witness), "a witness has another weight")
        proved = _proved(kind, n, checks, moves, cuts, proof, peak, lower)
        require(proved >= lower, f"the lower bound on {NAMES[kind]} is not proved")
        peak = lower if kind == "max_fractional" else peak
        low, high = (end if end == "inf" else show(rational(end)) for end in ends)
        parts.append(NAMES[kind] + (f" is {low}" if low == high else f" is from {low} to {high}"))
    return f"For the code with {n} bits and {len(checks)} checks, {'; '.join(parts)}."


def _weight(kind: str, n: int, checks: Checks, witness: Any) -> Bound:
    if witness is None:
        # Nothing else would tie n, and so the work on each proof, to the certificate's size.
        require(n <= sum(map(len, checks)), "a witness is missing, though a bit is in no check")
        return math.inf
    point = read_point(witness, n)
    require(any(point.tops) and in_cone(checks, point.tops), "a witness is no pseudocodeword")
    if kind != "fractional_distance":
        return pseudoweights(point.tops)[kind]
    require(is_vertex(checks, point), "the witness of the fractional distance is no vertex")
    return Fraction(sum(point.tops), point.one)


def _proved(
    kind: str,
    n: int,
    checks: Checks,
    moves: Moves,
    cuts: list[Cut],
    proof: Any,
    peak: Bound,
    goal: Bound,
) -> Bound:
    """The lower bound that a proof gives, where `goal` is the claimed one."""
    if proof is None:
        # A nonzero vertex has an entry of 1, or three entries that add up to 2 or more.
        return max(min(peak, 2), peak * 2 / 3) if kind == "fractional_distance" else peak
    if kind == "fractional_distance":
        verify_faces(n, checks, moves, cuts, proof, Fraction(min(goal, n + 1)))
        return min(goal, peak)
    if kind == "awgn" and isinstance(proof, dict) and "factor" in proof:
        verify_form(n, checks, proof, Fraction(min(goal, n + 1)))
        return goal
    slope, least = ranking_bound(n, moves, cuts, proof)
    if kind == "max_fractional":
        require(proof["branches"] == [[]], "the largest entry alone gives this weight")
        return math.inf if least > n else least  # no weight exceeds n
    require(slope >= 2 if kind == "bsc" else slope > 0, "the slope is too small")
    return least if kind == "bsc" else min(least, slope * Fraction(min(peak, n)))
