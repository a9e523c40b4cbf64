"""Linear inequalities as formulas, and sums of them as proofs that a student can follow."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactpoly.exact.rationals import rational_text
from exactpoly.report.mathematics import fraction
from exactpoly.report.table import Cell, Formula, Table

Namer = Callable[[int], Formula]

_LATEX_RELATIONS = {"<=": r"\le", ">=": r"\ge", "=": "="}
_REVERSED = {"<=": ">=", ">=": "<=", "=": "="}


def numbered(index: int) -> Formula:
    return Formula(f"x{index}", f"x_{{{index}}}")


def linear_relation(
    terms: Mapping[int, Fraction], relation: str, right: Fraction, name: Namer = numbered
) -> Formula:
    text = latex = ""
    for index, coefficient in terms.items():
        if coefficient:
            sign = (" - " if text else "-") if coefficient < 0 else " + " * bool(text)
            size, variable = abs(coefficient), name(index)
            text += sign + f"{rational_text(size)} " * (size != 1) + variable.text
            latex += sign + f"{fraction(size)} " * (size != 1) + variable.latex
    return Formula(
        f"{text or 0} {relation} {rational_text(right)}",
        f"{latex or 0} {_LATEX_RELATIONS[relation]} {fraction(right)}",
    )


@dataclass(frozen=True)
class ProofStep:
    multiplier: Fraction
    terms: Mapping[int, Fraction]
    relation: str
    right: Fraction


def proof_table(title: str, steps: Sequence[ProofStep], name: Namer = numbered) -> Table:
    """The steps, whose multiples must all point the same way, and their sum."""
    total: dict[int, Fraction] = defaultdict(Fraction)
    right, direction = Fraction(0), "="
    rows: list[Sequence[Cell]] = []
    for step in steps:
        relation = step.relation if step.multiplier > 0 else _REVERSED[step.relation]
        direction = direction if relation == "=" else relation
        product = {index: step.multiplier * value for index, value in step.terms.items()}
        for index, value in product.items():
            total[index] += value
        right += step.multiplier * step.right
        stated = linear_relation(step.terms, step.relation, step.right, name)
        multiple = linear_relation(product, relation, step.multiplier * step.right, name)
        rows.append((stated, step.multiplier, multiple))
    rows.append(("sum", "", linear_relation(dict(sorted(total.items())), direction, right, name)))
    return Table(title, ("constraint", "times", "gives"), rows)
