"""Section 7.10: how LP, Bethe and BP fit together."""

from math import inf

import sympy
from lectures import (
    FRUSTRATED,
    GOLDEN,
    TREE,
    TWO_CYCLES,
    fixed_point,
    pfister,
    ramp,
)

import exactpoly as ep


@pfister.verified(
    "sec-7.10.1",
    "Gibbs is exact, Bethe is exact on trees and stationary at BP fixed points, and "
    "without entropy it is the LP.",
    "Section 7.10.1",
    on="one model for each of the four parts",
)
def summary():
    gibbs = ep.gibbs_free_energy(GOLDEN, ep.joint_distribution(GOLDEN))
    yield ep.expect("Gibbs", gibbs) == -ep.infer(GOLDEN).log_z
    bethe = ep.bethe_free_energy(fixed_point(TREE).marginals)
    yield ep.expect("Bethe on a tree", bethe) == -ep.ln(37)
    slopes = set(ep.bethe_residuals(fixed_point(TWO_CYCLES).marginals))
    yield ep.expect("slopes, with cycles", slopes).each == 0
    vertices = (
        ep.Marginals.of_vector(FRUSTRATED, v) for v in ep.local_polytope(FRUSTRATED).vertices
    )
    coldest = min(ep.bethe_free_energy(vertex, beta=inf) for vertex in vertices)
    yield ep.expect("without entropy", coldest) == ep.local_lp(FRUSTRATED).value


@pfister.verified(
    "tempered-principle",
    "At inverse temperature β, the least free energy is -ln Z(β) / β, which "
    "approaches the least energy.",
    "Section 7.10.2",
    on="the small tree at β = 2 and 5, and its limit, symbolically",
)
def tempered():
    for beta in (2, 5):
        cold = ep.FactorGraph.from_weights(
            {f.scope: [w**beta for w in f.weights] for f in TREE.factors}
        )
        least = ep.gibbs_free_energy(TREE, ep.joint_distribution(cold), beta=beta)
        yield ep.expect(f"at β = {beta}", least) == -ep.infer(cold).log_z / beta
        rival = ep.enclose(ep.gibbs_free_energy(TREE, ramp(TREE), beta=beta))
        yield ep.expect("a rival", rival) > least
    beta = sympy.Symbol("beta", positive=True)
    z = sum(sympy.Rational(TREE.weight(x)) ** beta for x in TREE.assignments())
    limit = sympy.limit(-sympy.log(z) / beta, beta, sympy.oo)
    yield ep.expect("limit", limit) == ep.infer(TREE).energy


@pfister.needs_hypothesis(
    "zero-temperature",
    "As the temperature falls to 0, Bethe inference turns into the local LP.",
    "Section 7.10.2",
    hypothesis="Bethe inference means the global minimum, and not just any BP fixed point.",
)
def zero_temperature():
    """The lecture presents this as a heuristic. On K4 with edge tables (k², 1, 1, k²) and unary
    tables (k, 1), where k = exp(β) ≥ 4, the increasing update keeps the messages' odds for 0 below
    2/k². So a fixed point tends to 1111, whereas the LP chooses 0000."""
    k = 4 + sympy.Symbol("t", nonnegative=True)
    heard = k * (2 / k**2) ** 2
    sent = sympy.factor((k**2 * heard + 1) / (heard + k**2))
    yield ep.expect("odds sent, at k = 4 + t", sent) <= 2 / k**2
    model = ep.pairwise(ep.complete(4), [100**2, 1, 1, 100**2], unary=[100, 1])
    trapped = fixed_point(model, start=[1, 10**4], max_degree=1)
    yield ep.expect("the LP's choice", ep.local_lp(model).assignment) == (0, 0, 0, 0)
    belief = ep.enclose(trapped.beliefs[0][0])
    yield ep.refute("a fixed point's belief in that choice, at k = 100", belief) > "1/2"
    cooled = ep.anneal(FRUSTRATED, [10**6])
    yield ep.expect("the frustrated triangle's LP", cooled.lp) == 0
    minimum = ep.enclose(cooled.stages[0].minimum)
    yield ep.expect("its global Bethe minimum at β = 10⁶", minimum).about("0.000")
