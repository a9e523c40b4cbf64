import io
from contextlib import suppress

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, strategies as st

from exactpoly.errors import InputError, LimitError
from exactpoly.formats.inputs import load, save
from exactpoly.models.codes import Code, as_code

H = [[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 1]]
CODE = as_code(H)
PADDED = "4 3\n2 3\n2 2 2 2\n3 2 3\n1 3\n1 2\n2 3\n1 3\n1 2 4\n2 3 0\n1 3 4\n"
MARKET = "%%MatrixMarket matrix coordinate integer general\n"
SPELLINGS = {
    "alist": PADDED,
    "unpadded": PADDED.replace(" 0", ""),
    "commented": "# N M\n" + PADDED.replace("3 2 3\n", "3 2 3 % rows\n\n// lists\n"),
    "reduced": "4 3\n2 3\n3 1\n1 2\n2 3\n1 3",
    "no row lists": PADDED[: PADDED.index("1 2 4")],
    "dense": "1 1 0 1\n0 1 1 0\n1 0 1 1\n",
    "packed": "1101\n0110\n1011\n",
    "sized": "3 4\n1 1 0 1\n0 1 1 0\n1 0 1 1\n",
    "header": "a,b,c,d\n1,1,0,1\n0,1,1,0\n1,0,1,1\n",
    "pandas": "0,1,2,3\n1,1,0,1\n0,1,1,0\n1,0,1,1\n",
    "spreadsheet": 'Matrix (3 x 4);;;;\n;;;;\n"1";"1";"0";"1";\n0;1;1;0;\n1;0;1;1;\n',
    "booleans": "TRUE,TRUE,FALSE,TRUE\nFALSE,TRUE,TRUE,FALSE\nTRUE,FALSE,TRUE,TRUE\n",
    "savetxt": "\n".join(" ".join(f"{x:.18e}" for x in row) for row in H),
    "python": f"H = {H}",
    "numpy": str(np.array(H, dtype=float)),
    "numpy repr": repr(np.array(H, dtype=np.uint8)),
    "wrapped": "[[1 1 0\n 1]\n [0 1 1\n 0]\n [1 0 1\n 1]]",
    "matlab": "H = [1 1 0 1; 0 1 ...\n 1 0\n 1, 0, 1, 1];",
    "matlab display": "H =\n\n   1   1   0   1\n   0   1   1   0\n   1   0   1   1\n",
    "semicolons": "1 1 0 1; 0 1 1 0; 1 0 1 1",
    "rows from 0": "0 1 3\n1 2\n0 2 3\n",
    "rows from 1": "1 2 4\n2 3\n1 3 4\n",
    "market": MARKET
    + "% note\n\n3 4 9\n1 1 1\n1 2 1\n1 3 0\n1 4 1\n2 2 1\n2 3 1\n3 1 1\n3 3 1\n3 4 1",
}
SAVED = {
    "as is": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "My code, n = 4\n\n" + text.replace("\n", "  \n\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("codes") / "input"


@pytest.fixture(scope="module")
def read(path):
    def read(text, **options):
        path.write_bytes(text.encode())
        return load(path, **options)

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(read, spelling, saved):
    assert read(SAVED[saved](SPELLINGS[spelling])) == CODE


@pytest.mark.parametrize("header", ["3 2 4", "2 3 4"])
@pytest.mark.parametrize("puncturing", ["", "\n1 1 0\n"])
def test_quasi_cyclic(read, header, puncturing):
    shift, zero = lambda s: np.roll(np.eye(4), s, axis=1), np.zeros((4, 4))
    matrix = np.block([[shift(0), zero, shift(3)], [shift(1), shift(2), zero]])
    assert read(f"{header}\n\n0 -1 3\n1 2 -1\n{puncturing}") == as_code(matrix)


@pytest.mark.parametrize("matrix", [H, [[1, 1, 0], [1, 0, 1], [0, 1, 1]]])
@pytest.mark.parametrize("convert", [np.array, np.float64, scipy.sparse.coo_array])
def test_matrix_market_agrees_with_scipy(read, path, matrix, convert):
    written = io.BytesIO()
    scipy.io.mmwrite(written, convert(matrix), symmetry="general" if matrix is H else "symmetric")
    assert read(written.getvalue().decode()) == as_code(matrix)
    save(matrix, path, format="mtx")
    assert scipy.io.mmread(io.BytesIO(path.read_bytes())).toarray().tolist() == matrix


def test_alist_is_written_with_padding(path):
    save(CODE, path, format="alist")
    assert path.read_text() == PADDED


codes = st.integers(1, 6).flatmap(
    lambda n: st.builds(Code, st.just(n), st.lists(st.sets(st.integers(0, n - 1)), max_size=6))
)


@pytest.mark.parametrize("format", ["alist", "dense", "csv", "mtx", "json", "rows", "rows1"])
@given(code=codes)
def test_what_is_written_reads_back_without_an_ending(path, format, code):
    try:
        save(code, path, format=format)
    except InputError:
        assert not (code.checks and (format[0] != "r" or (all(code.checks) and code.columns[-1])))
    else:
        assert load(path) == code


@given(st.integers(2, 5), st.integers(1, 4), st.data())
def test_base_matrices_read_back(path, size, width, data):
    row = st.lists(st.integers(-1, size - 1), min_size=width, max_size=width)
    code = Code.quasi_cyclic(data.draw(st.lists(row, min_size=1, max_size=9)), size)
    save(code, path, format="qc")
    assert load(path) == code


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row of numbers"),
        (PADDED.replace("1 3 4", "1 2 4"), "line 11: row 3 disagrees"),
        (PADDED[:-4], "call for 16 indices"),
        (PADDED.replace("3 2 3", "3 3 3"), "same sum"),
        (PADDED.replace("1 2\n2 3\n", "1 2\n2 4\n"), "line 7: a row index is outside"),
        ("4 3\n2 3\n1 3\n1 2\n2 3\n", "expected 4 column lists.*--input-format"),
        ("1 1 0 1\n0 1 1\n1 0 1 1", "line 2: this row has 3"),
        ("1 1 0 1\n0 1 2 0\n1 0 1 1", "line 2: the entry 2"),
        ("l 1 0 1\n0 1 1 0\n1 0 1 1", "line 1"),
        ("1l01\n0110\n1011", "line 1"),
        ("1,,1\n,1,1", "line 1: a cell is empty"),
        ("1\t\t1\n1\t\t1", "a cell is empty"),
        ("[[1 0 ... 1]\n [0 1 ... 1]]", "left out"),
        ("[[1, 0], [0, 1]", "inside a bracket"),
        ("4 5 6\n5 7\n", "from 0 or from 1; say --input-format"),
        ("1 2 3\n2 3 0\n", "from 0 or from 1"),
        ("0 -1 3 2\n1 2 -1 0\n", "block size"),
        ("3 2 4\n0 -1 4\n1 2 -1\n", "line 2: a shift is outside"),
        ("3 2 4\n0 -1 3\n", "expected 2 rows"),
        (MARKET.replace("integer", "complex") + "1 1 1\n1 1 0 -1", "stabiliser"),
        (MARKET + "% Field: GF(3)\n1 1 1\n1 1 1", r"GF\(3\)"),
        (MARKET + "1 2 2\n1 1 1\n1 1 1", "line 4: .*already"),
        (MARKET + "1 2 1\n1 1 -1", "not 0 or 1"),
        (MARKET + "1 2 1\n0 1 1", "not an entry"),
        (MARKET + "1 2 2\n1 1 1", "expected 2 entries"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_format_can_be_named(read):
    assert read("2 3 4\n3 5\n", input_format="rows0") == Code(6, [[2, 3, 4], [3, 5]])
    assert read("2 3 4\n3 5\n", input_format="ROWS1") == Code(5, [[1, 2, 3], [2, 4]])


@pytest.mark.parametrize(
    "text",
    [
        f"{10**12} {10**12}\n3 6\n",
        f"2 1 {10**12}\n0 -1\n",
        f"{MARKET}5 5 {10**12}\n",
        f"{MARKET}{10**12} 5 0\n",
        "# row list, bits numbered from 0\n0 1000000000000",
        f"{MARKET}1 1 1\n1 1 1e999999999",
    ],
)
def test_limits(read, text):
    with pytest.raises(LimitError):
        read(text)


@given(st.sampled_from(list(SPELLINGS.values())), st.data())
def test_damage_never_gives_a_traceback(read, text, data):
    start = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text("019-.e,;[]\n #x", max_size=3))
    with suppress(InputError, LimitError):
        assert read(text[:start] + damage + text[start + data.draw(st.integers(0, 4)) :]).n > 0


def test_a_row_list_that_fits_a_base_matrix_is_not_guessed(tmp_path):
    path = tmp_path / "code.txt"
    path.write_text("2 3 5\n1 4\n1 2\n3 4\n")
    with pytest.raises(InputError, match="base matrix or a row list"):
        load(path)
    assert (load(path, input_format="rows1").n, load(path, input_format="qc").n) == (5, 10)
