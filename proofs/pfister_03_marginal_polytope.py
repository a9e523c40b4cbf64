"""Section 7.3: the marginal polytope M."""

from lectures import (
    CODE,
    FRUSTRATED,
    GLASS,
    NAME,
    NO_TWO_ONES,
    SHAPES,
    TREE,
    TREES,
    corners,
    least_energy,
    minimise_energy,
    pfister,
    ramp,
)

import exactpoly as ep


@pfister.verified(
    "gamma-linear",
    "The marginals of a mixture are that mixture of the 0/1 tables of its assignments.",
    "Section 7.3.1",
    on="the distribution of the small tree",
)
def gamma_linear():
    masses = ep.joint_distribution(TREE).values()
    first, *rest = (corner * mass for corner, mass in zip(corners(TREE), masses, strict=True))
    yield ep.expect("mixture", sum(rest, first)) == ep.infer(TREE).marginals.vector
    yield ep.expect("entries of those tables", {q for c in corners(TREE) for q in c}) == {0, 1}


@pfister.verified(
    "def-4-reduced",
    "Leaving out the forbidden assignments cuts M just as zeroing the forbidden entries does.",
    "Definition 4",
    on="Example 9, and a triangle whose edges forbid the pair 11",
)
def reduced():
    for model in (CODE, NO_TWO_ONES):
        forbidden = [0] * sum(model.sizes) + [int(not allowed) for allowed in model.support]
        no_mass = ep.Polyhedron.from_inequalities(equations=[forbidden], values=[0])
        cut = ep.marginal_polytope(model, reduced=False) & no_mass
        yield ep.expect(f"{NAME[model]}: M, cut", cut) == ep.marginal_polytope(model)


@pfister.verified(
    "rem-5-polytope",
    "M and its reduced form are bounded, with finitely many facets.",
    "Remark 5",
    on="the frustrated triangle and Example 9",
)
def polytope():
    listing = ep.facets(ep.marginal_polytope(FRUSTRATED))
    yield listing.certificate()
    yield ep.expect("facets for the triangle", len(listing.facets)) == 16
    yield ep.expect("bounded", ep.marginal_polytope(FRUSTRATED).is_bounded).is_true()
    dimension = ep.marginal_polytope(CODE).dimension
    yield ep.expect("dimension of the reduced M, Example 9", dimension) == 0


@pfister.verified(
    "rem-5-extreme",
    "Each assignment gives a vertex of M.",
    "Remark 5",
    on="cycles of length 3 to 5, and K4",
)
def extreme_points():
    """There are no other vertices, which Theorem 6 also uses."""
    for name, model in SHAPES.items():
        vertices = set(ep.marginal_polytope(model).vertices)
        counts = len(vertices), len(vertices & set(corners(model)))
        yield ep.expect(f"{name}: vertices, and assignments among them", counts).each == 2**model.n


@pfister.verified(
    "thm-6",
    "Minimising the average energy over M solves the MAP problem.",
    "Theorem 6",
    on="the frustrated triangle and the spin glass",
)
def map_over_m():
    for model in (FRUSTRATED, GLASS):
        solution = minimise_energy(model, ep.marginal_polytope(model))
        yield solution.certificate()
        yield ep.expect(f"{NAME[model]}: LP over M", solution.value) == least_energy(model)
        at_corner = solution.point in corners(model)
        yield ep.expect(f"{NAME[model]}: the optimum is an assignment", at_corner).is_true()


@pfister.verified(
    "thm-6-energy-identity",
    "The factor marginals alone give the average energy.",
    "proof of Theorem 6; Section 7.8.1",
    on="every point mass of two trees, and so, by linearity, all their distributions",
)
def energy_identity():
    for tree in TREES:
        points = {x: ep.Marginals.of_assignment(tree, x) for x in tree.assignments()}
        errors = {point.energy() - tree.energy(x) for x, point in points.items()}
        yield ep.expect(f"{NAME[tree]}: errors at the point masses", errors).each == 0
    average = sum(mass * TREE.energy(x) for x, mass in ramp(TREE).items())
    yield ep.expect("a mixture", ep.Marginals.of_joint(TREE, ramp(TREE)).energy()) == average


@pfister.verified(
    "m-many-facets",
    "The number of facets of M can grow exponentially.",
    "Section 7.3.3",
    on="binary cycles of length n = 3 to 7, against 4n + 2ⁿ⁻¹",
)
def many_facets():
    """How typical this is lies beyond any finite check."""
    counts = [len(ep.marginal_polytope(ep.ising(ep.cycle(n))).facets) for n in range(3, 8)]
    yield ep.expect("facets", counts) == [4 * n + 2 ** (n - 1) for n in range(3, 8)]
