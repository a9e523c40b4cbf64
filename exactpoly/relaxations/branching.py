"""Branch and bound. Its tree, listed depth first, is the evidence for a lower bound on MAP."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactpoly.exact.integers import Floats, Mask
from exactpoly.exact.logsums import Energy
from exactpoly.models.factors import Clause, Factor
from exactpoly.models.graphs import Assignment
from exactpoly.relaxations.annealing import annealed
from exactpoly.relaxations.program import Dual, LocalProgram
from exactpoly.relaxations.proofs import by_factor, messages_data
from exactpoly.relaxations.propagation import Propagator
from exactpoly.running import Deadline, progress

# A variable and a state: first the assignments with that state, then those without it.
# A leaf is a dual, or None where propagation leaves at most one assignment.
Node = tuple[int, int] | Dual | None

_FIRST_SWEEPS = 100
_TOLERANCE = 1e-6  # it only chooses what to try


@dataclass(frozen=True, eq=False)
class Tree:
    """Shows that no assignment but those passed over has energy below `bound`."""

    bound: Energy
    nodes: list[Node]

    def as_data(self) -> Iterator[object]:
        for node in self.nodes:
            if isinstance(node, Dual):
                messages = by_factor(node.program.layout, node.messages)
                kind = "bound" if node.energies else "infeasible"
                yield {kind: messages_data(node.program.graph, messages)}
            else:
                yield node


class Search:
    """Keeps the `best` assignment met so far, and its `energy`, across any number of runs."""

    def __init__(self, program: LocalProgram) -> None:
        self.program, self.layout, self.graph = program, program.layout, program.graph
        self.best: Assignment | None = None
        self.energy: Energy = math.inf
        self._ceiling: Energy = math.inf
        self._sweeps = _FIRST_SWEEPS

    def offer(self, assignment: Assignment) -> None:
        if (energy := self.program.energies.of(assignment)) < self.energy:
            self.best, self.energy = assignment, energy

    def anneal(self) -> bool:
        """Look for a better assignment, four times as long as last time. Whether one was found."""
        before, deadline = self.energy, Deadline(self.program.deadline.remaining / 3)
        for assignment in annealed(self.graph, self._sweeps, deadline):
            self.offer(assignment)
        self._sweeps *= 4
        return bool(self.energy < before)

    def lifted(self, bound: Energy) -> Energy:
        """The least energy from `bound` up that an assignment can have, as far as is obvious."""
        unit = self.program.energies.unit
        return math.ceil(bound / unit) * unit if unit and isinstance(bound, Fraction) else bound

    def minimize(self, ceiling: Energy = math.inf, budget: float = math.inf) -> Tree | None:
        """Find the optimum, or show it to be at least `ceiling`. None after `budget` nodes."""
        self._ceiling = self.lifted(ceiling)
        energies = self.program.energies
        signed = energies.logarithmic or (energies.rational.numerators < 0).any()
        hard_from = math.inf if signed else self._target
        starts = self.layout.entry_starts
        relax = signed or any(
            not (isinstance(factor, Clause) and factor.cost >= hard_from)
            and energies.rational.numerators[starts[index] : starts[index + 1]].any()
            for index, factor in enumerate(self.graph.factors)
        )
        nodes: list[Node] = []
        propagator = Propagator(self.layout, energies.forbidden, hard_from)
        for assignment in self._walk(propagator, nodes, relax=bool(relax)):
            if assignment is not None:
                self.offer(assignment)
                if not signed and self.energy == 0:
                    return Tree(self.energy, [Dual.trivial(self.program)])
            if len(nodes) > budget:
                return None
            # A better assignment prunes more and may make clauses hard, so start again with it.
            if budget == math.inf and len(nodes) > self._sweeps and self.anneal():
                return self.minimize(ceiling)
        return Tree(self._target, nodes)

    def solutions(self, most: int) -> tuple[list[Assignment], Tree | None]:
        """Up to `most` assignments of finite energy; if there are fewer, the proof of that."""
        nodes: list[Node] = []
        found = []
        for assignment in self._walk(self.propagator, nodes, relax=False):
            found += [] if assignment is None else [assignment]
            if len(found) == most:
                return found, None
        return found, Tree(math.inf, nodes)

    @cached_property
    def propagator(self) -> Propagator:
        return Propagator(self.layout, self.program.energies.forbidden)

    @cached_property
    def _chooser(self) -> "_Chooser":
        return _Chooser(self.program)

    @property
    def _target(self) -> Energy:
        return min(self._ceiling, self.energy)

    def _walk(
        self, propagator: Propagator, nodes: list[Node], *, relax: bool
    ) -> Iterator[Assignment | None]:
        """Appends to `nodes`, and yields after each the assignment that it leaves, if just one."""
        chooser, stack = self._chooser, [propagator.start()]
        with progress("branching") as advance:
            while stack:
                self.program.deadline.check()
                advance(1)
                domains, assignment = stack.pop(), None
                node: Node = None
                if domains is not None and any(domain & domain - 1 for domain in domains):
                    mask = propagator.mask(domains)
                    node, point = self._bound(mask) if relax else (None, None)
                    if node is None:
                        node = variable, state = chooser.choose(mask, point)
                        for states in (domains[variable] ^ 1 << state, 1 << state):
                            stack.append(propagator.chosen(domains, variable, states))
                            if stack[-1] is None:
                                chooser.blame(propagator.culprit)
                elif domains is not None:
                    assignment = tuple(domain.bit_length() - 1 for domain in domains)
                nodes.append(node)
                yield assignment

    def _bound(self, mask: Mask) -> tuple[Dual | None, Floats | None]:
        """A dual that closes this part of the search, or else a point to branch on."""
        program = self.program
        program.restrict(mask)
        point = program.propose()
        if point is not None:
            whole = np.minimum(point, 1 - point).max() < _TOLERANCE
            if whole:
                self.offer(tuple(self.layout.state_of[point > 0.5].tolist()))
            if self._target == math.inf:
                return None, point
            if not (whole or program.may_reach(self._target)):
                return None, point
            bound, dual = program.rounded_bound()
            if self.lifted(bound) >= self._target:
                return dual, None
        solution = program.solve()
        if solution.point is not None and (nodes := solution.point[: len(mask)]).integral:
            self.offer(tuple(self.layout.state_of[nodes.numerators > 0].tolist()))
        return (
            (solution.dual, None) if self.lifted(solution.value) >= self._target else (None, point)
        )


class _Chooser:
    """Branches on a variable in many factors that are strong, nearly decided or often violated."""

    def __init__(self, program: LocalProgram) -> None:
        self.layout, factors = program.layout, program.graph.factors
        lengths = [len(factor.scope) for factor in factors]
        self.owners = np.repeat(np.arange(len(factors)), lengths)
        self.variables = np.array([v for factor in factors for v in factor.scope], dtype=np.int64)
        signs = [
            s for f in factors for s in (f.signs if isinstance(f, Clause) else [-1] * len(f.scope))
        ]
        self.literal = np.array(signs, dtype=np.int64) >= 0
        self.nodes = self.layout.node_starts[self.variables] + np.array(signs, np.int64).clip(0)
        spans = np.array(list(map(_span, factors)))
        largest = spans[np.isfinite(spans)].max(initial=0) or 1
        self.weights = np.minimum(spans / largest, 1)

    def blame(self, factor: int) -> None:
        self.weights[factor] += 0.2

    def choose(self, mask: Mask, point: Floats | None) -> tuple[int, int]:
        starts, count = self.layout.node_starts, len(self.weights)
        sizes = np.add.reduceat(mask.astype(np.int64), starts[:-1])
        free = sizes[self.variables] > 1
        unknowns = np.bincount(self.owners, free, count)
        satisfied = np.bincount(self.owners, self.literal & ~free & mask[self.nodes], count) > 0
        urgency = (self.weights * ~satisfied / np.maximum(unknowns, 2) ** 4)[self.owners] * free
        votes: Floats = np.bincount(self.nodes, urgency * self.literal, len(mask)).astype(float)
        rest = np.bincount(self.variables, urgency * ~self.literal, len(sizes))
        # A clause variable is best when both of its states shorten clauses.
        least = np.minimum.reduceat(votes, starts[:-1])
        most = np.maximum.reduceat(votes, starts[:-1])
        scores = (rest + most + 4 * np.sqrt(least * most) + 1e-12) / sizes**3.0
        if point is not None:
            votes = point
            scores *= 1.001 - np.maximum.reduceat(point, starts[:-1])
        variable = int(np.where(sizes > 1, scores, -1).argmax())
        states = slice(starts[variable], starts[variable + 1])
        return variable, int(np.where(mask[states], votes[states], -1).argmax())


def _span(factor: Factor) -> float:
    if factor.structured:
        return float(min(getattr(factor, "cost", math.inf), 1e300))
    energies = factor.float_energies
    return float(np.ptp(energies)) if factor.support.all() else math.inf
