"""Maximum-likelihood decoding: each frame's best codeword, and its gap to the LP."""

import math
from fractions import Fraction
from typing import Any

from ..branching import Propagation, leaves
from ..codes import Checks, Point, read_point
from ..cuts import Cut, bound, odd_set, summed
from ..frames import Frame, cost, read_frame
from ..grammar import boolean, indices, items, rational, record, require, tag
from ..graphs import Graph
from .decoding import CLAIM, verify_frame, verify_frames


def verify(model: Any, claim: Any, evidence: Any) -> str:
    return verify_frames("ML and LP decoding", _frame, model, claim, evidence)


def _frame(n: int, checks: Checks, claim: Any, proof: Any) -> str:
    llrs, syndrome, *answer, gap, lp = record(claim, *CLAIM, "gap", "lp")
    relaxed, cuts, tree, other = record(proof, "lp", "cuts", "tree", "other")
    lp_answer, (_, value, given, integral, unique) = record(lp, *CLAIM[2:]), answer
    verify_frame(n, checks, {"llrs": llrs, "syndrome": syndrome, **lp}, relaxed)
    frame = read_frame(n, checks, llrs, syndrome)
    status = tag(claim, "status", "optimal", "infeasible", "unfinished")
    least, word = _codeword(frame, given), given and read_point(given, n)
    require(least == (math.inf if value is None else rational(value)), "the value is not the cost")
    require(boolean(integral) == (given is not None), "the claim about integrality is false")
    require(status != ("optimal" if given is None else "infeasible"), "the status is wrong")
    if status != "optimal":
        require([boolean(unique), other, gap] == [False, None, None], "there is no optimum")
    else:
        require(rational(gap) == least - rational(lp["value"]), "the gap is wrong")
        tied = _codeword(frame, other) == least and read_point(other, n) != word
        require(other is None if boolean(unique) else tied, "there is no second optimum")
    if tree is None:
        decided = status == "unfinished" or answer == lp_answer
        require(decided and cuts == [], "the LP does not decide this frame")
    else:
        _search(frame, cuts, tree, least, word if unique else None)
    names = {"infeasible": "no codeword", "unfinished": "an unfinished search"}
    return names.get(status, "one most likely codeword" if unique else "several")


def _codeword(frame: Frame, given: Any) -> Fraction | float:
    """The cost of a codeword, and infinity for none."""
    if given is None:
        return math.inf
    word = read_point(given, len(frame.costs.tops))
    require(word.one == 1 and (value := cost(frame, word)) < math.inf, "a point is no codeword")
    return value


def _search(frame: Frame, listed: Any, tree: Any, least: Any, only: Point | None) -> None:
    """Require that no codeword costs less than `least`; nor as much, besides the `only` one."""
    tops, one = frame.costs
    unit = Fraction(math.gcd(*tops) or 1, one)  # every cost is a multiple of it
    dearest = Fraction(sum(top for top in tops if top > 0), one)
    floor = least if only else min(least, dearest + unit) - unit
    cuts = []
    for rows, plus in (items(cut, 2) for cut in items(listed)):
        if rows is not None:
            cuts.append(odd_set(plus, *summed(rows, frame.checks, frame.syndrome)))
            continue
        ones = set(indices(plus, len(tops)))
        word = Point([int(bit in ones) for bit in range(len(tops))], 1)
        require(word == only or cost(frame, word) > floor, "a cheap codeword is cut off")
        cuts.append(Cut(plus, [bit for bit in range(len(tops)) if bit not in ones], len(ones) - 1))
    for leaf, domains in leaves(Propagation(Graph([2] * len(tops), [])), tree):
        box = [sorted(domain) for domain in domains or ()]
        require(box, "a branch is empty")
        for bit, value in frame.known.items():
            box[bit] = [value]
        require(bound(frame.costs, box, cuts, leaf) > floor, "the proof of a leaf falls short")
