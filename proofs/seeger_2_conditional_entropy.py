"""Conditional entropy decomposition. The grid's nodes are numbered row by row, from 1."""

from functools import cache

from lectures import conditional_curvature, seeger

import exactpoly as ep

SLIDE = "Conditional Entropy Decomposition"
GRID = ep.as_graph("grid-3x3")
ORDER = "137924685"
KEPT = {"2": "13", "4": "17", "6": "39", "8": "79", "5": "2468"}


def nodes(digits):
    return [int(digit) - 1 for digit in digits]


@cache
def joint():
    return ep.joint_distribution(GRID)


@cache
def entropy(new, given=""):
    return ep.conditional_entropy(GRID, joint(), nodes(new), nodes(given))


def exact_terms():
    return [entropy(node, ORDER[:k]) for k, node in enumerate(ORDER)]


def relaxed_terms():
    return [entropy(node, KEPT.get(node, "")) for node in ORDER]


@seeger.verified(
    "chain-rule",
    "Revealing the variables one by one splits the entropy into conditional entropies.",
    SLIDE,
    on="the 3 by 3 grid, in the order of the slide",
)
def chain_rule():
    excess = sum(exact_terms()) - ep.entropy(joint().values())
    yield ep.expect("their sum less the entropy", excess) == 0


@seeger.verified(
    "drop-conditioning",
    "Forgetting some of what is given can only raise a conditional entropy.",
    SLIDE,
    on="the nine terms of the grid",
)
def dropping():
    rises = [
        (relaxed - exact).sign()
        for relaxed, exact in zip(relaxed_terms(), exact_terms(), strict=True)
    ]
    yield ep.expect("signs of the changes", rises) == [0, 1, 1, 1, 1, 1, 1, 1, 0]


@seeger.proved(
    "conditional-entropy-concave",
    "The entropy of a bit given other variables is concave in their joint table.",
    SLIDE,
    by="the second derivative of each state's term, symbolically",
)
def concave():
    """The slide does not restrict itself to bits. Concavity is not strict: (u, v) = (p, q)
    gives 0."""
    yield ep.expect("minus the second derivative", conditional_curvature()) >= 0


@seeger.verified(
    "grid-bound",
    "Taking the corners alone, each side given its corners and the centre given the "
    "sides overstates the grid's entropy.",
    SLIDE,
    on="the 3 by 3 grid, for the entropy and for the resulting bound on ln Z",
)
def grid_bound():
    given = {nodes(node)[0]: nodes(others) for node, others in KEPT.items()}
    bound = ep.entropy_decomposition(GRID, nodes(ORDER), given)
    yield bound.certificate()
    yield ep.expect("bound on the entropy", ep.enclose(sum(relaxed_terms()))) > entropy(ORDER)
    yield ep.expect("bound on ln Z", ep.enclose(bound.optimum)) > ep.infer(GRID).log_z


@seeger.proved(
    "grid-index-set",
    "The slide's clusters contain every edge of the grid and every term of the bound.",
    SLIDE,
    by="inspecting the twelve edges and the nine terms",
)
def index_set():
    clusters = [set(nodes(cluster)) for cluster in ("213", "417", "639", "879", "52468")]

    def covered(scopes):
        return sum(any(set(scope) <= cluster for cluster in clusters) for scope in scopes)

    yield ep.expect("edges covered", covered(factor.scope for factor in GRID.factors)) == 12
    yield ep.expect("terms covered", covered(nodes(i + KEPT.get(i, "")) for i in ORDER)) == 9


seeger.not_checkable(
    "relaxation-unavoidable",
    "Beyond trees, one generally has to relax.",
    SLIDE,
    reason="It concerns cost: large enough clusters make any model exact.",
)
