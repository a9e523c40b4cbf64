"""The only file that knows cddlib. Run as a script, it answers pickled requests on a pipe.

It imports nothing from exactpoly, so that the script starts in milliseconds.
"""

import math
import os
import pickle
import signal
import sys

import cdd
import cdd.gmp

Rows = list[list[int]]


def convert(inequalities: Rows, equations: Rows, width: int) -> tuple[Rows, Rows]:
    """The extreme rays and lines of a cone. Inequalities are inserted in the order given."""
    # Without the row 1 >= 0, cddlib loses the dimension of a system that has no rows.
    rows = [[0, *row] for row in equations + inequalities] + [[1] + [0] * width]
    matrix = cdd.gmp.matrix_from_array(
        rows, lin_set=set(range(len(equations))), rep_type=cdd.RepType.INEQUALITY
    )
    polyhedron = cdd.gmp.polyhedron_from_matrix(matrix, row_order=cdd.RowOrderType.MIN_INDEX)
    generators = cdd.gmp.copy_generators(polyhedron)
    linear = generators.lin_set
    rays: Rows = []
    lines: Rows = []
    for index, (is_apex, *row) in enumerate(generators.array):
        if not is_apex:
            common = math.lcm(*(entry.denominator for entry in row))
            scaled = [entry.numerator * (common // entry.denominator) for entry in row]
            (lines if index in linear else rays).append(scaled)
    return rays, lines


def _die_with_parent(armed: bool) -> None:
    """Have Linux end this process if the reader of its answers goes away."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(sys.stdout, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sys.stdout, fcntl.F_SETFL, os.O_ASYNC if armed else 0)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.set_int_max_str_digits(0)  # numbers reach cddlib as decimal text
    while True:  # until the end of the input raises EOFError
        request = pickle.load(sys.stdin.buffer)
        _die_with_parent(True)
        answer = convert(*request)
        _die_with_parent(False)
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
