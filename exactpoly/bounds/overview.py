"""Every bound on ln Z side by side, with the estimates and the truth."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np

from exactpoly.bounds.bound import Bound, Effort, certificate_of, shown
from exactpoly.bounds.convexity import convex_bethe
from exactpoly.bounds.decomposition import entropy_decomposition
from exactpoly.bounds.logdet import log_det, require_binary_pairwise
from exactpoly.bounds.meanfield import ascended
from exactpoly.bounds.reweighted import independent, trw
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Floats
from exactpoly.exact.logsums import Energy, ln
from exactpoly.exact.rationals import RationalLike
from exactpoly.exact.reals import Enclosure, Extended, Real, decimal, ends
from exactpoly.exact.vectors import VectorLike
from exactpoly.inference.buckets import BucketTree, possible_states
from exactpoly.inference.sums import sum_product
from exactpoly.models.codes import Code
from exactpoly.models.factors import Parity
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline, progress
from exactpoly.variational.floats import iterate
from exactpoly.variational.network import Network

# In the order in which they run: under a time limit, the cheap and the essential come first.
METHODS = (
    "independent",
    "mean-field",
    "trw",
    "exact",
    "structured-mean-field",
    "bethe",
    "convex-bethe",
    "entropy-decomposition",
    "log-det",
    "log-det-local",
)

# What runs by default; a method that is asked for by name has only its own, wider limits.
_BY_ENGINE = ("trw", "convex-bethe", "entropy-decomposition")
_LOG_DET_VARIABLES = 40
_TABLE_ENTRIES = 2**18
_SECONDS = 10  # for each search, which then reports the bound that it has
_MARGINAL_ENTRIES, _EXACT_ENTRIES = 2**26, 2**28
_TOLERANCE = 1e-13  # for each variable


@dataclass(frozen=True, eq=False)
class Unproved:
    """A value without a certificate: exact ln Z, or the estimate of BP."""

    method: str
    value: Real | float
    beliefs: Sequence[Floats] | None = field(repr=False)
    converged: bool = True


@dataclass(frozen=True, eq=False)
class LogZBounds(Result):
    """`skipped` gives the reason for each method that has no entry in `found`."""

    graph: FactorGraph = field(repr=False)
    found: dict[str, Bound | Unproved]
    skipped: dict[str, str]
    complete: bool

    def __getitem__(self, method: str) -> Any:
        return self.found[method]

    @property
    def bounds(self) -> list[Bound]:
        return [entry for entry in self.found.values() if isinstance(entry, Bound) and entry.side]

    @property
    def estimates(self) -> list[Bound | Unproved]:
        return [self.found[name] for name in ("bethe", "convex-bethe") if name in self.found]

    @property
    def exact(self) -> Energy | Real | None:
        return self.found["exact"].value if "exact" in self.found else None

    @property
    def bracket(self) -> Enclosure:
        """From the certified bounds alone."""
        lower, upper = (
            [self._ends[bound.method][end] for bound in self.bounds if bound.side == side]
            for end, side in enumerate(("lower", "upper"))
        )
        return Enclosure(max(lower, default=-math.inf), min(upper, default=math.inf))

    @cached_property
    def _ends(self) -> dict[str, tuple[Extended, Extended]]:
        """Evaluated once: a log sum can have a term for each entry of the model."""
        return {bound.method: ends(bound.value) for bound in self.bounds}

    @property
    def log_z(self) -> Real | float:
        """The best that is known."""
        known = self.bracket if self.exact is None else shown(self.exact)
        return -math.inf if ends(known)[1] == -math.inf else known

    def marginal_error(self, method: str) -> float | None:
        """About the largest error in a probability, if the true marginals are known."""
        truth = self.found["exact"].beliefs if "exact" in self.found else None
        if not truth or not (beliefs := self.found[method].beliefs) or method == "exact":
            return None
        return float(np.abs(np.concatenate(beliefs) - np.concatenate(truth)).max())

    @property
    def standing(self) -> Standing:
        return Standing.BRACKET if self.complete else Standing.INCOMPLETE

    def fields(self) -> Fields:
        def listed(entry: Bound | Unproved) -> Fields:
            side = {"side": entry.side} if isinstance(entry, Bound) and entry.side else {}
            return {
                "method": entry.method,
                **side,
                "value": real(shown(entry.value)) if side else _estimate(entry),
                "converged": entry.converged,
                "marginal_error": self.marginal_error(entry.method),
            }

        return {
            "log_z": real(self.log_z),
            "bracket": real(self.bracket),
            "exact": real(self.exact),
            "bounds": map(listed, self.bounds),
            "estimates": map(listed, self.estimates),
            "skipped": self.skipped,
        }

    def tables(self) -> Iterator[Table]:
        def row(entry: Bound | Unproved, kind: str, value: Cell) -> list[Cell]:
            error = self.marginal_error(entry.method)
            note = "" if entry.converged else "not converged"
            text = "" if error is None else "< 1e-9" if error < 1e-9 else f"{error:.2g}"
            return [entry.method, kind, value, text, note]  # less than that is rounding noise

        ordered = sorted(self.bounds, key=lambda bound: (bound.side, self._ends[bound.method]))
        rows = [
            row(bound, str(bound.side), Enclosure(*self._ends[bound.method])) for bound in ordered
        ]
        rows.append(["best lower, upper", "bracket", self.bracket, "", ""])
        rows += [row(entry, "estimate", _estimate(entry)) for entry in self.estimates]
        if self.exact is not None:
            rows.append(row(self.found["exact"], "exact", shown(self.exact)))
        rows += [[method, "skipped", "", "", reason] for method, reason in self.skipped.items()]
        columns = ["method", "kind", "ln Z", "marginal error", "note"]
        yield Table("Bounds on ln Z", columns, rows, "Z = 0." if self.log_z == -math.inf else "")

    def certificate(self) -> Certificate | None:
        return certificate_of(self.graph, self.bounds, complete=False) if self.bounds else None


def _estimate(entry: Bound | Unproved) -> str:
    value = ends(entry.value)[1]
    return decimal(value if value in (math.inf, -math.inf) else Fraction(value), 10)


def log_z_bounds(
    model: ModelLike,
    methods: str | Iterable[str] | None = None,
    *,
    weights: RationalLike | VectorLike | None = None,
    optimize: bool = False,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> LogZBounds:
    """Run the named methods, or all that apply and are quick. `weights` and `optimize` are TRW's.

    >>> found = log_z_bounds("golden-triangle")
    >>> found.log_z, found.log_z in found.bracket
    (ln(18), True)
    """
    graph, effort = as_graph(model), Effort.of(0, iterations, time_limit)
    named = None if methods is None else [methods] if isinstance(methods, str) else list(methods)
    for name in named or ():
        if name not in METHODS:
            raise InputError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    chosen = [name for name in METHODS if named is None or name in named]
    if (weights is not None or optimize) and "trw" not in chosen:
        raise InputError("edge weights belong to the method trw")
    runners = _runners(graph, effort, {"weights": weights, "optimize": optimize}, named is None)
    found, skipped = dict[str, Bound | Unproved](), dict[str, str]()
    with progress("Bounding ln Z", len(chosen)) as advance:
        for name in chosen:
            try:
                if found and effort.deadline.expired:
                    raise LimitError("the time limit passed")
                if named is None:
                    _require_quick(graph, name)
                found[name] = runners[name]()
            except (InputError, LimitError) as error:
                if name == "trw" and isinstance(error, InputError):  # the user's weights
                    raise
                skipped[name] = str(error)
            advance(1)
    cut = any(isinstance(entry, Bound) and not entry.converged for entry in found.values())
    return LogZBounds(graph, found, skipped, not cut and not effort.deadline.expired)


def _require_quick(graph: FactorGraph, method: str) -> None:
    if method.startswith("log-det"):
        require_binary_pairwise(graph)
        if graph.n > _LOG_DET_VARIABLES:
            raise LimitError(f"by default it takes at most {_LOG_DET_VARIABLES} variables")
    elif method in _BY_ENGINE and graph.factor_starts[-1] > _TABLE_ENTRIES:
        raise LimitError(f"by default it takes at most {_TABLE_ENTRIES:,} table entries")


def _runners(
    graph: FactorGraph, effort: Effort, trw_options: dict[str, Any], quick: bool
) -> dict[str, Callable[[], Bound | Unproved]]:
    deadline, naive = effort.deadline, cache(lambda: ascended(graph, effort))

    def searching(method: Callable[..., Bound], **options: Any) -> Callable[[], Bound]:
        options |= {"tolerance": _TOLERANCE * graph.n, "iterations": effort.iterations}
        most = _SECONDS if quick and not options.get("optimize") else math.inf
        return lambda: method(graph, time_limit=min(deadline.remaining, most), **options)

    return {
        "independent": lambda: independent(graph),
        "mean-field": naive,
        "trw": searching(trw, **trw_options),
        "exact": lambda: _exact(graph, Deadline(deadline.remaining / 2), quick),
        "structured-mean-field": lambda: ascended(graph, effort, naive()),
        "bethe": lambda: _bethe(graph, deadline),
        "convex-bethe": searching(convex_bethe),
        "entropy-decomposition": searching(entropy_decomposition),
        "log-det": searching(log_det),
        "log-det-local": searching(log_det, local=True),
    }


def _exact(graph: FactorGraph, deadline: Deadline, quick: bool) -> Unproved:
    try:
        if (domains := possible_states(graph)) is None:
            return Unproved("exact", -math.inf, None)
        tree = BucketTree(graph, domains, deadline)
        if quick:
            tree.require(_EXACT_ENTRIES, " by default")
        sums = sum_product(tree, marginals=tree.entries <= _MARGINAL_ENTRIES)
    except LimitError:
        if set(graph.sizes) == {2} and all(
            isinstance(f, Parity) and not f.parity for f in graph.factors
        ):
            code = Code(graph.n, tuple(tuple(sorted(f.scope)) for f in graph.factors))
            return Unproved("exact", ln(2) * (graph.n - code.rank), None)
        raise
    beliefs = [np.array(list(map(float, table))) for table in sums.nodes or ()]
    return Unproved("exact", sums.log_z, beliefs)


def _bethe(graph: FactorGraph, deadline: Deadline) -> Unproved:
    run = iterate(Network(graph), damping=0.5, sweeps=500, deadline=deadline)
    if math.isnan(value := run.log_z):
        raise LimitError("BP overflowed")
    beliefs = np.split(run.beliefs, graph.node_starts[1:-1]) if value > -math.inf else None
    return Unproved("bethe", value, beliefs, run.converged)
