"""Section 7.5: parity checks, the code of Example 9, and gluing on trees."""

from itertools import product

import sympy
from lectures import (
    BUSH,
    CODE,
    EVEN_WORDS,
    NAME,
    PSEUDOCODEWORD,
    TREE,
    TREES,
    least_energy,
    pfister,
    ramp,
    tree_formula,
)

import exactpoly as ep

ORIGIN = ep.vector([0, 0, 0])
SEGMENT = ep.fundamental_polytope("example9")
EQUAL_BITS = ["1/3", 0, 0, "2/3"]
POINT = ep.Marginals.of(
    CODE, factors=[EQUAL_BITS, [0, 0, 0, "1/3", 0, "1/3", "1/3", 0], EQUAL_BITS]
)


def check_on(bits, n=3):
    return ep.FactorGraph([2] * n, [ep.Parity(bits)])


@pfister.proved(
    "spc-2",
    "For a check on two bits, the reduced L and M both project to the square's main diagonal.",
    "Section 7.5.1",
    by="vertex enumeration",
)
def diagonal():
    for name, polytope in (("L", ep.local_polytope), ("M", ep.marginal_polytope)):
        vertices = polytope(check_on([0, 1], n=2), projected=True).vertices
        yield ep.expect(f"vertices from {name}", vertices).same_set([(0, 0), (1, 1)])


@pfister.proved(
    "spc-3",
    "For a check on three bits, the reduced M projects to a tetrahedron with the "
    "even words as corners.",
    "Section 7.5.2",
    by="vertex and facet enumeration",
)
def tetrahedron():
    hull = ep.marginal_polytope(check_on([0, 1, 2]), projected=True)
    yield ep.facets(hull)
    yield ep.expect("vertices", hull.vertices).same_set(EVEN_WORDS)
    yield ep.expect("dimension and facets", (hull.dimension, len(hull.facets))) == (3, 4)


@pfister.proved(
    "ex-9-code",
    "The matrix of Example 9 has full rank, which leaves the zero word alone in the code.",
    "Example 9",
    by="elimination over GF(2), and all eight words",
)
def code():
    yield ep.expect("rank", ep.as_code("example9").rank) == 3
    yield ep.expect("codewords", ep.valid_assignments(CODE)) == [ORIGIN]


@pfister.proved(
    "ex-9-gap",
    "Example 9 has cycles, and its L is larger than its M.",
    "Example 9",
    by="inclusion, and the dimensions of the two polytopes",
)
def gap():
    local, marginal = (
        ep.local_polytope(CODE, reduced=False),
        ep.marginal_polytope(CODE, reduced=False),
    )
    yield ep.expect("independent cycles", CODE.cycle_rank) == 2
    yield ep.expect("M, against L", marginal) <= local
    yield ep.expect("dimensions of L and M", (local.dimension, marginal.dimension)) == (9, 7)


@pfister.false_as_printed(
    "ex-9-membership",
    "The three tables given in Example 9 make a point of M.",
    "Example 9",
    correction="They make a vertex of the reduced L, outside M.",
)
def membership():
    """The example needs just this, so M is likely a slip for L, perhaps in transcription."""
    place = ep.membership(CODE, POINT, reduced=False)
    yield place
    yield ep.refute("the point is in M", place.in_marginal).is_true()
    is_vertex = POINT.vector in ep.local_polytope(CODE).vertices
    yield ep.expect("a vertex of the reduced L", is_vertex).is_true()


@pfister.proved(
    "ex-9-marginals",
    "Under each of those tables, every bit is 1 with probability 2/3.",
    "Example 9",
    by="summing along all seven edges",
)
def marginals():
    ones = [POINT.summed(a, i)[1] for a, check in enumerate(CODE.factors) for i in check.scope]
    yield ep.expect("probabilities of 1", ones) == ["2/3"] * 7


@pfister.proved(
    "ex-9-check-polytopes",
    "The outer checks give planes through the cube on which two bits agree; the "
    "middle one gives the tetrahedron.",
    "Section 7.5.3",
    by="vertex enumeration",
)
def check_polytopes():
    cube = ep.Polyhedron.from_generators(product([0, 1], repeat=3))
    a, b, c = (ep.local_polytope(check_on(f.scope), projected=True) for f in CODE.factors)
    for name, hull, normal in (("a", a, [1, -1, 0]), ("c", c, [0, 1, -1])):
        plane = ep.Polyhedron.from_inequalities(equations=[normal], values=[0])
        sliced = (cube & plane).vertices
        yield ep.expect(f"vertices for check {name}", hull.vertices).same_set(sliced)
    yield ep.expect("vertices for check b", b.vertices).same_set(EVEN_WORDS)


@pfister.proved(
    "prop-10",
    "The three check polytopes meet in the points (t, t, t) with t from 0 to 2/3.",
    "Proposition 10",
    by="exact intersection and projection",
)
def intersection():
    a, b, c = (ep.marginal_polytope(check_on(f.scope), projected=True) for f in CODE.factors)
    segment = ep.Polyhedron.from_generators([ORIGIN, PSEUDOCODEWORD])
    yield ep.expect("intersection", a & b & c) == segment
    projected = ep.local_polytope(CODE, projected=True)
    yield ep.expect("projection of the reduced L", projected) == segment


@pfister.proved(
    "prop-10-weights",
    "To mix the even words into (t, t, t), the zero word must get 1 - 3t/2 and the others t/2.",
    "proof of Proposition 10",
    by="solving the linear system for a symbolic t",
)
def weights():
    t = sympy.Symbol("t")
    columns = sympy.Matrix([(*word, 1) for word in EVEN_WORDS]).T
    shares = columns.solve(sympy.Matrix([t, t, t, 1]))
    yield ep.expect("shares", list(shares)) == [1 - 3 * t / 2, t / 2, t / 2, t / 2]


@pfister.proved(
    "prop-11",
    "The relaxation of Example 9 has two vertices, of which (2/3, 2/3, 2/3) is fractional.",
    "Proposition 11",
    by="vertex enumeration",
)
def two_vertices():
    yield ep.vertices(SEGMENT)
    yield ep.expect("vertices", SEGMENT.vertices).same_set([ORIGIN, PSEUDOCODEWORD])
    for point, verdict in ((ORIGIN, "codeword"), (PSEUDOCODEWORD, "fractional-vertex")):
        certified = ep.certify("example9", point)
        yield certified.certificate()
        yield ep.expect(str(point), certified.verdict.value) == verdict


@pfister.false_as_printed(
    "prop-11-proof",
    "Fractional coordinates are enough to put a point outside the hull of the codewords.",
    "proof of Proposition 11",
    correction="This holds for a fractional vertex of the relaxation.",
)
def fractional_is_not_enough():
    """The proposition is unaffected, because its point is such a vertex."""
    hull = ep.marginal_polytope(check_on([0, 1], n=2), projected=True)
    outside = ["1/2", "1/2"] not in hull
    yield ep.refute("(1/2, 1/2) is outside, for the code 00, 11", outside).is_true()
    hull = ep.marginal_polytope(CODE, projected=True)
    outside = PSEUDOCODEWORD not in hull
    yield ep.expect("the pseudocodeword is outside, for Example 9", outside).is_true()


@pfister.proved(
    "prop-12",
    "The decoder picks the origin if the LLRs have a positive sum, the "
    "pseudocodeword if a negative one, and otherwise ties.",
    "Proposition 12",
    by="the costs of all vertices, for symbolic LLRs",
)
def who_wins():
    llrs = sympy.symbols("gamma1:4")
    costs = [sympy.Matrix(llrs).dot(list(vertex)) for vertex in SEGMENT.vertices]
    yield ep.expect("costs of the vertices", costs) == [0, 2 * sum(llrs) / 3]
    for frame, outcome in (
        ((1, 1, 1), "success"),
        ((-1, -1, -1), "fractional"),
        ((1, 1, -2), "tie"),
    ):
        decoding = ep.decode("example9", frame)
        yield decoding.certificate()
        yield ep.expect(f"outcome for {frame}", decoding.outcome) == outcome


@pfister.proved(
    "lp-decoding-error",
    "LP decoding can fail even for a code with one codeword.",
    "after Proposition 12",
    by="an example: 111 received over a binary symmetric channel, with the LLRs scaled to -1",
)
def decoding_error():
    decoding = ep.decode("example9", [-1, -1, -1])
    yield decoding
    yield ep.expect("optimum", decoding.point) == PSEUDOCODEWORD
    yield ep.expect("its cost, against the codeword's", decoding.value) < 0


@pfister.verified(
    "lem-14",
    "Without cycles L equals M, and so the local LP finds the least energy.",
    "Lemma 14",
    on="the small tree and the bush",
)
def tight_on_trees():
    for tree in TREES:
        lp = ep.local_lp(tree)
        yield lp.certificate()
        local = ep.local_polytope(tree)
        marginal = ep.marginal_polytope(tree)
        yield ep.expect(f"{NAME[tree]}: L, against M", local) == marginal
        yield ep.expect(f"{NAME[tree]}: local LP", lp.value) == least_energy(tree)


@pfister.verified(
    "eq-7.6",
    "On a tree, (7.6) turns positive consistent tables into a distribution that has "
    "them as marginals.",
    "(7.6)",
    on="the marginals of a skewed distribution, on each of two trees",
)
def gluing():
    for tree in TREES:
        point = ep.Marginals.of_joint(tree, ramp(tree))
        joint = tree_formula(point)
        yield ep.expect(f"{NAME[tree]}: total mass", sum(joint.values())) == 1
        glued = ep.Marginals.of_joint(tree, joint).vector
        yield ep.expect(f"{NAME[tree]}: marginals", glued) == point.vector


@pfister.verified(
    "lem-14-leaf-steps",
    "Removing a leaf, be it a variable or a factor, leaves (7.6) for the smaller tree.",
    "proof of Lemma 14, Step 2",
    on="both leaves of the small tree",
)
def leaf_steps():
    point = ep.Marginals.of_joint(TREE, ramp(TREE))
    left, right, unary = point.factors

    def formula(tables):
        graph = ep.FactorGraph.from_weights(tables)
        return list(tree_formula(ep.Marginals.of(graph, factors=tables.values())).values())

    whole = tree_formula(point)
    trimmed = formula({(0, 1): left, (1, 2): right})
    yield ep.expect("without the unary factor", trimmed) == whole.values()
    rest = formula({0: point.summed(0, 1), (0, 1): right, 1: unary})
    yield ep.expect("without the first variable", rest) == ep.marginalize(whole, [1, 2]).values()


@pfister.verified(
    "rem-15",
    "Gluing also works with zeros, once states of probability 0 are dropped.",
    "Remark 15",
    on="the bush, with the variable that joins its factors fixed",
)
def zeros():
    joint = ep.joint_distribution(BUSH.given({2: 0}))
    point = ep.Marginals.of_joint(BUSH, joint)
    yield ep.expect("table of that variable", point.nodes[2]) == (1, 0)
    yield ep.expect("glued masses", map(ep.glue(point).get, joint)) == joint.values()


@pfister.proved(
    "ex-16",
    "In Example 9, reduction zeroes the eight entries of odd parity and no other.",
    "Example 16",
    by="inspecting all sixteen entries",
)
def odd_entries():
    for name, check in zip("abc", CODE.factors, strict=True):
        zeroed = [x for x in check.states() if not check.weight(x)]
        yield ep.expect(f"zeros of check {name}", zeroed) == [
            x for x in check.states() if sum(x) % 2
        ]
    vertices = ep.local_polytope(CODE).vertices
    vanishing = [not any(column) for column in zip(*vertices, strict=True)]
    yield ep.expect("coordinates that vanish on the reduced L", sum(vanishing)) == 8
