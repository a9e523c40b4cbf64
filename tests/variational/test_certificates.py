"""The checker, and the commands."""

import json
from fractions import Fraction

import pytest

import exactpoly as ep
from tests.certificates import accepts, altered, document, mutants

THETA = ep.FactorGraph.from_weights([((0, 1), [9, 1, 1, 9])] * 2 + [((0, 1), [8, 1, 2, 9])])
RULES = ep.FactorGraph(
    [2] * 5,
    [ep.Parity(range(5), 1), ep.Clause(range(5), [1, 0, 0, 1, 1], 2), ep.EnergyTable([0], [0, 1])],
)


def saddle():
    solution = ep.bethe(THETA, start={"beliefs": [1, 1]}, max_degree=1)
    assert solution.fixed_points[0].nature == "saddle"
    return solution


def test_every_altered_rational_claim_is_rejected():
    certificate = document(ep.bethe("rational-fixed-point"))
    assert accepts(certificate)
    for part in (("claim",), ("evidence",), ("model", "factors")):
        assert not [path for path, copy in mutants(certificate, *part) if accepts(copy)]


@pytest.mark.parametrize("solve", [saddle, lambda: ep.bethe(RULES)])
def test_an_altered_enclosure_is_rejected_or_still_true(solve):
    solution = solve()
    certificate, (point,) = document(solution), solution.fixed_points
    assert accepts(certificate) and point.kind == "enclosed"
    original = certificate["claim"]["fixed_points"][0]
    sharp = point.box.sharpened(300)
    for path, copy in mutants(certificate, "claim"):
        if not accepts(copy):
            continue
        (claim,) = copy["claim"]["fixed_points"]
        assert path[3] in ("beliefs", "log_z", "messages", "radius", "shape", "references")
        pairs = [*zip(sum(claim["beliefs"], []), sum(original["beliefs"], []), strict=True)]  # noqa: RUF017
        for new, old in [*pairs, (claim["log_z"], original["log_z"])]:
            middle = sum(map(Fraction, old)) / 2
            assert Fraction(new[0]) <= middle <= Fraction(new[1])
        entries = [Fraction(x) for rows in claim["messages"] for row in rows for x in row]
        for entry, true in zip(entries, sharp, strict=True):
            assert (
                abs(entry / ep.rational(true.mid().fmpq()) - 1) <= Fraction(claim["radius"]) < 1e-38
            )
    for path, copy in mutants(certificate, "model", "factors"):
        if accepts(copy):  # only a change far below the radius goes unnoticed
            old, new = (ep.FactorGraph.from_data(c["model"]) for c in (certificate, copy))
            assert old.float_energies == pytest.approx(new.float_energies, rel=0, abs=1e-30), path


def test_an_unstable_point_needs_its_preconditioner():
    certificate = document(saddle())
    rows = certificate["evidence"]["preconditioners"][0]
    nothing = {"columns": [], "values": []}
    for wrong in (None, rows[::-1], [nothing, *rows[1:]], rows[1:]):
        assert not accepts(altered(certificate, ("evidence", "preconditioners", 0), wrong))
    survivors = [path for path, copy in mutants(certificate, "evidence") if accepts(copy)]
    assert all("values" in path or "columns" in path for path in survivors)
    assert not accepts(altered(certificate, ("claim", "fixed_points", 0, "radius"), "1/100"))


def test_one_point_cannot_count_twice():
    for solution in (ep.bethe("k4-algebraic", all=True), ep.bethe("k4-rational", all=True)):
        certificate = document(solution)
        points = certificate["claim"]["fixed_points"]
        assert accepts(certificate)
        assert not accepts(altered(certificate, ("claim", "fixed_points", 1), points[0]))


def test_zeros_that_bp_would_not_keep_are_rejected():
    certificate = document(ep.bethe(ep.FactorGraph.from_weights({(0, 1): [1, 0, 0, 1]})))
    point = {
        "kind": "rational",
        "messages": [[["1", "0"]] * 2],
        "beliefs": [["1", "0"]] * 2,
        "z": "1",
    }
    assert not accepts(altered(certificate, ("claim", "fixed_points", 0), point))


def test_bethe_command(cli, tmp_path):
    path = tmp_path / "c.json"
    found = cli("bethe", "k4-rational", "--all", "--format", "json", "--certificate", path).json
    assert found["complete"] is True and found["completeness"] == "exact"
    first = found["fixed_points"][0]
    assert (first["kind"], first["stationary"]) == ("rational", True)
    assert first["beliefs"][0][0]["exact"] == "8/9" and first["z"]["exact"] == "140625"
    assert "3 distinct" in cli("check", path, "--against", "k4-rational").out
    golden = cli("bethe", "golden-triangle", "--format", "json").json["fixed_points"][0]
    assert golden["z"]["polynomial"] == ["1", "-18", "1"]
    assert cli("bethe", "k4-rational", "--all", "--time-limit", 0).status in (0, 3)
    decoded = cli("bethe", "hamming-7-4", "--llrs", "1,2,-inf,1,1,inf,2", "--format", "json").json
    assert decoded["fixed_points"][0]["beliefs"][2][1]["exact"] == "1"
    assert cli("bethe", "ising-5x5", "--time-limit", 0).status == 3


@pytest.mark.parametrize(
    "text", ["1 3\n", "# beliefs\r\n" + "0.1;0.9\r\n" * 4, "1,2\n" * 12, '{"beliefs": [0.1, 0.9]}']
)
def test_start_files(cli, tmp_path, text):
    (tmp_path / "start").write_text(text)
    found = cli("bethe", "k4-rational", "--start", tmp_path / "start", "--format", "json").json
    assert found["fixed_points"][0]["beliefs"][0][0]["exact"] == "1/9"


def test_other_commands(cli, tmp_path):
    assert cli("bp", "small-tree", "--format", "json").json["z"] == "37"
    assert "period 3" in cli("bp", "oscillating-triangle", "--absorb-unary").out
    assert cli("bp", "k4-rational", "--start", "2,1", "--format", "json").json["z"] == "140625"
    refused = cli("bp", "frustrated-triangle")
    assert refused.status == 2 and "irrational" in refused.err
    assert r"\lambda_{a_{0} \to i_{0}}(0)" in cli("derive", "two-unary", "--format", "latex").out
    assert cli("derive", "two-unary", "--equation", "mhat_ai ~ u_ai").status == 1
    cooled = cli("anneal", "frustrated-triangle", "--beta", "1,10", "--format", "json").json
    assert [stage["beta"] for stage in cooled["stages"]] == ["1", "10"]
    assert cli("anneal", "small-tree", "--beta", "0").status == 2
    beliefs, model = tmp_path / "beliefs.json", tmp_path / "model.json"
    beliefs.write_text(json.dumps({"factors": [["1/2", "1/6", "1/6", "1/6"]] * 3}))
    assert cli("plant", "golden-triangle", beliefs, "--output", model).status == 0
    assert ep.bethe(ep.load_model(model)).fixed_points[0].beliefs[0][0] == Fraction(2, 3)
