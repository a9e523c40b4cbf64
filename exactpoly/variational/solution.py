"""The result of `bethe`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from exactpoly.errors import LimitError
from exactpoly.exact.algebraic import Algebraic
from exactpoly.exact.reals import Enclosure
from exactpoly.inference.buckets import BucketTree, possible_states
from exactpoly.inference.infer import Inference, infer
from exactpoly.models.graphs import FactorGraph
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Formula, Table, or_undecided
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import NEVER, Deadline
from exactpoly.variational.certificates import certificate, is_certifiable
from exactpoly.variational.points import FixedPoint
from exactpoly.variational.values import Number, shortened

MAX_TRUTH_EDGES, MAX_TRUTH_ENTRIES = 20_000, 2**26
MAX_SHOWN_SLOTS, MAX_SHOWN_LOG_Z = 200, 10_000
_LAMBDA = Formula("lambda", r"\lambda")


@dataclass(frozen=True)
class Range:
    """Bounds on ln(message[state] / message[reference]), from a factor to a variable."""

    factor: int
    variable: int
    state: int
    reference: int
    log_ratio: Enclosure


@dataclass(frozen=True)
class BetheSolution(Result):
    """Fixed points, by decreasing Z_Bethe. `complete`: it is proved that no other is positive.

    After a search for all, `undecided` encloses those that may be missing.
    """

    graph: FactorGraph
    fixed_points: tuple[FixedPoint, ...]
    complete: bool
    reason: str
    searched_all: bool = False
    undecided: tuple[Range, ...] = ()
    deadline: Deadline = field(default=NEVER, repr=False, compare=False)

    @cached_property
    def truth(self) -> Inference | None:
        """Z and the marginals, where the model is small enough for elimination to be quick."""
        if sum(self.graph.degrees) > MAX_TRUTH_EDGES:
            return None
        with suppress(LimitError):
            if (domains := possible_states(self.graph)) is not None:
                BucketTree(self.graph, domains, self.deadline).require(MAX_TRUTH_ENTRIES)
            return infer(self.graph, assignment=False, time_limit=self.deadline.remaining)
        return None

    @cached_property
    def _certified(self) -> bool:
        if not self.fixed_points:
            return self.complete and not self.searched_all
        return all(map(is_certifiable, self.fixed_points))

    @property
    def standing(self) -> Standing:
        if self.searched_all:
            return Standing.EXACT if self.complete else Standing.INCOMPLETE
        return Standing.CERTIFIED if self._certified else Standing.EXACT

    def certificate(self) -> Certificate | None:
        """For the fixed points, their beliefs and their Bethe values; not for completeness."""
        if self._certified and not self.fixed_points:  # Z = 0, and the local LP is infeasible
            from exactpoly.relaxations.gap import gap

            return gap(self.graph).certificate()
        return certificate(self.fixed_points) if self._certified else None

    def fields(self) -> Fields:
        truth = self.truth
        return {
            "fixed_points": map(_fields, self.fixed_points),
            "complete": self.complete,
            "completeness": Standing.EXACT if self.complete else None,
            "reason": self.reason,
            "undecided": map(vars, self.undecided),
            "true_log_z": truth and real(truth.log_z),
            "true_marginals": truth and truth.nodes and (list(map(real, t)) for t in truth.nodes),
        }

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"fixed points": len(self.fixed_points), "complete": self.complete}
        if truth := self.truth:
            facts |= {"true Z": shortened(truth.z), "true ln Z": truth.log_z}
        yield Table.of_facts("Bethe approximation", facts, self.reason)
        for count, point in enumerate(self.fixed_points):
            title = f"Fixed point {count}"
            yield Table.of_facts(title, _facts(point))
            yield self._beliefs(point, f"{title}: beliefs")
            if 0 < point.network.size <= MAX_SHOWN_SLOTS:
                yield self._messages(point, f"{title}: messages to the variables, and multipliers")
            if point.kind == "algebraic":
                yield self._polynomials(point, f"{title}: algebraic numbers")
        if self.undecided:
            names = self.graph.names
            rows = [
                (r.factor, names[r.variable], r.state, r.reference, r.log_ratio)
                for r in self.undecided
            ]
            columns = ["factor", "variable", "state", "against", "ln of the message's ratio"]
            yield Table("Undecided region", columns, rows)

    def _states(self, variable: int, *columns: Sequence[Cell]) -> Iterator[tuple[Cell, ...]]:
        for state, *cells in zip(self.graph.state_names(variable), *columns, strict=True):
            yield self.graph.names[variable], state, *map(shortened, cells)

    def _beliefs(self, point: FixedPoint, title: str) -> Table:
        columns: dict[str, Sequence[Sequence[Cell]]] = {"belief": point.beliefs}
        if self.truth and self.truth.nodes:
            columns["true marginal"] = self.truth.nodes
        tables = enumerate(zip(*columns.values(), strict=True))
        rows = [row for i, cells in tables for row in self._states(i, *cells)]
        return Table(title, ["variable", "state", *columns], rows)

    def _messages(self, point: FixedPoint, title: str) -> Table:
        rows = [
            (a, *row)
            for (a, i), message in point.messages.items()
            for row in self._states(i, message, point.multipliers[a, i])
        ]
        return Table(title, ["factor", "variable", "state", "message", _LAMBDA], rows)

    def _polynomials(self, point: FixedPoint, title: str) -> Table:
        """Each irrational value once."""
        tables = [("belief", i, row) for i, row in enumerate(point.beliefs)]
        tables += [(f"message of factor {a}", i, row) for (a, i), row in point.messages.items()]
        names = {point.z: "Z_Bethe"}
        for what, i, row in tables:
            for state, value in zip(self.graph.state_names(i), row, strict=True):
                names.setdefault(value, f"{what} at {self.graph.names[i]} = {state}")
        rows = [
            (
                name,
                Enclosure(*x.interval),
                Formula(x.polynomial_text(), x.polynomial_text("^{{{}}}", "")),
            )
            for x, name in names.items()
            if isinstance(x, Algebraic)
        ]
        return Table(title, ["number", "the only root in", "of its minimal polynomial"], rows)


def _shown_z(point: FixedPoint) -> Number | None:
    return point.z if point.exact is not None or abs(float(point.log_z)) < MAX_SHOWN_LOG_Z else None


def _facts(point: FixedPoint) -> dict[str, Cell]:
    facts: dict[str, Cell] = {"kind": point.kind, "Z_Bethe": shortened(_shown_z(point))}
    facts |= {"ln Z_Bethe": point.log_z, "stationary": point.stationary}
    if point.stationary is not False:
        zero = "exactly 0" if point.exact is not None else "0, by the derivation's identities"
        facts["residuals"] = (
            zero + " (on the support; the point is on the boundary)" * point.on_boundary
        )
    signs = "{} positive, {} negative, {} zero"
    facts["Hessian"] = (
        f"{point.nature}: {signs.format(*point.inertia)}" if point.inertia else "undecided"
    )
    return facts | {"stable under BP": or_undecided(point.stable)}


def _real(value: Number | None) -> Fields | None:
    if not isinstance(value, Algebraic):
        return real(value)
    polynomial = [Fraction(c) for c in value.minimal_polynomial]
    return {**(real(value) or {}), "polynomial": polynomial, "interval": value.interval}


def _fields(point: FixedPoint) -> Fields:
    # Exact multipliers that are equal are one object, and are slow to write.
    lambdas = {id(x): x for row in point.multipliers.values() for x in row}
    written = {key: real(x) for key, x in lambdas.items()}
    edges = [
        {
            "factor": a,
            "variable": i,
            "message": list(map(_real, message)),
            "lambda": [written[id(x)] for x in point.multipliers[a, i]],
        }
        for (a, i), message in point.messages.items()
    ]
    return {
        "kind": point.kind,
        "beliefs": [list(map(_real, row)) for row in point.beliefs],
        "log_z": real(point.log_z),
        "z": _real(_shown_z(point)),
        "stationary": point.stationary,
        "nature": point.nature,
        "inertia": point.inertia and point.inertia._asdict(),
        "stable": point.stable,
        "messages": edges,
        "eta": {
            kind: list(map(real, row)) for kind, row in point.normalization_multipliers.items()
        },
    }
