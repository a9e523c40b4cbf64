from .errors import (
    ExactpolyError as ExactpolyError,
    InputError as InputError,
    LimitError as LimitError,
    TimeLimitError as TimeLimitError,
)
from .exact.rationals import rational as rational
from .exact.reals import Enclosure as Enclosure, Real as Real
from .exact.vectors import Vector as Vector, from_floats as from_floats, vector as vector
from .report.table import Formula as Formula, Table as Table
from .results import Certificate as Certificate, Result as Result, Standing as Standing
