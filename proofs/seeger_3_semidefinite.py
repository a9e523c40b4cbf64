"""Semidefinite relaxations."""

from itertools import product

import sympy
from lectures import (
    FRUSTRATED,
    GOLDEN,
    NAME,
    distributions,
    fixed_point,
    seeger,
)
from sympy import E, Rational, log, pi

import exactpoly as ep

FIRST, SECOND = "Semidefinite Relaxations", "Semidefinite Relaxations (II)"
X = sympy.Symbol("x", real=True)


def gaussian_entropy(variance):
    return log(2 * pi * E * variance) / 2


def in_s(moments):
    return ep.semidefinite(ep.moment_matrix(moments)).semidefinite


def triangle_point(both):
    """Three fair bits, of which any two are both 1 with this probability."""
    one = ep.rational("1/2") - ep.rational(both)
    return ep.Marginals.of(FRUSTRATED, factors=[[both, one, one, both]] * 3)


@seeger.verified(
    "psd-linear",
    "A symmetric matrix is semidefinite just when it meets one linear inequality "
    "for each real vector.",
    FIRST,
    on="all symmetric 2 by 2 matrices with entries from -2 to 2, against vectors with such entries",
)
def linear_constraints():
    """Here x is real, as the slide's infinitely many constraints show; elsewhere on it, x
    is binary."""
    entries = range(-2, 3)
    verdicts = {
        (a, b, c): ep.semidefinite([[a, b], [b, c]]) for a, b, c in product(entries, repeat=3)
    }
    semidefinite = {matrix for matrix, verdict in verdicts.items() if verdict}

    def passing(values):
        pairs = list(product(values, repeat=2))
        return {
            (a, b, c)
            for a, b, c in verdicts
            if all(a * x * x + 2 * b * x * y + c * y * y >= 0 for x, y in pairs)
        }

    disputed = len(passing(entries) ^ semidefinite)
    yield ep.expect("matrices on which the tests disagree", disputed) == 0
    yield ep.expect("the same with 0/1 vectors only", len(passing([0, 1]) ^ semidefinite)) > 0


@seeger.verified(
    "moment-matrix-psd",
    "M lies inside S, the set on which the moment matrix of (1, x) is semidefinite.",
    FIRST,
    on="the triangle: all vertices of M, and so all of it, as S is convex",
)
def moment_matrix():
    """The matrix needs the moments of all pairs, including those that are no edge."""
    corners = [ep.Marginals.of_assignment(FRUSTRATED, x) for x in FRUSTRATED.assignments()]
    yield ep.expect("vertices of M in S", sum(map(in_s, corners))) == 8
    verdict = ep.semidefinite(ep.moment_matrix(triangle_point(0)))
    yield verdict
    yield ep.expect("a fractional vertex of L is in S", verdict.semidefinite).is_false()


@seeger.false_as_printed(
    "s1-cone",
    "The moments whose matrix is semidefinite form a convex cone, S.",
    FIRST,
    correction="S is a bounded convex slice of the cone of semidefinite matrices.",
)
def cone():
    """The slide may well mean that cone of matrices."""
    yield ep.expect("for one bit, the mean 1 is in S", in_s({0: 1})).is_true()
    yield ep.refute("for one bit, the mean 2 is in S", in_s({0: 2})).is_true()
    determinant = sympy.Matrix([[1, X], [X, X]]).det()
    slice_ = sympy.solveset(determinant >= 0, X, sympy.Reals)
    yield ep.expect("least and greatest mean in S", (slice_.inf, slice_.sup)) == (0, 1)


@seeger.proved(
    "s1-intersect-local",
    "Intersecting S with L improves on each, and can still leave more than M.",
    FIRST,
    by="an example of each of the three kinds of point",
)
def intersection():
    edge = ep.Marginals.of(ep.ising(ep.chain(2)), factors=[["3/8", "3/8", "-1/8", "3/8"]])
    moments = {0: edge.nodes[0][1], 1: edge.nodes[1][1], (0, 1): edge.factors[0][3]}
    found = (in_s(moments), edge.is_consistent)
    yield ep.expect("in S, in L: a table with an entry -1/8", found) == (True, False)
    for both, expected in ((0, False), ("1/8", True)):
        place = ep.membership(FRUSTRATED, point := triangle_point(both))
        yield place.certificate()
        found = (in_s(point), place.in_local, place.in_marginal)
        wanted = (expected, True, False)
        yield ep.expect(f"in S, L, M: fair bits with pair moments {both}", found) == wanted


@seeger.verified(
    "higher-order",
    "Products of variables can serve as features too, and give further valid constraints.",
    FIRST,
    on="all distributions of two bits with masses in quarters",
)
def higher_order():
    edge = ep.ising(ep.chain(2))
    points = [ep.Marginals.of(edge, factors=[table]) for table in distributions(4, 4)]
    valid = [point for point in points if ep.semidefinite(ep.moment_matrix(point, 2))]
    yield ep.expect("distributions that pass at order 2", len(valid)) == len(points)
    impostor = {0: "1/4", 1: "3/4", (0, 1): "3/8"}
    passes = [ep.semidefinite(ep.moment_matrix(impostor, order)).semidefinite for order in (1, 2)]
    yield ep.expect("impossible moments pass at orders 1 and 2", passes) == (True, False)


@seeger.verified(
    "gaussian-max-entropy",
    "No density has more entropy than a Gaussian of equal covariance.",
    SECOND,
    on="the uniform density on [0, 1], the density 2x there, and the exponential one",
)
def gaussian():
    x = sympy.Symbol("x", positive=True)
    for density, end in ((sympy.S.One, 1), (2 * x, 1), (sympy.exp(-x), sympy.oo)):
        entropy, mean, square = (
            sympy.integrate(sympy.expand(density * term), (x, 0, end))
            for term in (-log(density), x, x**2)
        )
        limit = gaussian_entropy(square - mean**2)
        yield ep.expect(f"entropy of the density {density}", entropy) < limit


@seeger.proved(
    "reverse-quantisation",
    "Spreading each value of a bit evenly over a unit interval keeps the entropy, "
    "and adds 1/12 to the variance.",
    SECOND,
    by="integrating, for a symbolic bias",
)
def smoothing():
    """The slide treats vectors of bits, whose unit cubes are disjoint in the same way."""
    p, half = sympy.Symbol("p", positive=True), Rational(1, 2)
    masses = (1 - p, p)

    def mean(function):
        return sum(
            sympy.integrate(m * function(m), (X, x - half, x + half)) for x, m in enumerate(masses)
        )

    discrete = -sum(m * log(m) for m in masses)
    yield ep.expect("differential entropy", mean(lambda m: -log(m))) == discrete
    variance = sympy.expand(mean(lambda _: (X - p) ** 2))
    yield ep.expect("variance", variance) == p * (1 - p) + Rational(1, 12)


@seeger.false_as_printed(
    "logdet-as-printed",
    "The smoothed vector has entropy at most ln det(2πe C) / 2, where C is the "
    "covariance of the bits.",
    SECOND,
    correction="C is the covariance of the smoothed vector, which is larger by I/12.",
)
def log_determinant():
    """Only a tilde is missing, and it may have been lost in transcription."""
    entropy, variance = ep.entropy(["1/6", "5/6"]), Rational(5, 36)
    yield ep.refute("entropy of a bit with mean 1/6", entropy) <= gaussian_entropy(variance)
    corrected = gaussian_entropy(variance + Rational(1, 12))
    yield ep.expect("the same, with 1/12 added", entropy) <= corrected


@seeger.needs_hypothesis(
    "logdet-relaxation",
    "With the log-determinant for entropy, the maximum over S is an upper bound on ln Z.",
    SECOND,
    hypothesis="The covariance includes the term I/12.",
)
def log_determinant_bound():
    """The model is one bit whose 1 costs energy 4. The term may have been lost in transcription."""
    objective = -4 * X + gaussian_entropy(X * (1 - X))
    (top,) = (mean for mean in sympy.solve(objective.diff(X)) if 0 < mean < 1)
    maximum = sympy.expand(objective.subs(X, top), log=False)
    yield ep.refute("maximum without the term", maximum) >= log(1 + E ** (-4))
    for name, model in (
        ("that bit", ep.FactorGraph.from_energies({0: [0, 4]})),
        (NAME[GOLDEN], GOLDEN),
    ):
        bound = ep.log_det(model)
        yield bound.certificate()
        log_z = ep.enclose(ep.infer(model).log_z)
        yield ep.expect(f"maximum with it, {name}", ep.enclose(bound.optimum)) > log_z


@seeger.needs_hypothesis(
    "logdet-tighter-than-lbp",
    "The log-determinant relaxation comes closer to ln Z than loopy BP does.",
    SECOND,
    hypothesis="The model is hard for BP, for instance through strong frustration.",
)
def tighter():
    """The slide reports experience, and may mean the constraints: S within L is tighter than L."""
    for state, table in ((ep.refute, [1, 4, 4, 1]), (ep.expect, [1, 64, 64, 1])):
        model = ep.pairwise(ep.cycle(3), table)
        bound, bethe = ep.enclose(ep.log_det(model).optimum), fixed_point(model).log_z
        yield ep.expect("ln Z, against BP's value", ep.infer(model).log_z) < bethe
        yield state(f"log-determinant bound for a triangle of {table}", bound) < bethe


@seeger.needs_hypothesis(
    "logdet-better-marginals",
    "The log-determinant relaxation has more accurate marginals than loopy BP.",
    SECOND,
    hypothesis="The model is hard for BP, for instance through strong coupling on many cycles.",
)
def better_marginals():
    """The slide reports experience. The errors are those of the moments at which the search
    stopped; the slope shows that the true mean of the bit is no optimum."""
    objective = X * log(2) + gaussian_entropy(X * (1 - X) + Rational(1, 12))
    slope = objective.diff(X).subs(X, Rational(2, 3))
    yield ep.refute("slope of the relaxation at the true mean of one biased bit", slope) == 0
    bit, k4 = ep.FactorGraph.from_weights({0: [1, 2]}), ep.as_graph("k4-rational")
    for state, name, model in ((ep.refute, "one biased bit", bit), (ep.expect, "K4", k4)):
        truth = ep.infer(model).nodes[0][1]
        error = abs(ep.log_det(model).moments[0][1] - truth)
        bp_error = abs(fixed_point(model, all=True).beliefs[0][1] - truth)
        yield state(f"error for {name}", ep.enclose(error, 3)) <= bp_error


seeger.not_checkable(
    "logdet-cost",
    "That relaxation is far more costly than BP, and no local message passing solves it.",
    SECOND,
    reason="It reports on the algorithms known at the time.",
)
