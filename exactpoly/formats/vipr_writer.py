"""A mixed-integer program with derivations, and its text in the VIPR 1.1 format."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational_text

Number = Fraction | int
Terms = Mapping[int, Number]  # by variable

AT_MOST, EQUAL, AT_LEAST = -1, 0, 1


@dataclass(frozen=True, eq=False)
class Row:
    """A constraint of the program, or one that a `rule` derives from multiples of others."""

    terms: Terms
    sense: int
    right: Number
    rule: str = ""
    premises: tuple[tuple["Row", Number], ...] = ()

    @property
    def absurd(self) -> bool:
        return not self.terms and (self.right * self.sense > 0 if self.sense else self.right != 0)


Multiples = Iterable[tuple[Row, Number]]


class Derivation:
    """Shows that the objective is at least `goal`, or at most if `sense` says so.

    A goal of None says that nothing is feasible.
    """

    def __init__(self, title: str, goal: Fraction | None, sense: int = AT_LEAST) -> None:
        self.title, self.goal, self.sense = title, goal, sense
        self.names: list[str] = []
        self.integers: list[int] = []
        self.objective: dict[int, Number] = {}
        self.solution: dict[int, Number] | None = None
        self.bounds: list[Row] = []
        self.constraints: list[Row] = []
        self.derived: list[Row] = []
        self.box: dict[int, list[Row]] = {}  # the bounds in force on each 0/1 variable

    def variable(self, name: str, *, integer: bool, bounded: bool = True) -> int:
        """If `bounded`, it lies from 0 to 1."""
        self.names.append(name)
        number = len(self.names) - 1
        self.integers += [number] * integer
        if bounded:
            self.box[number] = [Row({number: 1}, AT_LEAST, 0), Row({number: 1}, AT_MOST, 1)]
            self.bounds += self.box[number]
        return number

    def fix(self, variable: int, value: int) -> None:
        self.box[variable][1 - value] = row = Row({variable: 1}, 2 * value - 1, value)
        self.bounds.append(row)

    def require(self, terms: Terms, sense: int, right: Number) -> Row:
        self.constraints.append(Row({j: a for j, a in terms.items() if a}, sense, right))
        return self.constraints[-1]

    def combine(self, multiples: Multiples) -> Row:
        merged: dict[Row, Number] = {}
        for row, factor in multiples:
            merged[row] = merged.get(row, 0) + factor
        premises = tuple((row, factor) for row, factor in merged.items() if factor)
        senses = (row.sense if factor > 0 else -row.sense for row, factor in premises if row.sense)
        sense, right = next(senses, EQUAL), sum(row.right * factor for row, factor in premises)
        return self._derive(_total(premises), sense, right, "lin", premises)

    def rounded(self, multiples: Multiples, sense: int) -> Row:
        """The multiples must add up to integer coefficients of integer variables."""
        if (row := self.combine(multiples)).sense == EQUAL:
            row = self._derive(row.terms, sense, row.right, "lin", [(row, 1)])
        return self._derive(
            row.terms, sense, sense * math.ceil(sense * row.right), "rnd", [(row, 1)]
        )

    def boxed(self, multiples: Multiples, target: Terms) -> Row:
        """The multiples, with the bounds that complete them to a lower bound on `target`."""
        listed = list(multiples)
        missing = _total([(Row(target, EQUAL, 0), 1), *((row, -factor) for row, factor in listed)])
        return self.combine(listed + [(self.box[j][a < 0], a) for j, a in missing.items()])

    def settled(self, row: Row) -> Row:
        """From a lower bound on the objective to the goal, if need be by rounding it up."""
        if row.absurd:
            return row
        if self.goal is None:
            return self.boxed([(row, 1)], {})
        if row.right >= self.goal or not (unit := self.unit()):
            return row
        return self.combine([(self.rounded([(row, 1 / unit)], AT_LEAST), unit)])

    def unit(self) -> Fraction | None:
        """A number of which the objective is always a multiple."""
        costs = self.objective.values()
        tops, bottoms = (c.numerator for c in costs), (c.denominator for c in costs)
        return Fraction(math.gcd(*tops), math.lcm(*bottoms)) if self.integers else None

    def assume(self, terms: Terms, sense: int, right: int) -> Row:
        return self._derive(terms, sense, right, "asm", ())

    def unsplit(self, first: Row, assumed: Row, second: Row, otherwise: Row) -> Row:
        """The goal, which holds under both of two assumptions that leave out no integer point."""
        self._require_goal(first)
        self._require_goal(second)
        premises = tuple((row, 1) for row in (first, assumed, second, otherwise))
        if self.goal is None:
            return self._derive({}, AT_LEAST, 1, "uns", premises)
        return self._derive(self.objective, AT_LEAST, self.goal, "uns", premises)

    def branch(self, step: Callable[[], Row | tuple[int, int]]) -> Row:
        """The goal, from a tree that `step` gives depth first, while `box` follows the path.

        A node is a variable with the value that it takes first. A leaf is a row that is `settled`.
        """
        path: list[tuple[int, int, list[Row], list[Row]]] = []
        while True:
            node = step()
            if isinstance(node, tuple):
                path.append((*node, self.box[node[0]], []))
            while isinstance(node, Row):
                if not path:
                    return node
                variable, value, before, done = path.pop()
                done += [node, self.box[variable][1 - value]]
                self.box[variable] = before
                if len(done) == 2:
                    path.append((variable, 1 - value, before, done))
                    break
                node = self.unsplit(*done)
            variable, value, before, _ = path[-1]
            if before[0].right == before[1].right:
                raise InputError("the tree branches on a variable that is fixed already")
            self.box[variable] = before.copy()
            self.box[variable][1 - value] = self.assume({variable: 1}, 2 * value - 1, value)

    def lines(self) -> Iterator[str]:
        """The last derived row must be the goal."""
        self._require_goal(self.derived[-1])
        given = self.bounds + self.constraints or [Row({}, AT_LEAST, 0)]  # a checker may want one
        numbers = {row: number for number, row in enumerate(given + self.derived)}
        last_use = {used: numbers[row] for row in self.derived for used, _ in row.premises}
        yield f"% {self.title}\nVER 1.1\nVAR {len(self.names)}\n{' '.join(self.names)}\n"
        yield f"INT {len(self.integers)}\n{' '.join(map(str, self.integers))}\n"
        yield f"OBJ {'min' if self.sense > 0 else 'max'}\n{_sparse(self.objective)}\n"
        yield f"CON {len(given)} {len(self.bounds)}\n"
        for row in given:
            yield f"C{numbers[row]} {_relation(row)} {_sparse(row.terms)}\n"
        yield f"RTP {self._range()}\n"
        yield "SOL 0\n" if self.solution is None else f"SOL 1\nbest {_sparse(self.solution)}\n"
        yield f"DER {len(self.derived)}\n"
        for row in self.derived:
            left = "OBJ" if row.terms and row.terms == self.objective else _sparse(row.terms)
            reason = " ".join(str(numbers[used]) for used, _ in row.premises)
            if row.rule in ("lin", "rnd"):
                reason = _sparse({numbers[used]: factor for used, factor in row.premises})
            ending = f"{{ {row.rule} {reason} }} {last_use.get(row, -1)}"
            yield f"D{numbers[row]} {_relation(row)} {left} {ending}\n"

    def _range(self) -> str:
        if self.goal is None:
            return "infeas"
        ends = ["-inf", "inf"][:: self.sense]
        if self.objective:  # otherwise the bound is a tautology, which a checker may refuse
            ends[0] = rational_text(self.goal)
        if self.solution is not None:
            values = self.solution
            ends[1] = rational_text(sum(c * values.get(j, 0) for j, c in self.objective.items()))
        return "range " + " ".join(ends[:: self.sense])

    def _derive(
        self, terms: Terms, sense: int, right: Number, rule: str, premises: Multiples
    ) -> Row:
        self.derived.append(Row(terms, sense, right, rule, tuple(premises)))
        return self.derived[-1]

    def _require_goal(self, row: Row) -> None:
        bounded = self.goal is not None and (row.right - self.goal) * self.sense >= 0
        if not (row.absurd or (bounded and row.terms == self.objective)):
            raise InputError("the evidence does not translate into a proof of the claim")


def _total(multiples: Multiples) -> dict[int, Number]:
    listed = list(multiples)
    one = math.lcm(*(factor.denominator for _, factor in listed))  # integers are far quicker
    terms: dict[int, Number] = {}
    for row, factor in listed:
        top = factor.numerator * (one // factor.denominator)
        for j, a in row.terms.items():
            terms[j] = terms.get(j, 0) + a * top
    return {j: a // one if a % one == 0 else Fraction(a, one) for j, a in terms.items() if a}


def _relation(row: Row) -> str:
    return f"{'EGL'[row.sense]} {rational_text(row.right)}"


def _sparse(terms: Terms) -> str:
    entries = [f"{j} {rational_text(a)}" for j, a in sorted(terms.items()) if a]
    return "  ".join([str(len(entries)), *entries])
