import math

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

import exactpoly as ep
from exactpoly.analysis import branching
from exactpoly.formats.vipr import vipr_lines
from tests.certificates import document
from tests.frames import frames
from tests.graphs import models
from tests.vipr_reader import Reader


def exported(result):
    return Reader("".join(vipr_lines(document(result), None)))


def assert_proves(result, value):
    proof = exported(result)
    if value is None or value == math.inf:
        assert proof.relation == ["infeas"]
    elif proof.objective:
        assert proof.relation == ["range", str(value), str(value)]
    else:
        assert value == 0 and "0" in proof.relation
    return proof


NUMBERS = st.sampled_from([0, 1, -1, 2, "1/3", "-5/2"])
ROWS = st.tuples(
    st.lists(NUMBERS, min_size=2, max_size=2), st.sampled_from(["<=", ">=", "="]), NUMBERS
)


@settings(max_examples=100)
@given(ROWS, st.lists(ROWS, max_size=4), st.booleans())
def test_linear_programs(objective, rows, maximize):
    problem = ep.LPProblem.of(objective[0], rows, maximize=maximize, constant=objective[2])
    if (result := ep.solve_lp(problem)).status == "unbounded":
        with pytest.raises(ep.InputError, match="unbounded"):
            exported(result)
    else:
        assert_proves(result, result.value)


@pytest.mark.parametrize("decoder", ["decode", "decode_with_cuts", "decode_ml"])
@given(frame=frames())
def test_small_frames(frame, decoder):
    result = getattr(ep, decoder)(*frame[:2], syndrome=frame[2])
    assert_proves(result, result.value)


@pytest.mark.parametrize("rounds", [0, 1])
def test_golay_frames(rounds, monkeypatch):
    monkeypatch.setattr(branching, "_ROOT_ROUNDS", rounds)
    monkeypatch.setattr(branching, "_ROUNDS", rounds)
    for llrs in ep.from_floats(np.random.default_rng(3).normal(0.5, 1, (3, 23)), digits=1):
        result = ep.decode_ml("golay-23-12", llrs)
        assert len(assert_proves(result, result.value).integers) == 23 + 11
        assert not assert_proves(result.lp, result.lp.value).integers


def test_a_check_of_degree_64_takes_few_constraints():
    result = ep.decode("single-parity-64", [-1, *range(2, 65)])
    assert len(assert_proves(result, 0).constraints) < 600


@given(models())
def test_small_models(graph):
    assume(not any(isinstance(factor, ep.WeightTable) for factor in graph.factors))
    result = ep.gap(graph)
    assert_proves(result, result.map)
    assert_proves(result.relaxation, result.lp)


def test_models_that_need_branching():
    random = np.random.default_rng(0)
    scopes = [random.choice(9, 3, replace=False).tolist() for _ in range(70)]
    signs = random.integers(0, 2, (70, 3)).tolist()
    graphs = [
        *(
            ep.FactorGraph([2] * 9, [ep.Clause(*c, cost) for c in zip(scopes, signs, strict=True)])
            for cost in (1, math.inf)
        ),
        ep.FactorGraph([2] * 9, [ep.Parity(scope, k % 2) for k, scope in enumerate(scopes[:14])]),
        ep.FactorGraph.from_energies({(u, v): [1, 0, 0, 1] for u in range(6) for v in range(u)}),
    ]
    for result in map(ep.gap, graphs):
        assert not result.tight
        assert_proves(result, result.map)


def test_the_reader_rejects_a_false_proof():
    text = "".join(vipr_lines(document(ep.gap("frustrated-triangle")), None))
    for old, new in [
        ("range 1 1", "range 2 2"),
        ("range 1 1", "range 0 0"),
        (" G 1 OBJ", " G 2 OBJ"),
    ]:
        assert old in text
        with pytest.raises(AssertionError):
            Reader(text.replace(old, new))


def test_what_vipr_cannot_express(tmp_path):
    weighted = ep.FactorGraph.from_weights({(0, 1): [1, 2, 3, 4]})
    for result in ep.gap(weighted), ep.certify("example9", [0, 0, 0]), "text":
        with pytest.raises(ep.InputError):
            ep.save_vipr(result, tmp_path / "proof.vipr")
    assert not list(tmp_path.iterdir())


def test_the_command(cli, tmp_path):
    certificate, ine = tmp_path / "c.json", tmp_path / "p.ine"
    ine.write_text("begin\n3 3 rational\n0 1 0\n0 0 1\n1/2 -1 -1/3\nend\nmaximize\n1 1 1\n")
    assert cli("lp", ine, "--certificate", certificate).status == 0
    assert Reader(cli("vipr", certificate).out).relation == ["range", "5/2", "5/2"]
    (tmp_path / "llrs").write_text("1 1 1\n-1 -1 -1\n")
    cli("decode", "example9", tmp_path / "llrs", "--certificate", certificate)
    assert cli("vipr", certificate).status == cli("vipr", certificate, "--frame", 2).status == 2
    assert cli("vipr", certificate, "--frame", 1, "--output", tmp_path / "p.vipr").status == 0
    assert Reader((tmp_path / "p.vipr").read_text()).relation == ["range", "-2", "-2"]
    certificate.write_text(certificate.read_text().replace('"value": "-2"', '"value": "-1"'))
    assert cli("vipr", certificate, "--frame", 1).status == 1
