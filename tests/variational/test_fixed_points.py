import math
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly import ln, sqrt
from exactpoly.variational import curvature, intervals
from exactpoly.variational.jacobians import Chart
from tests.certificates import verified
from tests.graphs import models

SEEDS = st.integers(0, 10**6)


def sweep(graph, messages):
    """BP straight from its definition, in floats."""
    new = {edge: np.zeros(len(message)) for edge, message in messages.items()}
    for a, factor in enumerate(graph.factors):
        for x, energy in zip(factor.states(), factor.float_energies, strict=True):
            for i, s in zip(factor.scope, x, strict=True):
                rest = [(j, t) for j, t in zip(factor.scope, x, strict=True) if j != i]
                heard = (messages[b, j][t] for j, t in rest for b in graph.factors_of[j] if b != a)
                new[a, i][s] += math.exp(-energy) * math.prod(heard)
    return {edge: message / message.sum() for edge, message in new.items()}


def floats(point):
    return {edge: np.array(list(map(float, message))) for edge, message in point.messages.items()}


def spectral_radius(graph, point):
    messages, columns = floats(point), []
    for edge, message in messages.items():
        for step in 1e-7 * np.eye(len(message)):
            moved = sweep(graph, messages | {edge: message + step})
            columns.append(np.concatenate([moved[e] - messages[e] for e in messages]) / 1e-7)
    return np.abs(np.linalg.eigvals(columns)).max()


def planted(seed, contrast=30):
    shapes = [ep.pairwise(ep.complete(4), [1] * 4), ep.random_model(4, 6, seed=seed)]
    graph = [*shapes, ep.random_model(3, 4, seed=seed, states=3, arity=2)][seed % 3]
    beliefs = ep.random_beliefs(graph, seed=seed, contrast=contrast)
    return ep.plant(beliefs, seed=seed), beliefs


def test_a_rational_fixed_point():
    (point,) = ep.bethe("rational-fixed-point").fixed_points
    assert (point.kind, point.z, point.stationary) == ("rational", Fraction(3564, 5), True)
    assert [b[0] * 15 for b in point.beliefs] == [3, 9, 6, 5]
    assert ep.bethe_free_energy(point.marginals) == -point.log_z
    assert point.multipliers[2, 1] == (ln("7/3"), ln("7/4"))
    assert point.inertia == (11, 0, 0) and point.stable
    assert {r for kind in point.residuals.values() for r in kind} == {0}


def test_three_fixed_points_on_k4():
    solution = ep.bethe("k4-rational", all=True)
    assert solution.complete and solution.standing == "exact"
    assert [
        (p.beliefs[0][0] * 18, p.z, p.inertia, p.nature, p.stable) for p in solution.fixed_points
    ] == [
        (16, 140625, (10, 0, 0), "minimum", True),
        (2, 140625, (10, 0, 0), "minimum", True),
        (9, Fraction(531441, 4), (9, 1, 0), "saddle", False),
    ]


def test_algebraic_fixed_points():
    first, second, _ = ep.bethe("k4-algebraic", all=True).fixed_points
    assert (first.kind, first.z, second.z) == ("algebraic", *[Fraction(18225, 4)] * 2)
    assert first.messages[0, 0][0] / first.messages[0, 0][1] == (3 + sqrt(5)) / 2
    assert second.beliefs[0][0].minimal_polynomial == (1, -20, 20) and second.stationary
    (point,) = ep.bethe("golden-triangle").fixed_points
    assert point.z == 9 + 4 * sqrt(5) and point.beliefs[0][0] == (5 + sqrt(5)) / 10
    assert point.log_z.expression() == "ln(9 + 4*sqrt(5))"
    assert ep.bethe("golden-triangle", max_degree=1).fixed_points[0].kind == "enclosed"


def test_separate_cycles_share_one_field():
    tables = {
        (0, 1): [2, 1, 1, 1],
        (1, 0): [2, 1, 1, 1],
        (2, 3): [3, 1, 1, 1],
        (3, 2): [3, 1, 1, 1],
    }
    (point,) = ep.bethe(ep.FactorGraph.from_weights(tables)).fixed_points
    assert point.z == ((3 + sqrt(5)) / 2) ** 2 * (2 + sqrt(2)) ** 2 and point.stationary


def test_energies_are_enclosed():
    (point,) = ep.bethe("frustrated-triangle").fixed_points
    assert point.kind == "enclosed" and Fraction(1, 2) in point.beliefs[0][0] and point.stationary
    assert float(point.log_z) == pytest.approx(3 * math.log1p(1 / math.e), abs=1e-15)
    assert point.log_z.upper - point.log_z.lower < 1e-30


@settings(max_examples=70)
@given(models(factors=6))
def test_any_small_model(graph):
    solution = ep.bethe(graph, max_degree=2)
    if not solution.fixed_points:
        assert all(graph.energy(x) == math.inf for x in graph.assignments())
        assert solution.complete and verified(solution)
        return
    (point,) = solution.fixed_points
    messages = floats(point)
    assert all(np.allclose(new, messages[edge]) for edge, new in sweep(graph, messages).items())
    assert point.stationary is (None if point.on_boundary else True)
    assert "a fixed point" in verified(solution) and solution.to_dict() and str(solution)
    if point.kind == "rational":
        assert ep.bethe_free_energy(point.marginals) == -point.log_z
        assert point.inertia == ep.bethe_inertia(point.marginals)
        assert not any(ep.bethe_residuals(point.marginals))


@settings(max_examples=12)
@given(SEEDS)
def test_planted_points_are_recovered(seed):
    graph, beliefs = planted(seed)
    rng = random.Random(seed)
    near = [[float(b) * rng.uniform(0.99, 1.01) for b in row] for row in beliefs.nodes]
    (point,) = ep.bethe(graph, start={"beliefs": near}).fixed_points
    assert point.kind == "rational" and point.marginals.vector == beliefs.vector
    assert point.stable == (spectral_radius(graph, point) < 1)
    assert point.inertia == ep.bethe_inertia(point.marginals)
    with ctx.workprec(192):  # without the shortcut for stable points
        assert (
            curvature.inertia(Chart(point.network, point.logs), point.balls, None) == point.inertia
        )
    every = ep.bethe(graph, all=True, max_degree=1)
    assert every.complete and point.beliefs in [p.beliefs for p in every.fixed_points]
    # The indices of the stationary points sum to 1, so a missing one would show.
    assert sum((-1) ** p.inertia.negative for p in every.fixed_points) == 1


def test_a_planted_saddle_is_recovered():
    graph = ep.pairwise(ep.complete(4), [1] * 4)
    tables = [[Fraction(k, 20) for k in (10, 1, 1, 8)]] * 6
    model = ep.plant(ep.Marginals.of(graph, factors=tables), seed=1)
    (point,) = ep.bethe(model, start={"beliefs": ["0.54", "0.46"]}).fixed_points
    assert list(point.marginals.factors) == tables and (point.nature, point.stable) == (
        "saddle",
        False,
    )
    assert ep.bethe(model).fixed_points[0].beliefs != point.beliefs


def test_a_perturbed_point_is_not_stationary():
    for name in ("rational-fixed-point", "golden-triangle"):
        (point,) = ep.bethe(name).fixed_points
        moved = point.exact.copy()
        moved[0] = moved[0] + moved[0] / 10**50
        wrong = replace(point, exact=moved)
        assert wrong.stationary is False and any(wrong.residuals["consistency"])
    (point,) = ep.bethe("frustrated-triangle").fixed_points
    centre = point.box.centre.copy()
    centre[0] *= 1 + 2**-40
    assert replace(point, box=replace(point.box, centre=centre)).stationary is False
    assert any(ep.bethe_residuals(ep.Marginals.of(ep.as_graph("rational-fixed-point"))))


def test_oscillation_falls_back_on_other_methods():
    graph = ep.random_ising(ep.grid(5, 5), seed=1, coupling=10, field="1/10")
    solution = ep.bethe(graph)
    (point,) = solution.fixed_points
    assert (point.nature, point.stable) == ("minimum", False) and verified(solution)


def test_a_large_model_on_which_bp_does_not_contract():
    solution = ep.bethe(ep.random_ising(ep.grid(8, 8), seed=2, coupling="3/2"))
    (point,) = solution.fixed_points
    assert point.box.inverse is not None and point.stable and verified(solution)


def test_codes():
    code = ep.load_code("hamming-7-4")
    assert ep.bethe(code).fixed_points[0].z == 16
    long = ep.Code(40, (tuple(range(30)), tuple(range(10, 40))))
    noisy = ep.bethe(ep.FactorGraph.from_code(long, [3 + k % 3 for k in range(40)]))
    assert noisy.fixed_points[0].stationary and verified(noisy)
    decoded = ep.bethe(ep.FactorGraph.from_code(ep.load_code("pg-2-2"), [2, 2, 2, 2, 2, 2, -1]))
    (point,) = decoded.fixed_points
    assert point.beliefs == ((1, 0),) * 7 and point.stationary is None and verified(decoded)
    assert point.multipliers[point.network.edges[0]][1] is None


def test_completeness_is_not_claimed_without_proof():
    critical = ep.bethe(ep.pairwise(ep.complete(4), [3, 1, 1, 3]), all=True)
    assert not critical.complete and critical.standing == "incomplete"
    assert [point.inertia for point in critical.fixed_points] == [(9, 0, 1)]
    assert all(0 in r.log_ratio and r.log_ratio.upper < 0.1 for r in critical.undecided)
    assert not ep.bethe("k4-rational").complete
    cut = ep.bethe("k4-rational", all=True, max_boxes=3)
    assert not cut.complete and all(ln(2) in r.log_ratio for r in cut.undecided)
    code = ep.bethe("example9-graph", all=True)
    assert not code.complete
    assert code.fixed_points[1].beliefs[0][1].minimal_polynomial == (-1, 10, -22, 14)


def test_zeros_can_still_bound_the_messages():
    hard_core = ep.pairwise(ep.grid(2, 3), [1, 1, 1, 0], unary=[1, 2])
    assert ep.bethe(hard_core, all=True, max_degree=1).complete
    assert ep.bethe(ep.as_graph("k4-rational").given({0: 1}), all=True, max_degree=1).complete


def test_contraction_alone_settles_a_large_weak_model():
    solution = ep.bethe(ep.random_ising(ep.grid(7, 7), seed=1, coupling="1/4"), all=True)
    assert solution.complete and len(solution.fixed_points) == 1


@settings(max_examples=12)
@given(SEEDS)
def test_contraction_never_loses_a_fixed_point(seed):
    graph, beliefs = planted(seed, 200)
    (point,) = ep.bethe(graph, start=replace(beliefs, graph=graph)).fixed_points
    chart, rng = Chart(point.network, np.zeros(point.network.size)), np.random.default_rng(seed)
    contractor, messages = intervals.Contractor(chart, 40), chart.coordinates(point.logs)[:, None]
    inside = contractor.links @ messages
    # The point is at a corner of many of these boxes, where the bounds are sharp.
    gaps = 10 ** rng.uniform(-9, 0.5, 200) * rng.choice([0, 0.3, 1], (2, len(inside), 200)) + 1e-13
    lower, upper = inside - gaps[0], inside + gaps[1]
    contractor.solve(lower, upper)
    least, most = contractor.messages(lower, upper)
    assert (lower <= inside).all() and (inside <= upper).all()
    assert (least <= messages).all() and (messages <= most).all()


def test_the_tabulated_logarithm_is_within_its_bound():
    x = np.concatenate([np.linspace(-40, 40, 100_001), [-1e300, 1 / 64, 28]])
    error = np.abs(intervals.log_add(x, 0 * x) - np.logaddexp(x, 0)).max()
    assert error < intervals.TABLE_ERROR / 2


def test_annealing_approaches_the_lp_and_not_the_map_value():
    cooled = ep.anneal("frustrated-triangle", ["1/2", 4, 64])
    assert (cooled.lp, cooled.map) == (0, 1)
    for stage in cooled.stages:
        beta = float(stage.beta)
        least = -3 * math.log1p(math.exp(-beta)) / beta  # the problem is convex
        assert float(stage.value) == pytest.approx(least, abs=1e-14)
        assert stage.minimum.lower <= least <= stage.minimum.upper + Fraction(1, 10**14)
        assert -least <= stage.distance <= 2.08 / beta
    (stage,) = ep.anneal("small-tree", [2]).stages
    graph = ep.as_graph("small-tree")
    assert -ln(sum(graph.weight(x) ** 2 for x in graph.assignments())) / 2 in stage.value
    assert not ep.anneal(ep.FactorGraph.from_weights({0: [0, 0]})).stages


def test_z_can_be_zero_although_every_message_survives():
    # One factor wants exactly two ones, and the other exactly one.
    thirds = ep.WeightTable(range(3), [0, 0, 0, 1, 0, 1, 1, 0])
    graph = ep.FactorGraph([2] * 3, [thirds, ep.WeightTable(range(3), [0, 1, 1, 0, 1, 0, 0, 0])])
    solution = ep.bethe(graph)
    assert solution.complete and not solution.fixed_points and verified(solution)
