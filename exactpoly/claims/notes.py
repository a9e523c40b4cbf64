"""Declaring claims: one decorator for each verdict."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from exactpoly.errors import InputError

REGISTER = "__claims__"  # the list, in a module's globals, of the claims that it declares


class Verdict(StrEnum):
    PROVED = "proved"
    VERIFIED = "verified"
    FALSE_AS_PRINTED = "false-as-printed"
    NEEDS_HYPOTHESIS = "needs-hypothesis"
    NOT_CHECKABLE = "not-checkable"


# The words for each verdict, and for the detail that it must come with.
WORDING = {
    Verdict.PROVED: ("proved", "by"),
    Verdict.VERIFIED: ("verified on instances", "on"),
    Verdict.FALSE_AS_PRINTED: ("false as printed", "correction"),
    Verdict.NEEDS_HYPOTHESIS: ("needs a hypothesis", "hypothesis"),
    Verdict.NOT_CHECKABLE: ("not checkable", "reason"),
}
ERRATA = (Verdict.FALSE_AS_PRINTED, Verdict.NEEDS_HYPOTHESIS)


@dataclass(frozen=True)
class Claim:
    """A statement, the verdict that its author gives it, and the function that backs that up."""

    id: str
    statement: str
    source: str
    at: str
    verdict: Verdict
    detail: str
    remark: str = ""
    function: Callable[[], Any] | None = None
    line: int = 0

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, (self.source, self.at)))


Decorator = Callable[[Callable[[], Any]], Claim]


@dataclass(frozen=True)
class Notes:
    """A text whose claims are to be checked. `prefix` goes before each of their ids.

    Every method takes the id, the statement and, optionally, the place in the text.
    The docstring of the decorated function becomes a remark under the evidence.
    """

    source: str
    prefix: str = ""

    def proved(self, id: str, statement: str, at: str = "", *, by: str) -> Decorator:
        """The evidence covers the whole statement, `by` an identity or by exhausting all cases."""
        return self._decorator(id, statement, at, Verdict.PROVED, by)

    def verified(self, id: str, statement: str, at: str = "", *, on: str) -> Decorator:
        """The statement holds `on` the instances named, which is no proof of it."""
        return self._decorator(id, statement, at, Verdict.VERIFIED, on)

    def false_as_printed(
        self, id: str, statement: str, at: str = "", *, correction: str
    ) -> Decorator:
        """`refute` shows a counterexample, and then `expect` verifies the correction."""
        return self._decorator(id, statement, at, Verdict.FALSE_AS_PRINTED, correction)

    def needs_hypothesis(
        self, id: str, statement: str, at: str = "", *, hypothesis: str
    ) -> Decorator:
        """`refute` shows a counterexample without it, and `expect` an instance with it."""
        return self._decorator(id, statement, at, Verdict.NEEDS_HYPOTHESIS, hypothesis)

    def not_checkable(self, id: str, statement: str, at: str = "", *, reason: str) -> Claim:
        """A plain call, with no function. The claim neither passes nor fails."""
        return self._declare(id, statement, at, Verdict.NOT_CHECKABLE, reason)[0][-1]

    def _decorator(self, *description: Any) -> Decorator:
        # Registered at once, so that a forgotten @ leaves a claim that fails.
        register, place = self._declare(*description)

        def decorate(function: Callable[[], Any]) -> Claim:
            remark = " ".join((function.__doc__ or "").split())
            register[place] = replace(register[place], function=function, remark=remark)
            return register[place]

        return decorate

    def _declare(
        self, id: str, statement: str, at: str, verdict: Verdict, detail: str
    ) -> tuple[list[Claim], int]:
        for name, words in {"id": id, "statement": statement, WORDING[verdict][1]: detail}.items():
            if not isinstance(words, str) or not words.strip():
                raise InputError(f"claim {id!r}: `{name}` must be some text")
        frame: Any = inspect.currentframe()
        while frame.f_back and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        register = frame.f_globals.setdefault(REGISTER, [])
        statement, detail = " ".join(statement.split()), " ".join(detail.split())
        described = (self.prefix + id, statement, self.source, at, verdict, detail)
        register.append(Claim(*described, line=frame.f_lineno))
        return register, len(register) - 1
