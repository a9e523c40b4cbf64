import math
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.figures import figure
from exactpoly.figures.bethe import _Segment
from exactpoly.figures.charts import Axis
from exactpoly.figures.shapes import BLUE, ORANGE, Disc, Label, Line
from exactpoly.report.cells import cell_text
from tests.printing import NAMES, needs_latex, typeset

EXAMPLE9 = ep.load_code("example9")
PUZZLE = "175369284694812573382457691...23814.82.145.364139768522...8431..41.23.68738691425"
NAMED = ep.graph_figure(ep.Code(len(NAMES), [range(len(NAMES))]), labels=NAMES, title="50% $_^")


def texts(picture):
    return [cell_text(shape.cell) for shape in picture.shapes if isinstance(shape, Label)]


def edges(picture):
    return [s for s in picture.shapes if isinstance(s, Line) and s.colour == BLUE and s.width]


def test_the_tetrahedron_has_one_hidden_edge():
    picture = ep.polytope_figure(ep.Code(3, [(0, 1, 2)]))
    assert sorted(edge.dashed for edge in edges(picture)) == [False] * 5 + [True]
    assert {"(0, 0, 0)", "(0, 1, 1)", "(1, 0, 1)", "(1, 1, 0)"} < set(texts(picture))


def test_fractional_vertices_are_marked():
    shapes = ep.polytope_figure(EXAMPLE9).shapes
    (label,) = [s for s in shapes if isinstance(s, Label) and s.colour == ORANGE]
    assert label.cell == [Fraction(2, 3)] * 3


@given(st.lists(st.sampled_from([*product((-1, 0, "1/2", 2), repeat=3)]), max_size=7))
def test_the_edges_obey_eulers_formula(points):
    polytope = ep.Polyhedron.from_generators(points, ambient_dimension=3)
    vertices, facets = len(polytope.vertices), len(polytope.facets)
    expected = {3: vertices + facets - 2, 2: vertices, 1: 1}.get(polytope.dimension, 0)
    assert len(edges(ep.polytope_figure(polytope))) == expected


def test_the_support_of_a_point_in_a_long_code():
    code = ep.load_code("tanner-155")
    picture = ep.graph_figure(code, ["1/2"] * 5 + [0] * 150, support=True)
    assert sum(isinstance(shape, Disc) for shape in picture.shapes) == 5
    assert (
        sum(
            isinstance(s, Line) and s.width == 0.6 and abs(s.points[0] - s.points[1]) > 0.3
            for s in picture.shapes
        )
        == 15
    )


def test_the_curve_is_the_exact_free_energy():
    graph = ep.load_model("rational-fixed-point")
    start, end = ep.Marginals.of(graph), ep.Marginals.of_assignment(graph, [0, 1, 1, 0])
    segment = _Segment(graph, start.vector.floats(), (end.vector - start.vector).floats())
    for t in (0, Fraction(1, 3), 1):
        point = ep.Marginals.of_vector(graph, start.vector * (1 - t) + end.vector * t)
        assert segment.free_energy(float(t)) == pytest.approx(float(ep.bethe_free_energy(point)))


def test_stationary_points_are_marked():
    found = texts(ep.bethe_figure(ep.bethe("k4-rational", all=True)))
    assert found.count("-ln(140625)") == 2
    assert "stationary along the line" in found


def test_the_ladder_rounds_outwards():
    result = ep.log_z_bounds("golden-triangle", ["mean-field", "trw", "exact"])
    found = [text.split() for text in texts(ep.bounds_figure(result))]
    printed = {words[1]: Fraction(words[0]) for words in found if words[-1] in ("lower", "upper")}
    assert printed["lower"] <= result["mean-field"].value < ep.ln(18)
    assert ep.ln(18) < result["trw"].value <= printed["upper"]


def test_the_pseudo_solution_has_thirteen_split_cells():
    verdict = ep.solve_sudoku(PUZZLE)
    assert sum(map(str.isdigit, texts(ep.sudoku_figure(verdict)))) == 68 + 2 * 13
    uneven = (ep.vector(["1/3", "2/3", *[0] * 7]), *verdict.vertex[1:])
    assert texts(ep.sudoku_figure(replace(verdict, vertex=uneven))).count("1/2") == 2 * 13


@given(st.lists(st.floats(-1e30, 1e30, allow_subnormal=False), max_size=4), st.booleans())
def test_axes_hold_their_values_and_some_ticks(values, log):
    axis = Axis(values, 10, log)
    assert all(0 <= axis(value) <= 10 for value in values if value > 0 or not log)
    assert 2 <= len(axis.ticks()) <= 9


def test_a_rate_of_zero_keeps_its_error_bar():
    series = ep.Series("", [(1, 0.1), (2, 0)], errors=[(0.05, 0.2), (0, 0.01)])
    shapes = ep.chart([series], log_y=True).shapes
    assert sum(isinstance(shape, Disc) for shape in shapes) == 1
    assert all(
        math.isfinite(abs(point)) for line in edges(ep.Figure(shapes)) for point in line.points
    )
    assert len(edges(ep.Figure(shapes))) == 6


@needs_latex
def test_names_stay_text_in_tikz(tmp_path):
    _, text = typeset(tmp_path, NAMED.render("tikz-standalone").decode())
    assert text.count("\f") == 1
    assert all(name in text for name in (r"\input{x}", "=1+1", "a|b<i>", "50%"))


def test_images_are_repeatable_and_keep_names_as_text():
    pytest.importorskip("matplotlib")
    for format, start in {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}.items():
        assert (image := NAMED.render(format)).startswith(start)
        assert image == NAMED.render(format)
    drawn = {
        use.get("{http://www.w3.org/1999/xlink}href")
        for use in ElementTree.fromstring(NAMED.render("svg")).iter()
    }
    assert len(drawn) > len(set("".join(NAMES)) - {" "})


def test_the_readmes_figure_shows_example_9():
    svg = (Path(__file__).parents[2] / "docs/figures/example9.svg").read_text()
    assert r"\frac{2}{3}, \frac{2}{3}, \frac{2}{3}" in svg


@pytest.mark.parametrize(
    "arguments",
    [
        ("polytope", "frustrated-triangle", "--marginal"),
        ("polytope", "hamming-7-4", "--coordinates", "0,x3", "--labels", "a,b"),
        ("checks", "example9"),
        ("graph", "example9", "--point", "2/3,2/3,2/3"),
        ("graph", "small-tree", "--title", "T"),
        ("bethe", "example9"),
        ("bounds", "two-unary"),
        ("sudoku", "1.....2..3.....4"),
    ],
)
def test_the_command_draws_each_kind(cli, tmp_path, arguments):
    assert cli("plot", *arguments, "--output", tmp_path / "figure.tex").status == 0
    assert (tmp_path / "figure.tex").read_text().count("\\node") >= 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("polytope", "hamming-7-4"), "2 or 3 coordinates, not 7"),
        (("polytope", "example9", "--labels", "a,b"), "2 labels for 3"),
        (("polytope", "example9", "--point", "0,0,0"), "--point does not go with"),
        (("polytope", "example9", "--format", "gif"), "not a format for figures"),
        (("graph", "example9", "--support"), "give one"),
        (("sudoku", "1.....2..3.....4", "--puzzle", "2"), "from 1 to 1"),
    ],
)
def test_the_command_refuses_clearly(cli, arguments, message):
    run = cli("plot", *arguments)
    assert (run.status, message in run.err) == (2, True)


def test_a_missing_extra_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(figure, "find_spec", lambda name: None)
    assert "[plot]" in cli("plot", "checks", "example9", "--output", tmp_path / "a.svg").err
    assert cli("plot", "checks", "example9").out.startswith("\\begin{tikzpicture}")
