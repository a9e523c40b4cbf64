"""Section 7.8: the Bethe entropy and free energy."""

from lectures import (
    CODE,
    EVEN_WORDS,
    FLAT_CHAIN,
    NAME,
    TREE,
    TREES,
    TRIPLE_EDGE,
    TWO_CYCLES,
    bend,
    fixed_point,
    pfister,
    ramp,
    tree_formula,
)

import exactpoly as ep

EVEN_PARITY = dict.fromkeys(EVEN_WORDS, "1/4")


@pfister.verified(
    "def-23",
    "Local entropies define the Bethe entropy on all of L, even outside M.",
    "Definition 23",
    on="the pseudocodeword of Example 9",
)
def bethe_entropy():
    """Unlike a true entropy, it can be negative."""
    (vertex,) = (v for v in ep.local_polytope(CODE).vertices if not v.integral)
    value, bit = ep.bethe_entropy(ep.Marginals.of_vector(CODE, vertex)), ep.entropy(["1/3", "2/3"])
    yield ep.expect("Bethe entropy", value) == (2 * bit + ep.ln(3)) - (1 + 2 + 1) * bit
    yield ep.expect("its sign", value) < 0


@pfister.false_as_printed(
    "rem-24-unique-joint",
    "On a tree, just one distribution has given local marginals, and the Bethe "
    "entropy is its entropy.",
    "Remark 24",
    correction="Just one of them is Markov on the tree: (7.6), which has the largest entropy.",
)
def unique_joint():
    """On a chain of three bits, the uniform and the even-parity distribution share their tables."""
    point = ep.Marginals.of_joint(FLAT_CHAIN, EVEN_PARITY)
    value = ep.bethe_entropy(point)
    yield ep.expect("tables of even parity", point.factors) == ep.Marginals.of(FLAT_CHAIN).factors
    yield ep.refute("entropy of even parity", ep.entropy(EVEN_PARITY.values())) == value
    yield ep.expect("entropy of (7.6)", ep.entropy(tree_formula(point).values())) == value


@pfister.proved(
    "rem-24-nonconcave",
    "With cycles, the Bethe entropy need not be concave.",
    "Remark 24; (7.22)",
    by="an example: a chord above the entropy, for three factors on the same two bits",
)
def not_concave():
    point, direction = bend()
    ends = (point.vector + direction.vector * ep.rational(step) for step in ("1/10", "-1/10"))
    left, right = (ep.bethe_entropy(ep.Marginals.of_vector(TRIPLE_EDGE, end)) for end in ends)
    yield ep.expect("entropy at the midpoint", ep.bethe_entropy(point)) < (left + right) / 2


@pfister.verified(
    "def-25",
    "Average energy less Bethe entropy is the free energy that BP's normalisers report.",
    "Definition 25",
    on="the rational fixed point of the two-cycle model",
)
def free_energy():
    point = fixed_point(TWO_CYCLES)
    value = point.marginals.energy() - ep.bethe_entropy(point.marginals)
    yield ep.expect("from the beliefs, and from the messages", value) == -ep.ln(point.z)
    yield ep.expect("Bethe partition function", point.z) == "3564/5"


@pfister.verified(
    "thm-26-entropy",
    "On a tree, the Bethe entropy of a point is the true entropy of its glued distribution.",
    "Theorem 26, part 2",
    on="the marginals of a skewed distribution, on each of two trees",
)
def entropy_on_trees():
    for tree in TREES:
        point = ep.Marginals.of_joint(tree, ramp(tree))
        difference = ep.bethe_entropy(point) - ep.entropy(tree_formula(point).values())
        yield ep.expect(f"{NAME[tree]}: Bethe entropy less true entropy", difference) == 0


@pfister.verified(
    "thm-26-variational",
    "On a tree, the true marginals minimise the Bethe free energy, with the value -ln Z.",
    "Theorem 26, part 3",
    on="the small tree and the bush, where a stationary point of a convex function is its minimum",
)
def exact_on_trees():
    for tree in TREES:
        exact, convexity = ep.infer(tree), ep.bethe_convexity(tree)
        yield convexity.certificate()
        yield ep.expect(f"{NAME[tree]}: convex", convexity.convex).is_true()
        slopes = set(ep.bethe_residuals(exact.marginals))
        yield ep.expect(f"{NAME[tree]}: slopes along L", slopes).each == 0
        value = ep.bethe_free_energy(exact.marginals)
        yield ep.expect(f"{NAME[tree]}: value", value) == -exact.log_z


@pfister.verified(
    "thm-26-step-4",
    "On a tree, the Bethe problem and the Gibbs problem have the same minimum.",
    "proof of Theorem 26, Step 4",
    on="even parity on a chain, and a skewed distribution on the small tree",
)
def same_problem():
    """The two objectives differ, so the step rests on a fact that it leaves to the reader:
    among distributions with given marginals, (7.6) has the least Gibbs free energy."""
    for tree, joint in ((FLAT_CHAIN, EVEN_PARITY), (TREE, ramp(TREE))):
        point = ep.Marginals.of_joint(tree, joint)
        bethe = ep.bethe_free_energy(point)
        excess = ep.enclose(ep.gibbs_free_energy(tree, joint) - bethe)
        yield ep.expect(f"{NAME[tree]}: Gibbs less Bethe", excess) > 0
        excess = ep.gibbs_free_energy(tree, ep.glue(point)) - bethe
        yield ep.expect(f"{NAME[tree]}: the same after gluing", excess) == 0
