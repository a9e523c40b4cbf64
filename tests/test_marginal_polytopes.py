import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from tests.certificates import accepts, document, mutants, verified
from tests.graphs import models

forests = st.builds(
    lambda seed: ep.random_model(4, 4, seed=seed, zeros=0.15, forest=True), st.integers(0, 10**6)
)


def test_the_frustrated_triangle():
    found = ep.compare_polytopes("frustrated-triangle")
    assert list(found.counts["local"].values()) == [18, 6, 12, 8, 4, 12]
    assert list(found.counts["marginal"].values()) == [18, 6, 8, 8, 0, 16]
    assert len(found.missing_facets) == 4 and not found.missing_equations and not found.equal
    for facet in found.missing_facets:
        assert sum(facet.coefficients @ v > facet.bound for v in found.fractional_vertices) == 1


@pytest.mark.parametrize(
    ("graph", "vertices", "facets"),
    [(ep.cycle(4), 24, 24), (ep.cycle(5), 48, 36), (ep.complete(4), 104, 56)],
)
def test_published_counts(graph, vertices, facets):
    counts = ep.compare_polytopes(ep.ising(graph)).counts
    assert (counts["local"]["vertices"], counts["marginal"]["facets"]) == (vertices, facets)


def test_reduction_and_projection_on_a_code():
    code = ep.load("example9")
    full = ep.compare_polytopes(code, reduced=False)
    assert [counts["dimension"] for counts in full.counts.values()] == [9, 7]
    assert len(full.local.vertices) == 36 and full.missing_equations
    assert len(ep.local_polytope(code).vertices) == 2
    assert ep.local_polytope(code, projected=True) == ep.fundamental_polytope(code)
    assert ep.marginal_polytope(code, projected=True).vertices == [(0, 0, 0)]
    assert len(ep.marginal_polytope(code, reduced=False, projected=True).vertices) == 8


@settings(max_examples=25)
@given(models(variables=3, factors=3, states=2), st.booleans())
def test_integral_vertices_are_the_assignments_and_all_is_certified(model, reduced):
    xs = [x for x in model.assignments() if not reduced or model.energy(x) < math.inf]
    points = {ep.Marginals.of_assignment(model, x).vector for x in xs}
    local, marginal = (p(model, reduced=reduced) for p in (ep.local_polytope, ep.marginal_polytope))
    assert {v for v in local.vertices if v.integral} == set(marginal.vertices) == points
    assert all(ep.Marginals.of_vector(model, v).is_consistent for v in local.vertices)
    assert ep.compare_polytopes(model, reduced=reduced).equal == (local == marginal)
    for polytope in local, marginal, ep.marginal_polytope(model, reduced=reduced, projected=True):
        for listing in ep.vertices, ep.facets:
            assert polytope.name.replace("-", " ") in verified(listing(polytope))


@settings(max_examples=20)
@given(forests)
def test_forests_have_no_gap_and_glue(model):
    assert ep.local_polytope(model) == ep.marginal_polytope(model)
    if (found := ep.infer(model)).z:
        assert ep.glue(found.marginals) == ep.joint_distribution(model)


def test_gluing_needs_a_consistent_forest():
    chain = ep.ising(ep.chain(3))
    point = ep.Marginals.of(chain, factors=[["1/2", 0, "1/2", 0], ["1/3", "2/3", 0, 0]])
    assert ep.glue(point) == {(a, 0, c): F(1 + c, 6) for a in (0, 1) for c in (0, 1)}
    with pytest.raises(ep.InputError, match="consistent"):
        ep.glue(ep.Marginals.of(chain, factors=[[1, 0, 0, 0], [0, 0, 0, 1]]))
    with pytest.raises(ep.InputError, match="forest"):
        ep.glue(ep.Marginals.of(ep.ising(ep.cycle(3))))


@given(models())
def test_the_lifted_lp_finds_the_least_energy(model):
    solution, least = ep.solve_lp(ep.lifted_lp(model)), min(map(model.energy, model.assignments()))
    assert solution.value == least if least < math.inf else solution.status == "infeasible"


@pytest.mark.parametrize("polytope", [ep.local_polytope, ep.marginal_polytope])
def test_altered_models_are_rejected_unless_the_vertices_stay(polytope):
    model = ep.FactorGraph.from_weights({(0, 1): [1, 0, 2, 1], (1, 0): [1, 1, 1, 3]})
    listing = ep.vertices(polytope(model))
    for _, mutant in mutants(document(listing), "model"):
        if accepts(mutant):
            truth = polytope(ep.FactorGraph.from_data(mutant["model"])).vertices
            assert set(listing.vertices) <= set(truth)
    assert not any(accepts(m) for _, m in mutants(document(listing), "claim", "polyhedron"))


@pytest.mark.parametrize("polytope", [ep.local_polytope, ep.marginal_polytope])
def test_large_models_are_refused(polytope):
    with pytest.raises(ep.LimitError):
        polytope("ising-30x30")


def test_the_commands(cli):
    def counts(*arguments):
        return cli(*arguments, "--count", "--format", "json").json["counts"]

    assert counts("vertices", "frustrated-triangle")["fractional"] == 4
    assert counts("facets", "frustrated-triangle", "--marginal")["facets"] == 16
    assert counts("vertices", "example9-graph")["vertices"] == 2
    assert counts("vertices", "example9-graph", "--full")["vertices"] == 36
    assert counts("vertices", "hamming-7-4", "--marginal", "--projected")["vertices"] == 16
    assert counts("compare", "frustrated-triangle")["missing_facets"] == 4
    assert "L = M" in cli("compare", "small-tree").out
