"""Sections 7.9.1 to 7.9.3: belief propagation, without cycles and with them."""

from itertools import combinations, combinations_with_replacement
from math import prod

from lectures import (
    BUSH,
    EQUALITIES,
    FOREST,
    FRUSTRATED,
    GOLDEN,
    NAME,
    TREE,
    TREES,
    TWO_CYCLES,
    fixed_point,
    pfister,
    tree_formula,
)

import exactpoly as ep

FORESTS = (*TREES, FOREST)


def lemma_27_errors(model, scopes):
    """The lemma's product less the true marginal, at each state of the variables in the scopes."""
    joint, variables = ep.joint_distribution(model), sorted(set().union(*scopes))

    def mass(x, scope):
        return ep.marginalize(joint, scope)[tuple(x[i] for i in scope)]

    def formula(x):
        ratios = (mass(x, scope) / prod(mass(x, [i]) for i in scope) for scope in scopes)
        return prod(ratios) * prod(mass(x, [i]) for i in variables)

    return {formula(x) - mass(x, variables) for x in joint}


def shape(scopes):
    return ep.FactorGraph([2] * (1 + max(map(max, scopes))), map(ep.Parity, scopes))


def connected(scopes):
    used = set().union(*scopes)
    return any(used <= set(component) for component in shape(scopes).components)


def shared(scopes, b):
    """The variables that factor b has in common with the others."""
    return [i for i in scopes[b] if shape(scopes).degrees[i] > 1]


def small_trees():
    """The scopes of every tree with two or three factors, on at most four variables."""
    scopes = [scope for size in (1, 2, 3, 4) for scope in combinations(range(4), size)]
    choices = (c for count in (2, 3) for c in combinations_with_replacement(scopes, count))
    return [choice for choice in choices if shape(choice).is_forest and connected(choice)]


def outermost(scopes):
    return [b for b in range(len(scopes)) if len(shared(scopes, b)) == 1]


@pfister.needs_hypothesis(
    "bp-beliefs-consistent",
    "Every BP fixed point has beliefs in L.",
    "Section 7.9.1",
    hypothesis="No normaliser is 0, as when all factors and messages are positive.",
)
def beliefs_are_consistent():
    """On a triangle of equalities, messages for 0 can circle one way and messages for 1 the
    other."""
    edges = [(a, i) for a, factor in enumerate(EQUALITIES.factors) for i in factor.scope]
    start = {
        (a, i): [0, 1] if (i + 1) % 3 in EQUALITIES.factors[a].scope else [1, 0] for a, i in edges
    }
    run = ep.belief_propagation(EQUALITIES, start=start)
    yield ep.expect("outcome from that start", run.outcome.value) == "fixed-point"
    yield ep.refute("beliefs that are 0/0 there", run.beliefs.count(None)) == 0
    beliefs = fixed_point(TWO_CYCLES).marginals
    local = ep.local_polytope(TWO_CYCLES)
    yield ep.expect("beliefs of the two-cycle model", beliefs.vector).is_in(local)


@pfister.verified(
    "eq-7.17",
    "Without cycles, parallel BP stops changing after finitely many sweeps.",
    "(7.17)",
    on="two trees and a forest",
)
def finite_convergence():
    for model in FORESTS:
        run = ep.belief_propagation(model, schedule="parallel", absorb_unary=True)
        yield ep.expect(f"{NAME[model]}: outcome", run.outcome.value) == "fixed-point"
        yield ep.expect(f"{NAME[model]}: sweeps, against factors", run.sweeps) <= len(model.factors)


@pfister.verified(
    "eq-7.18",
    "Without cycles, the beliefs at that fixed point are exact.",
    "(7.18)",
    on="two trees and a forest",
)
def exact_beliefs():
    for model in FORESTS:
        run, exact = ep.belief_propagation(model, schedule="parallel"), ep.infer(model)
        yield ep.expect(f"{NAME[model]}: variables", run.beliefs) == exact.nodes
        beliefs = fixed_point(model).factor_beliefs
        yield ep.expect(f"{NAME[model]}: factors", beliefs) == exact.factors


@pfister.verified(
    "lem-27",
    "Without cycles, the marginal around a connected set of factors is a product of "
    "local marginals and their inverses.",
    "Lemma 27",
    on="every connected set of factors in two trees",
)
def product_formula():
    for tree in TREES:
        scopes = [factor.scope for factor in tree.factors]
        sets = [s for size in (1, 2, 3) for s in combinations(scopes, size) if connected(s)]
        errors = set().union(*(lemma_27_errors(tree, s) for s in sets))
        yield ep.expect(f"{NAME[tree]}: errors", errors) == {0}
    chain = ep.pairwise(ep.chain(4), [2, 1, 1, 2])
    errors = lemma_27_errors(chain, [(0, 1), (2, 3)])
    yield ep.expect("errors for a set that is not connected", errors) != {0}


@pfister.false_as_printed(
    "lem-27-b-exists",
    "A tree of several factors has one that contains both a leaf variable and another variable.",
    "proof of Lemma 27",
    correction="It has a factor, perhaps unary, that shares just one variable with the others.",
)
def choice_exists():
    """The lemma is right; only the choice of factor in its proof needs care."""
    leaves = shape([(0,), (0, 1), (1,)]).degrees.count(1)
    yield ep.refute("leaf variables, for the scopes {0}, {0, 1}, {1}", leaves) > 0
    fewest = min(len(outermost(s)) for s in small_trees())
    yield ep.expect("fewest such factors, over trees of 2 or 3 factors", fewest) > 0


@pfister.false_as_printed(
    "lem-27-b-separates",
    "A factor with a leaf variable shares one variable with the other factors, "
    "which stay connected without it.",
    "proof of Lemma 27",
    correction="Choose a factor that shares just one variable; the others then stay connected.",
)
def choice_separates():
    """A factor furthest from some root will always do."""
    scopes = [(0, 1), (1, 2, 4), (2, 3)]
    count = len(shared(scopes, 1))
    yield ep.refute("variables that {1, 2, 4} shares with {0, 1} and {2, 3}", count) == 1
    rests = [s[:b] + s[b + 1 :] for s in small_trees() for b in outermost(s)]
    whole = sum(map(connected, rests))
    yield ep.expect("connected rests, out of all in small trees", whole) == len(rests)


@pfister.verified(
    "lem-27-induction",
    "Given the one variable that it shares, an outermost factor is independent of the rest.",
    "proof of Lemma 27",
    on="the last edge of the small tree and of the bush",
)
def induction_step():
    for tree, k in ((TREE, 1), (BUSH, 2)):
        joint = ep.joint_distribution(tree)
        rest, edge, hinge = (ep.marginalize(joint, s) for s in (range(k + 1), [k, k + 1], [k]))
        products = [rest[x[:-1]] * edge[x[k:]] / hinge[x[k],] for x in joint]
        yield ep.expect(f"{NAME[tree]}: product of the two parts", products) == joint.values()


@pfister.verified(
    "rem-28",
    "The formula of Lemma 27 also holds for all the factors of a forest together.",
    "Remark 28",
    on="two disjoint edges and an isolated variable",
)
def forests():
    """For the whole joint distribution, the last product must include the isolated variables."""
    yield ep.expect("errors", lemma_27_errors(FOREST, [(0, 1), (2, 3)])) == {0}
    glued = tree_formula(ep.infer(FOREST).marginals)
    joint = ep.joint_distribution(FOREST).values()
    yield ep.expect("with the isolated variable", glued.values()) == joint


@pfister.verified(
    "eq-7.19",
    "Without cycles, the model's entropy is the Bethe entropy of its marginals.",
    "Lemma 29, (7.19)",
    on="two trees and a forest",
)
def entropy():
    for model in FORESTS:
        true = ep.entropy(ep.joint_distribution(model).values())
        excess = ep.bethe_entropy(ep.infer(model).marginals) - true
        yield ep.expect(f"{NAME[model]}: Bethe less true entropy", excess) == 0


@pfister.verified(
    "eq-7.20",
    "The model's average energy less its entropy is -ln Z.",
    "Lemma 29, (7.20)",
    on="two trees and a forest",
)
def free_energy():
    for model in FORESTS:
        exact, entropy = ep.infer(model), ep.entropy(ep.joint_distribution(model).values())
        value = exact.marginals.energy() - entropy
        yield ep.expect(f"{NAME[model]}: energy less entropy", value) == -exact.log_z


@pfister.proved(
    "sec-7.9.3-no-guarantee",
    "With cycles, BP can oscillate for ever, and a fixed point can have wrong beliefs.",
    "Section 7.9.3",
    by="an example of each",
)
def no_guarantee():
    run = ep.belief_propagation("oscillating-triangle")
    yield run
    yield ep.expect("period on the oscillating triangle", run.period) == 3
    belief, truth = fixed_point(TWO_CYCLES).beliefs[0], ep.infer(TWO_CYCLES).nodes[0]
    yield ep.expect("a belief of the two-cycle model, against the truth", belief) != truth


@pfister.verified(
    "sec-7.9.3-joint-estimate",
    "At a fixed point, the tree formula estimates the joint distribution up to a constant factor.",
    "Section 7.9.3",
    on="the two-cycle model",
)
def joint_estimate():
    """The factor is Z over its Bethe estimate, so the result need not sum to 1."""
    point, joint = fixed_point(TWO_CYCLES), ep.joint_distribution(TWO_CYCLES)
    ratios = {value / joint[x] for x, value in tree_formula(point.marginals).items()}
    yield ep.expect("estimate over truth", ratios) == {ep.infer(TWO_CYCLES).z / point.z}


@pfister.needs_hypothesis(
    "sec-7.9.3-girth",
    "If BP has one fixed point and all cycles are long, its beliefs are close to the marginals.",
    "Section 7.9.3",
    hypothesis="Correlations die out over distances shorter than the cycles.",
)
def girth():
    """The lecture offers a rule of thumb. The model is a cycle of 50 bits, one of them biased."""
    for state, coupling in ((ep.refute, 10**4), (ep.expect, 2)):
        ring = ep.pairwise(ep.cycle(50), [coupling, 1, 1, coupling])
        ring = ring.with_factors(ep.WeightTable([0], [2, 1]))
        found = ep.bethe(ring, all=True, max_degree=1)
        belief, truth = found.fixed_points[0].beliefs[0][0], ep.infer(ring).nodes[0][0]
        error = ep.enclose(max(abs(end - truth) for end in belief.bounds()))
        census = (len(found.fixed_points), found.complete)
        yield ep.expect("fixed points, proved complete", census) == (1, True)
        yield state(f"error in the biased bit, at coupling {coupling}", error) < "0.01"


@pfister.false_as_printed(
    "sec-7.9.3-polytope-name",
    "The beliefs that agree along every edge make up the marginal polytope M.",
    "Section 7.9.3",
    correction="In the terms of Definitions 4 and 7, they make up the local polytope L.",
)
def polytope_name():
    """This is a clash of names within the lecture, and no result depends on it."""
    point = ep.Marginals.of(FRUSTRATED, factors=[[0, "1/2", "1/2", 0]] * 3)
    place = ep.membership(FRUSTRATED, point)
    yield place
    yield ep.refute(
        "the tables of three bits that all differ are in M", place.in_marginal
    ).is_true()
    yield ep.expect("they are in L", place.in_local).is_true()


@pfister.needs_hypothesis(
    "sec-7.9.3-normalisation",
    "Tables with entries from 0 to 1 that agree along every edge are the domain of "
    "the Bethe problem.",
    "Section 7.9.3",
    hypothesis="Each table sums to 1, as in Definition 7.",
)
def normalisation():
    """Otherwise the minimum is wrong even for one free bit. The word belief may be meant to
    imply it."""
    bit = ep.FactorGraph.from_weights({0: [1, 1]})
    for state, mass in ((ep.refute, "1/3"), (ep.expect, "1/2")):
        value = ep.bethe_free_energy(ep.Marginals.of(bit, factors=[[mass, mass]]), anywhere=True)
        least = -ep.infer(bit).log_z
        yield state(f"free energy at ({mass}, {mass}), against -ln Z", value) >= least


@pfister.verified(
    "eq-7.21",
    "The factor beliefs determine (7.21), which agrees with Definition 25.",
    "(7.21)",
    on="a random point for the small tree, whose unary factor (7.21) moves onto its variable",
)
def two_definitions():
    point = ep.random_beliefs(TREE, seed=3)
    edges = ep.Marginals.of(ep.FactorGraph(TREE.sizes, TREE.factors[:2]), factors=point.factors[:2])
    unary = ep.LogSum.combination(edges.nodes[2], TREE.factors[2].energies)
    difference = edges.energy() + unary - ep.bethe_entropy(edges) - ep.bethe_free_energy(point)
    yield ep.expect("variables' beliefs, read off the edges", edges.nodes) == point.nodes
    yield ep.expect("(7.21) less Definition 25", difference) == 0


@pfister.verified(
    "bethe-estimate",
    "The least Bethe free energy is an estimate of -ln Z.",
    "Section 7.9.3",
    on="three triangles, whose problems are convex; each estimate of Z is within 4%",
)
def estimate():
    """The error can have either sign, and nothing bounds it in general."""
    triangles = (ep.pairwise(ep.cycle(3), table) for table in ([2, 1, 1, 2], [1, 2, 2, 1]))
    ratios = [fixed_point(model).z / ep.infer(model).z for model in (*triangles, GOLDEN)]
    yield ep.expect("estimate over Z", ratios) == ["27/28", "27/26", (9 + 4 * ep.sqrt(5)) / 18]


@pfister.verified(
    "rem-30",
    "The free entropy, which is minus the free energy, is largest where that is least.",
    "Remark 30",
    on="the true marginals of the small tree, against ten random points",
)
def free_entropy():
    exact = ep.infer(TREE)
    points = [exact.marginals, *(ep.random_beliefs(TREE, seed=seed) for seed in range(10))]
    largest = max(ep.bethe_entropy(point) - point.energy() for point in points)
    yield ep.expect("largest free entropy", largest) == exact.log_z
    yield ep.expect("least free energy", min(map(ep.bethe_free_energy, points))) == -largest
