"""The usual fast decoder: HiGHS in floating point, with odd-set inequalities added as needed.

It has the best settings that we found, checks nothing, and says nothing about uniqueness.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from highspy import Highs

from exactpoly.decoding.parity import ParityChecks
from exactpoly.exact.integers import Floats
from exactpoly.models.codes import Code

_OPTIONS = {"output_flag": False, "presolve": "off", "simplex_dual_edge_weight_strategy": 1}


def float_optima(code: Code, frames: Iterable[Floats]) -> Iterator[float]:
    checks, highs = ParityChecks(code), Highs()
    for name, value in _OPTIONS.items():
        highs.setOptionValue(name, value)
    columns = np.arange(code.n, dtype=np.int32)
    for llrs in frames:
        highs.clearModel()
        highs.addVars(code.n, np.zeros(code.n), np.ones(code.n))
        highs.changeColsCost(code.n, columns, llrs)
        point = (llrs < 0) * 1.0
        while (violated := (sets := checks.nearest(point)).slacks < -1e-6).any():
            edges, degrees = violated[checks.owners], checks.degrees[violated]
            starts = (np.cumsum(degrees) - degrees).astype(np.int32)
            lower = 1.0 - np.add.reduceat(sets.ones[edges], starts, dtype=float)
            entries = checks.bits[edges].astype(np.int32), sets.signs[edges] * 1.0
            upper = np.full(len(lower), np.inf)
            highs.addRows(len(lower), lower, upper, degrees.sum(), starts, *entries)
            highs.run()
            point = np.array(highs.getSolution().col_value)
        yield float(llrs @ point)
