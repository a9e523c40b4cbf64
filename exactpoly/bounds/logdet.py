"""The log-determinant bound for binary pairwise models.

It works with spins s = 2x - 1 and X = E[v v^T] for v = (1, s). There Cov[x] + I/12 becomes
X + diag(0, 1/3, ..., 1/3), and the entropy is at most n/2 ln(pi e / 2) + 1/2 ln det of that.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from exactpoly.bounds.bound import PRECISION, Bound, Effort, above, below, sharpened, shown
from exactpoly.bounds.moments import Matrix, semidefinite
from exactpoly.bounds.newton import float_matrix
from exactpoly.bounds.spectrahedron import Iterate, Program, iterates
from exactpoly.bounds.tables import SEARCH_RANGE, balls, log_weights
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Array, Floats, Integers, Mask, integers
from exactpoly.exact.rationals import to_fmpq
from exactpoly.exact.reals import Enclosure
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.json import extended, real
from exactpoly.report.table import Cell
from exactpoly.results import Fields

MAX_VARIABLES = 64
_UNIT = 2**64
_PENALTY = 1e4  # stands in for a zero, relative to the other energies
_PATIENCE = 4


@dataclass(frozen=True, eq=False)
class LogDet(Bound):
    """`optimum` brackets the relaxation's maximum, from its value at the 0/1 matrix `moments`.

    Zeros leave the relaxation no interior: then `moments` is None and the bracket starts at -inf.
    """

    optimum: Enclosure
    moments: Matrix | None = field(repr=False)
    evidence: Fields = field(repr=False)

    def details(self) -> dict[str, Cell]:
        return {"its maximum is at least": shown(self.optimum.lower)}

    def fields(self) -> Fields:
        return {**super().fields(), "optimum": real(self.optimum), "moments": self.moments}

    def proof(self, *, complete: bool) -> tuple[Fields, Fields]:
        point = self.moments if complete else None
        return {"attained": point and extended(self.optimum.lower), "point": point}, self.evidence


def require_binary_pairwise(graph: FactorGraph) -> None:
    for name, size in zip(graph.names, graph.sizes, strict=True):
        if size != 2:
            raise InputError(f"it needs binary variables, and {name} is not")
    for index, factor in enumerate(graph.factors):
        if len(factor.scope) > 2:
            raise InputError(f"it needs pairwise factors, and factor {index} is not")


def log_det(
    model: ModelLike,
    *,
    local: bool = False,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> LogDet:
    """The log-determinant upper bound on ln Z, over S1 or, with `local`, over S1 within L.

    >>> round(float(log_det("golden-triangle").value), 11)
    3.52567119151
    """
    graph, effort = as_graph(model), Effort.of(tolerance, iterations, time_limit)
    require_binary_pairwise(graph)
    if graph.n > MAX_VARIABLES:
        raise LimitError(f"it takes at most {MAX_VARIABLES} variables")
    spins = _Spins(graph)
    binding = ~graph.support | local
    logs = spins.float_logs()
    primal, dual = _search(spins.program(logs, binding), effort)
    raises = np.zeros(len(logs))
    raises[binding] = dual.multipliers
    with ctx.workprec(PRECISION):
        upper, evidence = spins.upper(dual, np.where(graph.support, raises, logs + raises), local)
        value = sharpened(graph, upper)
        lower, moments = spins.lower(primal.moments, local)
    beliefs = [np.array([1 - mean, 1 + mean]) / 2 for mean in primal.moments[0, 1:]]
    gap = dual.bound - primal.value
    converged = value == -math.inf or effort.reached(gap, dual.bound)
    method, optimum = "log-det-local" if local else "log-det", Enclosure(lower, value)
    return LogDet(graph, method, "upper", value, beliefs, converged, optimum, moments, evidence)


def _search(program: Program, effort: Effort) -> tuple[Iterate, Iterate]:
    """The best primal and the best dual iterate."""
    stalled = 0
    with np.errstate(all="ignore"):
        steps = iterates(program)
        primal = dual = next(steps)
        for _ in range(effort.iterations):
            gap = dual.bound - primal.value
            closed = gap <= effort.tolerance + 2e-15 * (1 + abs(dual.bound))
            if closed or stalled == _PATIENCE or effort.deadline.expired:
                break
            if (point := next(steps, None)) is None:
                break
            primal = max(primal, point, key=lambda iterate: iterate.value)
            dual = min(dual, point, key=lambda iterate: iterate.bound)
            stalled = stalled + 1 if dual.bound - primal.value > 0.99 * gap else 0
    return primal, dual


def _scaled(values: Array) -> Integers:
    rounded = map(int, np.rint(values * float(_UNIT)).ravel().tolist())
    return np.fromiter(rounded, object).reshape(values.shape)


class _Spins:
    """`masses` @ (1, then X above its diagonal) is 4 times the factors' tables, end to end."""

    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.size = graph, graph.n + 1
        self.pairs = np.triu_indices(self.size, 1)
        self.masses = SparseMatrix.from_rows(self._rows(), len(self.pairs[0]) + 1)
        self.starts = graph.factor_starts
        peaks = np.maximum.reduceat(-graph.float_energies, self.starts[:-1])
        self._peaks = np.repeat(np.where(np.isinf(peaks), 0, peaks), np.diff(self.starts))

    def _rows(self) -> Iterator[dict[int, int]]:
        place = {pair: k for k, pair in enumerate(combinations(range(self.size), 2), 1)}
        for factor in self.graph.factors:
            for states in factor.states():
                signs = {0: 1} | {
                    v + 1: 2 * x - 1 for v, x in zip(factor.scope, states, strict=True)
                }
                share, pairs = 4 // factor.size, combinations(sorted(signs), 2)
                yield {0: share} | {place[u, v]: share * signs[u] * signs[v] for u, v in pairs}

    def float_logs(self) -> Floats:
        """The log weights, clipped below each factor's largest, and with a penalty for zeros."""
        logs, support = -self.graph.float_energies, self.graph.support
        logs = np.maximum(logs - self._peaks, -SEARCH_RANGE)
        penalty: float = _PENALTY * (1 - logs[support].min(initial=0))
        return np.where(support, logs, -penalty)

    def program(self, logs: Floats, binding: Mask) -> Program:
        matrix = float_matrix(self.masses) / 4
        noise = np.diag([0] + [1 / 3] * self.graph.n)
        rows = matrix[np.flatnonzero(binding)]
        return Program(noise, (matrix.T @ logs)[1:], rows[:, 1:], rows[:, [0]].toarray().ravel())

    def _logs(self) -> Array:
        return np.fromiter((log for f in self.graph.factors for log in log_weights(f)), object)

    def _constant(self) -> arb:
        return ((arb.pi() / 2).log() + 1) * self.graph.n / 2

    def upper(self, dual: Iterate, raises: Floats, local: bool) -> tuple[Fraction, Fields]:
        """The bound from tables above the log weights, and factors of the two multipliers."""
        support, logs = self.graph.support, self._logs()
        bases = [above(log) for log in np.where(support, logs, balls(self._peaks.tolist()))]
        tables = vector(bases) + Vector(_scaled(raises), _UNIT)
        gaussian = _scaled(np.linalg.cholesky(dual.gaussian))
        np.fill_diagonal(gaussian, np.maximum(gaussian.diagonal(), 1))
        values, vectors = np.linalg.eigh(dual.cone)
        cone = _scaled(vectors * np.sqrt(np.maximum(values, 0)))
        y = gaussian @ gaussian.T
        both = y + cone @ cone.T
        form = np.concatenate([np.array([both.trace()], object), 2 * both[self.pairs]])
        terms = Vector(form, _UNIT**2) + (self.masses.transposed @ tables) * Fraction(1, 4)
        total = terms[0] + sum(map(abs, terms[1:])) + Fraction(y.trace() - y[0, 0], 3 * _UNIT**2)
        bound = arb(to_fmpq(total)) + self._constant() - (arb(2).log() + 1) * self.size / 2
        bound -= sum(arb(fmpq(entry, _UNIT)).log() for entry in gaussian.diagonal())
        if not local:  # on S1 alone, a mass can be as low as -1/8
            bound += sum((balls(map(to_fmpq, tables)) - logs)[support], arb()) / 8
        return above(bound), {
            "tables": [tables[a:b] for a, b in zip(self.starts, self.starts[1:], strict=False)],
            "gaussian": [Vector(row[: k + 1], _UNIT) for k, row in enumerate(gaussian)],
            "cone": [Vector(row, _UNIT) for row in cone],
        }

    def lower(self, x: Floats, local: bool) -> tuple[Fraction | float, Matrix | None]:
        """The objective at an exactly feasible point near X, and that point in 0/1 terms."""
        shrinks = (0, 1e-15, 1e-14, 1e-12, 1e-9, 1) if self.graph.support.all() else ()
        for shrink in shrinks:
            spins = _scaled((1 - shrink) * x)
            np.fill_diagonal(spins, _UNIT)
            masses = self.masses.apply(integers([_UNIT, *spins[self.pairs]]))
            if (local and np.any(masses < 0)) or not all(semidefinite(spins).pivots or [0]):
                continue
            smoothed = 3 * spins + np.diag(np.array([0] + [_UNIT] * self.graph.n, object))
            determinant = (arb_mat(smoothed.tolist()) / (3 * _UNIT)).det()
            average = sum(self._logs() * masses.astype(object), arb()) / (4 * _UNIT)
            change = np.eye(self.size, dtype=object)  # from (1, s) to 2 (1, x)
            change[:, 0] += 1
            moments = tuple(Vector(row, 4 * _UNIT) for row in change @ spins @ change.T)
            return below(average + self._constant() + determinant.log() / 2), moments
        return -math.inf, None
