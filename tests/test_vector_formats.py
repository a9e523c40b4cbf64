import math
import os
import threading
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpoly.errors import InputError, LimitError
from exactpoly.formats.decimals import decimals
from exactpoly.formats.vectors import read_frames, read_vector

POINT = [Fraction(1, 2), Fraction(-5, 4), 3]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "frames").write_bytes(text.encode())
        return tmp_path / "frames"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1/2,-5/4,3",
        ".5 -1.25 +3.",
        "5E-1\t-125e-2\t0.03e+2",
        "0.5;\N{MINUS SIGN}1.25;3",
        "0,5;-1,25;3",
        '"0,5","-1,25","3"',
        "0.5\n-1.25\n3\n",
        "x = [0.5; -1.25; 3];",
        "[0.5 -1.25 3]'",
        "[0.5 ...\n -1.25 3]",
        "[ 0.5  -1.25\n  3.  ]",
        "array([ 0.5 , -1.25,  3.  ], dtype=float32)",
        "[[0.5], [-1.25], [3]]",
        "[\n 0.5,\n -1.25,\n 3,\n]",
        "(Fraction(1, 2), np.float64(-1.25), Decimal('3'))",
        "Vector(1/2, -5/4, 3)",
        '["1/2", "-5/4", "3"]',
    ],
)
def test_spellings(file, text):
    assert read_vector(text, 3) == POINT
    assert read_vector(file(f"\ufeffA point\r\n# note\r\n\r\n{text}\r\n"), 3) == POINT


def test_a_binary_word_needs_no_separators():
    assert read_vector("0110", 4) == [0, 1, 1, 0]


def test_infinities(file):
    frames = read_frames(file("inf -Inf 0.5\n1 2 3\n+infinity, float('-inf'), -np.inf"), 3)
    inf = math.inf
    assert list(frames) == [[inf, -inf, Fraction(1, 2)], [1, 2, 3], [inf, -inf, -inf]]


@pytest.mark.parametrize("format", ["%.4f", "%.18e", "%s", "%g", "%.25f"])
@pytest.mark.parametrize("delimiter", " ,")
def test_savetxt(tmp_path, format, delimiter):
    scales = 10.0 ** np.arange(-6, 6)
    np.savetxt(
        tmp_path / "f", np.random.default_rng(0).normal(size=(9, 12)) * scales, format, delimiter
    )
    lines = (tmp_path / "f").read_text().splitlines()
    expected = [list(map(Fraction, line.split(delimiter))) for line in lines]
    assert list(read_frames(tmp_path / "f", 12)) == expected


@settings(max_examples=200)
@given(
    st.lists(
        st.from_regex(r"[-+]?[0-9]{1,12}(\.[0-9]{0,12})?([eE][-+]?[0-9]{1,2})?", fullmatch=True),
        min_size=1,
        max_size=4,
    )
)
def test_the_fast_parser_is_exact(tokens):
    assert decimals(" ".join(tokens)) == list(map(Fraction, tokens))


@pytest.mark.parametrize("digits", range(16, 23))
def test_the_fast_parser_does_not_overflow(digits):
    for tokens in ["9" * digits, "-" + "9" * digits], ["9" * (digits - 1), "-0.1"]:
        assert decimals(" ".join(tokens)) == list(map(Fraction, tokens))


@settings(max_examples=500)
@given(st.text("019+-.e ", max_size=8))
def test_the_fast_parser_accepts_only_numbers(text):
    if (found := decimals(text)) is not None:
        assert found == list(map(Fraction, text.split()))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_frame_arrives_before_the_file_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    arrived, in_time = threading.Event(), []

    def write():
        with open(tmp_path / "pipe", "w") as pipe:
            print("1 2 3", file=pipe, flush=True)
            in_time.append(arrived.wait(20))

    threading.Thread(target=write).start()
    frames = read_frames(tmp_path / "pipe", 3)
    assert next(frames) == [1, 2, 3]
    arrived.set()
    assert (list(frames), in_time) == ([], [True])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no numbers"),
        ("1 2 3 4\n1 2 3", "line 2: expected 4 numbers, but found 3"),
        ("1 2\n3 4", "line 1: expected 4"),
        ("1\n2\n3\n4\n5", "found more"),
        ("0,5,1,25,3,5,2,5", "decimal comma"),
        ("0,5\n1,25\n3,5\n2,5", "decimal comma"),
        ("1,200;2;3;4", "thousands"),
        ("1,,2,3,4", "a cell is empty"),
        ("nan 1 2 3\n1 2 3 4", "line 1: 'nan'"),
        ("NA NA NA 3\n1 2 3 4", "line 1: 'NA'"),
        ("1\n(2.5)\n3\n4", "line 2: .*negative"),
        ("1 2 3 1-2", "'1-2' is not a number"),
        ("1 2 3 1_0", "'1_0' is not a number"),
        ("1 2 3 1/0", "divides by zero"),
        ("[1 2 ... 3 4]", "left out"),
        ("0,1,2,3\n0.5,1,2,3", "header"),
    ],
)
def test_refusals_name_the_cause(file, text, cause):
    with pytest.raises(InputError, match=cause):
        list(read_frames(file(text), 4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,inf", "finite"), ("[1 2; 3 4]", "several"), ("a,b.txt", "No such"), ("llrs", "No such")],
)
def test_bad_vectors(text, cause):
    with pytest.raises(InputError, match=cause):
        read_vector(text, 2)


def test_a_huge_exponent():
    with pytest.raises(LimitError):
        read_vector("1,1e999999999", 2)
