import random
from fractions import Fraction
from itertools import permutations, product

import pytest

import exactpoly as ep
from tests.certificates import verified
from tests.relaxations.references import PSEUDO, UNSOLVABLE

ROWS = [PSEUDO[k : k + 9] for k in range(0, 81, 9)]


def test_a_unique_solution_beside_a_half_integral_vertex():
    verdict = ep.solve_sudoku(PSEUDO)
    assert (verdict.puzzle.clues, verdict.solutions, verdict.lp_solves) == (68, 1, False)
    assert {share for cell in verdict.vertex for share in cell} == {0, Fraction(1, 2), 1}
    assert sum(not cell.integral for cell in verdict.vertex) == 13
    assert "5&9  5&6  6&7  2" in str(verdict) and "solves exactly 0" in verified(verdict)


def test_an_unsolvable_puzzle_can_have_a_feasible_lp():
    verdict = ep.solve_sudoku(UNSOLVABLE)
    assert (verdict.solutions, verdict.lp) == (0, "fractional vertex") and verified(verdict)


def test_counts_agree_with_all_288_grids():
    def valid(rows):
        blocks = [rows[r][c : c + 2] + rows[r + 1][c : c + 2] for r in (0, 2) for c in (0, 2)]
        return all(len(set(unit)) == 4 for unit in [*blocks, *zip(*rows, strict=True)])

    rows = list(permutations(range(1, 5)))
    halves = [(a, b) for a, b in product(rows, rows) if len({*a[:2], *b[:2]}) == 4]
    grids = [sum(a + b, ()) for a, b in product(halves, halves) if valid(a + b)]
    assert len(grids) == 288
    rng = random.Random(0)
    puzzles = [[rng.randint(1, 4) * (rng.random() < 0.25) for _ in range(16)] for _ in range(40)]
    puzzles += [[d * (rng.random() < 0.4) for d in rng.choice(grids)] for _ in range(20)]
    report = ep.solve_sudokus(puzzles)
    for puzzle, verdict in zip(puzzles, report.puzzles, strict=True):
        fits = sum(all(c in (0, d) for c, d in zip(puzzle, grid, strict=True)) for grid in grids)
        assert (verdict.solutions, verdict.lp_solves) == (min(fits, 2), fits == 1)
    assert {verdict.solutions for verdict in report.puzzles} == {0, 1, 2} and verified(report)


def sixteen():
    rng = random.Random(1)
    cells = [(4 * (r % 4) + r // 4 + c) % 16 + 1 for r in range(16) for c in range(16)]
    return [digit * (rng.random() < 0.6) for digit in cells]


@pytest.mark.parametrize(
    "alphabet",
    [
        ".123456789ABCDEFG",
        ".0123456789abcdef",
        "-ABCDEFGHIJKLMNOP",
        "0123456789ABCDEFG",
        list(map(str, range(17))),
    ],
)
def test_sixteen_by_sixteen_alphabets(alphabet, tmp_path):
    cells, joint = (
        [alphabet[digit] for digit in sixteen()],
        "" if isinstance(alphabet, str) else " ",
    )
    for width in (16, 256):
        lines = [joint.join(cells[k : k + width]) for k in range(0, 256, width)]
        (tmp_path / "p").write_text("\n".join(lines))
        assert ep.load_sudokus(tmp_path / "p") == [ep.Sudoku(sixteen())]


def test_sixteen_by_sixteen_is_certified():
    verdict = ep.solve_sudoku(sixteen())
    assert verdict.solutions and verified(verdict)


def boxed(row):
    return " | ".join(" ".join(row[k : k + 3]) for k in (0, 3, 6))


@pytest.mark.parametrize(
    "text",
    [
        PSEUDO.replace(".", "0") + "\r\n",
        f"# hard\n{PSEUDO}:1:{PSEUDO.replace('.', '9')}",
        f"quizzes,solutions\n{PSEUDO},{PSEUDO}",
        f"17 {PSEUDO} 4.5 rated",
        "Grid 01\n" + "\n".join(ROWS),
        "Puzzle 1\n\n" + "\n".join("|".join(row).replace(".", "-") for row in ROWS),
        "\n".join(",".join(row).replace(".", "") for row in ROWS),
        "\n".join("\t".join(row).replace(".", "") for row in ROWS),
        "\n------+-------+------\n".join("\n".join(map(boxed, ROWS[k : k + 3])) for k in (0, 3, 6)),
        "\n---------\n".join("\n".join(ROWS[k : k + 3]) for k in (0, 3, 6)),
        "[" + ",\n".join(str([int(c) for c in row.replace(".", "0")]) for row in ROWS) + "]",
    ],
)
def test_layouts(text, tmp_path):
    (tmp_path / "p").write_text(text)
    assert ep.load_sudokus(tmp_path / "p") == [ep.Sudoku(PSEUDO)]


def test_a_row_of_dashes_can_be_blank(tmp_path):
    for joint in ("", "|", " "):
        rows = [joint.join(row.replace(".", "-")) for row in ["." * 9, *ROWS[1:]]]
        (tmp_path / "p").write_text("\n".join(rows))
        assert ep.load_sudokus(tmp_path / "p") == [ep.Sudoku("." * 9 + PSEUDO[9:])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no Sudoku"),
        (f"{PSEUDO}\n{PSEUDO[1:]}", "line 2: found 80 cells"),
        (f"{PSEUDO}\n{PSEUDO[1:]}z", "line 2: 'Z' is no digit"),
        ("\n".join(ROWS[1:]), "8 rows"),
        ("\n".join(ROWS[1:]) + "\n\nGrid 2\n" + "\n".join(ROWS + ROWS[:1]), "8 rows"),
        ("1234\n....\n....\n...5", "'5' is no digit"),
    ],
)
def test_bad_files(text, message, cli, tmp_path):
    (tmp_path / "p").write_text(text)
    run = cli("sudoku", tmp_path / "p")
    assert run.status == 2 and message in run.err


def test_the_command_and_its_certificate(cli, tmp_path):
    path, proof = tmp_path / "p.txt", tmp_path / "c.json"
    path.write_text(f"{PSEUDO}\n1.....2..3.....4\n11..............\n................\n")
    found = cli("sudoku", path, "--certificate", proof, "--format", "json").json["puzzles"]
    assert [(p["solutions"], p["lp_solves"]) for p in found] == [
        (1, False),
        (1, True),
        (0, False),
        (2, False),
    ]
    assert cli("check", proof, "--against", path).status == 0
    assert cli("check", proof, "--against", PSEUDO).status == 1
