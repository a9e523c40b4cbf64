"""Certificates in the VIPR format, which checkers of mixed-integer proofs read."""

import json
from collections.abc import Iterator
from typing import Any

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.exact.vectors import vector
from exactpoly.files import PathLike, write_text
from exactpoly.formats.vipr_codes import frame_derivation
from exactpoly.formats.vipr_models import model_derivation
from exactpoly.formats.vipr_writer import AT_LEAST, AT_MOST, EQUAL, Derivation
from exactpoly.results import Certificate, Result
from exactpoly.running import NEVER, Deadline

_FRAMES = ("decoding", "cut-decoding", "ml-decoding")
_KINDS = ("lp", "polyhedron-lp", *_FRAMES, "local-lp", "gap")
_SENSES = {">=": AT_LEAST, "<=": AT_MOST, "=": EQUAL}


def save_vipr(
    result: Result | Certificate,
    path: PathLike,
    *,
    frame: int | None = None,
    time_limit: float | None = None,
) -> None:
    """Write the proof of an optimal value, or of infeasibility, for a VIPR checker.

    A file holds one problem, so choose a `frame` if several were decoded.
    """
    certificate = result.certificate() if isinstance(result, Result) else result
    if not isinstance(certificate, Certificate):
        raise InputError("only a result with a certificate can be written as VIPR")
    write_text(path, vipr_lines(json.loads(certificate.to_json()), frame, Deadline(time_limit)))


def vipr_lines(document: Any, frame: int | None, deadline: Deadline = NEVER) -> Iterator[str]:
    """Translate a valid certificate."""
    kind, model, claim, evidence = (document[key] for key in ("kind", "model", "claim", "evidence"))
    if kind not in _KINDS:
        raise InputError(
            f"VIPR can express certificates of the kinds {', '.join(_KINDS)}; not {kind}"
        )
    if kind in _FRAMES:
        count = len(claim["frames"])
        if (
            frame := 0 if frame is None and count == 1 else frame
        ) is None or not 0 <= frame < count:
            raise InputError(f"choose one of the {count} frames, by its number from 0")
        return frame_derivation(
            kind, model, claim["frames"][frame], evidence["frames"][frame]
        ).lines()
    if frame is not None:
        raise InputError("this certificate has no frames")
    if kind == "polyhedron-lp":
        return _linear(_program(model, claim["objective"]), claim["outcome"], evidence).lines()
    if kind == "lp":
        return _linear(model, claim, evidence).lines()
    return model_derivation(kind, model, claim, evidence, deadline).lines()


def _program(polyhedron: Any, objective: Any) -> dict[str, Any]:
    """The `lp` model to which the multipliers of a `polyhedron-lp` certificate refer."""
    if polyhedron["type"] != "h-polyhedron":
        raise InputError(
            "VIPR needs the polyhedron's inequalities: convert it to an .ine file first"
        )
    constraints = [
        {
            "columns": range(len(row) - 1),
            "coefficients": row[1:],
            "relation": relation,
            "right": -row[0],
        }
        for key, relation in (("inequalities", ">="), ("equations", "="))
        for row in (vector(entries).numerators.tolist() for entries in polyhedron[key])
    ]
    constant, *costs = objective["row"]
    return {
        "sense": objective["sense"],
        "objective": costs,
        "constant": constant,
        "constraints": constraints,
    }


def _linear(program: Any, claim: Any, evidence: Any) -> Derivation:
    if claim["status"] == "unbounded":
        raise InputError("VIPR cannot state that a program is unbounded")
    if not all(isinstance(cost, str) for cost in program["objective"]):
        raise InputError("VIPR has rational numbers only, and these costs are logarithms")
    optimal, sense = (
        claim["status"] == "optimal",
        AT_LEAST if program["sense"] == "minimize" else AT_MOST,
    )
    proof = Derivation("A linear program", rational(claim["value"]) if optimal else None, sense)
    costs = [*map(rational, program["objective"]), rational(program["constant"])]
    for j in range(len(costs) - 1):
        proof.variable(f"x{j}", integer=False, bounded=False)
    multiples = []
    for row, multiplier in zip(program["constraints"], evidence["multipliers"], strict=True):
        terms = dict(zip(row["columns"], map(rational, row["coefficients"]), strict=True))
        given = proof.require(terms, _SENSES[row["relation"]], rational(row["right"]))
        multiples.append((given, rational(multiplier)))
    proof.objective = {j: cost for j, cost in enumerate(costs) if cost}
    if optimal:
        proof.solution = dict(enumerate([*map(rational, claim["point"]), int(bool(costs[-1]))]))
    if costs[-1]:  # VIPR has no constant term
        one = proof.variable("one", integer=False, bounded=False)
        multiples.append((proof.require({one: 1}, EQUAL, 1), costs[-1] * optimal))
    proof.combine(multiples)
    return proof
