"""One frame of a decoding certificate, as a VIPR derivation."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.formats.vipr_parity import ChainedChecks, IntegerChecks
from exactpoly.formats.vipr_writer import AT_LEAST, AT_MOST, Derivation, Number, Row


def frame_derivation(kind: str, code: Any, claim: Any, evidence: Any) -> Derivation:
    if claim["status"] == "unfinished":
        raise InputError("the search for this frame is unfinished, so there is nothing to export")
    checks, parities = (
        [*code["checks"]],
        list(map(int, claim["syndrome"] or [0] * len(code["checks"]))),
    )
    for rows in claim.get("redundant", ()):
        bits: set[int] = set()
        for row in rows:
            bits ^= set(checks[row])
        checks.append(sorted(bits))
        parities.append(sum(parities[row] for row in rows) % 2)
    integer = kind == "ml-decoding"
    title = f"{'ML' if integer else 'LP'} decoding: {code['n']} bits, {len(checks)} checks"
    proof = Derivation(title, claim["value"] and rational(claim["value"]))
    for bit in range(code["n"]):
        proof.variable(f"x{bit}", integer=integer)
    model = (IntegerChecks if integer else ChainedChecks)(proof, checks, parities)
    for bit, llr in enumerate(claim["llrs"]):
        if llr.endswith("inf"):
            proof.fix(bit, int(llr == "-inf"))
        elif cost := rational(llr):
            proof.objective[bit] = cost
    if claim["point"]:
        proof.solution = dict(enumerate(map(rational, claim["point"])))
        model.complete(proof.solution)
    if isinstance(model, IntegerChecks) and evidence["tree"]:
        _search(proof, model, code["n"], evidence)
    else:
        weights = map(rational, evidence.get("lp", evidence)["weights"])
        target = {} if proof.goal is None else proof.objective
        proof.boxed(_odd_sets(model, checks, parities, weights), target)
    return proof


def _odd_sets(
    model: IntegerChecks | ChainedChecks,
    checks: list[list[int]],
    parities: list[int],
    weights: Iterator[Fraction],
) -> list[tuple[Row, Number]]:
    """Negative weights of the wrong parity are an odd set. Its share is the least |weight|."""
    found: list[tuple[Row, Number]] = []
    for check, (bits, parity) in enumerate(zip(checks, parities, strict=True)):
        local = dict(zip(bits, islice(weights, len(bits)), strict=True))
        plus = {bit for bit, weight in local.items() if weight < 0}
        if len(plus) % 2 != parity and (share := min(map(abs, local.values()), default=1)):
            multiples = [(row, -share) for row, _ in model.cut([check], plus)]
            if not bits:  # an empty check of parity 1 is absurd by itself
                return multiples
            found += multiples
    return found


def _search(proof: Derivation, model: IntegerChecks, n: int, evidence: Any) -> None:
    """That a word was cut off is an assumption, whose alternative is that word itself."""
    cuts, words = [], []
    for rows, plus in evidence["cuts"]:
        if rows is None:
            words.append(
                proof.assume(
                    dict.fromkeys(range(n), -1) | dict.fromkeys(plus, 1), AT_MOST, len(plus) - 1
                )
            )
        cuts += words[-1:] if rows is None else [row for row, _ in model.cut(rows, set(plus))]
    nodes = iter(evidence["tree"])

    def step() -> Row | tuple[int, int]:
        if isinstance(node := next(nodes), list):
            return node[0], node[1]
        pairs = zip(node["cuts"], node["multipliers"], strict=True)
        multiples = [(cuts[number], -rational(share)) for number, share in pairs]
        return proof.settled(proof.boxed(multiples, proof.objective))

    reached = proof.branch(step)
    largest = max((abs(Fraction(cost)) for cost in proof.objective.values()), default=Fraction(1))
    for assumed in words:
        otherwise = proof.assume(assumed.terms, AT_LEAST, int(assumed.right) + 1)
        own = proof.settled(proof.boxed([(otherwise, largest)], proof.objective))
        reached = proof.unsplit(reached, assumed, own, otherwise)
