"""Section 7.1: weights and energies."""

from lectures import TREE, pfister

import exactpoly as ep


@pfister.verified(
    "energy-form",
    "Local energies add up to minus the log weight, so the heaviest assignment has least energy.",
    "Section 7.1",
    on="all assignments of the small tree",
)
def energy_form():
    weights = [TREE.weight(x) for x in TREE.assignments()]
    exact = ep.infer(TREE)
    errors = {TREE.energy(x) + ep.ln(TREE.weight(x)) for x in TREE.assignments()}
    yield ep.expect("energy plus log weight", errors).each == 0
    yield ep.expect("Z", exact.z) == sum(weights)
    yield ep.expect("least energy", exact.energy) == -ep.ln(max(weights))


@pfister.verified(
    "max-sat",
    "If each satisfied clause doubles the weight, its binary logarithm counts those clauses.",
    "Section 7.1",
    on="the clauses (x or y), (not x or y) and (x)",
)
def max_sat():
    model = ep.FactorGraph.from_weights(
        [((0, 1), [1, 2, 2, 2]), ((0, 1), [2, 2, 1, 2]), (0, [1, 2])]
    )
    satisfied = [(x or y) + (not x or y) + x for x, y in model.assignments()]
    yield ep.expect("weights", map(model.weight, model.assignments())) == [2**s for s in satisfied]
