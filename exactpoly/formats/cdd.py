"""The .ine and .ext files of cdd and lrs. docs/polyhedra.md lists what is understood."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction
from itertools import chain, islice, pairwise

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Integers
from exactpoly.exact.rationals import rational
from exactpoly.exact.vectors import vector
from exactpoly.files import Source
from exactpoly.polytopes.cones import matrix, primitive
from exactpoly.polytopes.descriptions import HDescription, Projection, VDescription, origin
from exactpoly.polytopes.listings import Listing
from exactpoly.polytopes.polyhedron import Objective, Polyhedron
from exactpoly.polytopes.spelling import over_one, separated, spelled

MAX_COLUMNS = 5000

Token = tuple[int, str]  # a line number and a word

_LINEARITY = ("linearity", "equality", "partial_enum")
_SENSES = {"maximize": True, "maximise": True, "minimize": False, "minimise": False}
_WITH_NUMBERS = (*_LINEARITY, *_SENSES, "project", "eliminate")
_FLAGS = ("hull", "nonnegative")
_REPRESENTATIONS = {"h-representation", "v-representation"}
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?\.?\d")
_UNKNOWN_HEIGHT = re.compile(r"^\s*\*+(?=\s+\d+\s+(integer|rational|real))")  # as lrs writes it
_SEPARATORS = str.maketrans(dict.fromkeys(",;:=\"'", " "))
_REPRESENTATION = re.compile(r"\b([hv])[\W_]{0,3}representation\b\S*")  # however it was typed
_COMMENT = re.compile(r"[*#%].*")


def read_cdd(source: Source) -> Polyhedron:
    """The polyhedron in a file, with its objective; its projection, if the file asks for one."""
    before, body, after = _sections(source)
    rows = _rows(source, body)
    options = _options(source, before, after)
    linear = np.zeros(len(rows), dtype=bool)
    for name in options.keys() & _LINEARITY:
        linear[_indices(source, options[name], len(rows))] = True
    by_generators = _holds_generators(source, before, hull="hull" in options)
    if "nonnegative" in options and not by_generators:
        signs = np.eye(rows.shape[1], dtype=np.int64)[1:]
        rows, linear = np.vstack([rows, signs]), np.append(linear, np.zeros(len(signs), bool))
    polyhedron = Polyhedron(
        _generators(source, rows, linear)
        if by_generators
        else HDescription(rows[~linear], rows[linear])
    )
    n = polyhedron.ambient_dimension
    objective = _objective(source, options, n)
    kept = _kept(source, options, n)
    if kept is None:
        return replace(polyhedron, objective=objective)
    if objective:
        raise source.error("the file has both an objective and a projection; keep one of them")
    return polyhedron.project(kept)


def _sections(source: Source) -> tuple[list[list[Token]], list[Token], list[list[Token]]]:
    """The lines before `begin`, the words up to `end`, and the lines after it."""
    lines = [
        [(number, word) for word in words]
        for number, line in enumerate(source.text.lower().split("\n"), 1)
        if (words := _words(line))
    ]
    starts = [k for k, line in enumerate(lines) if line[0][1] == "begin" and _is_option(line)]
    if not starts:
        raise source.error("there is no line `begin`, so this is not a cdd or lrs file")
    if len(starts) > 1:
        raise source.error("a second `begin`; keep one matrix to a file", lines[starts[1]][0][0])
    body: list[Token] = []
    for k in range(starts[0], len(lines)):
        words = [word for _, word in lines[k]]
        if "end" in words:
            stop = words.index("end")
            after = filter(None, [lines[k][stop + 1 :], *lines[k + 1 :]])
            return lines[: starts[0]], (body + lines[k][:stop])[1:], list(after)
        body += lines[k]
    raise source.error("there is no line `end`; the file may be cut short")


def _words(line: str) -> list[str]:
    line = _COMMENT.sub("", _UNKNOWN_HEIGHT.sub("?", line)).translate(_SEPARATORS)
    return _REPRESENTATION.sub(r"\1-representation", line).split()


def _is_option(line: list[Token]) -> bool:
    """A keyword and its numbers, as opposed to a title that starts with the same word."""
    return len(line) == 1 or (line[0][1] not in _FLAGS and bool(_NUMBER.match(line[1][1])))


def _rows(source: Source, body: list[Token]) -> Integers:
    """The matrix, with each row scaled to coprime integers. Rows may wrap across lines."""
    if len(body) < 3 or body[2][1] not in ("integer", "rational", "real"):
        message = "`begin` must be followed by rows, columns and integer, rational or real"
        raise source.error(message, body[0][0] if body else None)
    width, entries = _count(source, body[1]), body[3:]
    if width > MAX_COLUMNS:
        raise LimitError(f"{source.name}: there are more than {MAX_COLUMNS:,} columns")
    if not width:
        raise source.error("there must be at least one column", body[1][0])
    height = -(-len(entries) // width) if body[0][1] == "?" else _count(source, body[0])
    known = {word: _number(source, (line, word)) for word, line in _first_lines(entries).items()}
    if len(entries) != height * width:
        expected = f"{height} rows of {width} numbers need {height * width}"
        raise source.error(f"{expected}, but there are {len(entries)}", body[0][0])
    numbers = (known[word] for _, word in entries)
    scaled = [vector(islice(numbers, width)).numerators.tolist() for _ in range(height)]
    return primitive(matrix(scaled, width))


def _first_lines(tokens: list[Token]) -> dict[str, int]:
    first: dict[str, int] = {}
    for line, word in tokens:
        first.setdefault(word, line)
    return first


def _number(source: Source, token: Token) -> Fraction | int:
    try:
        value = rational(token[1])
    except InputError as error:
        raise source.error(str(error), token[0]) from None
    return value.numerator if value.denominator == 1 else value


def _count(source: Source, token: Token) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", token[1]):
        raise source.error(f"expected a whole number, not {token[1][:40]!r}", token[0])
    return int(token[1])


def _holds_generators(source: Source, before: list[list[Token]], *, hull: bool) -> bool:
    """As in cdd, a mention anywhere in the header counts, but a line of its own counts more."""
    alone = {line[0][1] for line in before if len(line) == 1} & _REPRESENTATIONS
    named = alone or {word for line in before for _, word in line} & _REPRESENTATIONS
    named |= {"v-representation"} if hull else set()
    if len(named) > 1:
        raise source.error("the file claims to be both an H- and a V-representation")
    if not named and source.name.lower().endswith(".ext"):
        raise source.error("add a line V-representation; without it, the rows mean inequalities")
    return "v-representation" in named


def _options(
    source: Source, before: list[list[Token]], after: list[list[Token]]
) -> dict[str, list[Token]]:
    """Each keyword, followed by its numbers, which may run on over further lines."""
    options: dict[str, list[Token]] = {}
    for lines in (before, after):
        current: list[Token] = []
        for line in (part for whole in lines for part in _parts(whole, header=lines is before)):
            number, word = line[0]
            if _NUMBER.match(word):
                current += line
                continue
            current = list(line)
            if meant := _misspelt(line):
                raise source.error(
                    f"is `{word}` meant as `{meant}`? Correct it, or put * before it", number
                )
            if _is_option(line):
                if word in _WITH_NUMBERS and word in options:
                    raise source.error(f"`{word}` is given twice", number)
                options[word] = current
            elif lines is after and word in _WITH_NUMBERS:  # before `begin`, it is a title
                raise source.error(f"`{word}` must be followed by numbers", number)
    return options


def _misspelt(line: list[Token]) -> str | None:
    """The keyword that this line nearly is. Ignoring the line would change the polyhedron."""
    word, *rest = (word for _, word in line)
    known = (*_WITH_NUMBERS, *_FLAGS, *_REPRESENTATIONS)
    if word in known or not all(map(_NUMBER.match, rest)):
        return None
    alone = ("nonnegative", "v-representation" if word[0] == "v" else "")
    cutoff = 0.7 if len(rest) > 1 else 0.85  # a title may end in one number
    return next(iter(get_close_matches(word, (*_WITH_NUMBERS, *alone), 1, cutoff)), None)


def _parts(line: list[Token], *, header: bool) -> list[list[Token]]:
    """The options that share a line. In the header, a title may use the same words."""

    def starts_option(k: int) -> bool:
        word = line[k][1]
        if not header:
            return word in (*_WITH_NUMBERS, *_FLAGS)
        if word in _LINEARITY:
            return k + 1 < len(line) and line[k + 1][1].isdigit()
        return k == 1 and line[0][1] in _REPRESENTATIONS

    cuts = [0, *filter(starts_option, range(1, len(line))), len(line)]
    return [line[start:stop] for start, stop in pairwise(cuts)]


def _indices(source: Source, option: list[Token], stop: int) -> list[int]:
    """A count and that many indices from 1, returned as indices from 0."""
    (line, name), *rest = option
    numbers = [_count(source, token) for token in rest]
    if not numbers or numbers[0] != len(numbers) - 1:
        raise source.error(f"`{name}` needs a count, followed by that many indices", line)
    if not all(1 <= number <= stop for number in numbers[1:]):
        raise source.error(f"the indices of `{name}` must be from 1 to {stop}", line)
    return [number - 1 for number in numbers[1:]]


def _generators(source: Source, rows: Integers, linear: Integers) -> VDescription:
    finite = rows[:, 0] != 0
    for row in np.flatnonzero((rows[:, 0] < 0) | finite & linear):
        problem = "starts with a negative number" if rows[row, 0] < 0 else "is a point, not a line"
        raise source.error(f"row {row + 1} {problem}: points start with 1, rays and lines with 0")
    points = rows[finite] if finite.any() or not len(rows) else origin(rows.shape[1] - 1)
    return VDescription(points, rows[~finite & ~linear], rows[linear])


def _objective(source: Source, options: dict[str, list[Token]], n: int) -> Objective | None:
    found = [options[name] for name in _SENSES if name in options]
    if not found:
        return None
    (line, name), *numbers = found[-1]
    if len(found) > 1:
        raise source.error("there is more than one objective", line)
    if len(numbers) != n + 1:
        raise source.error(f"`{name}` needs {n + 1} numbers: a constant, then the costs", line)
    return Objective(_SENSES[name], vector(_number(source, token) for token in numbers))


def _kept(source: Source, options: dict[str, list[Token]], n: int) -> list[int] | None:
    if "project" in options and "eliminate" in options:
        raise source.error("the file has both `project` and `eliminate`; keep one of them")
    if "eliminate" in options:
        return sorted(set(range(n)) - set(_indices(source, options["eliminate"], n)))
    return _indices(source, options["project"], n) if "project" in options else None


def write_cdd(polyhedron: Polyhedron) -> Iterator[str]:
    """The lines of a file with the polyhedron's own description: .ine or .ext accordingly."""
    given = polyhedron.description
    shown = given.source if isinstance(given, Projection) else given
    *proper, linear = vars(shown).values()
    yield from _block(type(shown), linear, proper, sum(map(len, proper)))
    if isinstance(given, Projection):
        yield _listing("project", given.coordinates)
    yield from _goal(polyhedron.objective)


def write_listing(listing: Listing) -> Iterator[str]:
    """The same for the result of `vertices` or `facets`, which need not fit into memory."""
    *names, linear = listing.kinds
    if not listing.complete:
        yield f"* {listing.found.warning}{' One entry per orbit.' * listing.by_orbits}\n"
    blocks = chain.from_iterable(map(listing.shown, names))
    count = sum(map(listing.length, names))
    yield from _block(listing.form, listing.parts[linear].rays, blocks, count)
    if listing.form is HDescription:  # otherwise cdd would read the rows as constraints
        yield from _goal(listing.polyhedron.objective)


def _block(form: type, linear: Integers, others: Iterable[Integers], count: int) -> Iterator[str]:
    yield f"{'H' if form is HDescription else 'V'}-representation\n"
    if len(linear):
        yield _listing("linearity", range(len(linear)))
    yield f"begin\n {len(linear) + count} {linear.shape[1]} rational\n"
    quotients = (
        over_one(rows) if form is HDescription else (rows, np.maximum(rows[:, :1], 1))
        for rows in chain([linear], others)
    )
    yield from spelled(quotients, separated(" ", " ", "\n", linear.shape[1]))
    yield "end\n"


def _goal(objective: Objective | None) -> Iterator[str]:
    if objective:
        yield f"{objective.sense}\n {' '.join(objective.row.texts())}\n"


def _listing(name: str, indices: Sequence[int]) -> str:
    return " ".join([name, str(len(indices)), *(str(index + 1) for index in indices)]) + "\n"
