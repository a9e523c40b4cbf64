"""Section 7.7: the Gibbs free energy."""

from lectures import NAME, TREE, TREES, distributions, pfister, ramp

import exactpoly as ep


@pfister.verified(
    "lem-21",
    "The divergence of two distributions is positive, unless they coincide.",
    "Lemma 21",
    on="all pairs of distributions on three states with masses in quarters",
)
def divergence():
    laws = distributions(3, 4)
    others = (ep.kl_divergence(p, q) for p in laws for q in laws if p != q)
    yield ep.expect("least divergence of unequal ones", min(others)) > 0
    yield ep.expect("divergences of equal ones", {ep.kl_divergence(p, p) for p in laws}).each == 0


@pfister.false_as_printed(
    "lem-21-jensen",
    "By Jensen's inequality, D(p ‖ q) ≥ ln E[p/q], where the mean is under p.",
    "proof of Lemma 21",
    correction="That inequality points the other way. Use D(p ‖ q) ≥ -ln E[q/p] ≥ 0.",
)
def jensen():
    """The lemma itself is right, and the lecture goes on to recommend the log-sum inequality."""
    p, q = ep.vector(["1/2", "1/2"]), ep.vector(["1/4", "3/4"])
    pairs, divergence = list(zip(p, q, strict=True)), ep.kl_divergence(p, q)
    printed = ep.ln(sum(a * (a / b) for a, b in pairs))
    yield ep.refute("D, for p = (1/2, 1/2) and q = (1/4, 3/4)", divergence) >= printed
    yield ep.expect("D, against ln E[p/q]", divergence) <= printed
    corrected = -ep.ln(sum((a * (b / a) for a, b in pairs)))
    yield ep.expect("D, against -ln E[q/p]", divergence) >= corrected


@pfister.verified(
    "thm-22-identity",
    "The Gibbs free energy of a distribution is its divergence from the model's, less ln Z.",
    "proof of Theorem 22",
    on="the uniform and a skewed distribution on the small tree",
)
def identity():
    own = ep.joint_distribution(TREE).values()
    for masses in (["1/8"] * 8, list(ramp(TREE).values())):
        excess = ep.gibbs_free_energy(TREE, masses) - ep.kl_divergence(masses, own)
        yield ep.expect("free energy less divergence", excess) == -ep.infer(TREE).log_z


@pfister.verified(
    "thm-22",
    "The model's distribution has Gibbs free energy -ln Z, and every other has more.",
    "Theorem 22",
    on="two trees, against all point masses and two distributions of full support",
)
def variational_principle():
    """Z > 0 is understood."""
    for tree in TREES:
        own, least = ep.joint_distribution(tree), -ep.infer(tree).log_z
        rivals = [ramp(tree), [f"1/{len(own)}"] * len(own), *({x: 1} for x in own)]
        yield ep.expect(f"{NAME[tree]}: its own", ep.gibbs_free_energy(tree, own)) == least
        best = min(ep.gibbs_free_energy(tree, q) for q in rivals)
        yield ep.expect(f"{NAME[tree]}: the best rival", best) > least
