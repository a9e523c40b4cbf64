"""Free energies, and BP in rationals."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly import ln

SEEDS = st.integers(0, 10**6)


def joint(graph):
    weights = [graph.weight(x) for x in graph.assignments()]
    return sum(weights), weights


def test_entropy_and_divergence():
    assert ep.entropy(["1/3"] * 3) == ln(3)
    assert ep.kl_divergence([1, 0], [0, 1]) == math.inf
    assert ep.kl_divergence([0, 1], ["1/2", "1/2"]) == ln(2)
    for bad in ([], ["1/2"], [2, -1]):
        with pytest.raises(ep.InputError):
            ep.entropy(bad)


@settings(max_examples=15)
@given(SEEDS)
def test_gibbs_free_energy_is_divergence_minus_log_z(seed):
    graph = ep.random_model(3, 4, seed=seed)
    (z, weights), (total, masses) = joint(graph), joint(ep.random_model(3, 2, seed=seed + 1))
    other = [mass / total for mass in masses]
    divergence = ep.kl_divergence(other, [w / z for w in weights])
    assert ep.gibbs_free_energy(graph, other) == divergence - ln(z)
    squares = sum(w * w for w in weights)
    assert (
        ep.gibbs_free_energy(graph, [w * w / squares for w in weights], beta=2) == -ln(squares) / 2
    )


def test_counting_numbers_and_temperature():
    graph = ep.pairwise(ep.cycle(3), [4, 1, 1, 4])
    point = ep.Marginals.of(graph, factors=[["8/18", "1/18", "1/18", "8/18"]] * 3)
    assert ep.bethe_free_energy(point, factor_counts="2/3") == -ln(162)  # 2 (1 + 4^(3/2))^2
    assert ep.bethe_entropy(point, factor_counts=0, variable_counts=[1, 0, 2]) == ln(8)
    assert ep.bethe_free_energy(point, beta=math.inf) == point.energy()
    outside = ep.Marginals.of(graph, nodes=[[1, 0]] * 3, factors=point.factors)
    with pytest.raises(ep.InputError, match="local polytope"):
        ep.bethe_entropy(outside)
    assert ep.bethe_entropy(outside, anywhere=True) == 3 * ep.entropy(point.factors[0])


@settings(max_examples=30)
@given(SEEDS, st.sampled_from(["forest", "parallel", "sequential"]))
def test_forests_are_exact(seed, schedule):
    graph = ep.random_model(5, 6, seed=seed, states=3, zeros=0.15, forest=True)
    z, weights = joint(graph)
    run = ep.belief_propagation(graph, schedule=schedule)
    if not z:
        assert run.outcome == "vanished" or None in run.beliefs
        assert run.z is None and not ep.bethe(graph).fixed_points
        return
    truth = ep.Marginals.of_joint(graph, [w / z for w in weights])
    assert (run.outcome, run.z, run.beliefs) == ("fixed-point", z, truth.nodes)
    (point,) = ep.bethe(graph).fixed_points
    assert point.marginals == truth and point.stationary
    assert ep.bethe_free_energy(truth) == -ln(z) == -point.log_z


@pytest.mark.parametrize("schedule", ["forest", "parallel"])
def test_long_rules_need_no_table(schedule):
    rules = [
        ep.Parity(range(5), 1),
        ep.Clause(range(4, 9), [0, 1, 0, 0, 1]),
        ep.WeightTable([], [3]),
    ]
    graph = ep.FactorGraph([2] * 9, rules + [ep.WeightTable([i], [i + 2, 1]) for i in range(9)])
    z, weights = joint(graph)
    run = ep.belief_propagation(graph, schedule=schedule)
    assert (run.z, run.beliefs) == (z, ep.Marginals.of_joint(graph, [w / z for w in weights]).nodes)
    assert ep.belief_propagation(ep.FactorGraph([2] * 80, [ep.Parity(range(80))])).z == 2**79


def test_cycles_are_found():
    run = ep.belief_propagation("oscillating-triangle", absorb_unary=True)
    assert (run.outcome, run.period) == ("cycle", 3)
    assert [run.beliefs_at(k)[0][0] * 6 for k in range(3)] == [4, 3, 2]
    graph = ep.pairwise(ep.complete(4), [2, 7, 7, 2])
    assert ep.belief_propagation(graph, start=[2, 1]).period == 2
    damped = ep.belief_propagation(graph, start=[2, 1], damping="1/2")
    assert (damped.outcome, damped.sweeps, damped.z) == ("fixed-point", 1, Fraction(531441, 4))
    calm = ep.belief_propagation(graph, start=[2, 1], schedule="sequential")
    assert calm.outcome == "digit-limit" and calm.messages_at(1)[5, 3] != (
        Fraction(1, 3),
        Fraction(2, 3),
    )


def test_limits_and_vanishing_are_outcomes():
    assert ep.belief_propagation("golden-triangle", sweeps=5).standing == "incomplete"
    assert ep.belief_propagation("golden-triangle", time_limit=0).outcome == "time-limit"
    graph = ep.FactorGraph.from_weights([(0, [1, 0]), ((0, 1), [0, 0, 1, 1])])
    run = ep.belief_propagation(graph, schedule="parallel")
    assert run.outcome == "vanished" and "factor 1 to x1" in run.reason


@pytest.mark.parametrize(
    "options",
    [
        {"damping": 1},
        {"damping": 0.5},
        {"schedule": "forest"},
        {"schedule": "random"},
        {"start": [1, 2, 3]},
        {"start": [0, 0]},
        {"start": [[1, 1]] * 5},
        {"start": {"beliefs": [1, 2]}},
        {"start": {(9, 9): [1, 2]}},
        {"start": 3},
    ],
)
def test_bad_options(options):
    with pytest.raises(ep.InputError):
        ep.belief_propagation("golden-triangle", **options)
