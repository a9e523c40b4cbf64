"""MatrixMarket files whose entries are zeros and ones."""

import re
from collections.abc import Iterator

from exactpoly.files import Source
from exactpoly.formats.tokens import integers, line_of, rows
from exactpoly.models.codes import Code, limit_size

BANNER = re.compile(r"^[ \t\"]*%%?MatrixMarket\b(.*)", re.I | re.M)
_FIELD = re.compile(r"^%+\s*Field:\s*(GF\((?!2\))[^)]*\))", re.I | re.M)  # as QDistRnd writes it


def read_matrix_market(source: Source) -> Code:
    layout, field, symmetric = _banner(source)
    lines = [(row.line, integers(source, row)) for row in rows(source)]
    (line, size), *body = lines or [(1, [])]
    if len(size) != 2 + (layout == "coordinate") or min(size) < 0:
        raise source.error("expected the numbers of rows, columns and entries", line)
    m, n = size[:2]
    limit_size(n, m, sum(size[2:]))
    if symmetric and m != n:
        raise source.error("a symmetric matrix must be square", line)
    if layout == "array":
        count = n * (n + 1) // 2 if symmetric else m * n
        places = ([i + 1, j + 1] for j in range(n) for i in range(j * symmetric, m))
    else:
        count, places = size[2], ([] for _ in body)
    if len(body) != count:
        raise source.error(f"expected {count} entries, but found {len(body)}")
    checks: list[dict[int, int]] = [{} for _ in range(m)]
    for (line, numbers), place in zip(body, places, strict=False):
        entry = place + numbers + [1] * (field == "pattern")
        if len(entry) != 3 or not (1 <= entry[0] <= m and 1 <= entry[1] <= n):
            raise source.error(f"this is not an entry of a {m} x {n} {field} matrix", line)
        i, j, value = entry[0] - 1, entry[1] - 1, entry[2]
        if value not in (0, 1):
            raise source.error(f"the entry {value} is not 0 or 1", line)
        if j in checks[i]:
            raise source.error("this position has an entry already", line)
        checks[i][j] = value
        if symmetric:
            checks[j][i] = value
    return Code(n, ([bit for bit, value in check.items() if value] for check in checks))


def _banner(source: Source) -> tuple[str, str, bool]:
    banner = BANNER.search(source.text)
    words = re.findall(r"[a-z-]+", banner[1].lower()) if banner else []
    if len(words) != 4 or words[0] != "matrix" or words[1] not in ("coordinate", "array"):
        raise source.error(
            "expected a line such as %%MatrixMarket matrix coordinate integer general"
        )
    _, layout, field, symmetry = words
    if field == "complex":
        raise source.error(
            "the field 'complex' holds the (X, Z) pairs of a stabiliser (stabilizer) code, "
            "not a binary parity-check matrix"
        )
    if other := _FIELD.search(source.text):
        raise source.error(f"this matrix is over {other[1]}, and only binary codes are supported")
    if field not in ("integer", "real", "pattern") or symmetry not in ("general", "symmetric"):
        raise source.error(f"a {field} {symmetry} matrix is not a binary parity-check matrix")
    return layout, field, symmetry == "symmetric"


def write_matrix_market(code: Code) -> Iterator[str]:
    yield "%%MatrixMarket matrix coordinate integer general\n"
    yield line_of((len(code.checks), code.n, len(code.edge_bits)))
    for row, check in enumerate(code.checks, 1):
        yield "".join(f"{row} {bit + 1} 1\n" for bit in check)
