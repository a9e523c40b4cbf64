"""Second derivatives of the Bethe free energy, and the search for a negative one."""

import random
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactpoly.bounds.allocation import overloaded
from exactpoly.errors import InputError
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.lp.outcomes import Optimal
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver
from exactpoly.marginals.local import allowed, local_equations
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.running import Deadline

MAX_COORDINATES = 2**21
_LP_COORDINATES = 6000
_VERTICES = 16


def bethe_curvature(
    point: Marginals, direction: Marginals, *, variable_counts: VectorLike | None = None
) -> Fraction:
    """The second derivative of the Bethe free energy at a point of L, along a direction within L.

    `variable_counts` replaces the counting numbers 1 - d of the variables.
    """
    if not isinstance(point, Marginals) or not isinstance(direction, Marginals):
        raise InputError("expected the point and the direction as Marginals; see Marginals.of")
    graph, at, along = point.graph, point.vector, direction.vector
    if not point.is_consistent or np.any(at.signs()[~allowed(graph)]):
        raise InputError("the point must lie in the local polytope, with no mass on weight 0")
    if (
        len(along) != len(at)
        or np.any(along.signs()[at.signs() == 0])
        or np.any((local_equations(graph)[0] @ along).signs())
    ):
        raise InputError("the direction leaves the local polytope")
    counts = None if variable_counts is None else list(vector(variable_counts))
    if counts is not None and len(counts) != graph.n:
        raise InputError(f"expected {graph.n} variable counts, not {len(counts)}")
    return _curvature(graph, at, along, counts)


def _curvature(
    graph: FactorGraph, at: Vector, along: Vector, counts: list[Fraction] | None = None
) -> Fraction:
    listed = [1 - degree for degree in graph.degrees] if counts is None else counts
    nodes = [count for count, size in zip(listed, graph.sizes, strict=True) for _ in range(size)]
    masses, steps = at.numerators.tolist(), along.numerators.tolist()
    squares: dict[int, Fraction | int] = {}  # by denominator, of which there are few
    for k in np.flatnonzero(along.signs()).tolist():
        square = steps[k] ** 2 * (nodes[k] if k < len(nodes) else 1)
        squares[masses[k]] = squares.get(masses[k], 0) + square
    total = sum((Fraction(square, mass) for mass, square in squares.items()), Fraction(0))
    return total * at.denominator / along.denominator**2


def negative_curvature(
    graph: FactorGraph, deadline: Deadline
) -> tuple[Marginals, Marginals] | None:
    """A point and a direction. One is found whenever the weights are positive and one exists."""
    crowded = set(overloaded(graph, [v for v in range(graph.n) if graph.sizes[v] > 1]))
    if not crowded or sum(factor.size for factor in graph.factors) > MAX_COORDINATES:
        return None
    for at, along in _candidates(graph, crowded, deadline):
        deadline.check()
        if _curvature(graph, at, along) < 0:
            return Marginals.of_vector(graph, at), Marginals.of_vector(graph, along)
    return None


def _candidates(
    graph: FactorGraph, crowded: set[int], deadline: Deadline
) -> Iterator[tuple[Vector, Vector]]:
    """Between two assignments that differ on the overloaded variables, the entropy is convex."""
    half = Fraction(1, 2)
    words = [0] * graph.n, [int(v in crowded) for v in range(graph.n)]
    ends = [Marginals.of_assignment(graph, word).vector for word in words]
    if graph.support.all():
        middle, uniform, blur = (ends[0] + ends[1]) * half, Marginals.of(graph).vector, half
        while True:  # blurred, so that the point is inside
            yield middle * (1 - blur) + uniform * blur, (ends[0] - ends[1]) * half
            blur /= 2
    seen: list[Vector] = []
    for vertex in _vertices(graph, ends, deadline):
        if vertex not in seen:
            for other in seen:
                for share in (half, Fraction(1, 1024), Fraction(1023, 1024)):
                    yield other * share + vertex * (1 - share), (other - vertex) * half
            seen.append(vertex)


def _vertices(graph: FactorGraph, guesses: list[Vector], deadline: Deadline) -> Iterator[Vector]:
    """Some vertices of the reduced local polytope."""
    free, rng = allowed(graph), random.Random(0)
    yield from (guess for guess in guesses if not np.any(guess.signs()[~free]))
    if free.sum() > _LP_COORDINATES:
        return
    matrix, right = local_equations(graph)
    box = Bounds.between(np.zeros(len(free), np.int64), free.astype(np.int64))
    program = LinearProgram(box.lower, matrix, Bounds.between(right, right), box)
    solver = Solver(program, deadline=deadline)
    for _ in range(_VERTICES // 2):
        costs = vector([rng.randint(-99, 99) for _ in free])
        for signed in (costs, -costs):
            solver.set_costs(signed)
            if not isinstance(outcome := solver.solve(), Optimal):
                return
            yield outcome.point
