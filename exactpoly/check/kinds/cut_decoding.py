"""LP decoding of each frame after redundant checks are added to the code."""

from typing import Any

from ..codes import Checks
from ..cuts import summed
from ..frames import read_frame
from ..grammar import items, record
from .decoding import CLAIM, verify_frame, verify_frames


def verify(model: Any, claim: Any, evidence: Any) -> str:
    return verify_frames(
        "With the stated sums of checks added, LP decoding", _frame, model, claim, evidence
    )


def _frame(n: int, checks: Checks, claim: Any, proof: Any) -> str:
    *stated, redundant = record(claim, *CLAIM, "redundant")
    syndrome = read_frame(n, checks, *stated[:2]).syndrome
    added = [summed(rows, checks, syndrome) for rows in items(redundant)]
    parities = [*map(str, syndrome), *(str(parity) for _, parity in added)]
    extended = dict(zip(CLAIM, stated, strict=True)) | {"syndrome": parities}
    return verify_frame(n, checks + [bits for bits, _ in added], extended, proof)
