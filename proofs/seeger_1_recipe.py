"""The recipe for a convex relaxation. `ep.enclose` shortens the bounds that a search finds."""

from fractions import Fraction

from lectures import (
    ATTRACTIVE,
    EQUALITIES,
    FRUSTRATED,
    GOLDEN,
    NAME,
    REPULSIVE,
    TREE,
    fixed_point,
    ramp,
    seeger,
)

import exactpoly as ep

MOTIVATION, RECIPE = "opening slide", "The Recipe"


@seeger.verified(
    "exact-convex",
    "Over M, the average log weight plus the entropy is concave, and its maximum is ln Z.",
    RECIPE,
    on="a chord of the small tree's M, which ends at the true marginals",
)
def exact_problem():
    def objective(vector):
        return -ep.gibbs_free_energy(TREE, ep.glue(ep.Marginals.of_vector(TREE, vector)))

    exact = ep.infer(TREE)
    best, other = exact.marginals.vector, ep.Marginals.of_joint(TREE, ramp(TREE)).vector
    middle = ep.enclose(objective((best + other) * Fraction(1, 2)))
    yield ep.expect("at the true marginals", objective(best)) == exact.log_z
    yield ep.expect("at the midpoint", middle) < exact.log_z
    chord = ep.enclose((objective(best) + objective(other)) / 2)
    yield ep.expect("at the midpoint, against the chord", middle) > chord


@seeger.proved(
    "mean-field-nonconvex",
    "The moments of product distributions do not form a convex set.",
    MOTIVATION,
    by="an example: the midpoint of the point masses at 00 and 11",
)
def mean_field_set():
    edge = ep.ising(ep.chain(2))

    def table_and_product(joint):
        point = ep.Marginals.of_joint(edge, joint)
        return point.factors[0], ep.Marginals.of(edge, nodes=point.nodes).factors[0]

    for word in ("00", "11"):
        table, product = table_and_product({word: 1})
        yield ep.expect(f"table at {word}, against the product", table) == product
    table, product = table_and_product({"00": "1/2", "11": "1/2"})
    yield ep.expect("table at the midpoint, against the product", table) != product


@seeger.verified(
    "mean-field-lower",
    "Every product distribution gives a lower bound on ln Z.",
    RECIPE,
    on="the uniform one and the best one found, for the small tree and the golden triangle",
)
def mean_field_bound():
    for model in (TREE, GOLDEN):
        log_z, best = ep.infer(model).log_z, ep.mean_field(model)
        yield best.certificate()
        yield ep.expect(f"{NAME[model]}: uniform", ep.mean_field_at(model).value) < log_z
        yield ep.expect(f"{NAME[model]}: best found", ep.enclose(best.value)) < log_z


@seeger.needs_hypothesis(
    "convex-unique",
    "A convex relaxation has exactly one optimiser.",
    MOTIVATION,
    hypothesis="Its entropy is strictly concave.",
)
def uniqueness():
    """The counterexample has zero weights. The optimal value is unique in any case."""
    convex = ep.bethe_convexity(EQUALITIES).convex
    yield ep.expect("a triangle of equalities is convex", convex).is_true()
    points = [
        ep.Marginals.of(EQUALITIES, factors=[[t, 0, 0, 1 - t]] * 3)
        for t in (Fraction(1, 2), Fraction(1, 3))
    ]
    optimisers = [point for point in points if not any(ep.bethe_residuals(point))]
    yield ep.refute("optimisers among two of its points", len(optimisers)) <= 1
    found = ep.bethe(GOLDEN, all=True)
    census = (len(found.fixed_points), found.complete)
    yield ep.expect("golden triangle: optimisers, proved complete", census) == (1, True)


seeger.not_checkable(
    "convex-robust",
    "Convex relaxations react mildly to changes in the data, and help statistically.",
    MOTIVATION,
    reason="No measure of either is given; the slide points to the literature.",
)


@seeger.proved(
    "convex-not-tighter",
    "Loopy BP can come closer to ln Z than convex relaxations do.",
    MOTIVATION,
    by="an example: the golden triangle, against TRW and the log-determinant bound",
)
def not_tighter():
    z, estimate = ep.infer(GOLDEN).z, fixed_point(GOLDEN).z
    yield ep.expect("Z from BP, against Z", estimate) < z
    yield ep.expect("Z from BP, against 0.99 Z", estimate) > z * 99 / 100
    for bound in (ep.trw(GOLDEN, "2/3"), ep.log_det(GOLDEN)):
        yield bound.certificate()
        optimum = ep.enclose(bound.optimum)
        yield ep.expect(f"{bound.method}, against ln(Z / 0.99)", optimum) > ep.ln(z * 100 / 99)


@seeger.verified(
    "recipe-upper-bound",
    "Raising the entropy to a concave bound, and widening M to a convex set, can only raise ln Z.",
    RECIPE,
    on="TRW and the log-determinant bound, on an attractive and a repulsive triangle",
)
def upper_bound():
    for model in (ATTRACTIVE, REPULSIVE):
        for bound in (ep.trw(model, "2/3"), ep.log_det(model)):
            yield bound.certificate()
            optimum = ep.enclose(bound.optimum)
            yield ep.expect(f"{NAME[model]}: {bound.method}", optimum) > ep.infer(model).log_z


@seeger.verified(
    "embedding",
    "Further coordinates whose parameters are 0 leave the exact problem as it was.",
    RECIPE,
    on="the small tree, with a table added for its two ends",
)
def embedding():
    larger = TREE.with_factors(ep.WeightTable([0, 2], [1, 1, 1, 1]))
    original = ep.marginal_polytope(TREE)
    shadow = ep.marginal_polytope(larger).project(range(original.ambient_dimension))
    yield ep.expect("Z", ep.infer(larger).z) == ep.infer(TREE).z
    yield ep.expect("M, without the new coordinates", shadow) == original


@seeger.verified(
    "local-outer-bound",
    "Local consistency gives a polytope around M.",
    RECIPE,
    on="the frustrated triangle",
)
def outer_bound():
    local, marginal = ep.local_polytope(FRUSTRATED), ep.marginal_polytope(FRUSTRATED)
    yield ep.expect("M, against L", marginal) <= local
    yield ep.expect("facets of L and of M", (len(local.facets), len(marginal.facets))) == (12, 16)


@seeger.verified(
    "trw",
    "Averaging the entropies of spanning trees follows the recipe, and so bounds ln Z.",
    "Examples for Convex Relaxations",
    on="the attractive triangle, with its three spanning trees equally likely",
)
def tree_reweighting():
    bound = ep.trw(ATTRACTIVE, forests=[("1/3", edges) for edges in ([0, 1], [1, 2], [0, 2])])
    yield bound.certificate()
    yield ep.expect("edge weights", bound.weights) == ["2/3"] * 3
    yield ep.expect("optimum", ep.enclose(bound.optimum)) > ep.infer(ATTRACTIVE).log_z
    counted = ep.bethe_entropy(ep.infer(ATTRACTIVE).marginals, factor_counts="2/3")
    true = ep.entropy(ep.joint_distribution(ATTRACTIVE).values())
    upper = ep.enclose(counted)
    lower = ep.enclose(true)
    yield ep.expect("reweighted entropy, against the true one", upper) > lower
