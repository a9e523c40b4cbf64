"""What can go wrong. Infeasible, unbounded and tied are results, not errors."""


class ExactpolyError(Exception):
    """The base of every error that exactpoly raises on purpose."""


class InputError(ExactpolyError, ValueError):
    """The input is malformed, ambiguous, or unfit for the question."""


class LimitError(ExactpolyError):
    """A limit on size or time was reached with nothing to report."""


class TimeLimitError(LimitError):
    """The time limit passed."""


class MissingExtraError(ExactpolyError):
    """An optional dependency is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(
            f"this needs the extra '{extra}': run pip install '.[{extra}]' in a clone of exactpoly"
        )
