"""A factor graph's local LP or least energy, as a VIPR derivation.

The certificate's leaves rest on propagation, which VIPR lacks. So its tree only guides the
branching, and each leaf gets the exact duals of its LP.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.analysis.cuts import cuts_of
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import rational
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector
from exactpoly.formats.vipr_parity import ChainedChecks, IntegerChecks
from exactpoly.formats.vipr_writer import AT_LEAST, AT_MOST, EQUAL, Derivation, Number, Row
from exactpoly.lp.outcomes import Optimal, Unbounded
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver
from exactpoly.models.codes import Code
from exactpoly.models.factors import AllDifferent, Clause, Factor, Parity
from exactpoly.models.graphs import FactorGraph
from exactpoly.running import Deadline

MAX_TERMS = 20_000_000  # multipliers in all leaves


def model_derivation(
    kind: str, data: Any, claim: Any, evidence: Any, deadline: Deadline
) -> Derivation:
    graph, integer = FactorGraph.from_data(data), kind == "gap"
    proof = Derivation(f"{'Least energy' if integer else 'Local LP'}: {graph.n} variables", None)
    model = _Model(proof, graph, integer)
    goal = claim["lower" if integer else "lp"]
    proof.goal = None if goal == "inf" else rational(goal)
    prover = _Prover(model, evidence.get("tree", [None]), deadline)
    proof.branch(prover.step)
    if not integer and proof.goal is not None:
        proof.solution = dict(enumerate(prover.point or ()))
    elif integer and claim["assignment"] is not None and claim["upper"] != "inf":
        proof.solution = model.values(claim["assignment"])
    return proof


class _Model:
    """A 0/1 variable for each state, each allowed entry of a table and each soft clause."""

    def __init__(self, proof: Derivation, graph: FactorGraph, integer: bool) -> None:
        self.proof, self.integer = proof, integer
        self.meanings: list[dict[int, int]] = []  # each variable is 1 just if these states hold
        self.states = [
            [self._variable(f"x{v}_{s}", {v: s}) for s in range(size)]
            for v, size in enumerate(graph.sizes)
        ]
        for states in self.states:
            proof.require(dict.fromkeys(states, 1), EQUAL, 1)
        parities = [factor for factor in graph.factors if isinstance(factor, Parity)]
        for number, factor in enumerate(graph.factors):
            if not isinstance(factor, Parity):
                self._factor(number, factor)
        proof.objective = {j: cost for j, cost in proof.objective.items() if cost}
        checks = [sorted(self.states[v][1] for v in factor.scope) for factor in parities]
        odd = [factor.parity for factor in parities]
        self.linear = len(proof.constraints)  # the rows that the LP holds from the start
        self.checks = (IntegerChecks if integer else ChainedChecks)(proof, checks, odd)
        self.linear = self.linear if integer else len(proof.constraints)
        self.separation = ParityChecks(Code(len(proof.box) or 1, checks), np.array(odd, np.int64))

    def values(self, assignment: list[int]) -> dict[int, Number]:
        held = (all(assignment[v] == s for v, s in states.items()) for states in self.meanings)
        values: dict[int, Number] = dict(enumerate(map(int, held)))
        self.checks.complete(values)
        return values

    def _variable(self, name: str, meaning: dict[int, int]) -> int:
        self.meanings.append(meaning)
        return self.proof.variable(name, integer=self.integer)

    def _factor(self, number: int, factor: Factor) -> None:
        proof, nodes = self.proof, [self.states[v] for v in factor.scope]
        if isinstance(factor, Clause):
            literals = [states[sign] for states, sign in zip(nodes, factor.signs, strict=True)]
            if factor.cost != math.inf:
                broken = {v: 1 - sign for v, sign in zip(factor.scope, factor.signs, strict=True)}
                literals.append(self._variable(f"broken{number}", broken))
                self._charge(literals[-1], factor.cost)
            proof.require(dict.fromkeys(literals, 1), AT_LEAST, 1)
        elif isinstance(factor, AllDifferent):
            for state in range(max(factor.shape, default=0)):
                proof.require({row[state]: 1 for row in nodes if state < len(row)}, AT_MOST, 1)
        elif len(nodes) == 1:
            for variable, energy in zip(nodes[0], factor.energies, strict=True):
                self._charge(variable, energy)
        else:
            self._table(number, factor, nodes)

    def _table(self, number: int, factor: Factor, nodes: list[list[int]]) -> None:
        sums, entries = {variable: {variable: -1} for row in nodes for variable in row}, []
        for states, energy in zip(factor.states(), factor.energies, strict=True):
            if energy != math.inf:
                name = "_".join(map(str, (f"f{number}", *states)))
                entries.append(self._variable(name, dict(zip(factor.scope, states, strict=True))))
                self._charge(entries[-1], energy)
                for row, state in zip(nodes, states, strict=True):
                    sums[row[state]][entries[-1]] = 1
        for terms in sums.values():
            self.proof.require(terms, EQUAL, 0)
        if not nodes:
            self.proof.require(dict.fromkeys(entries, 1), EQUAL, 1)

    def _charge(self, variable: int, energy: LogSum | Fraction | float) -> None:
        cost = energy.as_rational() if isinstance(energy, LogSum) else energy
        if cost is None:
            raise InputError("VIPR has rational numbers only, and these energies are logarithms")
        if isinstance(cost, float):
            self.proof.require({variable: 1}, AT_MOST, 0)
        else:
            self.proof.objective[variable] = self.proof.objective.get(variable, 0) + cost


class _Prover:
    def __init__(self, model: _Model, tree: list[Any], deadline: Deadline) -> None:
        self.model, self.proof, self.nodes = model, model.proof, iter(tree)
        self.width, self.rows = len(self.proof.box), self.proof.constraints[: model.linear]
        self.point: Vector | None = None
        self._own = self._terms = 0  # open nodes that the tree does not have; multipliers so far
        costs = vector(self.proof.objective.get(j, 0) for j in range(self.width))
        program = LinearProgram(costs, *self._matrix(self.rows), Bounds.unit(self.width))
        self.solver = Solver(program, deadline=deadline)

    def step(self) -> Row | tuple[int, int]:
        if self._own:
            self._own -= 1
        elif isinstance(node := next(self.nodes), list):
            return self.model.states[node[0]][node[1]], 1
        proof = self.proof
        duals, self.point = self._solve()
        multiples = list(zip(self.rows, duals, strict=True))
        if self.point is not None and self.model.integer and not self._reaches(self.point):
            self._own += 2
            values = self.point.floats()
            doubts = np.minimum(values, 1 - values) + (
                self.point.numerators % self.point.denominator > 0
            )
            return int(doubts.argmax()), 1
        row = proof.boxed(
            [m for m in multiples if m[1]], {} if self.point is None else proof.objective
        )
        self._terms += len(row.premises)
        if self._terms > MAX_TERMS:
            raise LimitError(f"the VIPR proof would have more than {MAX_TERMS:,} multipliers")
        return proof.settled(row)

    def _reaches(self, point: Vector) -> bool:
        goal, unit = self.proof.goal, self.proof.unit() or Fraction(1)
        value = sum(cost * point[j] for j, cost in self.proof.objective.items())
        return goal is not None and math.ceil(value / unit) * unit >= goal

    def _solve(self) -> tuple[Vector, Vector | None]:
        box = np.array(
            [[int(row.right) for row in ends] for ends in self.proof.box.values()], np.int64
        ).reshape(-1, 2)
        self.solver.set_bounds(Bounds.between(box[:, 0], box[:, 1]))
        while True:
            outcome = self.solver.solve()
            if isinstance(outcome, Unbounded) or not isinstance(outcome.duals, Vector):
                raise ArithmeticError("a rational program on a box has rational duals")
            if not isinstance(outcome, Optimal):
                return outcome.duals, None
            if not (cuts := list(self._cuts(outcome.point))):
                return outcome.duals, outcome.point
            self.solver.add_rows(*self._matrix(cuts))
            self.rows += cuts

    def _cuts(self, point: Vector) -> Iterator[Row]:
        checks = self.model.separation
        sets = checks.nearest(point)
        for cut in cuts_of(checks, sets, sets.slacks < 0):
            yield from (row for row, _ in self.model.checks.cut(cut.checks or (), cut.plus))

    def _matrix(self, rows: list[Row]) -> tuple[SparseMatrix, Bounds]:
        terms = ({j: int(a) for j, a in row.terms.items()} for row in rows)
        sides = [
            [None if r.sense == open else r.right for open in (AT_MOST, AT_LEAST)] for r in rows
        ]
        return SparseMatrix.from_rows(terms, self.width), Bounds.of(sides)
