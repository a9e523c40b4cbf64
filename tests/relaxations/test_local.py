import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import exactpoly as ep
from exactpoly.models import builders
from exactpoly.relaxations import energies, logduals, program
from exactpoly.relaxations.program import LocalProgram
from tests.certificates import verified
from tests.graphs import models
from tests.relaxations.references import mixed_model, seeds, textbook_lp, with_weights

HALF = Fraction(1, 2)


@given(models() | seeds.map(mixed_model))
def test_agrees_with_the_textbook_lp(graph):
    lp = ep.local_lp(graph)
    assert lp.value == textbook_lp(graph)
    verified(lp)
    if lp.feasible:
        assert lp.marginals.is_consistent and lp.marginals.energy() == lp.value


@settings(max_examples=20)
@given(seeds.map(mixed_model))
def test_sparse_logarithmic_duals_agree_too(graph):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(program, "_SPARSE_FROM", 0)
        lp = ep.local_lp(graph)
    assert lp.value == textbook_lp(graph)
    verified(lp)


@pytest.mark.parametrize("digits", [None, 1, 6])
@pytest.mark.parametrize("name", ["ising-10x10", "potts-3-6x6"])
def test_grids_need_no_slow_path(name, digits, monkeypatch):
    graph = ep.load_model(name).given({3: 1, 4: 0})
    if digits:
        graph = with_weights(ep.load_model(name), digits).given({3: 1, 4: 0})
        monkeypatch.setattr(program, "solve_from", None)
    monkeypatch.setattr("exactpoly.lp.solver.refined_hint", None)
    assert "has the value" in verified(ep.local_lp(graph))


def test_a_tie_break_far_below_floats_is_respected():
    huge = 10**60
    for winner in (0, 1):
        graph = builders.pairwise(builders.grid(9, 9), [2, 1, 1, 2])
        graph = graph.with_factors(ep.WeightTable([0], [huge + 1 - winner, huge + winner]))
        assert ep.local_lp(graph).assignment == (winner,) * 81


def test_a_wrong_basis_is_not_confirmed():
    right = LocalProgram(with_weights(ep.load_model("ising-4x4-seed-1"), 3))
    wrong = LocalProgram(with_weights(ep.load_model("ising-4x4-seed-2"), 3))
    for source in (right, wrong):
        basis = program.Basis(right.linear, source._hinted()[1])
        confirmed = logduals.optimal_costs(basis, right.energies, right.embedding.matrix)
        assert (confirmed is not None) == (source is right)


def test_float_logarithms_keep_their_promise():
    numbers = [1, 2, 3, 1023, 2**53 + 1, 2**62 - 1, 3**200, 10**5000 - 1]
    for n, log in zip(numbers, energies._logarithms(np.array(numbers, object)), strict=True):
        assert abs(ep.ln(n) - Fraction(log)) <= Fraction(max(log, 1)) / 2**47


def test_example_9_with_logarithmic_llrs():
    graph = ep.load_model("example9").with_factors(*(ep.WeightTable([v], [1, 3]) for v in range(3)))
    lp = ep.local_lp(graph)
    assert lp.value == -2 * ep.ln(3) and lp.nodes[0] == [Fraction(1, 3), Fraction(2, 3)]


def test_wide_rules_are_never_expanded():
    n = 60
    costs = [ep.EnergyTable([v], [0, v + 1]) for v in range(n)]
    for rule, value in ((ep.Parity(range(n), 1), 1), (ep.Clause(range(n), [1] * n, HALF), HALF)):
        lp = ep.local_lp(ep.FactorGraph([2] * n, [rule, *costs]))
        assert lp.value == value and verified(lp)
    costs = [ep.EnergyTable([v], [v * s for s in range(20)], 20) for v in range(20)]
    lp = ep.local_lp(ep.FactorGraph([20] * 20, [ep.AllDifferent(range(20)), *costs]))
    assert lp.assignment == tuple(reversed(range(20))) and verified(lp)


def test_pigeons_make_the_lp_infeasible():
    lp = ep.local_lp(ep.FactorGraph([12] * 13, [ep.AllDifferent(range(13), 12)]))
    assert lp.value == math.inf and "Z = 0" in verified(lp)
    with pytest.raises(ep.InputError):
        _ = lp.marginals


@pytest.mark.parametrize("scale", [Fraction(1, 10**400), 10**400])
def test_energies_beyond_floats(scale):
    graph = builders.ising(builders.complete(4), [-scale] * 6, [scale, 0, 0, 0])
    assert ep.local_lp(graph).value == -6 * scale
    assert ep.gap(graph).map == -3 * scale
    assert ep.max_product(graph, reweighted=True).bound <= -6 * scale
