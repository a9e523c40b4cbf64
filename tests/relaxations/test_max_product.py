from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.models import builders
from tests.certificates import verified
from tests.graphs import models
from tests.relaxations.references import least_energy, mixed_model, seeds


@settings(max_examples=40)
@given(models() | seeds.map(mixed_model), st.booleans())
def test_the_bound_never_exceeds_the_lp(graph, reweighted):
    run = ep.max_product(graph, reweighted=reweighted, sweeps=8)
    assert run.bound <= run.lp and run.to_dict() and str(run) and verified(run)


@settings(max_examples=15)
@given(seeds)
def test_on_forests_the_messages_prove_the_optimum(seed):
    graph = builders.random_model(6, 7, seed=seed, states=3, zeros=0.1, forest=True)
    run = ep.max_product(graph)
    assert run.status == "fixed point" and run.bound == run.energy == least_energy(graph)


@settings(max_examples=25)
@given(seeds.map(mixed_model))
def test_rules_pass_the_same_messages_as_their_tables(graph):
    tables = [
        ep.EnergyTable(f.scope, f.energies, f.shape) if f.structured else f for f in graph.factors
    ]
    expanded = ep.FactorGraph(graph.sizes, tables)
    assert ep.max_product(graph, sweeps=3).beliefs == ep.max_product(expanded, sweeps=3).beliefs


@pytest.mark.parametrize("reweighted", [False, True])
def test_ties_on_a_tree_are_broken_consistently(reweighted):
    tables = {(0, 1, 2): [3, 1, 1, 2, 1, 2, 1, 1], (2, 3): [[1, 2, 1], [2, 1, 3]], 2: [1, 2]}
    assert ep.max_product(
        ep.FactorGraph.from_weights(tables), reweighted=reweighted
    ).energy == -ep.ln(12)
    chain = builders.pairwise(builders.chain(6), [1, 2, 2, 1])
    assert ep.max_product(chain, reweighted=reweighted).energy == -ep.ln(32)


def test_beliefs_are_min_marginals_on_a_tree():
    two = ep.ln(2)
    assert ep.max_product("small-tree").beliefs == ((0, two), (two, 0), (two, 0))


def test_a_fixed_point_without_ties_can_be_wrong():
    rewards = zip(combinations(range(4), 2), [1, 4, 3, 2, 2, 2], strict=True)
    fields = [(v, [0, -h]) for v, h in enumerate([-6, 1, 2, 2])]
    graph = ep.FactorGraph.from_energies([(edge, [-r, 0, 0, -r]) for edge, r in rewards] + fields)
    run = ep.max_product(graph)
    assert (run.status, run.sweeps, run.ties, run.assignment) == ("fixed point", 10, (), (1,) * 4)
    assert (run.energy, run.lp, run.proves_optimal) == (-13, -14, False)
    better = ep.max_product(graph, reweighted=True)
    assert better.assignment == (0,) * 4 and better.proves_optimal


def test_cycles_and_ties(cli):
    run = cli("max-product", "oscillating-triangle", "--format", "json").json
    assert (run["status"], run["period"]) == ("cycle", 3)
    assert ep.max_product("frustrated-triangle").ties == (0, 1, 2)


def test_the_reweighted_algorithm_can_stall():
    words = list(product((0, 1), repeat=3))
    graph = ep.FactorGraph.from_energies(
        [((0, 1, 2), [int(sum(x) != k) for x in words]) for k in (1, 2)]
    )
    run = ep.max_product(graph, reweighted=True)
    assert (run.status, run.bound, run.lp) == ("converged", 0, Fraction(1, 2))


def test_it_reaches_the_lp_on_a_binary_grid():
    run = ep.max_product("ising-6x6", reweighted=True)
    assert 0 <= run.lp - run.bound < Fraction(1, 10**6)


def test_a_large_all_different_factor_is_refused():
    with pytest.raises(ep.LimitError):
        ep.max_product(ep.FactorGraph([9] * 9, [ep.AllDifferent(range(9))]))
