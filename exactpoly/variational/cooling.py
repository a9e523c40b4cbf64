"""The Bethe free energy as the temperature falls, against the local LP and the least energy.

On L, the Bethe entropy is the sum of the variables' entropies less the factors' mutual
informations, so it is at most the sum of ln(states). Hence the global minimum of
energy - entropy / beta is at least LP - that sum / beta. Any point of L bounds it from above.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.logsums import Energy, LogSum, ln
from exactpoly.exact.rationals import RationalLike, rational
from exactpoly.exact.reals import Enclosure
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations.gap import Gap, gap
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Formula, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline
from exactpoly.variational.blocks import LOGS
from exactpoly.variational.energies import bethe_entropy
from exactpoly.variational.floats import iterate
from exactpoly.variational.network import Network, levelled
from exactpoly.variational.points import FixedPoint
from exactpoly.variational.solve import Finder

BETAS = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Stage:
    """One temperature. `value` is the Bethe free energy of `point`, if one was proved."""

    beta: Fraction
    point: FixedPoint | None
    value: Enclosure | None
    minimum: Enclosure  # of the Bethe free energy over all of L
    distance: Fraction  # at least that between the minimum and the LP value


@dataclass(frozen=True)
class Cooling(Result):
    lp: Energy
    map: Energy | Enclosure
    stages: tuple[Stage, ...]

    @property
    def standing(self) -> Standing:
        return Standing.BRACKET if self.stages else Standing.EXACT

    def fields(self) -> Fields:
        stages = (
            {"beta": s.beta, "bethe": real(s.value), "minimum": s.minimum, "distance": s.distance}
            for s in self.stages
        )
        return {"lp": real(self.lp), "map": real(self.map), "stages": stages}

    def tables(self) -> Iterator[Table]:
        note = "" if self.stages else "The LP is infeasible, so every free energy is infinite."
        yield Table.of_facts("Zero temperature", {"local LP": self.lp, "MAP": self.map}, note)
        rows: list[list[Cell]] = [
            [s.beta, s.value, s.minimum, Enclosure(s.distance, s.distance)] for s in self.stages
        ]
        columns = ["at a fixed point", "global minimum", "its distance from the LP, at most"]
        if rows:
            yield Table("Bethe free energy", [Formula("beta", r"\beta"), *columns], rows)


def anneal(
    model: ModelLike, betas: Iterable[RationalLike] = BETAS, *, time_limit: float | None = None
) -> Cooling:
    """For each beta, the Bethe free energy at a fixed point, and a bracket on its global minimum.

    >>> cooled = anneal("frustrated-triangle", [10])
    >>> cooled.lp, cooled.map, round(float(cooled.stages[0].value), 7)
    (Fraction(0, 1), Fraction(1, 1), -1.36e-05)
    """
    graph, deadline = as_graph(model), Deadline(time_limit)
    chosen = [rational(beta) for beta in betas]
    if not chosen or not all(Fraction(1, 10**12) <= beta <= 10**12 for beta in chosen):
        raise InputError("give at least one beta, each from 1e-12 to 1e12")
    ground = gap(graph, certify=False, time_limit=deadline.remaining / 2)
    if ground.lp == math.inf:
        return Cooling(ground.lp, ground.map, ())
    lp, most = LogSum.of(ground.lp), LogSum.sum(map(ln, graph.sizes))  # type: ignore[arg-type]
    entropy = _entropy_at_optimum(ground)
    best, stages = ground.upper, []
    for beta in chosen:
        point = _lowest_point(Network(graph, beta), ground, deadline)
        value = Enclosure(*(-end / beta for end in point.log_z.bounds()[::-1])) if point else None
        lower = (lp - most / beta).bounds()[0]
        uppers = [lp - entropy / beta, value, None if isinstance(best, float) else LogSum.of(best)]
        upper = min(Fraction(x.bounds()[1]) for x in uppers if x is not None)
        distance = max(lp.bounds()[1] - lower, upper - lp.bounds()[0])
        rounded = Fraction(math.ceil(distance * 10**12), 10**12)
        stages.append(Stage(beta, point, value, Enclosure(lower, upper), rounded))
    return Cooling(ground.lp, ground.map, tuple(stages))


def _entropy_at_optimum(ground: Gap) -> LogSum:
    """The Bethe entropy of the LP's vertex, or a lower bound where its tables are too large."""
    with suppress(LimitError):
        return bethe_entropy(ground.relaxation.marginals)
    pairs = zip(ground.graph.sizes, ground.graph.degrees, strict=True)
    return LogSum.sum(min(0, 1 - degree) * ln(size) for size, degree in pairs)


def _lowest_point(network: Network, ground: Gap, deadline: Deadline) -> FixedPoint | None:
    """From uniform messages, and from messages that lean towards the LP's vertex."""
    vertex = np.concatenate([[], *(table.floats() for table in ground.relaxation.nodes or ())])
    leaning = np.where(network.support, np.log(vertex + 1e-3)[network.state_of], -np.inf)
    leaning = levelled(network.update(LOGS, float(network.beta) * leaning), network.starts)
    points = []
    with suppress(LimitError):
        finder = Finder(network, 0, deadline)
        run = iterate(network, leaning, damping=0.5, sweeps=500, deadline=deadline)
        if run.converged and run.log_z > -np.inf and (point := finder.proved(run.messages)):
            points.append(point)
        points.append(finder.first(None))
    return max(points, key=lambda point: point.log_z.bounds(), default=None)
