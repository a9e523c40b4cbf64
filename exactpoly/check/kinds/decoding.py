"""LP decoding: for each frame an optimum and whether it is unique, or that nothing is feasible."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ..codes import Checks, Point, read_code, read_point
from ..frames import cost, is_only_optimum, lower_bound, read_frame
from ..grammar import Rejected, boolean, items, rational, record, require, tag

CLAIM = ("llrs", "syndrome", "status", "value", "point", "integral", "unique")


def verify(model: Any, claim: Any, evidence: Any) -> str:
    return verify_frames("LP decoding", verify_frame, model, claim, evidence)


def verify_frames(
    title: str, verify_one: Callable[..., str], model: Any, claim: Any, evidence: Any
) -> str:
    n, checks = read_code(model)
    frames = items(record(claim, "frames")[0])
    proofs = items(record(evidence, "frames")[0], len(frames))
    counts: Counter[str] = Counter()
    for number, (frame, proof) in enumerate(zip(frames, proofs, strict=True)):
        try:
            counts[verify_one(n, checks, frame, proof)] += 1
        except Rejected as error:
            raise Rejected(f"frame {number}: {error}") from None
    summary = "".join(f"; {count} with {outcome}" for outcome, count in counts.most_common())
    return (
        f"{title} of the code with {n} bits and {len(checks)} checks gives the stated results "
        f"for the stated LLRs and syndromes (frames: {len(frames)}{summary})."
    )


def verify_frame(n: int, checks: Checks, claim: Any, proof: Any) -> str:
    llrs, syndrome, _, value, given, integral, unique = record(claim, *CLAIM)
    shares, other = record(proof, "weights", "other")
    frame = read_frame(n, checks, llrs, syndrome)
    weights = read_point(shares, sum(map(len, checks)))
    if tag(claim, "status", "optimal", "infeasible") == "infeasible":
        silent = [value, given, other, boolean(integral), boolean(unique)]
        require(silent == [None, None, None, False, False], "an infeasible frame has no optimum")
        free = frame._replace(costs=Point([0] * n, 1))
        require(lower_bound(free, weights) > 0, "the weights do not prove infeasibility")
        return "no feasible point"
    point, least = read_point(given, n), rational(value)
    require(cost(frame, point) == least, "the point is infeasible, or its cost is not the value")
    require(lower_bound(frame, weights) == least, "the weights do not prove the value")
    require(boolean(integral) == (point.one == 1), "the claim about integrality is false")
    if not boolean(unique):
        second = read_point(other, n)
        require(second != point and cost(frame, second) == least, "there is no second optimum")
        return "several optima"
    require(other is None and is_only_optimum(frame, weights), "uniqueness is not proved")
    return f"a unique, {'integral' if integral else 'fractional'} optimum"
