"""Each altered certificate is rejected, or still claims something true."""

import math
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, ctx

import exactpoly as ep
from exactpoly.check import log_det
from exactpoly.check.logsums import bounds, log_sum
from tests.bounds.test_brackets import brute_log_z
from tests.certificates import accepts, altered, document, mutants

ZEROS = ep.FactorGraph.from_weights(
    [((0, 1), [1, 2, 0, 0]), ((1, 2), [3, 1, 1, 2]), ((1, 2), [1, 2, 2, 1]), ((), [2])]
)
PAIR = ep.FactorGraph.from_weights({(0, 1): [4, 1, 2, 9], 0: [1, 2]})
EMPTY = ep.FactorGraph.from_weights({(0, 1): [1, 0, 0, 1], 0: [1, 0], 1: [0, 1]})


@pytest.mark.parametrize(
    "build",
    [
        lambda: ep.trw(ZEROS),
        lambda: ep.trw(EMPTY),
        lambda: ep.entropy_decomposition(PAIR),
        lambda: ep.log_z_bounds(ZEROS, "independent"),
        lambda: ep.mean_field(ZEROS),
        lambda: ep.mean_field(PAIR, structured=True),
        lambda: ep.log_det(PAIR),
        lambda: ep.log_det(ZEROS, local=True),
    ],
)
def test_altered_bounds(build):
    original = document(build())
    survivors = [(path, copy) for path, copy in mutants(original) if accepts(copy)]
    assert accepts(original)
    for path, copy in survivors:
        truth = brute_log_z(ep.FactorGraph.from_data(copy["model"]))
        for claim in copy["claim"]["bounds"]:
            value = claim["value"]
            lower, upper = (-math.inf,) * 2 if value == "-inf" else bounds(log_sum(value))
            assert lower <= truth.upper if claim["side"] == "lower" else truth.lower <= upper, path


@pytest.mark.parametrize("method", [ep.trw, ep.entropy_decomposition, ep.log_det])
def test_a_bracket_cannot_be_narrowed(method):
    found, tiny = method("golden-triangle"), Fraction(1, 10**16)
    for field, value in (("value", found.value - tiny), ("attained", found.optimum.lower + tiny)):
        assert not accepts(altered(document(found), ("claim", "bounds", 0, field), str(value)))


def test_invalid_edge_weights_are_rejected():
    model = ep.pairwise(ep.cycle(3), [2, 1, 1, 2])
    original = document(ep.trw(model))
    claim = original["claim"]["bounds"][0]
    assert not accepts(altered(original, ("claim", "bounds", 0, "weights"), ["1"] * 3))
    # Going round the cycle gives Bethe's entropy, and its value ln 27 < ln Z.
    claim |= {"terms": [[3, 0], [4, 1], [5, 2]], "orders": [{"share": "1", "terms": [0, 1, 2]}]}
    claim |= {"weights": ["1"] * 3, "attained": None, "point": None, "value": "100"}
    assert not accepts(original)


def test_altered_convexity():
    model = ep.pairwise([(0, 1)] * 3, [1, 2, 3, 4])
    for found in (ep.bethe_convexity(model), ep.bethe_convexity("golden-triangle")):
        for path, copy in mutants(document(found)):
            if accepts(copy):
                truth = ep.bethe_convexity(ep.FactorGraph.from_data(copy["model"]))
                assert copy["claim"] == document(truth)["claim"], path


@pytest.mark.parametrize("matrix", [[[2, 1], [1, 2]], [[1, 1], [1, 1]], [[1, 2], [2, 1]]])
def test_altered_definiteness(matrix):
    for path, copy in mutants(document(ep.semidefinite(matrix))):
        if accepts(copy):
            (a, b), (_, d) = map(ep.vector, copy["model"]["rows"])
            assert copy["claim"]["semidefinite"] == (min(a, d, a * d - b * b) >= 0), path


def test_the_checker_s_pi():
    with ctx.workprec(256):
        pi = ep.Enclosure.of(arb.pi())
    assert log_det._PI_BELOW < pi.lower < pi.upper < log_det._PI_ABOVE


@pytest.mark.parametrize(
    "rule",
    [
        ep.Parity([0, 1], 1),
        ep.Clause([0, 1], [1, 0], 3),
        ep.Clause([0, 1], [0, 0]),
        ep.AllDifferent([0, 1]),
    ],
)
def test_the_checker_averages_rules_as_their_tables_do(rule):
    for nodes in product([[1, 0], [0, 1], ["1/3", "2/3"]], repeat=2):
        assert accepts(document(ep.mean_field_at(ep.FactorGraph([2, 2], [rule]), nodes)))


def test_a_long_clause_is_checked_without_its_table():
    model = ep.FactorGraph([2] * 40, [ep.Clause(range(40), [1] * 40, 1)])
    certificate = document(ep.mean_field_at(model, [[1, 0]] * 40))
    value = {"constant": f"-1/{2**40}", "logs": [["40", "2"]]}
    certificate["claim"]["bounds"][0] |= {"nodes": [["1/2", "1/2"]] * 40, "value": value}
    assert accepts(certificate)
