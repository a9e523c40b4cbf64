import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings

import exactpoly as ep
from exactpoly import check
from exactpoly.analysis import distance as library
from exactpoly.analysis.eigenvalues import eigenvalue_bound
from tests.certificates import accepts, altered, document, mutants, verified
from tests.small_codes import codes, rays, vertices

KINDS = ("max_fractional", "awgn", "bsc")


@cache
def truth(code):
    weights = [ep.pseudoweights(ray) for ray in rays(code)]
    least = {kind: min((getattr(w, kind) for w in weights), default=math.inf) for kind in KINDS}
    return least | {
        "fractional_distance": min(filter(None, map(sum, vertices(code))), default=math.inf)
    }


@settings(max_examples=40)
@given(codes())
def test_small_codes_match_cddlib(code):
    result = ep.distance(code, pseudoweights="all")
    assert {kind: m.value for kind, m in result.minima.items()} == truth(code)
    assert result.minima["fractional_distance"].standing == "certified"
    verified(result)


@pytest.mark.parametrize(
    "code", ["random-3-4-8-1", "random-3-6-8-0", "extended-hamming-8", "pg-2-2"]
)
def test_brackets_hold_without_enumeration(code, monkeypatch):
    monkeypatch.setattr(library, "_ENUMERABLE", 0)
    monkeypatch.setattr(library, "_TRIALS", 8)
    monkeypatch.setattr(library, "_RANKINGS", 60)
    result = ep.distance(code, pseudoweights=["awgn", "bsc"])
    weights = [ep.pseudoweights(ray) for ray in ep.fundamental_cone(code).rays]
    for kind in KINDS:
        least = min(getattr(weight, kind) for weight in weights)
        assert result.minima[kind].lower <= least <= result.minima[kind].upper
    assert result.fractional_distance == min(
        filter(None, map(sum, ep.fundamental_polytope(code).vertices))
    )
    verified(result)


def test_published_values():
    assert ep.distance("hamming-7-4", pseudoweights="awgn").pseudoweights["awgn"] == 3
    for q in (2, 4, 8):  # the planes have the least pseudoweight q + 2
        result = ep.distance(f"pg-2-{q}", pseudoweights="awgn")
        assert (result.pseudoweights["awgn"], result.standing) == (q + 2, "certified")
        verified(result)


def test_the_tanner_code(monkeypatch):
    monkeypatch.setattr(library, "_TRIALS", 32)
    monkeypatch.setattr(library, "_RANKINGS", 60)
    assert "the fractional distance is 156/19" in verified(ep.distance("tanner-155"))
    result = ep.distance("tanner-155", pseudoweights="awgn")
    awgn = result.minima["awgn"]
    assert 9 < awgn.lower < 16 < awgn.upper < Fraction("16.41")
    assert ep.certify("tanner-155", awgn.witness).minimal
    assert result.standing == "bracket" and verified(result)


def test_too_many_faces_give_a_bracket(monkeypatch):
    monkeypatch.setattr(library, "TRIPLES", 1)
    result = ep.distance("tanner-155")
    assert result.fractional_distance == ep.Enclosure(Fraction(104, 19), Fraction(156, 19))
    assert result.to_dict()["fractional_distance"] is None and "effort" in result.note
    assert "from 104/19 to 156/19" in verified(result)


def test_a_check_of_degree_64_lists_no_faces():
    assert ep.distance("single-parity-64").fractional_distance == 2


def true_claim(certificate):
    least = truth(ep.Code(certificate["model"]["n"], certificate["model"]["checks"]))
    ends = {"inf": math.inf}
    return all(
        (ends.get(c["lower"]) or Fraction(c["lower"]))
        <= least[kind]
        <= (ends.get(c["upper"]) or Fraction(c["upper"]))
        for kind, c in certificate["claim"].items()
        if c
    )


@pytest.mark.parametrize("code", ["example9", "pg-2-2", "hamming-7-4"])
def test_altered_certificates(code, monkeypatch):
    monkeypatch.setattr(library, "_RANKINGS", 8)
    certificate = document(ep.distance(code, pseudoweights="all"))
    assert all(true_claim(mutant) for _, mutant in mutants(certificate) if accepts(mutant))
    for kind, claim in certificate["claim"].items():
        raised = str(Fraction(claim["upper"]) + Fraction(1, 10**9))
        assert not accepts(altered(certificate, ("claim", kind, "lower"), raised))


@pytest.mark.parametrize(
    ("name", "bound"), [("pg-2-2", 4), ("example9", "2.2499"), ("hamming-7-4", "0.8123")]
)
def test_the_eigenvalue_bound(name, bound):
    """For a regular code it is n (2j - mu2) / (mu1 - mu2): 7 (6 - 2) / (9 - 2) for the plane."""
    result = ep.distance(name, pseudoweights="awgn")
    found = eigenvalue_bound(result.code, 0)
    assert 0 <= found.bound - Fraction(bound) < Fraction(1, 10**4)
    awgn = replace(result.minima["awgn"], proved=found.bound, proof=found)
    certificate = document(replace(result, minima={**result.minima, "awgn": awgn}))
    assert accepts(certificate)
    raised = altered(certificate, ("claim", "awgn", "lower"), str(found.bound + Fraction(1, 1000)))
    assert not accepts(raised)
    inner = (
        m for path, m in mutants(raised, "evidence", "awgn") if path[2:]
    )  # null is a proof too
    assert not any(map(accepts, inner))


def test_the_checker_wants_every_face_and_true_symmetries():
    certificate = document(ep.distance("tanner-155"))
    evidence, first = certificate["evidence"], ("evidence", "fractional_distance", 0)
    swap = [1, 0, *range(2, 155)]
    for path, value in [
        (("evidence", "symmetries"), []),
        (("evidence", "symmetries"), [*evidence["symmetries"], swap]),
        (("evidence", "fractional_distance"), []),
        (("evidence", "fractional_distance"), None),
        (("evidence", "max_fractional"), None),
        ((*first, "symmetries"), []),
        ((*first, "symmetries"), evidence["symmetries"]),
        ((*first, "regions"), evidence["fractional_distance"][0]["regions"][1:]),
    ]:
        assert not accepts(altered(certificate, path, value)), path
    faces = [
        region | {"supersets": False} for region in evidence["fractional_distance"][0]["regions"]
    ]
    assert not accepts(altered(certificate, (*first, "regions"), faces))  # the set of all five


def test_the_command(cli, tmp_path):
    arguments = "distance", "random-3-4-12-0", "--format", "json"
    found = cli(*arguments, "--certificate", tmp_path / "c.json").json
    assert found["standing"] == "certified" and set(found["pseudoweights"]) == {"max_fractional"}
    assert cli("check", tmp_path / "c.json", "--against", "random-3-4-12-0").status == 0
    assert cli(*arguments, "--jobs", 2).json["fractional_distance"] == found["fractional_distance"]
    plane = cli("distance", "pg-2-2", "--pseudoweights", "awgn,BSC", "--format", "json").json
    assert plane["pseudoweights"]["awgn"]["exact"] == "4"
    assert "2/3: 0 1 2" in cli("distance", "example9").out
    assert cli("distance", "pg-2-2", "--pseudoweights", "bec").status == 2
    assert cli("distance", "pg-2-2", "--effort", 0).status == 2
    assert cli("distance", "pg-2-2", "--time-limit", 0).status == 3


def test_a_long_code_without_checks_is_rejected_before_any_proof_is_evaluated():
    certificate = altered(document(ep.distance(ep.Code(1, [[0]]))), ("model", "n"), 10**7)
    with pytest.raises(check.Rejected, match="witness is missing"):
        check.verify(altered(certificate, ("evidence", "symmetries"), []))
