"""Running one claim, and judging whether its evidence supports its verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from exactpoly import check as checker
from exactpoly.claims.discovery import beside, explain
from exactpoly.claims.evidence import Comparison, Subject, pending
from exactpoly.claims.notes import ERRATA, WORDING, Claim, Verdict
from exactpoly.errors import InputError
from exactpoly.report.cells import cell_text
from exactpoly.report.table import Cell, Formula, Table
from exactpoly.results import Certificate, Result, Standing

_RELATIONS = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "in": r"\in"}


@dataclass
class Outcome:
    """What one claim produced. `certificates` pairs the checker's words with each file's text."""

    claim: Claim
    comparisons: list[Comparison] = field(default_factory=list)
    exhibits: list[Table] = field(default_factory=list)
    certificates: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool | None:
        return None if self.claim.verdict is Verdict.NOT_CHECKABLE else not self.problems

    @property
    def status(self) -> str:
        """The verdict in words, unless the evidence failed to support it."""
        return "FAILED" if self.problems else WORDING[self.claim.verdict][0]

    def tables(self, *, compact: bool = False) -> Iterator[Table]:
        claim = self.claim
        title = f"{claim.id} ({self.status}): {claim.statement}"
        note = f"{WORDING[claim.verdict][1].capitalize()}: {claim.detail.removesuffix('.')}."
        note = " ".join(filter(None, (note, claim.remark, *self.problems)))
        rows = [row(comparison) for comparison in self.comparisons]
        if rows:
            yield Table(title, ("quantity", "value", "", "compared with", "outcome"), rows, note)
        else:
            yield Table.of_facts(title, {"no evidence": note})
        if not compact:
            yield from (replace(t, title=f"{claim.id}: {t.title}") for t in self.exhibits)
            if self.certificates:
                checked = [(k, words) for k, (words, _) in enumerate(self.certificates, 1)]
                yield Table(
                    f"{claim.id}: certificates", ("number", "the checker verified"), checked
                )

    def _take(self, item: Any) -> None:
        if isinstance(item, Comparison):
            self.comparisons.append(item)
        elif isinstance(item, Certificate):
            text = item.to_json()
            try:
                self.certificates.append((checker.verify(checker.read(text)), text))
            except (checker.Rejected, checker.Unreadable) as error:
                self.problems.append(f"The checker rejects a {item.kind} certificate: {error}.")
        elif isinstance(item, Table):
            self.exhibits.append(replace(item, rows=tuple(item.rows), note=item.note_text()))
        elif hasattr(item, "tables"):
            self._take(item.tables())
            if isinstance(item, Result):
                self._take_standing(item)
        elif isinstance(item, Subject):
            raise InputError(f"{item.label} is compared with nothing")
        elif isinstance(item, Iterable) and not isinstance(item, str):
            for part in item:
                self._take(part)
        else:
            raise InputError(f"{item!r} is not evidence: yield expect(label, value) == ...")

    def _take_standing(self, result: Result) -> None:
        if certificate := result.certificate():
            self._take(certificate)
        if result.standing is Standing.INCOMPLETE and self.claim.verdict is Verdict.PROVED:
            self.problems.append("A search that stopped early is no proof.")

    def _shortcomings(self) -> Iterator[str]:
        refuting = [comparison.refuting for comparison in self.comparisons]
        if not refuting:
            yield "The claim offers no comparison as evidence."
        elif self.claim.verdict in ERRATA and not any(refuting):
            yield "The claim shows no counterexample: yield refute(...)."
        elif self.claim.verdict in ERRATA and all(refuting):
            yield "The claim does not verify the amended statement: yield expect(...)."
        elif self.claim.verdict is Verdict.FALSE_AS_PRINTED and refuting[-1]:
            yield "The correction must be verified after the counterexample: yield expect(...)."


def row(comparison: Comparison) -> tuple[Cell, ...]:
    words = "holds" if comparison.holds else "false" + ": a counterexample" * comparison.refuting
    relation: Cell = comparison.relation
    if latex := _RELATIONS.get(comparison.relation.removeprefix("each ")):
        each = r"\text{each}" * comparison.relation.startswith("each ")
        relation = Formula(comparison.relation, f"{each}{{}}{latex}{{}}" if each else latex)
    outcome = words if comparison.passed else f"FAILED: {words}"
    return comparison.subject.label, comparison.left, relation, comparison.right, outcome


def run_claim(claim: Claim, file: Path) -> Outcome:
    outcome = Outcome(claim)
    if claim.verdict is Verdict.NOT_CHECKABLE:
        return outcome
    begun: list[Subject] = []
    token = pending.set(begun)
    try:
        with beside(file):
            evidence = claim.function() if claim.function else None
            outcome._take(() if evidence is None else evidence)
    except (Exception, SystemExit) as error:
        outcome.problems.append(f"{explain(error, file, file.name)}.")
    else:
        handed = {id(comparison.subject) for comparison in outcome.comparisons}
        lost = (subject.label for subject in begun if id(subject) not in handed)
        outcome.problems += [f"The comparison of {label} was never yielded." for label in lost]
        outcome.problems += outcome._shortcomings()
    finally:
        pending.reset(token)
    outcome.problems[:0] = [_mismatch(c) for c in outcome.comparisons if not c.passed]
    return outcome


def _mismatch(comparison: Comparison) -> str:
    left, right = cell_text(comparison.left), cell_text(comparison.right)
    finding = "holds, so it is no counterexample" if comparison.holds else "is false"
    return f"{comparison.subject.label}: {left} {comparison.relation} {right} {finding}."
