from fractions import Fraction
from itertools import combinations, combinations_with_replacement

import pytest
from hypothesis import given

import exactpoly as ep
from tests.certificates import verified
from tests.graphs import models


def flat(n, scopes):
    return ep.FactorGraph([2] * n, [ep.WeightTable(s, [1] * 2 ** len(s)) for s in scopes])


def one_cycle_each(model):
    def rank(part):
        return (
            1 - len(part) + sum(len(f.scope) - 1 for f in model.factors if set(f.scope) & set(part))
        )

    return all(rank(part) <= 1 for part in model.components)


def assert_game(n, most):
    scopes = [s for size in range(1, n + 1) for s in combinations(range(n), size)]
    for count in range(most + 1):
        for chosen in combinations_with_replacement(scopes, count):
            model = flat(n, chosen)
            found = ep.bethe_convexity(model)
            assert found.allocated == found.convex == one_cycle_each(model)
            assert verified(found)


def test_the_game_is_won_exactly_with_at_most_one_cycle_per_component():
    assert_game(3, 4)


@given(models(factors=7))
def test_awkward_models(model):
    found = ep.bethe_convexity(model)
    assert found.allocated == one_cycle_each(model) and verified(found) and str(found)


@pytest.mark.parametrize(
    ("n", "scopes", "belief", "curvature"),
    [
        (2, [(0, 1)] * 3, [4, 1, 1, 4], "-1/4"),
        (3, [(0, 1, 2)] * 2, [9, 1, 1, 1, 1, 1, 1, 9], "-1/3"),
        (4, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)], [7, 1, 1, 7], "-2/7"),
    ],
)
def test_the_smallest_problems_that_are_not_convex(n, scopes, belief, curvature):
    model, step = flat(n, scopes), ["1/2", *[0] * (len(belief) - 2), "-1/2"]
    point = ep.Marginals.of(
        model, factors=[[Fraction(b, sum(belief)) for b in belief]] * len(scopes)
    )
    direction = ep.Marginals.of(model, factors=[step] * len(scopes))
    found = ep.bethe_convexity(model, point, direction)
    assert found.curvature == Fraction(curvature) and f"of {curvature};" in verified(found)
    assert ep.bethe_curvature(point, direction, variable_counts=found.variable_counts) > 0
    with pytest.raises(ep.InputError, match="not negative"):
        ep.bethe_convexity(model, ep.Marginals.of(model), direction)
    with pytest.raises(ep.InputError, match="leaves"):
        ep.bethe_curvature(point, point)


def test_counting_numbers_change_evenly_and_only_where_needed():
    found = ep.bethe_convexity(flat(5, [(0, 1)] * 3 + [(1, 2), (2, 3)]))
    assert found.variable_counts == ep.vector(["-3/2", "-5/2", -1, 0, 1])
    assert found.overloaded == (0, 1)


def test_a_lost_game_alone_proves_nothing():
    # Both variables are fixed, so the reduced polytope is a point.
    found = ep.bethe_convexity(flat(2, [(0, 1)] * 3).given({0: 0, 1: 0}))
    assert not found.allocated and found.convex is None
    assert "has no allocation" in verified(found)


def test_zeros_need_not_hide_the_curvature(cli):
    assert cli("convexity", "example9-graph", "--format", "json").json["convex"] is False
