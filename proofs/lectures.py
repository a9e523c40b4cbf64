"""The two lectures, and the models and formulas that several of their sections share."""

from fractions import Fraction
from itertools import product
from math import prod

import sympy

import exactpoly as ep

pfister = ep.Notes("H. Pfister, LP Inference and the Bethe Free Energy", prefix="pfister/")
seeger = ep.Notes(
    "V. Cevher and M. Seeger, Convex Inference Relaxations. LP Relaxations", prefix="seeger/"
)

# Without cycles
TREE = ep.as_graph("small-tree")
BUSH = ep.FactorGraph.from_weights(
    {(0, 1, 2): [3, 1, 1, 2, 1, 3, 1, 1], (2, 3): [[1, 2, 1], [2, 1, 3]], 2: [1, 2]}
)
FOREST = ep.FactorGraph.from_weights({(0, 1): [1, 2, 3, 1], (2, 3): [2, 1, 1, 3]}, states=[2] * 5)
FLAT_CHAIN = ep.pairwise(ep.chain(3), [1, 1, 1, 1])
TREES = (TREE, BUSH)

# With cycles
CODE = ep.as_graph("example9-graph")
FRUSTRATED = ep.as_graph("frustrated-triangle")
EQUALITIES = ep.pairwise(ep.cycle(3), [1, 0, 0, 1])
GOLDEN = ep.as_graph("golden-triangle")
ATTRACTIVE = ep.pairwise(ep.cycle(3), [4, 1, 1, 4])
REPULSIVE = ep.pairwise(ep.cycle(3), [1, 4, 4, 1])
NO_TWO_ONES = ep.pairwise(ep.cycle(3), [1, 1, 1, 0])
TWO_CYCLES = ep.as_graph("rational-fixed-point")
TRIPLE_EDGE = ep.FactorGraph.from_weights([((0, 1), [1, 1, 1, 1])] * 3)
GLASS = ep.random_ising(ep.complete(4), seed=1)

NAME = {
    TREE: "small tree",
    BUSH: "bush",
    FOREST: "forest",
    FLAT_CHAIN: "flat chain",
    CODE: "Example 9",
    FRUSTRATED: "frustrated triangle",
    GOLDEN: "golden triangle",
    ATTRACTIVE: "attractive triangle",
    REPULSIVE: "repulsive triangle",
    NO_TWO_ONES: "triangle without 11",
    GLASS: "spin glass",
}
SHAPES = {f"{n}-cycle": ep.ising(ep.cycle(n)) for n in (3, 4, 5)} | {"K4": ep.ising(ep.complete(4))}

EVEN_WORDS = [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
PSEUDOCODEWORD = ep.vector(["2/3"] * 3)


def distributions(states, denominator):
    """All distributions on so many states whose masses have this denominator."""
    counts = product(range(denominator + 1), repeat=states)
    return [ep.vector(c) * Fraction(1, denominator) for c in counts if sum(c) == denominator]


def normalised(weights):
    weights = ep.vector(weights)
    return weights * (1 / sum(weights))


def ramp(model):
    """A distribution unrelated to the model's own: masses in the ratio 1 : 2 : 3 and so on."""
    masses = normalised(range(1, prod(model.sizes) + 1))
    return dict(zip(model.assignments(), masses, strict=True))


def corners(model):
    """The 0/1 tables of every assignment."""
    return [ep.Marginals.of_assignment(model, x).vector for x in model.assignments()]


def least_energy(model):
    return min(map(model.energy, model.assignments()))


def minimise_energy(model, polytope):
    """The LP of the average energy, for a model whose energies are rational."""
    return ep.optimize(polytope, minimize=[0] * sum(model.sizes) + list(model.energies))


def tree_formula(point):
    """Pfister's (7.6) at every assignment, whether or not the graph is a tree."""
    graph = point.graph

    def value(x):
        factors = zip(graph.factors, point.factors, strict=True)
        nodes = zip(point.nodes, x, graph.degrees, strict=True)
        above = prod(table[f.position([x[i] for i in f.scope])] for f, table in factors)
        return above / prod(table[state] ** (degree - 1) for table, state, degree in nodes)

    return {x: value(x) for x in graph.assignments()}


def fixed_point(model, **options):
    return ep.bethe(model, **options).fixed_points[0]


def bend():
    """A point of the triple edge's local polytope, and a direction along which it stays there."""
    point = ep.Marginals.of(TRIPLE_EDGE, factors=[normalised([4, 1, 1, 4])] * 3)
    return point, ep.Marginals.of(TRIPLE_EDGE, factors=[["1/2", 0, 0, "-1/2"]] * 3)


def conditional_curvature():
    """Minus the second derivative of H(x | y) along (u, v), for one y with masses p and q."""
    p, q = sympy.symbols("p q", positive=True)
    u, v, t = sympy.symbols("u v t", real=True)
    masses = (p + t * u, q + t * v)
    entropy = -sum(mass * sympy.log(mass / sum(masses)) for mass in masses)
    return sympy.factor(-entropy.diff(t, 2).subs(t, 0))
