"""Section 7.4: the local polytope L, and its projection to the variables."""

from fractions import Fraction
from itertools import product
from math import inf

from lectures import (
    CODE,
    EVEN_WORDS,
    FRUSTRATED,
    GLASS,
    NAME,
    NO_TWO_ONES,
    SHAPES,
    corners,
    least_energy,
    minimise_energy,
    pfister,
)

import exactpoly as ep

CHECK = ep.FactorGraph([2] * 3, [ep.Parity([0, 1, 2])])


def channel(*likelihoods):
    """A model whose weight is the probability of the observation, given the word."""
    return ep.FactorGraph.from_weights(list(enumerate(likelihoods)))


NOISE = channel(["1/4", "3/4"], ["1/3", "2/3"], ["3/5", "2/5"])


@pfister.verified(
    "def-7",
    "The locally consistent tables form a polytope.",
    "Definition 7",
    on="the frustrated triangle and Example 9",
)
def local_polytope():
    for model, count in ((FRUSTRATED, 12), (CODE, 36)):
        listing = ep.vertices(ep.local_polytope(model, reduced=False))
        consistent = [v for v in listing.vertices if ep.Marginals.of_vector(model, v).is_consistent]
        yield listing.certificate()
        unbounded = len(listing.rays) + len(listing.lines)
        yield ep.expect(f"{NAME[model]}: rays and lines", unbounded) == 0
        counts = [len(listing.vertices), len(consistent)]
        yield ep.expect(f"{NAME[model]}: vertices, and consistent ones", counts).each == count


@pfister.verified(
    "m-subset-l",
    "True marginals are locally consistent.",
    "Section 7.4",
    on="the frustrated triangle, Example 9 and the spin glass",
)
def inclusion():
    for model in (FRUSTRATED, CODE, GLASS):
        local = ep.local_polytope(model, reduced=False)
        marginal = ep.marginal_polytope(model, reduced=False)
        yield ep.expect(f"{NAME[model]}: M, against L", marginal) <= local


@pfister.verified(
    "l-integral-points",
    "A point of L has integer entries just when it encodes an assignment.",
    "Section 7.4",
    on="cycles of length 3 to 5, and K4",
)
def integral_points():
    """L lies in a unit cube, so its integral points are vertices."""
    for name, model in SHAPES.items():
        integral = {vertex for vertex in ep.local_polytope(model).vertices if vertex.integral}
        counts = len(integral), len(integral & set(corners(model)))
        yield (ep.expect(f"{name}: integral points, and assignments", counts).each == 2**model.n)


@pfister.verified(
    "eq-7.4",
    "The local LP never exceeds the least energy.",
    "(7.4); Definition 13",
    on="the frustrated triangle and the spin glass",
)
def lower_bound():
    for model in (FRUSTRATED, GLASS):
        lp = ep.local_lp(model)
        yield lp.certificate()
        direct = minimise_energy(model, ep.local_polytope(model)).value
        yield ep.expect(f"{NAME[model]}: local LP", lp.value) == direct
        yield ep.expect(f"{NAME[model]}: local LP, against MAP", lp.value) <= least_energy(model)


@pfister.verified(
    "local-lp-size",
    "When factors have bounded degree, the local LP grows only linearly with the graph.",
    "after (7.4)",
    on="binary cycles of length 4, 8, 16 and 32",
)
def size():
    lengths = (4, 8, 16, 32)
    sizes = [ep.local_polytope(ep.ising(ep.cycle(n))).ambient_dimension for n in lengths]
    yield ep.expect("coordinates", sizes) == [2 * n + 4 * n for n in lengths]


@pfister.verified(
    "reduced-local",
    "The local LP has the same value over L and over its reduced form.",
    "after (7.4)",
    on="Example 9 with LLRs (-1, -1, -1)",
)
def reduced_local():
    model = ep.FactorGraph.from_code(ep.as_code("example9"), [-1, -1, -1])
    for reduced in (False, True):
        vertices = ep.local_polytope(model, reduced=reduced).vertices
        value = min(ep.Marginals.of_vector(model, vertex).energy() for vertex in vertices)
        yield ep.expect("reduced L" if reduced else "L", value) == ep.local_lp(model).value


@pfister.verified(
    "sec-7.4.1-map-ml",
    "Among equally likely valid words, the most probable one is that of greatest likelihood.",
    "Section 7.4.1",
    on="a parity check on three bits, seen through three different channels",
)
def map_is_ml():
    posterior = CHECK.with_factors(*NOISE.factors)
    yield ep.expect("MAP word", ep.infer(posterior).assignment) == max(EVEN_WORDS, key=NOISE.weight)


@pfister.verified(
    "sec-7.4.1-projection",
    "A cost on the variables alone may be minimised before or after projecting.",
    "Section 7.4.1",
    on="both reduced polytopes of Example 9, with cost -1 on each 1",
)
def projection():
    for name, polytope in (("M", ep.marginal_polytope), ("L", ep.local_polytope)):
        before = ep.optimize(polytope(CODE), minimize=[0, -1] * 3 + [0] * 16)
        after = ep.optimize(polytope(CODE, projected=True), minimize=[-1] * 3)
        yield ep.expect(f"optimum over {name}, projected", before.point[1:6:2]) == after.point


@pfister.verified(
    "sec-7.4.2-cube",
    "For bits, the reduced M projects onto the convex hull of the valid words.",
    "Section 7.4.2",
    on="Example 9, and a triangle whose edges forbid the pair 11",
)
def cube():
    for model in (CODE, NO_TWO_ONES):
        words = [x for x in model.assignments() if model.weight(x)]
        vertices = ep.marginal_polytope(model, projected=True).vertices
        yield ep.expect(f"{NAME[model]}: vertices", vertices).same_set(words)


@pfister.needs_hypothesis(
    "lem-8-llr",
    "Up to a constant, the log-likelihood of a word is minus the sum of the LLRs of its 1s.",
    "Lemma 8",
    hypothesis="Each observed symbol has positive probability under both inputs.",
)
def llr():
    """On an erasure channel, a received 1 makes both the constant and the LLR infinite."""
    constant = -channel([0, "1/2"]).energy([0])
    yield ep.refute("the constant is finite, on an erasure channel", constant > -inf).is_true()
    llrs = [ep.ln(Fraction(*factor.weights)) for factor in NOISE.factors]
    words = list(product([0, 1], repeat=3))
    constants = {ep.ln(NOISE.weight(x)) + ep.LogSum.combination(x, llrs) for x in words}
    yield ep.expect("the constant, over all words", constants).each == ep.ln("1/20")


@pfister.false_as_printed(
    "lem-8-polytope",
    "The most likely codeword minimises the LLR cost over the projection of M.",
    "Lemma 8",
    correction="Project the reduced M, as Section 7.4.1 does.",
)
def ml_polytope():
    """Only a prime is missing, and it may have been lost in transcription."""
    repetition, llrs = ep.FactorGraph([2, 2], [ep.Parity([0, 1])]), ep.vector([-1, 2])
    best = min(ep.valid_assignments(repetition), key=lambda x: llrs @ ep.vector(x))
    for state, reduced in ((ep.refute, False), (ep.expect, True)):
        polytope = ep.marginal_polytope(repetition, reduced=reduced, projected=True)
        label = f"optimum over {'the reduced ' * reduced}M, for the code 00, 11 and LLRs (-1, 2)"
        yield state(label, ep.optimize(polytope, minimize=llrs).point) == best
