"""Writing a point of the local polytope as a mixture of assignments, or proving that there is none.

One LP over the cliques of an elimination order finds the heaviest mixture that fits under the
factor tables. If it weighs 1, it is the answer. If not, the duals price the table entries so that
every assignment costs at least 1 and the point costs less.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, islice, pairwise

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Indices, Integers, holding
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector, zeros
from exactpoly.inference.buckets import BucketTree
from exactpoly.lp.outcomes import Optimal
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver
from exactpoly.marginals.joints import MAX_ENTRIES
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import Assignment, FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.running import Deadline

MAX_COLUMNS = 2**18
MAX_CHECKED = 2**22  # table entries that the checker fills in to confirm a cut
_PATCH = 24  # factors
_THINNING = 10**8  # table entries spent on making a cut short

Mixture = dict[Assignment, Fraction]


@dataclass(frozen=True)
class Cut:
    """Every assignment's terms sum to `bound` or more, as eliminating in this `order` shows."""

    terms: dict[int, int]  # by coordinate of `Marginals.vector`
    bound: int
    order: list[int]


@dataclass(frozen=True)
class _Cluster:
    """For each state of the variables `given`, the mass on each state of one more variable."""

    variable: int
    given: Sequence[int]
    masses: dict[tuple[int, ...], dict[int, Fraction]]


def mixture_or_cut(point: Marginals, deadline: Deadline) -> Mixture | Cut:
    graph = point.graph
    supports = [np.flatnonzero(table.numerators) for table in point.nodes]
    # A variable with one possible state links nothing, and LP optima have many such.
    free = [[v for v in factor.scope if len(supports[v]) > 1] for factor in graph.factors]
    links = {a: scope for a, scope in enumerate(free) if len(scope) > 1}
    clusters: list[_Cluster] = []
    for factors, whole in _pieces(graph, links):
        found = _Piece(point, factors, supports, deadline).solve()
        if isinstance(found, Cut):
            return found
        clusters += found if whole else []
    for variable in sorted(set(range(graph.n)) - {cluster.variable for cluster in clusters}):
        masses = {state: mass for state, mass in enumerate(point.nodes[variable]) if mass}
        clusters.append(_Cluster(variable, (), {(): masses}))
    return _peeled(clusters, deadline)


def _pieces(graph: FactorGraph, links: dict[int, list[int]]) -> Iterator[tuple[list[int], bool]]:
    """Each component, after ever larger patches of it: one that fails gives a short cut cheaply."""
    for component in sorted(_patches(graph, links, list(links), len(links)), key=len):
        size = _PATCH
        while 2 * size <= len(component):
            yield from ((patch, False) for patch in _patches(graph, links, component, size))
            size *= 4
        yield component, True


def _patches(
    graph: FactorGraph, links: dict[int, list[int]], roots: list[int], size: int
) -> Iterator[list[int]]:
    """Connected sets of up to `size` factors that cover the roots."""
    covered: set[int] = set()
    for root in roots:
        if root not in covered:
            patch = list(islice(_spreading(graph, links, root), size))
            covered.update(patch)
            yield patch


def _spreading(graph: FactorGraph, links: dict[int, list[int]], root: int) -> Iterator[int]:
    queue, seen, crossed = [root], {root}, set()
    for factor in queue:
        yield factor
        for variable in links[factor]:
            if variable not in crossed:
                crossed.add(variable)
                fresh = [a for a in graph.factors_of[variable] if a in links and a not in seen]
                seen.update(fresh)
                queue += fresh


class _Piece:
    """Some connected factors, as a model of their own whose weights are the point's tables."""

    def __init__(
        self, point: Marginals, factors: list[int], supports: list[Indices], deadline: Deadline
    ) -> None:
        graph, self.deadline = point.graph, deadline
        self.variables = sorted({v for a in factors for v in graph.factors[a].scope})
        number = {variable: k for k, variable in enumerate(self.variables)}
        tables = [
            WeightTable(map(number.__getitem__, f.scope), point.factors[a], f.shape)
            for a, f in ((a, graph.factors[a]) for a in factors)
        ]
        self.model = FactorGraph([graph.sizes[v] for v in self.variables], tables)
        self.masses = vector(mass for table in tables for mass in table.values)
        ranges = [np.arange(*graph.factor_starts[a : a + 2]) for a in factors]
        self.coordinates = np.concatenate(ranges) + graph.node_starts[-1]
        self.tree = BucketTree(self.model, [supports[v] for v in self.variables], deadline)
        self.tree.require(MAX_COLUMNS, " to decide membership")

    def solve(self) -> list[_Cluster] | Cut:
        program, states = self._program()
        outcome = Solver(program, deadline=self.deadline, presolve=True).solve()
        if not isinstance(outcome, Optimal) or not isinstance(outcome.duals, Vector):
            raise RuntimeError("the empty mixture is feasible, and none weighs more than 1")
        if outcome.value != -1:
            return self._cut(-outcome.duals[: len(self.masses)])
        clusters, masses = [], iter(outcome.point)
        for bucket, rows in zip(self.tree.buckets, states, strict=False):
            table: dict[tuple[int, ...], dict[int, Fraction]] = {}
            for (state, *given), mass in zip(rows.tolist(), masses, strict=False):
                if mass:
                    table.setdefault(tuple(given), {})[state] = mass
            variable, *others = (self.variables[v] for v in bucket.variables)
            clusters.append(_Cluster(variable, others, table))
        return clusters[::-1]

    def _program(self) -> tuple[LinearProgram, list[Indices]]:
        """The LP, and for each bucket the joint state of each of its columns."""
        tree, starts, count = self.tree, self.model.factor_starts, len(self.masses)
        shapes = [tree.shape(bucket.separator, bucket.separator) for bucket in tree.buckets[:-1]]
        firsts = list(accumulate(map(math.prod, shapes), initial=count))
        separators = [np.arange(start, stop) for start, stop in pairwise(firsts)]
        entries = [starts[a] + tree.positions(a) for a in range(len(tree.scopes))]
        positive, rows, columns, signs, states = self.masses.signs() > 0, [], [], [], []
        width = 0
        for index, bucket in enumerate(tree.buckets[:-1]):
            shape = tree.shape(bucket.variables, bucket.variables)
            parts = [
                *tree.gathered(bucket, entries, separators),
                separators[index].reshape(shape[1:]),
            ]
            met = np.array([np.broadcast_to(part, shape).ravel() for part in parts])
            kept = np.flatnonzero(positive[met[: len(bucket.factors)]].all(axis=0))
            sign = [1] * len(bucket.factors) + [-1] * len(bucket.children) + [1]
            rows.append(met[:, kept].ravel())
            columns.append(np.tile(width + np.arange(len(kept)), len(parts)))
            signs.append(np.repeat(sign, len(kept)))
            places = zip(bucket.variables, np.unravel_index(kept, shape), strict=True)
            states.append(np.column_stack([tree.domains[v][at] for v, at in places]))
            width += len(kept)
        matrix = SparseMatrix.from_entries(
            np.concatenate(rows),
            np.concatenate(columns),
            np.concatenate(signs),
            (firsts[-1], width),
        )
        # The last row belongs to the empty separator at the top: it is the mixture's weight.
        total = np.arange(matrix.height) == matrix.height - 1
        upper = self.masses.joined(zeros(matrix.height - count))
        equal = (np.arange(matrix.height) >= count) & ~total
        bounds = Bounds(zeros(matrix.height), upper, equal, ~total)
        costs = -(matrix.transposed @ vector(total.astype(np.int64)))
        return LinearProgram(costs, matrix, bounds, Bounds.between(zeros(width), None)), states

    def _cut(self, prices: Vector) -> Cut:
        """The prices hold on the point's support; off it, each entry pays the whole bound."""
        bound, unused = prices.denominator, self.masses.signs() == 0
        terms = holding(prices.numerators, bound * len(prices)).clip(max=bound)
        terms[unused] = bound
        tree = BucketTree(self.model, [np.arange(size) for size in self.model.sizes], self.deadline)
        tree.require(MAX_CHECKED, " to confirm a separating inequality")
        places = [self.model.factor_starts[a] + tree.positions(a) for a in range(len(tree.scopes))]

        def least(terms: Integers) -> int:
            tables = [terms[at.ravel()] for at in places]
            nothing = np.zeros(1, dtype=terms.dtype)
            return int(
                tree.upward(tables, nothing, np.add, lambda t: t.min(0, keepdims=True))[-1].item()
            )

        groups = [np.flatnonzero(unused)]
        for group in islice(groups, _THINNING // (tree.entries + 4000 * len(tree.buckets))):
            trial = terms.copy()
            trial[group] = 0
            if least(trial) >= bound:
                terms = trial
            elif len(group) > 1:
                groups += np.array_split(group, 2)
        used = np.flatnonzero(terms)
        found = dict(
            sorted(zip(self.coordinates[used].tolist(), terms[used].tolist(), strict=True))
        )
        single = [v for v in range(self.model.n) if v not in tree.sizes]
        return Cut(found, bound, [self.variables[v] for v in tree.order.variables + single])


def _peeled(clusters: list[_Cluster], deadline: Deadline) -> Mixture:
    """Take off one assignment after another, each as heavy as all clusters allow."""
    mixture: Mixture = {}
    left, x = Fraction(1), [0] * len(clusters)
    while left:
        deadline.check()
        if len(mixture) * len(x) > MAX_ENTRIES:
            raise LimitError(f"the point is in M, but its mixture has over {MAX_ENTRIES:,} entries")
        chosen = []
        for cluster in clusters:
            masses = cluster.masses[tuple([x[v] for v in cluster.given])]
            x[cluster.variable] = next(iter(masses))
            chosen.append((masses, x[cluster.variable]))
        weight = mixture[tuple(x)] = min((masses[state] for masses, state in chosen), default=left)
        left -= weight
        for masses, state in chosen:
            masses[state] -= weight
            if not masses[state]:
                del masses[state]
    return dict(sorted(mixture.items()))
