import csv
import io
import math
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.report.escaping import escape
from exactpoly.report.mathematics import cell_latex
from exactpoly.report.render import render_tables
from tests.printing import NAMES, needs_latex, typeset

NAMED = ep.Table(NAMES[0], NAMES[:2], [(name, name) for name in NAMES], NAMES[1])


@pytest.mark.parametrize(
    ("cell", "latex"),
    [
        (Fraction(-2, 3), r"$-\frac{2}{3}$"),
        (ep.vector(["1/2", 1]), r"($\frac{1}{2}$, $1$)"),
        (ep.ln(2), r"$\ln 2$ $=$ $0.693147180560\ldots$"),
        (ep.Enclosure(Fraction(1), math.inf), r"$[1,$ $\infty]$"),
        (1.5e-7, r"$1.5\times10^{-7}$"),
        ("μ ≤ é²", r"\ensuremath{\mu} \ensuremath{\le} \'{e}\textsuperscript{2}"),
        ("中", "{[}U+4E2D{]}"),
    ],
)
def test_cells_in_latex(cell, latex):
    assert cell_latex(cell) == latex


@given(st.text())
def test_escaped_text_is_ascii(text):
    assert escape(text).isascii()


def test_names_stay_text():
    rows = list(csv.reader(io.StringIO(NAMED.render("csv"))))[1:]
    assert [row[0].removeprefix("'") for row in rows] == list(NAMES)
    assert not any(cell.startswith(("=", "-", "@")) for row in rows for cell in row)
    cells = ElementTree.fromstring(NAMED.render("html")).iter("td")
    assert [cell.text for cell in cells][::2] == list(NAMES)
    markdown = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    cells = ElementTree.fromstring(f"<p>{markdown.render(NAMED.render('markdown'))}</p>").iter("td")
    assert [cell.text for cell in cells][::2] == list(NAMES)


def test_csv_keeps_numbers_and_tells_tables_apart():
    table = ep.Table("T", ("a", "b"), [(Fraction(-1, 2), ep.Formula("-x", "-x"))], "note")
    assert table.render("csv") == "a,b\n-1/2,'-x\n"
    assert "".join(render_tables([table] * 2, "csv")) == "\n".join(["T\na,b\n-1/2,'-x\nnote\n"] * 2)


def test_notebooks_get_the_top_of_a_long_table():
    html = ep.Table("T", ("a",), ((k,) for k in range(10**9)))._repr_html_()
    assert html.count("<td") == 200
    assert "Only the first 200" in html


@needs_latex
def test_awkward_tables_fit_the_page(tmp_path):
    every = "".join(map(chr, [*range(1, 0x250), *range(0x370, 0x400), *range(0x2000, 0x2300)]))
    tables = [
        NAMED,
        ep.Table("long", ("heading", "square"), ((k, k * k) for k in range(120))),
        ep.Table("wide", [f"c{k}" for k in range(60)], [[Fraction(k, 7) for k in range(60)]] * 3),
        ep.Table(
            "prose", ("a", "b", "c"), [("some words " * 30, ep.ln(3) / 7, "x" * 90)], "n " * 99
        ),
        ep.Table.of_facts("tall", {"v": ep.vector(["2/3", 0] * 1500), "n": Fraction(7**999, 3)}),
        ep.Table.of_facts("characters", {"all": " ".join(every)}),
        ep.Table("empty", ("a",), []),
        ep.Table.of_facts("", {}),
    ]
    log, text = typeset(tmp_path, "".join(render_tables(tables, "latex-standalone")))
    assert "Overfull" not in log
    assert text.count("heading") >= 3
    assert all(name in text for name in NAMES if "_" not in name)
