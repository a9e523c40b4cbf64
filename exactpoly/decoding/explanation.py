"""The edge weights of a short frame, rewritten as a sum of inequalities."""

from collections.abc import Iterator
from fractions import Fraction

from exactpoly.decoding.observations import Observation
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.report.proofs import ProofStep, proof_table
from exactpoly.report.table import Table

SHORT_FRAME = 12  # bits


def bound_proof(code: Code, observation: Observation, weights: Vector) -> Iterator[Table]:
    """For a short frame with an optimum: why no point of the polytope costs less.

    A check's weights have their least value at their own sign pattern. If that has the wrong
    parity, its odd-set inequality times the smallest weight accounts for the difference.
    """
    if code.n > SHORT_FRAME:
        return
    steps, left = [], list(observation.costs)
    for a, check in enumerate(code.checks):
        local = weights[code.edge_starts[a] : code.edge_starts[a + 1]]
        odd = sum(weight < 0 for weight in local)
        parity = observation.syndrome[a] if observation.syndrome else 0
        if odd % 2 != parity and (multiplier := min((abs(w) for w in local), default=None)):
            terms = {bit: Fraction(-1 if w < 0 else 1) for bit, w in zip(check, local, strict=True)}
            steps.append(ProofStep(multiplier, terms, ">=", Fraction(1 - odd)))
            for bit, sign in terms.items():
                left[bit] -= multiplier * sign
    for bit, (rest, certainty) in enumerate(zip(left, observation.certainties, strict=True)):
        if rest:
            relation = "=" if certainty else ">=" if rest > 0 else "<="
            right = Fraction((certainty or rest) < 0)
            steps.append(ProofStep(rest, {bit: Fraction(1)}, relation, right))
    if steps:
        yield proof_table("Proof that no point costs less", steps)
