"""LP relaxations and max-product. The slides maximise scores, and energies are minus those."""

from itertools import product

from lectures import (
    FRUSTRATED,
    GLASS,
    NAME,
    TREES,
    least_energy,
    minimise_energy,
    seeger,
)

import exactpoly as ep

SLIDE = "slides on LP relaxations"


@seeger.verified(
    "map-as-lp",
    "The mode needs no Z: it solves the variational problem over M with the entropy left out.",
    SLIDE,
    on="the frustrated triangle and the spin glass",
)
def map_as_lp():
    for model in (FRUSTRATED, GLASS):
        found = ep.gap(model)
        yield found.certificate()
        value = minimise_energy(model, ep.marginal_polytope(model)).value
        yield ep.expect(f"{NAME[model]}: LP over M", value) == found.map


@seeger.needs_hypothesis(
    "lp-tractable",
    "The LP over L is always of manageable size.",
    SLIDE,
    hypothesis="The cliques have bounded size, or their tables count as input.",
)
def tractable():
    """The slides may take this for granted. The yardstick here is n³ entries for n bits."""
    n = 40
    yield ep.refute("entries for one clause on 40 bits", ep.Clause(range(n), [1] * n).size) <= n**3
    pairs = ep.ising(ep.complete(n))
    yield ep.expect("entries for all pairs of 40 bits", len(ep.Marginals.of(pairs).vector)) <= n**3


@seeger.proved(
    "fractional-vertices",
    "L can have vertices that M lacks, and the LP can end on one.",
    SLIDE,
    by="an example: the frustrated triangle",
)
def fractional():
    extra, found = ep.compare_polytopes(FRUSTRATED).fractional_vertices, ep.gap(FRUSTRATED)
    yield found
    yield ep.expect("further vertices", len(extra)) == 4
    among = found.relaxation.marginals.vector in extra
    yield ep.expect("the optimum is among them", among).is_true()
    yield ep.expect("LP value, against MAP", found.lp) < found.map


@seeger.verified(
    "max-product-tree",
    "On a tree, max-product finds the optimum of the LP, and its messages solve the dual.",
    SLIDE,
    on="the small tree and the bush",
)
def on_trees():
    for tree in TREES:
        run = ep.max_product(tree)
        yield run.certificate()
        values = (run.energy, run.bound, run.lp)
        yield ep.expect(f"{NAME[tree]}: decoded, dual and LP", values).each == least_energy(tree)


@seeger.proved(
    "max-product-loopy",
    "With cycles, max-product can settle, free of ties, on an answer that does not solve the LP.",
    SLIDE,
    by="an example on K4",
)
def with_cycles():
    rewards = zip(ep.complete(4).edges, (1, 4, 3, 2, 2, 2), strict=True)
    fields = {i: [0, -score] for i, score in enumerate((-6, 1, 2, 2))}
    run = ep.max_product(
        ep.FactorGraph.from_energies({e: [-r, 0, 0, -r] for e, r in rewards} | fields)
    )
    yield run
    yield ep.expect("status and tied variables", (run.status, len(run.ties))) == ("fixed point", 0)
    optimum = run.relaxation.assignment
    yield ep.expect("decoded, against the LP's optimum", run.assignment) != optimum
    yield ep.expect("its energy, against the LP", run.energy) > run.lp


@seeger.needs_hypothesis(
    "reweighted-max-product",
    "With suitable weights, max-product solves the LP.",
    f"{SLIDE}; summary",
    hypothesis="More is assumed, such as binary variables and pairwise factors.",
)
def reweighted():
    """The slide does ask for care. Here three bits share two factors, one asking for a single 1
    and the other for two. All min-marginals are 0, so no weights move the zero messages."""
    words = list(product([0, 1], repeat=3))
    stuck = ep.FactorGraph.from_energies(
        [((0, 1, 2), [int(sum(x) != k) for x in words]) for k in (1, 2)]
    )
    run = ep.max_product(stuck, reweighted=True)
    yield run.certificate()
    yield ep.expect("status", run.status) == "converged"
    yield ep.refute("bound reached, against the LP", run.bound) == run.lp
    for model in (FRUSTRATED, GLASS):
        run = ep.max_product(model, reweighted=True)
        shortfall = ep.enclose(run.lp - run.bound, 6)
        yield ep.expect(f"{NAME[model]}: shortfall", shortfall).about("0.00000")


seeger.not_checkable(
    "lp-practice",
    "Hard problems are often attacked with this LP, at times fastest by reweighted max-product.",
    SLIDE,
    reason="It is a remark on practice.",
)
