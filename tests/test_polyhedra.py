import pickle
import random
import signal
import sys
from fractions import Fraction
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from flint import fmpq_mat
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.polytopes import engine, redundancy, search, worker
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.running import Deadline
from tests.certificates import verified
from tests.polyhedra import by_constraints, cube, cut_polytope, polyhedra, rows

hull, bounded_by = Polyhedron.from_generators, Polyhedron.from_inequalities


@pytest.fixture(autouse=True, params=list(engine.Engine))
def either_engine(request, monkeypatch):
    for module in engine, search:
        monkeypatch.setattr(module, "default_engine", lambda cone: request.param)


def by_facets(polyhedron):
    return Polyhedron(polyhedron.h_description())


def by_vertices(polyhedron):
    return Polyhedron(polyhedron.v_description())


def brute_force_vertices(polyhedron):
    """Feasible solutions of every square subsystem."""
    given, n = polyhedron.description, polyhedron.ambient_dimension
    system = [*given.inequalities.tolist(), *given.equations.tolist(), *(-given.equations).tolist()]
    found = set()
    for chosen in combinations(system, n):
        left = fmpq_mat([row[1:] for row in chosen])
        if left.det():
            solution = left.solve(fmpq_mat([[-row[0]] for row in chosen]))
            x = tuple(Fraction(str(entry)) for entry in solution.entries())
            if all(b + np.dot(np.array(a, object), x) >= 0 for b, *a in system):
                found.add(x)
    return sorted(found)


@given(st.integers(1, 3).flatmap(by_constraints))
def test_vertices_equal_brute_force(polyhedron):
    assert ([] if polyhedron.lines else polyhedron.vertices) == brute_force_vertices(polyhedron)


@settings(max_examples=120)
@given(polyhedra())
def test_the_normal_form_depends_on_the_set_alone(polyhedron):
    for other in by_facets(polyhedron), by_vertices(polyhedron):
        for name in "vertices", "rays", "lines", "facets", "equations", "dimension", "is_bounded":
            assert getattr(other, name) == getattr(polyhedron, name), name
        assert other == polyhedron


@given(polyhedra(3), polyhedra(3), rows(3, 4))
def test_intersection_membership_and_inclusion_agree(first, second, points):
    expected = [x in first and x in second for x in points]
    both = first & second
    assert [x in both for x in points] == [x in by_vertices(both) for x in points] == expected
    assert both <= first
    assert (first <= second) == (both == first)


@given(by_constraints(3), rows(2, 4))
def test_a_projection_holds_the_points_that_lift(polyhedron, points):
    shadow = polyhedron.project([2, 0])
    for x in points:
        fibre = bounded_by(equations=[[0, 0, 1], [1, 0, 0]], values=x)
        assert (x in shadow) == (not (polyhedron & fibre).is_empty)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_linear_programs_and_conversion_remove_the_same_rows(seed, monkeypatch):
    draw = random.Random(seed)
    scale = 10**400 if seed == 3 else 1
    points = [[draw.randint(-2, 2) * scale ** (k % 2) for k in range(4)] for _ in range(25)]
    points += [
        [Fraction(a + b, 2) for a, b in zip(*points[k : k + 2], strict=True)] for k in range(8)
    ]
    expected = by_facets(hull(points)).vertices
    monkeypatch.setattr(redundancy, "_FEW_RAYS", 0)
    result = ep.vertices(hull(points))
    assert result.vertices == expected
    assert verified(result)


@pytest.mark.filterwarnings("error")
@given(polyhedra(4))
def test_linear_programs_handle_degenerate_sets(polyhedron):
    with mock.patch.object(redundancy, "_FEW_RAYS", 0):
        assert verified(ep.facets(polyhedron)) and verified(ep.vertices(polyhedron))
    assert by_facets(polyhedron).vertices == polyhedron.vertices
    assert by_vertices(polyhedron).facets == polyhedron.facets


def test_redundancy_removal_needs_no_enumeration():
    big = cube(40) & bounded_by([[1] * 40, [1] * 39 + [0]], [39, 39])
    assert (len(big.facets), big.dimension, big.is_bounded) == (81, 40, True)


@pytest.mark.parametrize(("n", "count"), [(3, 4), (4, 16), (5, 56), (6, 368)])
def test_cut_polytopes_have_their_known_facet_counts(n, count):
    assert len(cut_polytope(n).facets) == count


def test_special_sets():
    empty, space = hull(ambient_dimension=2), bounded_by(ambient_dimension=2)
    assert (empty.dimension, empty.vertices, str(empty.equations)) == (-1, [], "[0 = 1]")
    assert empty == bounded_by([[1, 0], [-1, 0]], [0, -1]) != hull(ambient_dimension=3)
    assert (space.vertices, space.lines, space.facets) == ([(0, 0)], [(1, 0), (0, 1)], [])
    point = hull([["1/2", 3]])
    assert (point.dimension, point.facets, str(point.equations)) == (0, [], "[2 x0 = 1, x1 = 3]")
    assert hull([[]]) == bounded_by(ambient_dimension=0) == space.project([])
    quadrant = hull(rays=[[2, 0], [0, 3], [1, 1]])
    assert (quadrant.vertices, quadrant.rays) == ([(0, 0)], [(0, 1), (1, 0)])


def test_labels_name_coordinates():
    wedge = bounded_by([[1, -2, 0], [0, 1, -1]], [0, 0], labels=["a", "b", "c"])
    assert str(wedge.project(["c", "b", "a"]).project([2, 0]).facets) == "[a - 2 c <= 0]"
    assert wedge.without_redundancy().labels == ("a", "b", "c")


def test_points_closer_than_doubles_are_sorted():
    tiny = Fraction(1, 10**30)
    points = [(1 - tiny, 5), (1, 0), (1 + tiny, 3)]
    assert hull(points[::-1]).vertices == points


def test_numbers_beyond_pythons_limit_on_digits():
    huge = 10**5000
    assert bounded_by([[huge], [-1]], [1, 0]).vertices == [(0,), (Fraction(1, huge),)]


def test_polyhedra_can_be_pickled():
    assert pickle.loads(pickle.dumps(cube(2))) == cube(2)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: hull([[0.5]]), "float"),
        (lambda: hull([[1], [1, 2]]), "differ"),
        (lambda: hull(), "ambient_dimension"),
        (lambda: bounded_by([[1]], [1, 2]), "right-hand sides"),
        (lambda: hull([[1]], labels="ab"), "labels"),
        (lambda: cube(2).project([2]), "neither a label"),
        (lambda: cube(2) & cube(3), "do not match"),
        (lambda: [1, 2] in hull([[1]]), "do not match"),
        (lambda: ep.vertices([[1]]), "expected a Polyhedron"),
        (lambda: ep.optimize(cube(2)), "one objective"),
        (lambda: ep.optimize(cube(2), minimize=[1]), "1 costs for 2"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ep.InputError, match=message):
        build()


def test_a_time_limit_stops_the_engine_and_leaves_it_usable():
    with pytest.raises(ep.TimeLimitError):
        ep.vertices(cube(40), engine="cdd", time_limit=0.2)
    assert len(ep.vertices(cube(8), engine="cdd").vertices) == 256


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
def test_an_interrupt_stops_the_engine(monkeypatch):
    child = worker._take()
    monkeypatch.setattr(worker, "_take", lambda: child)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            worker.convert(cube(40).description.cone.rays.tolist(), [], 41, Deadline())
    finally:
        signal.signal(signal.SIGALRM, before)
    assert child.poll() is not None


class TestFaultsOfOtherPrograms:
    def test_a_thin_cone_with_decimal_generators_keeps_its_four_facets(self):
        rays = [["1", "0.3", "0.7"], ["1", "0.30001", "0.7"], ["1", "0.30001", "0.70000001"]]
        assert len(hull(rays=[*rays, ["1", "0.3", "0.70000001"]]).facets) == 4

    def test_nearly_parallel_sides_keep_their_five_vertices(self):
        slopes = ["0.33333333333333333331", "0.33333333333333333332", "0.33333333333333333333"]
        bounds = ["1", "1.00000000000000000001", "1.00000000000000000003"]
        pentagon = bounded_by([[-1, 0], [0, -1], *([s, 1] for s in slopes)], [0, 0, *bounds])
        assert pentagon.vertices == brute_force_vertices(pentagon)
        assert len(pentagon.vertices) == 5

    def test_a_triangle_times_a_half_line_keeps_its_vertices_and_one_ray(self):
        corners = [(0, 0, 0), (0, 1, 0), (1, 0, 0)]
        prism = hull([(1, 0, 4), *corners, (0, 1, 0)], rays=[(0, 0, 2), (0, 0, 1)])
        reduced = prism.without_redundancy().description
        assert (prism.vertices, prism.rays) == (corners, [(0, 0, 1)])
        assert (len(reduced.points), len(reduced.rays)) == (3, 1)

    def test_an_octahedron_plus_itself_is_an_octahedron(self):
        corners = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
        total = hull([a + b for a in corners for b in corners])
        assert total == hull(2 * corners)
        assert (len(total.vertices), len(total.facets)) == (6, 8)
