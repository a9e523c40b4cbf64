"""The ground truth about a model: Z, the marginals and a most probable assignment."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from exactpoly.errors import InputError
from exactpoly.exact.logsums import Energy, ln
from exactpoly.exact.reals import Enclosure
from exactpoly.exact.vectors import Vector
from exactpoly.inference.buckets import BucketTree, possible_states
from exactpoly.inference.minima import min_sum
from exactpoly.inference.sums import NOTHING, Distribution, Sums, sum_product
from exactpoly.models.graphs import Assignment, FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline

_SHORT = 10**24  # a longer fraction is shown by its leading digits


@dataclass(frozen=True, kw_only=True)
class Inference(Sums, Result):
    """Besides the sums: an `assignment` of least `energy`, if asked for and if Z > 0."""

    graph: FactorGraph
    width: int
    assignment: Assignment | None
    energy: Energy | None

    @property
    def standing(self) -> Standing:
        return Standing.EXACT if isinstance(self.z, Fraction) else Standing.BRACKET

    @property
    def marginals(self) -> Marginals:
        """The exact marginals as a point of the marginal polytope."""
        if self.nodes is None or self.factors is None:
            raise InputError("Z = 0" if self.z == 0 else "the marginals were not asked for")
        tables = tuple(table for table in self.nodes + self.factors if isinstance(table, Vector))
        if self.standing != Standing.EXACT:
            raise InputError("these marginals are enclosures, in `nodes` and `factors`")
        return Marginals(self.graph, tables[: self.graph.n], tables[self.graph.n :])

    @property
    def log10_z(self) -> Enclosure | float:
        if isinstance(self.log_z, float):
            return self.log_z
        ends = [Fraction(a) / b for a in self.log_z.bounds(192) for b in ln(10).bounds(192)]
        return Enclosure(min(ends), max(ends))

    def fields(self) -> Fields:
        def reals(tables: tuple[Distribution, ...] | None) -> Iterator[object] | None:
            return None if tables is None else (list(map(real, table)) for table in tables)

        return {
            "z": real(self.z),
            "log_z": real(self.log_z),
            "log10_z": real(self.log10_z),
            "width": self.width,
            "map": real(self.energy),
            "assignment": self.assignment,
            "marginals": reals(self.nodes),
            "factor_marginals": reals(self.factors),
        }

    def tables(self) -> Iterator[Table]:
        graph = self.graph
        facts = {"Z": _shown(self.z), "ln Z": self.log_z, "log10 Z": self.log10_z}
        facts |= {} if self.energy is None else {"MAP energy": self.energy}
        note = "Every assignment has weight 0." if self.z == 0 else ""
        if self.standing == Standing.BRACKET:
            note = "Z and any marginals are proved enclosures, not fractions."
            note += "" if self.energy is None else " The MAP state and energy are exact."
        yield Table.of_facts("Inference", facts | {"elimination width": self.width}, note)
        columns: dict[str, list[Cell]] = {}
        if self.assignment:
            columns["MAP state"] = [graph.state_names(v)[s] for v, s in enumerate(self.assignment)]
        if self.nodes:
            columns["marginal"] = [list(map(_shown, table)) for table in self.nodes]
        if columns:
            rows = list(zip(graph.names, *columns.values(), strict=True))
            yield Table("Variables", ["variable", *columns], rows)


def _shown(value: Fraction | Enclosure | None) -> Cell:
    long = isinstance(value, Fraction) and value.numerator * value.denominator > _SHORT
    return Enclosure(value, value) if isinstance(value, Fraction) and long else value


def infer(
    model: ModelLike,
    *,
    marginals: bool = True,
    assignment: bool = True,
    exact: bool | None = None,
    time_limit: float | None = None,
) -> Inference:
    """Z, the marginals and a MAP assignment by variable elimination; LimitError if too wide.

    Z and the marginals are Fractions where the weights are rational and that is quick (or `exact`
    is true), and otherwise rigorous enclosures. The assignment is always exactly optimal.

    >>> found = infer("small-tree")
    >>> found.z, found.nodes[0], found.assignment, found.energy
    (Fraction(37, 1), Vector(18/37, 19/37), (0, 1, 1), -ln(12))
    """
    graph, deadline = as_graph(model), Deadline(time_limit)
    sums, width, best = NOTHING, 0, None
    if (domains := possible_states(graph)) is not None:
        tree = BucketTree(graph, domains, deadline)
        if assignment:
            tree.require_second_pass()
        sums, width = sum_product(tree, marginals=marginals, exact=exact), tree.order.width
        best = min_sum(tree) if assignment and sums.z != 0 else None
    energy = graph.energy(best) if best is not None else math.inf if assignment else None
    return Inference(**vars(sums), graph=graph, width=width, assignment=best, energy=energy)
