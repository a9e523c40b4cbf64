"""How far the local LP falls short of the least energy."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from exactpoly.errors import LimitError, TimeLimitError
from exactpoly.exact.integers import magnitude
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.reals import Enclosure, ends
from exactpoly.inference.minima import least_energy_assignment
from exactpoly.inference.orders import good_order
from exactpoly.inference.sums import weight_bits
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import Assignment, AssignmentLike, FactorGraph
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations.branching import Search, Tree
from exactpoly.relaxations.local import LocalLP, likeliest, state_names, variable_table
from exactpoly.relaxations.program import LocalProgram
from exactpoly.relaxations.proofs import number_data
from exactpoly.relaxations.tightening import Level, cycle_levels
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Table, or_undecided
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

CHECKABLE_ENTRIES = 2**22  # in all tables of an elimination; within the checker's limit
CHECKABLE_BITS = 2**33  # in one table
_MANY = 2_000  # variables, beyond which a short search is neither short nor likely to end
_FIRST_NODES = 60
_LAST_NODES = 5_000  # for a tree, once elimination has given the answer
_IDLE_ROUNDS = 3
_BRANCHING = "branch and bound"
_CEILINGS = [Fraction(1, 2**k) for k in (20, 10, 8, 7, 6, 5, 4, 3, 2, 1)] + [Fraction(3, 4)]

Proof = Tree | Level | list[int] | None
Step = tuple[Energy, str, Proof]  # a lower bound, with its method


@dataclass(frozen=True, eq=False)
class Gap(Result):
    """The least energy lies from `lower` to `upper`, which is that of `assignment`.

    `proof` backs `lower`: a tree, a tighter LP, an order of elimination, or nothing.
    """

    relaxation: LocalLP
    lower: Energy
    upper: Energy
    assignment: Assignment | None
    method: str
    proof: Proof = field(repr=False)
    candidate: Assignment | None = None

    @property
    def graph(self) -> FactorGraph:
        return self.relaxation.graph

    @cached_property
    def complete(self) -> bool:
        return bool(self.lower == self.upper)

    @property
    def standing(self) -> Standing:
        if not self.complete:
            return Standing.BRACKET
        return Standing.EXACT if self.proof is None else Standing.CERTIFIED

    @property
    def lp(self) -> Energy:
        return self.relaxation.value

    @property
    def map(self) -> Energy | Enclosure:
        return self.upper if self.complete else _between(self.lower, self.upper)

    @property
    def gap(self) -> Energy | Enclosure:
        if self.lp == math.inf:
            return Fraction(0)
        lower, upper = (_difference(end, self.lp) for end in (self.lower, self.upper))
        return upper if self.complete else _between(lower, upper)

    @property
    def tight(self) -> bool | None:
        """Whether the LP value is the least energy; None if that is undecided."""
        return True if self.upper == self.lp else False if self.lower > self.lp else None

    @cached_property
    def candidate_energy(self) -> Energy | None:
        return None if self.candidate is None else self.graph.energy(self.candidate)

    @property
    def optimal(self) -> bool | None:
        """Whether the candidate has the least energy; None if undecided, or without one."""
        if (energy := self.candidate_energy) is None:
            return None
        return False if energy > self.upper else True if energy == self.lower else None

    def fields(self) -> Fields:
        found = {"lp": real(self.lp), "map": real(self.map), "gap": real(self.gap)}
        judged = {"energy": real(self.candidate_energy), "optimal": self.optimal}
        return found | {
            "tight": self.tight,
            "method": self.method,
            "assignment": self.assignment,
            "integral": self.relaxation.integral,
            "nodes": self.relaxation.nodes,
            "candidate": None if self.candidate is None else judged,
        }

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"local LP": self.lp, "MAP": self.map, "gap": self.gap}
        facts |= {"tight": or_undecided(self.tight), "MAP by": self.method}
        if self.candidate is not None:
            facts |= {"candidate": self.candidate_energy, "optimal": or_undecided(self.optimal)}
        note = "" if self.complete else "The time limit passed; the brackets are proved."
        if self.lower == math.inf:
            note = "Every assignment has weight 0, so Z = 0."
        yield Table.of_facts("Least energy", facts, note)
        columns: dict[str, list[Cell]] = {}
        if self.relaxation.nodes:
            columns["LP vertex"] = list(self.relaxation.nodes)
        if self.assignment:
            columns["best state"] = list(state_names(self.graph, self.assignment))
        if columns:
            yield variable_table("Variables", self.graph, dict(columns))
        yield from self.relaxation.explanation()

    def certificate(self) -> Certificate | None:
        if self.proof is None:
            return None
        judged = {"assignment": self.candidate, "optimal": self.optimal}
        claim = {
            "lp": number_data(self.lp),
            "lower": number_data(self.lower),
            "upper": number_data(self.upper),
            "assignment": self.assignment,
            "tight": self.tight,
            "candidate": None if self.candidate is None else judged,
        }
        evidence = dict(self.relaxation.evidence())
        match self.proof:
            case Tree():
                evidence["tree"] = list(self.proof.as_data())
            case Level():
                cycles = [cycle.as_data() for cycle in self.proof.cycles]
                evidence["tightening"] = {"cycles": cycles, "level": self.proof.evidence()}
            case _:
                evidence["order"] = self.proof
        return Certificate("gap", self.graph.as_data(), claim, evidence)


def _difference(left: Energy, right: Energy) -> Energy:
    if isinstance(left, float) or isinstance(right, float):
        return math.inf
    difference = left - right
    exact = difference.as_rational() if isinstance(difference, LogSum) else None
    return difference if exact is None else exact


def _between(lower: Energy, upper: Energy) -> Enclosure:
    return Enclosure(ends(lower)[0], ends(upper)[1])


def gap(
    model: ModelLike,
    *,
    candidate: AssignmentLike | None = None,
    certify: bool = True,
    time_limit: float | None = None,
) -> Gap:
    """The local LP, the least energy, and whether a `candidate` assignment attains it.

    Without `certify`, no effort goes into a certificate once elimination has given the answer.
    When the time limit passes the result is a bracket, or TimeLimitError if the LP is unsolved.

    >>> found = gap("frustrated-triangle", candidate=[0, 0, 1])
    >>> found.lp, found.map, found.tight, found.optimal
    (Fraction(0, 1), Fraction(1, 1), False, True)
    """
    graph = as_graph(model)
    given = None if candidate is None else graph.assignment(candidate)
    program = LocalProgram(graph, Deadline(time_limit))
    relaxation, search = LocalLP(graph, program.solve()), Search(program)
    if given is not None:
        search.offer(given)
    if relaxation.nodes is not None:
        search.offer(likeliest(relaxation.nodes))
    lower, method = search.lifted(relaxation.value), "the local LP"
    proof: Proof = Tree(lower, [relaxation.solution.dual])
    if lower < search.energy:
        with suppress(TimeLimitError):
            for step in _improvements(search, lower, certify):
                lower, method, proof = step
    return Gap(relaxation, lower, search.energy, search.best, method, proof, given)


def _improvements(search: Search, lower: Energy, certify: bool) -> Iterator[Step]:
    """Ever better lower bounds. The last is the least energy."""
    graph = search.graph
    if graph.n < _MANY and (tree := search.minimize(budget=_FIRST_NODES)):
        yield tree.bound, _BRANCHING, tree
    elif _eliminate(search):
        order = _checkable_order(search.program)
        yield search.energy, "elimination", order
        if certify and not order:
            if closing := [step for step in _by_cycles(search, lower) if step[0] == search.energy]:
                yield closing[0]
            elif tree := search.minimize(budget=_LAST_NODES):
                yield tree.bound, _BRANCHING, tree
    else:
        proved = lower
        for step in _by_cycles(search, lower):
            proved = step[0]
            yield step
        yield from _by_ceilings(search, lower, proved)


def _by_cycles(search: Search, lower: Energy) -> Iterator[Step]:
    """Rounds of cycle inequalities, for as long as they pay. They settle most grids."""
    if all(factor.structured or len(factor.scope) < 2 for factor in search.graph.factors):
        return
    with suppress(TimeLimitError):
        deadline, idle = Deadline(search.program.deadline.remaining * 2 / 3), 0
        for level in cycle_levels(search.graph, deadline):
            if level.nodes:
                search.offer(likeliest(level.nodes))
            gain, left = _difference(level.value, lower), _difference(search.energy, level.value)
            if level.value > lower:
                lower = level.value
                yield lower, "cycle inequalities", level
            idle += ends(gain)[0] * 200 <= ends(left)[0]
            if lower == search.energy or idle > _IDLE_ROUNDS:
                return


def _by_ceilings(search: Search, start: Energy, proved: Energy) -> Iterator[Step]:
    """Trees grow exponentially with their bound, so those for lesser bounds add little cost."""
    if proved < search.energy:
        search.anneal()
    for share in [*_CEILINGS, Fraction(1)]:
        ceiling = search.energy
        if share < 1 and not isinstance(ceiling, float) and not isinstance(start, float):
            ceiling = start + Fraction(ends((ceiling - start) * share)[1])
        if proved < min(ceiling, search.energy) and (tree := search.minimize(ceiling)):
            proved = tree.bound
            yield proved, _BRANCHING, tree


def _eliminate(search: Search) -> bool:
    """Whether elimination could give `search` the optimum."""
    try:
        best = least_energy_assignment(
            search.graph, Deadline(search.program.deadline.remaining / 2)
        )
    except LimitError:
        return False
    if best is not None:
        search.offer(best)
    return True


def _checkable_order(program: LocalProgram) -> list[int] | None:
    """An order in which the checker can eliminate with integers, if there is one."""
    graph = program.graph
    weighted = any(isinstance(factor, WeightTable) for factor in graph.factors)
    order = good_order(dict(enumerate(graph.sizes)), [f.scope for f in graph.factors])
    entries = max(order.cost[0], sum(f.size for f in graph.factors if f.structured))
    if entries > CHECKABLE_ENTRIES or (weighted and not graph.has_rational_weights):
        return None
    if weighted:
        bits = sum(weight_bits(factor) for factor in graph.factors if not factor.structured)
    else:  # a forbidden entry stands as twice the largest total
        largest = magnitude(program.energies.rational.numerators) + 1
        bits = (2 * largest * len(graph.factors) ** 2).bit_length()
    return order.variables if max(order.entries, default=1) * bits <= CHECKABLE_BITS else None
