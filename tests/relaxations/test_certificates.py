"""Every altered certificate is rejected, unless what it claims is still true."""

import math
from fractions import Fraction
from functools import cache
from importlib import import_module
from itertools import islice

import pytest

import exactpoly as ep
from exactpoly import check
from exactpoly.check.elimination import least_sum
from exactpoly.check.graphs import read_graph
from exactpoly.models import builders
from tests.certificates import accepts, altered, document, mutants
from tests.relaxations.references import PSEUDO, least_energy, textbook_lp

TRIANGLE = builders.pairwise(builders.cycle(3), [1, 3, 2, 1])
RULES = ep.FactorGraph(
    [2, 2, 2, 3],
    [
        ep.Parity([0, 1, 2], 1),
        ep.Clause([0, 1], [0, 0], 3),
        ep.Clause([1, 2], [1, 0]),
        ep.AllDifferent([2, 3], [2, 3]),
        ep.EnergyTable([3], [0, 2, math.inf], 3),
        *(ep.EnergyTable([v], [v + 1, 0]) for v in range(3)),
    ],
)
IMPOSSIBLE = ep.FactorGraph([2] * 3, [ep.AllDifferent(range(3), 2)])


def number(data):
    if isinstance(data, str):
        return math.inf if data == "inf" else Fraction(data)
    return sum((Fraction(q) * ep.ln(r) for q, r in data["logs"]), Fraction(data["constant"]))


@cache
def optima(graph):
    return textbook_lp(graph), least_energy(graph)


def is_true(certificate):
    graph, claim = ep.FactorGraph.from_data(certificate["model"]), certificate["claim"]
    lp, best = optima(graph)
    if certificate["kind"] == "tightening":
        return all(
            number(level["value"]) <= best
            if level["cycles"]
            else number(level["value"]) == textbook_lp(graph, list(map(tuple, level["clusters"])))
            for level in claim["levels"]
        )
    if certificate["kind"] == "gap":
        reached = graph.energy(claim["assignment"]) if claim["assignment"] else math.inf
        candidate = claim["candidate"]
        return (
            number(claim["lp"]) == lp
            and number(claim["lower"]) <= best <= number(claim["upper"]) == reached
            and claim["tight"] in (None, lp == best)
            and (
                not candidate
                or candidate["optimal"] in (None, graph.energy(candidate["assignment"]) == best)
            )
        )
    if certificate["kind"] == "max-product":
        energy = graph.energy(claim["assignment"])
        return (
            number(claim["bound"]) <= number(claim["lp"]) == lp
            and number(claim["energy"]) == energy
        )
    return number(claim["lp"]) == lp


def unbranched(graph, *, eliminate):
    with pytest.MonkeyPatch.context() as patch:
        if not eliminate:
            patch.setattr(import_module("exactpoly.relaxations.gap"), "_eliminate", lambda _: False)
        patch.setattr(import_module("exactpoly.relaxations.gap"), "_FIRST_NODES", 0)
        return ep.gap(graph)


RESULTS = {
    "lp": lambda: ep.local_lp(RULES),
    "infeasible": lambda: ep.local_lp(IMPOSSIBLE),
    "tree": lambda: ep.gap(TRIANGLE, candidate=[0, 0, 0]),
    "rules": lambda: ep.gap(RULES),
    "order": lambda: unbranched(TRIANGLE, eliminate=True),
    "tightening": lambda: unbranched("frustrated-triangle", eliminate=False),
    "levels": lambda: ep.tighten("frustrated-triangle", size=3),
    "cycles": lambda: ep.tighten("frustrated-triangle"),
    "messages": lambda: ep.max_product("small-tree"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_altered_claims_and_models(name):
    certificate = document(RESULTS[name]())
    assert accepts(certificate)
    for path in (("claim",), ("model", "factors")):
        for place, mutant in mutants(certificate, *path):
            assert not accepts(mutant) or is_true(mutant), place


@pytest.mark.parametrize("name", RESULTS)
def test_altered_evidence_never_crashes_and_matters(name):
    verdicts = [accepts(mutant) for _, mutant in mutants(document(RESULTS[name]()), "evidence")]
    assert sum(verdicts) < len(verdicts) / 2


@pytest.mark.parametrize("name", ["tree", "order"])
def test_no_evidence_makes_a_worse_assignment_optimal(name):
    certificate = document(RESULTS[name]())
    certificate["claim"] |= {"lower": "0", "upper": "0", "assignment": [0, 0, 0], "candidate": None}
    assert not accepts(certificate)
    assert not any(accepts(mutant) for _, mutant in mutants(certificate, "evidence", name))


def test_altered_sudoku_certificates():
    certificate = document(ep.solve_sudokus(["1.....2..3.....4", "11" + "." * 14, "." * 16]))
    assert not any(accepts(mutant) for _, mutant in mutants(certificate, "claim"))
    assert not accepts(altered(certificate, ("model", "puzzles", 0), [0] * 16))
    assert not accepts(altered(certificate, ("model", "puzzles", 1, 0), 0))
    pseudo = document(ep.solve_sudoku(PSEUDO))
    claim, proof = pseudo["claim"]["puzzles"][0], ("evidence", "puzzles", 0)
    some = islice(mutants(pseudo, "claim", "puzzles", 0, "vertex", 27), 0, None, 3)
    assert not any(accepts(mutant) for _, mutant in some)
    assert not accepts(altered(pseudo, (*proof, "tree"), [None]))
    solved = altered(pseudo, ("claim", "puzzles", 0), claim | {"lp_solves": True, "vertex": None})
    assert not accepts(altered(solved, (*proof, "messages"), []))
    assert not accepts(altered(pseudo, ("claim", "puzzles", 0, "solutions"), []))
    midpoint = [
        [str((Fraction(share) + (digit == solved)) / 2) for digit, share in enumerate(cell, 1)]
        for cell, solved in zip(claim["vertex"], claim["solutions"][0], strict=True)
    ]
    assert not accepts(altered(pseudo, ("claim", "puzzles", 0, "vertex"), midpoint))


def test_short_certificates_cannot_ask_for_gigabytes():
    certificate = document(ep.gap(ep.FactorGraph.from_weights([((), [0])], states=[2])))
    assert accepts(certificate)
    with pytest.raises(check.Rejected, match="no branching"):
        check.verify(altered(certificate, ("evidence", "tree"), [[0, 0], None, None]))
    certificate["model"]["variables"][0]["states"] = 2**22
    certificate["model"]["factors"] += [{"type": "all-different", "scope": [0]}] * 100
    with pytest.raises(check.Rejected, match="too many states"):
        check.verify(certificate)
    star = read_graph(ep.FactorGraph([2] * 21).as_data())
    with pytest.raises(check.Rejected, match="memory"):
        least_sum(star, list(range(21)), [([0, v], [0, 0, 0, 10**9999]) for v in range(1, 21)])


def test_an_order_is_offered_only_within_the_checkers_memory(monkeypatch):
    for module, name in (("relaxations.gap", "CHECKABLE_BITS"), ("check.elimination", "MAX_BITS")):
        monkeypatch.setattr(import_module(f"exactpoly.{module}"), name, 200)
    for k in (3, 2**30):
        for table in ({"weights": [1, k, k, 1]}, {"energies": [k, 0, 0, k]}):
            found = unbranched(builders.pairwise(builders.cycle(3), **table), eliminate=True)
            assert accepts(document(found)) and (found.method == "elimination") == (k == 3)
