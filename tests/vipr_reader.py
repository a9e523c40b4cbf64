"""A small verifier of VIPR 1.1 files, written from the format's specification."""

import math
from fractions import Fraction
from typing import NamedTuple

SENSES = {"L": -1, "E": 0, "G": 1}


class Row(NamedTuple):
    terms: dict
    sense: int
    right: Fraction
    assumptions: frozenset = frozenset()

    def holds(self, point):
        excess = sum(a * point.get(j, 0) for j, a in self.terms.items()) - self.right
        return excess * self.sense >= 0 if self.sense else excess == 0

    def dominates(self, other):
        if not self.terms and not self.holds({}):
            return True
        same = self.terms == other.terms and self.sense in (0, other.sense)
        return same and Row({}, other.sense, other.right - self.right).holds({})


class Reader:
    """Asserts that the file proves its `relation`: ["infeas"], or ["range", lower, upper]."""

    def __init__(self, text):
        body = "\n".join(line for line in text.splitlines() if not line.startswith("%"))
        self.tokens = iter(body.split())
        assert self.section("VER") == "1.1"
        self.names = self.take(int(self.section("VAR")))
        self.integers = set(map(int, self.take(int(self.section("INT")))))
        self.sense = {"min": 1, "max": -1}[self.section("OBJ")]
        self.objective = self.sparse()
        count, bounds = int(self.section("CON")), int(next(self.tokens))
        self.rows = [self.row() for _ in range(count)]
        self.constraints = list(self.rows)
        assert all(len(row.terms) == 1 for row in self.rows[:bounds])
        self.relation = [self.section("RTP")]
        self.relation += self.take(2 * (self.relation == ["range"]))
        values = [self.solution() for _ in range(int(self.section("SOL")))]
        self.last_uses = {}
        for _ in range(int(self.section("DER"))):
            self.derive()
        assert next(self.tokens, None) is None and not self.rows[-1].assumptions
        if self.relation == ["infeas"]:
            assert self.rows[-1].dominates(Row({}, 1, Fraction(1)))
            return
        dual, primal = self.relation[1:][:: self.sense]
        if "inf" not in dual:
            assert self.rows[-1].dominates(Row(self.objective, self.sense, Fraction(dual)))
        assert "inf" in primal or any((Fraction(primal) - v) * self.sense >= 0 for v in values)

    def take(self, count):
        return [next(self.tokens) for _ in range(count)]

    def section(self, name):
        assert next(self.tokens) == name
        return next(self.tokens)

    def sparse(self):
        if (count := next(self.tokens)) == "OBJ":
            return self.objective
        entries = {int(next(self.tokens)): Fraction(next(self.tokens)) for _ in range(int(count))}
        assert len(entries) == int(count) and all(entries.values())
        return entries

    def row(self):
        _, sense, right = self.take(3)
        row = Row(self.sparse(), SENSES[sense], Fraction(right))
        assert all(0 <= j < len(self.names) for j in row.terms)
        return row

    def solution(self):
        next(self.tokens)
        point = self.sparse()
        assert all(point.get(j, Fraction(0)).denominator == 1 for j in self.integers)
        assert all(row.holds(point) for row in self.rows)
        return sum(a * point.get(j, 0) for j, a in self.objective.items())

    def used(self, number):
        assert self.last_uses.get(number, -1) == -1 or self.last_uses[number] >= len(self.rows)
        return self.rows[number]

    def integral(self, terms):
        return all(j in self.integers and a.denominator == 1 for j, a in terms.items())

    def derive(self):
        row, rule = self.row(), self.section("{")
        assumptions = frozenset([len(self.rows)])
        if rule == "uns":
            numbers = list(map(int, self.take(4)))
            first, one, second, other = map(self.used, numbers)
            low, high = sorted([one, other], key=lambda assumed: assumed.sense)
            assert first.dominates(row) and second.dominates(row)
            assert (low.sense, high.sense, low.terms) == (-1, 1, high.terms)
            assert self.integral(low.terms) and low.right == high.right - 1 == int(low.right)
            assumptions = (first.assumptions - {numbers[1]}) | (second.assumptions - {numbers[3]})
        elif rule != "asm":
            total = self.combination({"lin": False, "rnd": True}[rule])
            assert total.dominates(row)
            assumptions = total.assumptions
        self.last_uses[len(self.rows)] = int(self.section("}"))
        self.rows.append(row._replace(assumptions=assumptions))

    def combination(self, rounded):
        terms, right, senses, assumptions = {}, 0, set(), frozenset()
        for number, factor in self.sparse().items():
            row = self.used(number)
            for j, a in row.terms.items():
                terms[j] = terms.get(j, 0) + factor * a
            right += factor * row.right
            senses.add(row.sense if factor > 0 else -row.sense)
            assumptions |= row.assumptions
        assert not {1, -1} <= senses
        terms, sense = {j: a for j, a in terms.items() if a}, sum(senses)
        if rounded:
            assert sense and self.integral(terms)
            right = math.ceil(right) if sense > 0 else math.floor(right)
        return Row(terms, sense, right, assumptions)
