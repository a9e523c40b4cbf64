import json
import random
from fractions import Fraction as F

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from tests.certificates import accepts, document, mutants, verified
from tests.graphs import models

APART, TOGETHER = [0, F(1, 2), F(1, 2), 0], [F(1, 2), 0, 0, F(1, 2)]
TRIANGLE = ep.as_graph("frustrated-triangle")


def in_hull(model, point, reduced):
    """By one LP over all assignments."""
    xs = ep.valid_assignments(model) if reduced else list(model.assignments())
    columns = [[1, *ep.Marginals.of_assignment(model, x).vector] for x in xs]
    rows = [([c[k] for c in columns], "=", q) for k, q in enumerate([1, *point])]
    return (
        bool(xs)
        and ep.solve_lp(ep.LPProblem.of([0] * len(xs), rows, nonnegative=True)).status == "optimal"
    )


def assert_right(model, point, reduced):
    found = ep.membership(model, point, reduced=reduced)
    verified(found)
    assert found.in_marginal == in_hull(model, point, reduced)
    assert found.in_local == (point in ep.local_polytope(model, reduced=reduced))
    if found.in_marginal:
        assert ep.Marginals.of_joint(model, found.mixture).vector == point
    elif found.in_local:
        row = found.constraint
        sides = [
            row.coefficients @ ep.Marginals.of_assignment(model, x).vector
            for x in model.assignments()
        ]
        assert max(sides) <= row.bound < row.coefficients @ point
    return found.verdict


@given(models(variables=3, factors=3), st.booleans(), st.randoms(use_true_random=False))
def test_awkward_models(model, reduced, rng):
    xs = list(model.assignments())
    a, b = (ep.Marginals.of_assignment(model, rng.choice(xs)).vector for _ in range(2))
    for share in F(1, 3), F(3, 2):
        assert_right(model, a * share + b * (1 - share), reduced)


def test_points_near_the_boundary_of_m():
    rng, verdicts = random.Random(0), []
    ternary = ep.FactorGraph.from_weights({(0, 1, 2): [1] * 8, (1, 0): [1] * 4, (2, 1): [1] * 4})
    for model in ep.pairwise(ep.complete(4), [1] * 4), ternary, ep.pairwise(ep.cycle(2), [1] * 9):
        fractional = [v for v in ep.local_polytope(model).vertices if not v.integral]
        for _ in range(12):
            share = F(1, rng.randint(1, 6))
            other = rng.choice([ep.Marginals.of(model).vector] * 2 + [rng.choice(fractional)])
            verdicts.append(
                assert_right(model, rng.choice(fractional) * share + other * (1 - share), True)
            )
    assert verdicts.count("marginal") > 5 < verdicts.count("local-only")


def test_a_frustrated_square_is_found_in_a_wide_grid():
    model = ep.ising(ep.grid(25, 25))
    tables = [APART if f.scope == (312, 313) else TOGETHER for f in model.factors]
    found = ep.membership(model, {"factors": tables})
    assert found.verdict == "local-only" and sum(map(bool, found.constraint.coefficients)) <= 48
    assert "not in its marginal" in verified(found)


def test_true_marginals_are_a_mixture():
    model = ep.pairwise(ep.grid(2, 20), [3, 1, 1, 2])
    assert "mixes" in verified(ep.membership(model, ep.infer(model).marginals))


@pytest.mark.parametrize(
    ("model", "point", "verdict"),
    [
        (TRIANGLE, APART * 3, "local-only"),
        (TRIANGLE, [F(1, 10), F(2, 5), F(2, 5), F(1, 10)] * 3, "local-only"),
        (TRIANGLE, APART * 2 + TOGETHER, "marginal"),
        (TRIANGLE, APART * 2 + [1, 0, 0, 0], "outside"),
        (TRIANGLE, APART * 2 + [1, -F(1, 2), -F(1, 2), 1], "outside"),
        (ep.pairwise(ep.chain(2), [1, 0, 0, 1]), APART, "outside"),
    ],
)
def test_altered_certificates_are_rejected_or_true(model, point, verdict):
    found = ep.membership(model, point)
    assert found.verdict == verdict
    survivors = [(path, m) for path, m in mutants(document(found), "claim") if accepts(m)]
    survivors += [(path, m) for path, m in mutants(document(found), "model") if accepts(m)]
    for _, mutant in survivors:
        claim = mutant["claim"]
        again = ep.membership(
            ep.FactorGraph.from_data(mutant["model"]), claim["point"], reduced=claim["reduced"]
        )
        assert again.verdict == claim["verdict"]
    for path, mutant in mutants(document(found), "evidence"):
        if accepts(mutant) and verdict != "outside":
            assert path[1] in ("terms", "bound")
            terms, bound = mutant["evidence"]["terms"], F(mutant["evidence"]["bound"])
            for x in model.assignments():
                q = ep.Marginals.of_assignment(model, x).vector
                assert sum(F(c) * q[k] for k, c in terms) >= bound
            assert sum(F(c) * found.point.vector[k] for k, c in terms) < bound
    for other in {"marginal", "local-only", "outside"} - {verdict}:
        assert not accepts(
            document(found) | {"claim": document(found)["claim"] | {"verdict": other}}
        )


def test_the_command(cli, tmp_path):
    point, certificate = tmp_path / "point.json", tmp_path / "c.json"
    point.write_text(json.dumps({"factors": [[0, 0.5, "1/2", 0]] * 3}))
    found = cli(
        "member", "frustrated-triangle", point, "--format", "json", "--certificate", certificate
    ).json
    assert (found["verdict"], found["constraint"]["value"]) == ("local-only", "0")
    assert cli("check", certificate, "--against", "frustrated-triangle").status == 0
    point.write_text("# one table a line\r\n" + "0.25\t0.25\t0.25\t0.25\r\n" * 3)
    assert "Mixture" in cli("member", "frustrated-triangle", point).out
    wrong = cli("member", "frustrated-triangle", "1/2,1/2,1/2")
    assert wrong.status == 2 and "12 entries" in wrong.err
