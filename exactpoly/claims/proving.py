"""All the claims under a path, run and tabulated."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from exactpoly.claims.discovery import claim_files, forget_modules, load_claims
from exactpoly.claims.evidence import Comparison
from exactpoly.claims.notes import ERRATA, WORDING
from exactpoly.claims.outcomes import Outcome, row, run_claim
from exactpoly.errors import InputError
from exactpoly.files import PathLike
from exactpoly.report.table import Cell, Phrase, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline, progress


@dataclass(frozen=True)
class ClaimReport(Result):
    outcomes: tuple[Outcome, ...]
    complete: bool = True

    @property
    def passed(self) -> bool:
        return not any(outcome.problems for outcome in self.outcomes)

    @property
    def standing(self) -> Standing:
        return Standing.EXACT if self.complete else Standing.INCOMPLETE

    def fields(self) -> Fields:
        described = (
            {
                "id": outcome.claim.id,
                "verdict": outcome.claim.verdict,
                "passed": outcome.passed,
                "statement": outcome.claim.statement,
                "source": outcome.claim.citation,
                WORDING[outcome.claim.verdict][1]: outcome.claim.detail,
                "certificates": len(outcome.certificates),
                "problems": outcome.problems,
            }
            for outcome in self.outcomes
        )
        return {"claims": described, "passed": self.passed}

    def tables(self) -> Iterator[Table]:
        rows = [
            (o.claim.id, o.status, len(o.comparisons), len(o.certificates)) for o in self.outcomes
        ]
        yield Table("Claims", ("id", "verdict", "comparisons", "certificates"), rows)
        yield from self.summary()

    def summary(self) -> Iterator[Table]:
        counts = Counter(outcome.status for outcome in self.outcomes)
        facts = {words: counts[words] for words, _ in WORDING.values()}
        yield Table.of_facts("Summary", facts | {"failed": counts["FAILED"]})
        if failures := [(o.claim.id, problem) for o in self.outcomes for problem in o.problems]:
            yield Table("Failures", ("id", "problem"), failures)

    def claim_tables(self) -> Iterator[Table]:
        """One table for each source."""
        for source in dict.fromkeys(outcome.claim.source for outcome in self.outcomes):
            rows = [
                (o.claim.id, _placed(o), o.status, _detail(o))
                for o in self.outcomes
                if o.claim.source == source
            ]
            yield Table(source, ("id", "statement", "verdict", "details"), rows)

    def errata(self) -> Iterator[Table]:
        """The claims that need a correction or a hypothesis, each with its counterexample."""
        found = [o for o in self.outcomes if o.claim.verdict in ERRATA and o.passed]
        if not found:
            yield Table.of_facts("Errata", {"errata found": 0})
        for outcome in found:
            claim = outcome.claim
            rows: list[tuple[str, Cell]] = [
                ("source", claim.citation),
                ("statement", claim.statement),
                *(("counterexample", _refutation(c)) for c in outcome.comparisons if c.refuting),
                (WORDING[claim.verdict][1], claim.detail),
            ]
            yield Table(f"{claim.id}: {outcome.status}", (), rows, claim.remark)


def _refutation(comparison: Comparison) -> Phrase:
    label, left, relation, right, _ = row(comparison)
    if isinstance(left, bool):
        return Phrase(f"{label}:", left)
    return Phrase(f"{label}:", left, relation, right, "is false")


def _placed(outcome: Outcome) -> str:
    return ": ".join(filter(None, (outcome.claim.at, outcome.claim.statement)))


def _detail(outcome: Outcome) -> str:
    return f"{WORDING[outcome.claim.verdict][1]}: {outcome.claim.detail}"


def prove(
    *paths: PathLike, only: Iterable[str] = (), time_limit: float | None = None
) -> ClaimReport:
    """Run the claims in these files and folders; with `only`, those whose ids match a pattern."""
    deadline = Deadline(time_limit)
    forget_modules()
    files = {file.resolve(): file for path in paths for file in claim_files(Path(path))}
    claims = [(claim, file) for file in files.values() for claim in load_claims(file)]
    places: dict[str, str] = {}
    for claim, file in claims:
        place = f"{file}, line {claim.line}"
        if claim.id in places:
            raise InputError(f"{place}: the id {claim.id} is already used in {places[claim.id]}")
        places[claim.id] = place
    patterns = [only] if isinstance(only, str) else list(only)
    for pattern in patterns:
        if not any(fnmatchcase(id, pattern) for id in places):
            raise InputError(f"no claim has an id like {pattern}")
    if not claims:
        raise InputError(f"{', '.join(map(str, paths))}: no claims found")
    chosen = [(c, f) for c, f in claims if any(fnmatchcase(c.id, p) for p in patterns or ["*"])]
    outcomes = []
    with progress("claims", len(chosen)) as advance:
        for claim, file in chosen:
            if deadline.expired:
                break
            outcomes.append(run_claim(claim, file))
            advance(1)
    unrun = [claim for claim, _ in chosen[len(outcomes) :]]
    outcomes += [Outcome(claim, problems=["Not run: the time limit passed."]) for claim in unrun]
    return ClaimReport(tuple(outcomes), complete=not unrun)
