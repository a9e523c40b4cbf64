"""The place of one point in a code's fundamental polytope and cone."""

from fractions import Fraction
from typing import Any

from ..codes import (
    Checks,
    Point,
    determines,
    fractional_bits,
    in_cone,
    in_polytope,
    is_extreme_ray,
    is_vertex,
    pseudoweights,
    read_code,
    read_point,
)
from ..grammar import boolean, index, indices, items, rational, record, require, show, tag
from ..linear import SparseRow

VERDICTS = {
    "codeword": "is a codeword",
    "fractional-vertex": "is a fractional vertex of the fundamental polytope, "
    "and the only optimum under the stated LLRs",
    "non-vertex": "is in the fundamental polytope and is not a vertex",
    "outside": "is outside the fundamental polytope",
}
WEIGHTS = ("awgn", "bsc", "bec", "max_fractional")


def verify(model: Any, claim: Any, evidence: Any) -> str:
    n, checks = read_code(model)
    verdict = tag(claim, "verdict", *VERDICTS)
    keys = "verdict point in_cone minimal pseudoweights llrs snapped_from suggestion distance"
    _, given, inside, minimal, weights, llrs, *snapping = record(claim, *keys.split())
    violated, segment, active, split = record(evidence, "violated", "segment", "active", "split")
    point = read_point(given, n)
    owners = {"outside": [violated], "non-vertex": [segment], "fractional-vertex": [active, llrs]}
    stray = [part for name, parts in owners.items() if name != verdict for part in parts]
    require(all(part is None for part in stray), "a field belongs to another verdict")
    if verdict == "outside":
        require(_inequality(violated, checks, point)[0] < 0, "the inequality is not violated")
    else:
        require(in_polytope(checks, point), "the point is outside the fundamental polytope")
        require((point.one == 1) == (verdict == "codeword"), "codewords are the integral points")
    if verdict == "non-vertex":
        _segment(segment, checks, point)
    if verdict == "fractional-vertex":
        _vertex(active, read_point(llrs, n), checks, point)
    shown = f" ({', '.join(given)})" if sum(map(len, given)) <= 60 else ""
    return (
        f"For the code with {n} bits and {len(checks)} checks, the point{shown} "
        f"{VERDICTS[verdict]}. "
        f"It is {_cone(boolean(inside), boolean(minimal), split, checks, point)}. "
        f"{_pseudoweights(weights, point)}{_snapping(checks, point, *snapping)}"
    )


def _inequality(value: Any, checks: Checks, point: Point) -> tuple[int, SparseRow]:
    """The slack and inward normal of an inequality, which must be one of the polytope's."""
    check, *sides, bound = record(value, "check", "plus", "minus", "bound")
    plus, minus = (indices(side, len(point.tops)) for side in sides)
    if check is None:
        valid = len(plus + minus) == 1 and bound == len(plus)
    else:
        bits = checks[index(check, len(checks))]
        valid = sorted(plus + minus) == bits and len(plus) % 2 == 1 and bound == len(plus) - 1
    require(valid and type(bound) is int, "an inequality is not one of the polytope's")
    normal = dict.fromkeys(plus, -1) | dict.fromkeys(minus, 1)
    return bound * point.one + sum(sign * point.tops[bit] for bit, sign in normal.items()), normal


def _segment(value: Any, checks: Checks, point: Point) -> None:
    *ends, given = record(value, "start", "end", "share")
    (start, end), share = (read_point(end, len(point.tops)) for end in ends), rational(given)
    require(in_polytope(checks, start) and in_polytope(checks, end), "the segment ends outside")
    require(start != end and 0 < share < 1, "the point is not strictly inside the segment")
    near, far = share * point.one / start.one, (1 - share) * point.one / end.one
    triples = set(zip(start.tops, end.tops, point.tops, strict=True))
    require(all(a * near + b * far == x for a, b, x in triples), "the segment misses the point")


def _vertex(active: Any, llrs: Point, checks: Checks, point: Point) -> None:
    """A sum of inward normals is least just where all of those inequalities are tight."""
    rows = [_inequality(entry, checks, point) for entry in items(active)]
    require(all(slack == 0 for slack, _ in rows), "an inequality is not active")
    normals = [normal for _, normal in rows]
    require(determines(normals, fractional_bits(point)), "the active constraints lack full rank")
    total = [(top == 0) - (top == point.one) for top in point.tops]
    for normal in normals:
        for bit, sign in normal.items():
            total[bit] += sign
    require(llrs == (total, 1), "the LLRs are not the sum of the active normals")


def _cone(inside: bool, minimal: bool, split: Any, checks: Checks, point: Point) -> str:
    require(inside == in_cone(checks, point.tops), "the claim about the cone is false")
    if minimal:
        require(split is None and is_extreme_ray(checks, point.tops), "the point is not minimal")
        return "a minimal pseudocodeword (an extreme ray of the fundamental cone)"
    if inside and any(point.tops):
        step = read_point(split, len(point.tops))
        pairs = list(zip(point.tops, step.tops, strict=True))
        for sign in (1, -1):
            moved = [x * step.one + sign * d * point.one for x, d in pairs]
            require(in_cone(checks, moved), "the split leaves the cone")
        top, along = max(pairs)
        require(any(x * along != d * top for x, d in pairs), "the split runs along the point")
    else:
        require(split is None, "there is nothing to split")
    return "in the fundamental cone and not minimal" if inside else "outside the fundamental cone"


def _pseudoweights(claimed: Any, point: Point) -> str:
    stated = record(claimed, *WEIGHTS)
    if not any(point.tops) or min(point.tops) < 0:
        require(stated == [None] * 4, "the pseudoweights are undefined")
        return "It has no pseudoweights."
    weights = list(map(rational, stated))
    require(weights == list(pseudoweights(point.tops).values()), "a pseudoweight is wrong")
    named = (f"{name} {show(weight)}" for name, weight in zip(WEIGHTS, weights, strict=True))
    return f"Its pseudoweights are {', '.join(named)}."


def _snapping(checks: Checks, point: Point, origin: Any, suggestion: Any, distance: Any) -> str:
    if distance is None:
        require(origin is None and suggestion is None, "the distance is missing")
        return ""
    require(origin is None or suggestion is None, "a snapped point has no suggestion")
    other = read_point(suggestion if origin is None else origin, len(point.tops))
    pairs = zip(point.tops, other.tops, strict=True)
    gap = max((abs(x * other.one - y * point.one) for x, y in pairs), default=0)
    require(rational(distance) == Fraction(gap, point.one * other.one), "the distance is wrong")
    require(is_vertex(checks, other if origin is None else point), "snapping gives no vertex")
    name = "suggested vertex" if origin is None else "point it was snapped from"
    return f" The {name} differs by at most {distance} in each entry."
