import math
from fractions import Fraction
from importlib import import_module

import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.models import builders
from exactpoly.relaxations.branching import Search
from exactpoly.relaxations.program import LocalProgram
from tests.certificates import verified
from tests.graphs import models
from tests.relaxations.references import formula, least_energy, mixed_model, seeds, with_weights

module = import_module("exactpoly.relaxations.gap")


def force(patch, method):
    """Make `gap` take the path that it keeps for larger models."""
    if method != "first search":
        patch.setattr(module, "_FIRST_NODES", 0)
        patch.setattr("exactpoly.relaxations.branching._FIRST_SWEEPS", 3)
    if method in ("cycles", "rising ceilings"):
        patch.setattr(module, "_eliminate", lambda search: False)
    if method == "rising ceilings":
        patch.setattr(module, "cycle_levels", lambda graph, deadline: [])


METHODS = ["first search", "elimination", "cycles", "rising ceilings"]


def test_the_frustrated_triangle(cli):
    found = cli("gap", "frustrated-triangle", "--format", "json").json
    assert [found[key]["exact"] for key in ("lp", "map", "gap")] == ["0", "1", "1"]
    assert found["tight"] is False and found["standing"] == "certified"


@given(models() | seeds.map(mixed_model), st.sampled_from(METHODS))
def test_agrees_with_brute_force(graph, method):
    with pytest.MonkeyPatch.context() as patch:
        force(patch, method)
        found = ep.gap(graph, candidate=[0] * graph.n)
    best = least_energy(graph)
    assert found.map == best and found.tight == (found.lp == best)
    assert found.optimal == (graph.energy([0] * graph.n) == best)
    assert str(found) and found.to_dict() and verified(found)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "graph",
    [
        builders.random_ising(builders.complete(7), seed=1),
        with_weights(builders.random_potts(builders.complete(5), 3, seed=2, field=0), 2),
        builders.pairwise(builders.complete(5), [1, 2, 2, 1]),
        formula(7, 70, seed=3, cost=1),
        formula(7, 70, seed=3),
    ],
)
def test_loose_models(graph, method, monkeypatch):
    force(monkeypatch, method)
    found = ep.gap(graph)
    assert found.map == least_energy(graph) and found.tight is False
    assert "not tight" in verified(found)


@settings(max_examples=15)
@given(seeds)
def test_forests_are_tight(seed):
    assert ep.gap(builders.random_model(8, 9, seed=seed, states=3, zeros=0.1, forest=True)).tight


def test_a_gap_between_infinities_is_zero():
    found = ep.gap(ep.FactorGraph.from_weights([(0, [1, 2]), ((), [0])]))
    assert (found.lp, found.map, found.gap, found.tight) == (math.inf, math.inf, 0, True)
    assert "Z = 0" in str(found)


def test_a_feasible_lp_without_assignments():
    found = ep.gap(builders.pairwise(builders.cycle(5), [0, 1, 1, 0]))
    assert (found.lp, found.map, found.gap, found.assignment) == (0, math.inf, math.inf, None)


def test_running_out_of_time_leaves_a_certified_bracket(monkeypatch):
    force(monkeypatch, "rising ceilings")
    minimize, runs = Search.minimize, iter(range(3))

    def limited(*arguments, **options):
        if next(runs, None) is None:
            raise ep.TimeLimitError
        return minimize(*arguments, **options)

    monkeypatch.setattr(Search, "minimize", limited)
    graph = builders.random_ising(builders.complete(8), seed=1)
    found = ep.gap(graph)
    assert found.standing == "bracket" and found.tight is False
    assert least_energy(graph) in found.map and "lies from" in verified(found)


def test_no_time_at_all_is_a_limit(cli):
    assert cli("gap", "ising-5x5", "--time-limit", 0).status == 3


def test_elimination_says_when_it_has_no_certificate(cli, monkeypatch, tmp_path):
    force(monkeypatch, "elimination")
    monkeypatch.setattr(module, "CHECKABLE_ENTRIES", 0)
    monkeypatch.setattr(module, "_LAST_NODES", 0)
    assert "not tight" in verified(ep.gap("ising-complete-7"))  # by cycle inequalities
    monkeypatch.setattr(module, "cycle_levels", lambda graph, deadline: [])
    run = cli("gap", "ising-complete-7", "--certificate", tmp_path / "c.json", "--format", "json")
    assert run.json["standing"] == "exact" and "no certificate" in run.err


def test_maximum_likelihood_with_parity_cuts():
    code = ep.load_code("hamming-7-4")
    graph = ep.FactorGraph.from_code(code, [-3, 2, -2, Fraction(1, 2), -4, 1, 1])
    search = Search(LocalProgram(graph))
    assert search.minimize().bound == search.energy == least_energy(graph)


def test_max_sat_on_the_command_line(cli, tmp_path):
    path, proof = tmp_path / "f.cnf", tmp_path / "c.json"
    path.write_text("p cnf 2 4\n1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n")
    assert cli("gap", path, "--format", "json").json["map"]["exact"] == "inf"
    soft = cli(
        "gap", path, "--max-sat", "--assignment", "0,1", "--certificate", proof, "--format", "json"
    )
    assert soft.json["map"]["exact"] == "1" and soft.json["candidate"]["optimal"]
    assert cli("check", proof, "--against", path, "--max-sat").status == 0
    assert cli("check", proof, "--against", path).status == 1
    assert cli("gap", path, "--lp-only", "--format", "json").json["lp"]["exact"] == "0"
