import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import exactpoly as ep
from exactpoly.polytopes import engine, sorting
from tests.polyhedra import cube, cut_polytope, random_polyhedron


def other_description(polyhedron, **options):
    by_constraints = polyhedron.as_data()["type"] == "h-polyhedron"
    listing = (ep.vertices if by_constraints else ep.facets)(polyhedron, **options)
    return {name: part.rays.tolist() for name, part in listing.parts.items()}


def test_the_engines_agree_on_a_thousand_random_polyhedra(code_path, request):
    first = 500 * ("compiled" in request.node.name)
    for polyhedron in map(random_polyhedron, range(first, first + 500)):
        expected = other_description(polyhedron, engine="cdd")
        assert other_description(polyhedron, engine="native", symmetry=False) == expected


def test_decomposition_agrees_with_cddlib_on_symmetric_polyhedra(code_path, eager):
    for seed in range(80):
        polyhedron = random_polyhedron(seed, symmetric=True)
        expected = other_description(polyhedron, engine="cdd")
        assert other_description(polyhedron, engine="native") == expected, seed


@pytest.mark.parametrize("scale", [2**10, 2**15, 2**21, 2**30, 2**31, 2**61, 2**63])
def test_entries_near_the_ends_of_machine_integers(code_path, scale):
    rows = np.random.default_rng(0).integers(-3, 4, (14, 4)).astype(object)
    rows = rows * scale + np.random.default_rng(1).integers(-1, 2, (14, 4))
    polyhedron = ep.Polyhedron.from_inequalities(rows, [scale] * 14)
    assert other_description(polyhedron, engine="native") == other_description(
        polyhedron, engine="cdd"
    )


def test_sets_of_many_words(code_path):
    signs = list(product((1, -1), repeat=8))
    cross_polytope = ep.Polyhedron.from_inequalities(signs, [1] * len(signs))
    assert len(ep.vertices(cross_polytope, symmetry=False).vertices) == 16
    parabola = ep.Polyhedron.from_generators([[t, t * t, t**3] for t in range(150)])
    assert len(ep.facets(parabola, symmetry=False).facets) == 2 * 150 - 4


def test_work_that_is_split_between_cores():
    assert ep.vertices(cube(15), symmetry=False, count_only=True).counts["vertices"] == 2**15
    assert len(ep.facets(cut_polytope(6), symmetry=False).facets) == 368


def test_colliding_hashes_do_not_merge_rows(monkeypatch):
    monkeypatch.setattr(sorting, "scrambled", lambda words: words & np.uint64(1))
    rows = np.random.default_rng(0).integers(0, 3, (500, 4))
    assert list(map(tuple, sorting.distinct_rows(rows))) == list(dict.fromkeys(map(tuple, rows)))


def test_the_cdd_engine_names_its_extra(monkeypatch):
    monkeypatch.setattr(engine, "find_spec", lambda name: None)
    assert len(cube(2).vertices) == 4
    with pytest.raises(ep.ExactpolyError, match="extra"):
        ep.vertices(cube(2), engine="cdd")


def test_lecture_sized_work_needs_neither_cddlib_nor_a_compiler():
    script = (
        "import sys; sys.modules['cdd'] = sys.modules['numba'] = None; import exactpoly as ep\n"
        "assert len(ep.fundamental_polytope('hamming-7-4').vertices) == 96\n"
        "assert len(ep.marginal_polytope('frustrated-triangle').facets) == 16\n"
        "assert len(ep.local_polytope('frustrated-triangle', projected=True).facets) == 6\n"
        "assert ep.spectrum('pg-2-2').counts['rays'] == 14"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
