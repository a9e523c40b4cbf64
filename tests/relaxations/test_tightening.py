from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings

import exactpoly as ep
from exactpoly.models import builders
from exactpoly.relaxations.cycles import CycleInequality, Step
from exactpoly.relaxations.layout import Layout
from tests.certificates import verified
from tests.graphs import models
from tests.relaxations.references import least_energy, mixed_model, seeds, textbook_lp, with_weights


def test_one_cycle_closes_the_triangle(cli):
    found = cli("tighten", "frustrated-triangle", "--format", "json").json
    assert [level["value"]["exact"] for level in found["levels"]] == ["0", "1"]
    (cut,) = found["levels"][1]["cuts"]
    assert cut == {"inequality": "P(x0 = x1) + P(x1 = x2) + P(x2 = x0) >= 1", "value": "0"}


def test_max_cut_of_k5_needs_more_than_cycles():
    # The metric polytope allows 20/3 cut edges, and only 6 are possible.
    graph = builders.pairwise(builders.complete(5), energies=[1, 0, 0, 1])
    assert ep.tighten(graph).value == Fraction(10, 3)
    levels = ep.tighten(graph, size=5)
    assert levels.values == (0, 0, Fraction(10, 3), Fraction(10, 3), 4) and verified(levels)


@settings(max_examples=20)
@given(models() | seeds.map(mixed_model))
def test_clusters_agree_with_the_textbook_lp(graph):
    clusters = list(combinations(range(graph.n), 3))[:3]
    found = ep.tighten(graph, clusters=clusters, cycles=True)
    assert found.values[bool(clusters)] == textbook_lp(graph, clusters)
    assert found.value <= least_energy(graph) and str(found) and verified(found)
    assert ep.tighten(graph, clusters=[range(graph.n)]).value == least_energy(graph)


@pytest.mark.parametrize("seed", range(3))
def test_cycles_equal_triples_on_binary_pairwise_models(seed):
    graph = builders.random_ising(builders.complete(6), seed=seed, field=0)
    found = ep.tighten(graph, per_round=2)
    assert found.value == ep.tighten(graph, size=3).value > found.values[0]
    assert all(0 < len(level.cuts) <= 2 for level in found.levels[1:]) and verified(found)


def test_cycles_on_larger_alphabets_and_infeasibility():
    potts = ep.tighten(builders.random_potts(builders.complete(5), 3, seed=2, field=0))
    assert potts.value > potts.values[0] and " is " in str(potts) and verified(potts)
    odd = ep.tighten(builders.pairwise(builders.cycle(5), [0, 1, 1, 0]))
    assert odd.values == (0, float("inf")) and verified(odd)


def test_bad_requests(cli):
    assert cli("tighten", "frustrated-triangle", "--cluster", "x0,1,x2").status == 0
    assert "no variable 'y'" in cli("tighten", "frustrated-triangle", "--cluster", "x0,y").err
    assert cli("tighten", "ising-20x20", "--size", 9).status == 3


@pytest.mark.parametrize("seed", range(3))
def test_logarithmic_costs_over_several_rounds(seed):
    grid = with_weights(builders.random_ising(builders.grid(5, 5), seed=seed, field="1/10"), 2)
    found = ep.tighten(grid)
    assert all(len({step.variable for step in c.steps}) == len(c.steps) for c in found.cycles)
    assert found.value == ep.infer(grid).energy and verified(found)


def test_a_cycle_may_use_one_factor_twice():
    cycle = CycleInequality((Step(0, 1, 0, True), Step(1, 1, 0, True), Step(2, 1, 0, True)), 0)
    layout = Layout(ep.FactorGraph.from_weights({(0, 1, 2): [1] * 8}))
    assert cycle.coordinates(layout)[1].tolist() == [3, 1, 1, 1, 1, 1, 1, 3]
