"""Certified TRW against the same program in CVXPY with Clarabel, and the reach of log-det.

Needs ``pip install cvxpy clarabel``, which exactpoly itself does not use.
"""

from functools import partial

import numpy as np

import exactpoly as ep
from benchmarks.harness import peak_megabytes, show, timed
from exactpoly import check

REPEATS = 5
TOLERANCE = 1e-6


def grid(side, coupling):
    return ep.random_ising(ep.grid(side, side), seed=1, coupling=coupling)


def certified_trw(model):
    """Both ends of the proved bracket count towards the time."""
    found = ep.trw(model, tolerance=TOLERANCE / 2)
    if not found.optimum.upper - found.optimum.lower <= TOLERANCE:
        raise RuntimeError("the bracket is too wide")
    return found


def conditional_terms(model, weights):
    """The TRW entropy with as few cones as possible: weights of H(edge | end) and of H(node)."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    ends = np.array([factor.scope for factor in model.factors if len(factor.scope) == 2])
    rho, count = weights.floats()[: len(ends)], len(ends)
    # Each edge splits its weight between its ends; a node takes at most 1 as the new variable.
    places = (np.r_[ends[:, 1], ends[:, 0]], np.tile(np.arange(count), 2))
    taken = coo_array((np.repeat([1.0, -1.0], count), places), shape=(model.n, count))
    room = 1 - np.bincount(ends[:, 0], rho, model.n)
    first = linprog(np.ones(count), taken, room, bounds=np.c_[0 * rho, rho], method="highs-ds").x
    return ends, np.c_[first, rho - first], room - taken @ first


def direct_terms(model, weights):
    """The same, with each edge's weight split as the roots of the forests split it."""
    found, ends = ep.trw(model, iterations=0), conditional_terms(model, weights)[0]

    def weight(*term):
        return float(found.terms.get(term, 0))

    given = [[weight(model.n + k, v) for v in edge] for k, edge in enumerate(ends.tolist())]
    return ends, np.array(given), np.array([weight(v, None) for v in range(model.n)])


def peer_trw(model, ends, given, plain, *, moments):
    """The value. The variables are the tables, or their moments, which need no equations."""
    import cvxpy as cp

    if moments:
        p, both = cp.Variable(model.n), cp.Variable(len(ends))
        u, v = p[ends[:, 0]], p[ends[:, 1]]
        nodes, tables, constraints = [1 - p, p], [1 - u - v + both, v - both, u - both, both], []
    else:
        nodes = [cp.Variable(model.n) for _ in range(2)]
        tables = [cp.Variable(len(ends)) for _ in range(4)]
        constraints = [
            nodes[0] + nodes[1] == 1,
            tables[0] + tables[1] == nodes[0][ends[:, 0]],
            tables[2] + tables[3] == nodes[1][ends[:, 0]],
            tables[1] + tables[3] == nodes[1][ends[:, 1]],
        ]
    logs = -model.float_energies[: 4 * len(ends)].reshape(-1, 4)
    fields = np.zeros((model.n, 2))
    for factor in model.factors[len(ends) :]:
        fields[factor.scope[0]] -= factor.float_energies
    roots = np.flatnonzero(plain > 1e-12)
    total = sum(fields[:, s] @ nodes[s] + plain[roots] @ cp.entr(nodes[s][roots]) for s in (0, 1))
    for state, table in enumerate(tables):
        total += logs[:, state] @ table
        for end, own in enumerate(divmod(state, 2)):
            used = np.flatnonzero(given[:, end] > 1e-12)
            total -= given[used, end] @ cp.rel_entr(table[used], nodes[own][ends[used, end]])
    problem = cp.Problem(cp.Maximize(total), constraints)
    problem.solve(solver="CLARABEL")
    return problem.solution.opt_val


def compared(side, coupling):
    """The three take turns on fresh models, so that nothing is cached and all see the same load."""
    found = certified_trw(model := grid(side, coupling))
    contenders = [
        certified_trw,
        *(
            partial(lambda m, t, k: peer_trw(m, *t, moments=k), t=terms(model, found.weights), k=k)
            for terms, k in ((direct_terms, False), (conditional_terms, True))
        ),
    ]
    rounds = [
        [timed(partial(work, grid(side, coupling))) for work in contenders] for _ in range(REPEATS)
    ]
    ours, direct, tuned = np.min(
        [[seconds for seconds, _ in row] for row in rounds], axis=0
    ).tolist()
    error = min(abs(value - float(found.value)) for _, value in rounds[0][1:])
    name = f"{side}x{side}, couplings to {coupling}"
    return [name, ours, direct, direct / ours, tuned, tuned / ours, float(error), checking(found)]


def checking(result):
    return timed(lambda: check.verify(check.read(result.certificate().to_json())))[0]


def main():
    certified_trw(grid(30, 1))
    note = f"Peak memory for 30x30, before the peer is loaded: {peak_megabytes():.0f} MB."
    columns = ["grid", "exactpoly", "CVXPY", "ratio", "CVXPY, tuned", "ratio", "its error", "check"]
    show("TRW, in seconds", columns, [compared(30, 1), compared(30, 5)], note)

    rows = []
    for name in ("ising-5x6", "ising-complete-30"):
        for local in (False, True):
            seconds, found = timed(partial(ep.log_det, name, local=local))
            width = float(found.optimum.upper - found.optimum.lower)
            rows.append([name, found.method, seconds, width, checking(found)])
    show("Log-det on 30 variables", ["model", "method", "seconds", "bracket", "check"], rows)


if __name__ == "__main__":
    main()
