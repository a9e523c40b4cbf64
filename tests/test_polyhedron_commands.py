import pytest

import exactpoly as ep

TRIANGLE = "H-representation\nbegin\n4 3 integer\n0 1 0\n0 0 1\n1 -1 -2\n9 -1 -1\nend\n"


@pytest.fixture
def triangle(tmp_path):
    path = tmp_path / "triangle.ine"
    path.write_text(TRIANGLE + "maximize\n0 1 3\n")
    return path


def test_example9_has_one_fractional_vertex(cli):
    answer = cli("vertices", "example9", "--format", "json").json
    assert answer["vertices"] == [["0"] * 3, ["2/3"] * 3]
    assert answer["counts"] == {"vertices": 2, "fractional": 1, "rays": 0, "lines": 0}


# Normaliz, lrs, PPL and cddlib agree on these.
@pytest.mark.parametrize(
    ("name", "vertices", "rays"), [("hamming-7-4", 96, 42), ("pg-2-2", 16, 14)]
)
def test_counts_of_named_codes(cli, name, vertices, rays):
    polytope = cli("vertices", name, "--count", "--format", "json").json
    assert polytope["counts"]["vertices"] == vertices and "vertices" not in polytope
    assert cli("vertices", name, "--cone", "--format", "json").json["counts"]["rays"] == rays


def test_facets_as_json_and_csv(cli, triangle):
    answer = cli("facets", triangle, "--format", "json").json
    assert answer["counts"] == {"facets": 3, "equations": 0}
    assert answer["facets"][-1] == {"coefficients": ["1", "2"], "bound": "1"}
    assert cli("facets", triangle, "--format", "csv").out.endswith("1,2,at most,1\n")


def test_labels_stay_text():
    segment = ep.Polyhedron.from_generators([[0], [1]], labels=["=a_$"])
    for result in ep.vertices(segment), ep.facets(segment):
        assert "'=a_$" in result.render("csv")
        assert r"=a\_\$" in result.render("latex")


def test_conversion_there_and_back(cli, triangle, tmp_path):
    there, back = tmp_path / "there.ext", tmp_path / "back.ine"
    assert cli("vertices", triangle, "--output", there).status == 0
    assert cli("facets", there, "--output", back).status == 0
    assert " 1 0 1/2\n" in there.read_text() and " 3 3 rational\n" in back.read_text()
    assert there.read_text().endswith("end\n")
    for arguments in [triangle], [there, "--maximize", "1,3"], [back, "--maximize", "1,3"]:
        answer = cli("lp", *arguments, "--format", "json").json
        assert (answer["value"], answer["point"]) == ("3/2", ["0", "1/2"])


@pytest.mark.parametrize("command", ["vertices", "facets", "lp"])
def test_certificates_are_about_their_file(cli, triangle, tmp_path, command):
    proof, other = tmp_path / "proof.json", tmp_path / "other.ine"
    other.write_text(TRIANGLE + "minimize\n0 1 3\n")
    assert cli(command, triangle, "--certificate", proof).status == 0
    assert cli("check", proof, "--against", triangle).status == 0
    assert cli("check", proof, "--against", other).status == 1


def test_costs_on_the_command_line_are_not_passed_off_as_the_files(cli, triangle, tmp_path):
    proof = tmp_path / "proof.json"
    assert "-1" in cli("lp", triangle, "--minimize", "-1,0", "--certificate", proof).out
    assert cli("check", proof).status == 0
    assert cli("check", proof, "--against", triangle).status == 1


def test_a_certificate_is_about_its_code(cli, tmp_path):
    proof = tmp_path / "proof.json"
    cli("vertices", "hamming-7-4", "--certificate", proof)
    assert "96 distinct vertices" in cli("check", proof, "--against", "hamming-7-4").out
    assert cli("check", proof, "--against", "pg-2-2").status == 1


def test_a_projection_is_exact_but_not_certified(cli, tmp_path):
    path = tmp_path / "shadow.ine"
    path.write_text(TRIANGLE + "project 1 2\n")
    run = cli("vertices", path, "--format", "json", "--certificate", tmp_path / "proof.json")
    assert (run.json["vertices"], run.json["standing"]) == ([["0"], ["1/2"]], "exact")
    assert "no certificate" in run.err


def test_refusals(cli, triangle, tmp_path):
    dense = tmp_path / "dense.txt"
    dense.write_text(" ".join("1" * 40) + "\n" + " ".join("10" * 20) + "\n")
    for arguments, status, message in [
        (("vertices", dense), 3, "too large"),
        (("vertices", "tanner-155", "--time-limit", "0"), 3, "time limit"),
        (("vertices", triangle, "--cone"), 2, "--cone"),
        (("vertices", triangle, "--output", tmp_path / "x.ine"), 2, ".ext"),
        (("facets", triangle, "--count", "--output", tmp_path / "x.ine"), 2, "--count"),
        (("lp", "example9"), 2, "no objective"),
    ]:
        run = cli(*arguments)
        assert (run.status, message in run.err) == (status, True), run.err
