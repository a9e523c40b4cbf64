"""The edge weights of a short frame, rewritten as a sum of inequalities."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactpoly.decoding.observations import Observation
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.report.table import Table

SHORT_FRAME = 12  # bits


def bound_proof(code: Code, observation: Observation, weights: Vector) -> Iterator[Table]:
    """For a short frame with an optimum: why no point of the polytope costs less.

    Each check's weights are least at their own pattern of signs. Where that has the wrong parity,
    it names the one inequality of the check that the proof needs. The small LP of just these
    gives rounder multipliers than the weights, which are spread out to prove uniqueness too.
    """
    if code.n > SHORT_FRAME or not any(observation.costs):
        return
    from exactpoly.lp.problem import LPProblem
    from exactpoly.lp.solve import solve_lp

    def row(signs: dict[int, int]) -> list[int]:
        return [signs.get(bit, 0) for bit in range(code.n)]

    constraints: list[Any] = []
    for a, check in enumerate(code.checks):
        local = weights[code.edge_starts[a] : code.edge_starts[a + 1]]
        signs = {bit: -1 if weight < 0 else 1 for bit, weight in zip(check, local, strict=True)}
        odd = sum(weight < 0 for weight in local)
        if odd % 2 != (observation.syndrome[a] if observation.syndrome else 0):
            constraints.append((row(signs), ">=", 1 - odd))
    for bit, (low, high) in enumerate(zip(*observation.bounds, strict=True)):
        constraints += [(row({bit: 1}), ">=", low), (row({bit: 1}), "<=", high)]
    *_, proof = solve_lp(LPProblem.of(observation.costs, constraints)).tables()
    yield replace(proof, title="Proof that no point costs less")
