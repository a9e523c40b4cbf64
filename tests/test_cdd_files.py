from fractions import Fraction

import pytest
from hypothesis import given

import exactpoly as ep
from exactpoly.files import Source
from exactpoly.formats.cdd import read_cdd, write_cdd
from tests.polyhedra import by_constraints, polyhedra

ROWS = "0 1 0\n0 0 1\n1 -1 -2\n"
TRIANGLE = f"begin\n3 3 integer\n{ROWS}end\n"
CORNERS = [(0, 0), (0, Fraction(1, 2)), (1, 0)]


def read(text):
    return read_cdd(Source("input.ine", text))


@pytest.mark.parametrize(
    "text",
    [
        TRIANGLE,
        f"triangle\n1.2.3\nLinearity: none\nproject A\nbegin here\nH-representation\n{TRIANGLE}",
        f"* linearity 1 1\n*linearity 1 2\n***** 1 star\n{TRIANGLE}*minimize 0 1 1\n",
        f"{TRIANGLE}printcobasis 1\nstartingcobasis 1 2\ndebug\n",
        TRIANGLE.upper().replace("\n", "\r\n").replace(" ", "\t"),
        "begin 3 3 real 0 1. 0\n0 0 .1e1\n\n0.5\n-0.5 -1 end",
        "begin\n3 3 rational\n0, 2/4, 0 # x\n* y\n0, 0, +1\n1/2, -1/2, -1\nend",
        "nonnegative\nbegin\n1 3 integer\n1 -1 -2\nend",
        "V-representation\nbegin\n***** 3 rational\n1 0 0\n1 1 0\n2 0 1\n1 1 0\nend\n*Totals: 4",
        "begin\n3 3 rational\n1 0 0\n1 1 0\n1 0 1/2\nend\nhull",
        f"Nonnegative 2-d test\nHull 2 faces\n{TRIANGLE}",
        "begin\n1 3 integer\n1 -1 -2\nend\ndebug nonnegative",
        *(
            f"{name}\nbegin\n3 3 rational\n1 0 0\n1 1 0\n1 0 1/2\nend"
            for name in ("V representation", "V\N{EN DASH}representation.", '"V_representation"')
        ),
    ],
)
def test_spellings_of_one_triangle(text):
    assert read(text).vertices == CORNERS


@pytest.mark.parametrize(
    "text",
    [
        "linearity 1 3\n{}",
        "{}linearity 1\n3",
        "{}equality 1 3",
        "triangle linearity 1 3\n{}",
        '"linearity=1 3"\n{}',
        "{}nonnegative linearity 1 3",
        "H-representation linearity: 1 3\n{}",
    ],
)
def test_linearity_before_or_after_the_matrix(text):
    assert read(text.format(TRIANGLE)).vertices == CORNERS[1:]


def test_rays_alone_are_a_cone_and_no_rows_are_everything_or_nothing():
    cone = read("V-representation\nlinearity 1 2\nbegin\n2 3 integer\n0 1 0\n0 0 1\nend")
    assert (cone.vertices, cone.rays, cone.lines) == ([(0, 0)], [(1, 0)], [(0, 1)])
    assert read("V-representation\nbegin\n0 3 integer\nend").dimension == -1
    assert read("H-representation\nbegin\n0 3 integer\nend").dimension == 2


@pytest.mark.parametrize("option", ["project 1 2", "eliminate 1 1"])
def test_projection(option):
    assert read(TRIANGLE + option).vertices == [(0,), (Fraction(1, 2),)]


@pytest.mark.parametrize("option", ["maximize 5 1 3", "maximize\n 5 1\n 3.0\ndebug"])
def test_objective(option):
    polyhedron = read(TRIANGLE + option)
    assert ep.optimize(polyhedron).value == Fraction(13, 2)
    assert read("".join(write_cdd(polyhedron))).objective == polyhedron.objective


@given(polyhedra() | by_constraints(3).map(lambda polyhedron: polyhedron.project([2, 0])))
def test_what_is_written_is_read_back(polyhedron):
    assert read("".join(write_cdd(polyhedron))) == polyhedron


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS, "no line `begin`"),
        (TRIANGLE[:-4], "cut short"),
        (TRIANGLE * 2, "line 7: a second `begin`"),
        ("begin\n3 3\nend", "line 2: `begin` must be followed"),
        ("begin\n-3 3 integer\nend", "line 2: expected a whole number"),
        ("begin\n0 0 integer\nend", "at least one column"),
        (TRIANGLE.replace("3 3", "4 3"), "line 2: 4 rows of 3 numbers need 12, but there are 9"),
        (TRIANGLE.replace("3 3", "99999999999 3"), "but there are 9"),
        (TRIANGLE.replace("-2", "two"), "line 5: 'two' is not a number"),
        (TRIANGLE.replace("-2", "1/0"), "line 5: .* divides by zero"),
        (TRIANGLE + "linearity 1 4", "line 7: .* from 1 to 3"),
        (TRIANGLE + "linearity 2 1", "line 7: .* that many indices"),
        (TRIANGLE + "linearity one 1", "line 7"),
        (f"linearity 1 1\n{TRIANGLE}linearity 1 2", "given twice"),
        (TRIANGLE + "minimize 1 2", "needs 3 numbers"),
        (TRIANGLE + "minimize 0 1 2\nmaximize 0 1 2", "more than one objective"),
        (TRIANGLE + "minimize 0 1 2\nproject 1 1", "keep one"),
        ("H-representation\nV-representation\n" + TRIANGLE, "both"),
        ("hull\nH-representation\n" + TRIANGLE, "both"),
        ("V-representation\nlinearity 1 3\n" + TRIANGLE, "row 3 is a point"),
        ("V-representation\nbegin\n1 2 integer\n-1 1\nend", "row 1 starts with a negative"),
    ],
)
def test_damage_is_named(text, message):
    with pytest.raises(ep.InputError, match=f"input.ine.*{message}"):
        read(text)


def test_an_ext_file_must_say_what_it_holds():
    with pytest.raises(ep.InputError, match="V-representation"):
        read_cdd(Source("points.ext", TRIANGLE))


def test_an_absurd_width_is_refused():
    with pytest.raises(ep.LimitError, match="columns"):
        read("begin\n0 999999999 integer\nend")


@pytest.mark.parametrize(
    "line",
    ["linerity 1 3", "linear 1 3", "equalities 1 3", "maximze", "non-negative", "V-represenation"],
)
def test_a_misspelt_keyword_is_not_ignored(line):
    for text in (f"{line}\n{TRIANGLE}", f"{TRIANGLE}{line}\n"):
        with pytest.raises(ep.InputError, match="meant as"):
            read(text)
