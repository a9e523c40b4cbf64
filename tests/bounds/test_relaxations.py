"""The engine's inputs against closed forms, other solvers and their own definitions."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from tests.certificates import verified

# The triangle's table, TRW with weights 2/3, and log-det. For tables (w, 1, 1, w) both have closed
# forms; the values for (2, 1, 1, 1) are numerical, to 50 digits.
TRIANGLES = [
    ([4, 1, 1, 4], "5.08759633523238407500", "5.86384327427727490200"),
    ([1, 4, 4, 1], "5.08759633523238407500", "5.35755090425809232161"),
    ([1, 64, 64, 1], "13.1736988709014843778", "11.5916906547297046718"),
    ([2, 1, 1, 1], "2.90290160960922647679", "3.52567119150687507964"),
]
CORNERS_FIRST = [0, 2, 6, 8, 1, 3, 5, 7, 4]
SETS = {1: [0, 2], 3: [0, 6], 5: [2, 8], 7: [6, 8], 4: [1, 3, 5, 7]}


@pytest.mark.parametrize(("table", "trw", "log_det"), TRIANGLES)
def test_triangles_to_twelve_digits(table, trw, log_det):
    model = ep.pairwise(ep.cycle(3), table)
    found = [ep.trw(model), ep.log_det(model), ep.log_det(model, local=True)]
    for bound, value in zip(found, (trw, log_det, log_det), strict=True):
        assert Fraction(value) in bound.optimum
        assert bound.optimum.upper - bound.optimum.lower < 1e-12
        assert "reaches" in verified(bound)


def test_the_first_triangle_exactly():
    found = ep.trw(ep.pairwise(ep.cycle(3), [4, 1, 1, 4]))
    assert ep.ln(162) in found.optimum and found.weights == [Fraction(2, 3)] * 3
    assert found.pseudomarginals.factors[0].floats() == pytest.approx(np.array([8, 1, 1, 8]) / 18)


def reweighted_bp(model, factor_counts, variable_counts):
    """Node beliefs at a fixed point of damped reweighted BP."""
    edges = [(a, v) for a, f in enumerate(model.factors) for v in f.scope]
    sent = {(a, v): np.zeros(model.sizes[v]) for a, v in edges}
    for _ in range(400):
        beliefs = []
        for v, around in enumerate(model.factors_of):
            total = float(variable_counts[v] + sum(factor_counts[a] for a in around))
            logs = sum(float(factor_counts[a]) * sent[a, v] for a in around) / total
            beliefs.append(logs - np.logaddexp.reduce(logs))
        for a, v in edges:
            factor = model.factors[a]
            logs = -factor.float_energies.reshape(factor.shape) / float(factor_counts[a])
            others = [k for k, u in enumerate(factor.scope) if u != v]
            for k in others:
                cavity = beliefs[factor.scope[k]] - sent[a, factor.scope[k]]
                logs = np.moveaxis(np.moveaxis(logs, k, -1) + cavity, -1, k)
            new = np.log(np.exp(logs).sum(axis=tuple(others)))
            sent[a, v] = (sent[a, v] + new - new.max()) / 2
    return np.exp(np.concatenate(beliefs))


def test_optimisers_are_fixed_points_of_reweighted_bp():
    model = ep.as_graph("rational-fixed-point")
    found = ep.trw(model)
    counts = [1 - sum(found.weights[a] for a in around) for around in model.factors_of]
    expected = reweighted_bp(model, found.weights, counts)
    assert np.concatenate(found.beliefs) == pytest.approx(expected, abs=1e-6)
    counts, found = ep.bethe_convexity(model).variable_counts, ep.convex_bethe(model)
    expected = reweighted_bp(model, [1] * 4, counts)
    assert np.concatenate(found.beliefs) == pytest.approx(expected, abs=1e-6)
    value = -ep.bethe_free_energy(found.pseudomarginals, variable_counts=counts)
    assert value in found.optimum


def test_a_convex_bethe_problem_gives_no_bound():
    found = ep.convex_bethe(ep.pairwise(ep.cycle(3), [2, 1, 1, 2]))
    assert ep.ln(27) in found.optimum and found.value < ep.ln(28)
    assert found.side is None and found.certificate() is None


@given(st.lists(st.integers(0, 12), min_size=7, max_size=7))
def test_edge_weights_are_accepted_exactly_when_no_subgraph_is_overfull(twelfths):
    pairs = [*ep.complete(4).edges, (0, 1)]
    model, weights = ep.pairwise(pairs, [2, 1, 1, 3]), [Fraction(k, 14) for k in twelfths]
    valid = all(
        sum(w for w, pair in zip(weights, pairs, strict=True) if set(pair) <= set(part))
        < size - 0.99
        for size in (2, 3, 4)
        for part in combinations(range(4), size)
    )
    if valid:
        found = ep.trw(model, weights, iterations=0)
        assert found.weights == weights and verified(found)
    else:
        with pytest.raises(ep.InputError, match="add up to more than"):
            ep.trw(model, weights)


def test_weights_and_forests_of_larger_factors():
    weighted = ep.trw("rational-fixed-point", ["1/2", "1/2", "1/2", 1])
    mixed = ep.trw("rational-fixed-point", forests=[("1/2", [0, 2, 3]), ("1/2", [1, 3])])
    assert weighted.weights == mixed.weights and abs(weighted.value - mixed.value) < 1e-12
    for forests in ([(1, [0, 1])], [("1/2", [0])], [(2, [0]), (-1, [])], [(1, [9])]):
        with pytest.raises(ep.InputError):
            ep.trw("rational-fixed-point", forests=forests)


def test_optimised_weights_beat_every_point_of_a_mesh():
    model = ep.ising(ep.cycle(3), [2, -1, "1/2"], ["1/3", 0, 0])
    tuned = ep.trw(model, optimize=True)
    mesh = [(i, j, 4 - i - j) for i in range(5) for j in range(5 - i)]
    values = [ep.trw(model, [1 - Fraction(k, 4) for k in point]).value for point in mesh]
    assert tuned.value <= min(values) + Fraction(1, 10**7) and verified(tuned)


def test_the_grid_of_the_lecture():
    model = ep.as_graph("grid-3x3")
    joint = [model.weight(x) / 70146 for x in model.assignments()]
    terms = (ep.conditional_entropy(model, joint, v, SETS.get(v, ())) for v in CORNERS_FIRST)
    assert float(ep.LogSum.sum(terms)) == pytest.approx(5.481778759864446, abs=1e-14)
    found = ep.entropy_decomposition(model, CORNERS_FIRST, SETS)
    assert found.optimum.upper - found.optimum.lower < 1e-12 and verified(found)
    # The true marginals are feasible, and gain the slack of the entropy bound.
    assert ep.ln(70146) + Fraction("0.0777935") < found.value < ep.trw(model).value + 1
    assert {(0, 1, 2), (0, 2), (1, 3, 4, 5, 7), (1, 3, 5, 7)} <= found.clusters.keys()


def test_the_whole_chain_rule_is_exact():
    found = ep.entropy_decomposition("rational-fixed-point", None, {v: range(v) for v in range(4)})
    assert ep.ln(606) in found.optimum


def test_clusters_agree_wherever_they_meet():
    found = ep.entropy_decomposition("ising-complete-6", entries=16)

    def marginal(scope, part):
        table = np.array(list(found.clusters[scope]), object).reshape([2] * len(scope))
        return table.sum(axis=tuple(k for k, v in enumerate(scope) if v not in part))

    for one, other in combinations(found.clusters, 2):
        assert np.all(marginal(one, other) == marginal(other, one))
    assert found.optimum.upper - found.optimum.lower < 1e-9


def test_trw_is_one_input_of_the_engine():
    paths = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    orders = [("1/3", [(a, ()), (b, a), (c, b)]) for a, b, c in paths]
    value = Fraction(TRIANGLES[3][1])
    mixed = ep.mixed_decomposition("golden-triangle", orders)
    assert value in mixed.optimum and verified(mixed)
    terms = [(share, *step) for share, steps in orders for step in steps]
    estimate = ep.concave_relaxation("golden-triangle", terms)
    assert value in estimate.optimum and estimate.side is None


def test_without_entropy_the_engine_solves_the_local_lp():
    assert 0 in ep.concave_relaxation("frustrated-triangle", []).optimum


@pytest.mark.parametrize(
    ("order", "sets"), [([0, 1], {}), ([0, 1, 1], {}), (None, {0: [1]}), (None, {1: [1]})]
)
def test_bad_orders_are_refused(order, sets):
    with pytest.raises(ep.InputError):
        ep.entropy_decomposition("golden-triangle", order, sets)


def test_log_det_of_one_bit():
    free = ep.log_det(ep.FactorGraph([2]))
    assert float(free.value) == pytest.approx(math.log(2 * math.pi * math.e / 3) / 2, abs=1e-13)
    leaning = ep.log_det(ep.FactorGraph.from_weights({0: [1, 2]}))
    assert float(leaning.moments[0][1]) == pytest.approx(0.702598, abs=1e-6)


def test_the_local_polytope_can_tighten_log_det():
    alone, local = (ep.log_det("ising-complete-6", local=flag) for flag in (False, True))
    assert local.value < alone.optimum.lower and ep.semidefinite(local.moments)
    with pytest.raises(ep.InputError, match="binary"):
        ep.log_det("potts-3-cycle-3")


def test_mean_field_at_given_parameters():
    exact = ep.infer("small-tree").marginals
    forest = dict(enumerate(exact.factors[:2]))
    assert ep.mean_field_at("small-tree", exact.nodes, forest).value == ep.ln(37)
    assert ep.mean_field_at("small-tree", [[1, 0], [0, 1], [0, 1]]).value == ep.ln(12)
    assert ep.mean_field_at("example9-graph").value == -math.inf
    with pytest.raises(ep.InputError, match="twice"):
        ep.mean_field_at("golden-triangle", forest={0: ["1/4"] * 4, 1: ["1/4"] * 4})


def test_mean_field_reaches_the_best_of_a_mesh_and_structure_helps():
    model = ep.pairwise(ep.cycle(3), [9, 1, 1, 8])
    mesh = (
        ep.mean_field_at(model, [[Fraction(k, 200), 1 - Fraction(k, 200)]] * 3) for k in range(201)
    )
    naive = ep.mean_field(model).value
    assert max(point.value for point in mesh) <= naive < ep.mean_field(model, structured=True).value


def test_the_compiled_factorisation_gives_the_same_bracket(monkeypatch):
    expected = ep.entropy_decomposition("potts-3-4x4", entries=27).optimum
    monkeypatch.setattr("exactpoly.bounds.newton.COMPILED_FROM", 0)
    found = ep.entropy_decomposition("potts-3-4x4", entries=27).optimum
    assert expected.upper - 1e-9 < found.lower <= found.upper < expected.lower + 1e-9
