"""Section 7.2: lifting an optimisation over assignments to one over distributions."""

from itertools import product

from lectures import (
    CODE,
    FRUSTRATED,
    NAME,
    TREE,
    TREES,
    least_energy,
    minimise_energy,
    pfister,
)

import exactpoly as ep

SQUARE = ep.Polyhedron.from_generators(product([0, 1], repeat=2))


@pfister.verified(
    "map-log",
    "Taking logarithms does not move the best assignment.",
    "Section 7.2.1",
    on="the small tree and the bush",
)
def map_log():
    for tree in TREES:
        heaviest = max(tree.assignments(), key=tree.weight)
        coolest = ep.infer(tree).assignment
        yield ep.expect(f"{NAME[tree]}: assignment of least energy", coolest) == heaviest


@pfister.verified(
    "lifted-lp",
    "The least average energy of any distribution is the least energy of any assignment.",
    "Section 7.2.1",
    on="the small tree and the frustrated triangle",
)
def lifted_lp():
    for model in (TREE, FRUSTRATED):
        solution = ep.solve_lp(ep.lifted_lp(model))
        yield solution.certificate()
        yield ep.expect(f"{NAME[model]}: lifted LP", solution.value) == least_energy(model)


@pfister.needs_hypothesis(
    "reduced-simplex",
    "The lifted optimum is also attained among distributions that avoid infinite energies.",
    "Section 7.2.1",
    hypothesis="Z > 0.",
)
def reduced_simplex():
    """This is a degenerate case: the equation survives if an empty minimum is read as infinite."""
    contradiction = ep.FactorGraph.from_weights([(0, [1, 0]), (0, [0, 1])])
    allowed = ep.valid_assignments(contradiction)
    yield ep.refute("vertices of the reduced simplex when Z = 0", len(allowed)) > 0
    yield ep.expect("Example 9", ep.solve_lp(ep.lifted_lp(CODE)).value) == least_energy(CODE)


@pfister.verified(
    "rem-1",
    "The vertices of the simplex are the point masses, and one of them solves the lifted LP.",
    "Remark 1",
    on="the three bits of the small tree",
)
def simplex_vertices():
    units = [[int(i == j) for j in range(8)] for i in range(8)]
    simplex = ep.Polyhedron.from_inequalities(
        [-ep.vector(unit) for unit in units], [0] * 8, equations=[[1] * 8], values=[1]
    )
    yield ep.expect("vertices", simplex.vertices).same_set(units)
    yield ep.expect("optimum", ep.solve_lp(ep.lifted_lp(TREE)).point) == units[0b011]


@pfister.verified(
    "def-2",
    "Finitely many points span a polytope, whose n counts coordinates.",
    "Definition 2",
    on="three collinear points of the plane",
)
def polytope():
    """The polytope's own dimension can be less than n."""
    hull = ep.Polyhedron.from_generators([(0, 0), ("1/2", "1/2"), (1, 1)])
    yield ep.expect("vertices", hull.vertices).same_set([(0, 0), (1, 1)])
    yield ep.expect("coordinates and dimension", (hull.ambient_dimension, hull.dimension)) == (2, 1)


@pfister.verified(
    "lp-vertex-optimum",
    "No point of a polytope has a lower linear cost than its best vertex.",
    "after Definition 3",
    on="the local polytope of the frustrated triangle",
)
def vertex_optimum():
    local = ep.local_polytope(FRUSTRATED)
    solution = minimise_energy(FRUSTRATED, local)
    energies = [ep.Marginals.of_vector(FRUSTRATED, vertex).energy() for vertex in local.vertices]
    yield solution.certificate()
    yield ep.expect("LP value", solution.value) == min(energies)


@pfister.false_as_printed(
    "lp-vertex-argument",
    "One slide against the cost reaches a vertex, or a face on which the cost is constant.",
    "after Definition 3",
    correction="Repeat the slide within each face reached, along the projected cost.",
)
def vertex_argument():
    """The conclusion is right, and the sketch lacks only this induction."""
    cost, centre = ep.vector([1, 2]), ep.vector(["1/2", "1/2"])

    def slide(start, direction):
        ray = ep.Polyhedron.from_generators([start], rays=[direction])
        return ep.optimize(SQUARE & ray, minimize=cost).point

    stop = slide(centre, -cost)
    yield ep.refute("the stop in the unit square, for cost (1, 2)", stop).is_in(SQUARE.vertices)
    left = cost @ ep.vector([0, 0])
    right = cost @ ep.vector([1, 0])
    yield ep.refute("cost at one end of its edge, and at the other", left) == right
    best = ep.optimize(SQUARE, minimize=cost).point
    yield ep.expect("the stop after a slide along that edge", slide(stop, [-1, 0])) == best
