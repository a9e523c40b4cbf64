"""When the Bethe problem is convex."""

from functools import cache
from itertools import combinations, combinations_with_replacement

import sympy
from lectures import (
    ATTRACTIVE,
    GOLDEN,
    TREE,
    TREES,
    TRIPLE_EDGE,
    TWO_CYCLES,
    bend,
    conditional_curvature,
    fixed_point,
    normalised,
    seeger,
    tree_formula,
)

import exactpoly as ep

SLIDE = "slides on the Bethe problem"
SMALL = "connected graphs with up to three bits and four factors"


@cache
def games():
    """The allocation game on each small connected graph."""
    scopes = [scope for size in (1, 2, 3) for scope in combinations(range(3), size)]
    choices = (c for count in (1, 2, 3, 4) for c in combinations_with_replacement(scopes, count))
    graphs = (
        ep.FactorGraph.from_weights([(s, [1] * 2 ** len(s)) for s in c], states=2) for c in choices
    )
    return [ep.bethe_convexity(graph) for graph in graphs if len(graph.components) == 1]


def with_cycles(count):
    return [game for game in games() if game.graph.cycle_rank == count]


@seeger.verified(
    "bethe-product",
    "The tree product of the beliefs approximates the joint distribution.",
    SLIDE,
    on="the small tree, where it is exact, and the two-cycle model, where its mass is not 1",
)
def product():
    exact = ep.joint_distribution(TREE).values()
    yield ep.expect("on the tree", tree_formula(fixed_point(TREE).marginals).values()) == exact
    mass = sum(tree_formula(fixed_point(TWO_CYCLES).marginals).values())
    yield ep.expect("total mass with two cycles", mass) == "505/594"


@seeger.verified(
    "bethe-split",
    "The Bethe free energy curves upwards through its factor terms and downwards "
    "through its variable terms.",
    SLIDE,
    on="one direction, for three factors on the same two bits",
)
def split():
    """The energy is linear, so it adds no curvature. A variable is taken to be in some factor."""
    factors = ep.bethe_curvature(*bend(), variable_counts=[0, 0])
    yield ep.expect("factor terms", factors) == "15/4"
    yield ep.expect("variable terms", ep.bethe_curvature(*bend()) - factors) == -4


@seeger.proved(
    "bethe-nonconvex",
    "Minus the Bethe entropy need not be convex on L.",
    SLIDE,
    by="an example: three factors on the same two bits",
)
def not_convex():
    verdict = ep.bethe_convexity(TRIPLE_EDGE, *bend())
    yield verdict
    yield ep.expect("second derivative", verdict.curvature) < 0


@seeger.verified(
    "conditional-negentropy",
    "Adding one variable's entropy to minus its factor's entropy leaves a convex function.",
    SLIDE,
    on="every table in which the variable is paired with a bit, symbolically",
)
def conditional():
    p, q = sympy.symbols("p q", positive=True)
    u, v = sympy.symbols("u v", real=True)
    terms = u**2 / p + v**2 / q - (u + v) ** 2 / (p + q)
    yield ep.expect("second derivative", conditional_curvature()) == terms
    yield ep.expect("its sign", conditional_curvature()) >= 0


@seeger.verified(
    "allocation-game",
    "The problem is convex if every variable's entropies can go to factors of its "
    "own, one to each.",
    SLIDE,
    on=f"the Hessian at strongly correlated beliefs, for all {SMALL}",
)
def allocation():
    def curves_down(graph):
        masses = normalised([100 if len(set(x)) == 1 else 1 for x in graph.assignments()])
        return ep.bethe_inertia(ep.Marginals.of_joint(graph, masses)).negative > 0

    outcomes = {(game.allocated, curves_down(game.graph)) for game in games()}
    yield ep.expect("game won, negative curvature", outcomes) == {(True, False), (False, True)}


@seeger.verified(
    "tree-convex",
    "On a tree the game is won, and the convex problem is exact.",
    SLIDE,
    on=f"the trees among the {SMALL}; exactness on two trees",
)
def trees():
    won = sum(game.allocated for game in with_cycles(0))
    yield ep.expect("games won", won) == len(with_cycles(0))
    yield ep.expect("Z from BP", [ep.belief_propagation(tree).z for tree in TREES]) == [
        ep.infer(tree).z for tree in TREES
    ]


@seeger.verified(
    "single-cycle-convex",
    "With a single cycle the game is still won.",
    SLIDE,
    on=f"the graphs of one cycle among the {SMALL}",
)
def one_cycle():
    """Cycles are those of the factor graph, so three factors on the same two bits make two."""
    yield ep.bethe_convexity(GOLDEN)
    won = sum(game.allocated for game in with_cycles(1))
    yield ep.expect("games won", won) == len(with_cycles(1))
    yield ep.expect("games won with two cycles", {game.allocated for game in with_cycles(2)}) == {
        False
    }


@seeger.verified(
    "single-cycle-inexact",
    "With a single cycle, the optimum generally misses the true marginals.",
    SLIDE,
    on="the golden triangle",
)
def inexact():
    found = ep.bethe(GOLDEN)
    belief = found.fixed_points[0].beliefs[0][0]
    yield found.certificate()
    yield ep.expect("belief in 0", belief) == (5 + ep.sqrt(5)) / 10
    yield ep.expect("the same, against the marginal", belief) != ep.infer(GOLDEN).nodes[0][0]


@seeger.needs_hypothesis(
    "single-cycle-converges",
    "With a single cycle, BP converges.",
    SLIDE,
    hypothesis="All weights are positive, as they are for finite parameters.",
)
def convergence():
    """The slides' exponential family has no zero weights, so they may take this for granted."""
    run = ep.belief_propagation("oscillating-triangle", absorb_unary=True)
    yield run
    yield ep.refute("outcome on the oscillating triangle", run.outcome.value) == "fixed-point"
    for start in ([1, 1000], [1000, 1]):
        belief = ep.belief_propagation(GOLDEN, start=start, sweeps=40).beliefs[0][0]
        error = abs(fixed_point(GOLDEN).beliefs[0][0] - belief)
        distance = ep.enclose(error, 9)
        yield (
            ep.expect(f"golden triangle: error, 40 sweeps from {start}", distance) < "0.00000001"
        )


@seeger.verified(
    "convexify-counting",
    "Counting the variables' entropies less often, until the game is won, makes the "
    "problem convex.",
    SLIDE,
    on="three factors on the same two bits",
)
def convexify():
    """A convex problem need not bound ln Z: on the attractive triangle it gives less."""
    game = ep.bethe_convexity(TRIPLE_EDGE)
    yield game.certificate()
    yield ep.expect("counting numbers, in place of -2", game.variable_counts) == ["-3/2"] * 2
    yield ep.expect("second derivative before", ep.bethe_curvature(*bend())) < 0
    repaired = ep.bethe_curvature(*bend(), variable_counts=game.variable_counts)
    yield ep.expect("and after", repaired) > 0
    estimate = fixed_point(ATTRACTIVE).z
    yield ep.expect("Z from BP, attractive triangle", estimate) < ep.infer(ATTRACTIVE).z


@seeger.verified(
    "reweighted-lbp",
    "A fixed point of reweighted BP solves the reweighted problem.",
    SLIDE,
    on="TRW with edge weights 2/3 on the attractive triangle",
)
def reweighted():
    """Reweighting raises each table to the power 3/2. Convergence is not claimed."""
    replies = ep.belief_propagation(ep.pairwise(ep.cycle(3), [8, 1, 1, 8]), sweeps=1).messages
    yield ep.expect("replies to uniform messages", set(replies.values())) == {("1/2", "1/2")}
    point = ep.Marginals.of(ATTRACTIVE, factors=[normalised([8, 1, 1, 8])] * 3)
    value = -ep.bethe_free_energy(point, factor_counts="2/3")
    yield ep.expect("objective at their beliefs", value) == ep.ln(162)
    excess = ep.enclose(ep.trw(ATTRACTIVE, "2/3").value - value, 6)
    yield ep.expect("the bound on all points, less that", excess).about("0.00000")


@seeger.verified(
    "summary-convex-bethe",
    "The Bethe problem is convex with no more than one cycle, and other counting "
    "numbers can make it so beyond.",
    "summary",
    on=f"all {SMALL}",
)
def summary():
    cycles = {g.graph.cycle_rank for g in games() if g.convex}
    yield ep.expect("cycles in the convex problems", cycles) == {0, 1}
    lost = [game for game in games() if not game.convex]
    yield ep.expect("fewest cycles in the others", min(game.graph.cycle_rank for game in lost)) == 2
    repaired = (
        ep.bethe_curvature(g.point, g.direction, variable_counts=g.variable_counts) for g in lost
    )
    yield ep.expect("least of their curvatures, with new counting numbers", min(repaired)) >= 0
