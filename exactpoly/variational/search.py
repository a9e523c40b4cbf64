"""Looking for a fixed point in floating point: BP, damping, Newton's method and a descent."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy import sparse

from exactpoly.exact.integers import Floats
from exactpoly.running import Deadline
from exactpoly.variational.blocks import LOGS
from exactpoly.variational.floats import differences, iterate
from exactpoly.variational.jacobians import Chart, Sparse
from exactpoly.variational.network import Network, levelled, normalized

MAX_FACTORED = 1500  # beyond it, the factors of a code's Jacobian fill in
MAX_DESCENT_WORK = 10**7  # rounds times slots
CLOSE = 1e-9
_PATIENCE = 6  # Newton steps without much progress


def candidates(network: Network, start: Floats | None, deadline: Deadline) -> Iterator[Floats]:
    """Logarithms of messages that look fixed, from ever more patient methods."""
    for logs in _attempts(network, start, deadline):
        if logs is not None and not network.contradicts(logs > -np.inf):
            yield logs
        deadline.check()


def _attempts(
    network: Network, start: Floats | None, deadline: Deadline
) -> Iterator[Floats | None]:
    if start is not None:  # Newton stays near the start, even at a point that BP would leave
        yield newton(network, start, deadline)
    logs = np.where(network.support, 0, -np.inf) if start is None else start
    for damping, sweeps in ((0, 60 + network.graph.is_forest * len(network.edges)), (0.5, 500)):
        run = iterate(network, logs, damping=damping, sweeps=sweeps, deadline=deadline)
        if network.contradicts(run.messages > -np.inf):
            return
        if run.converged:
            yield _pruned(network, run.messages, 1e11, deadline)
        elif network.has_zeros:
            yield _pruned(network, run.messages, 100 / (1 + 9 * damping), deadline, always=False)
        if run.change < 1e-3 or damping:
            yield newton(network, run.messages, deadline)
    for rounds in (30, 100, 300, 1000, 3000):
        if rounds > 100 and rounds * network.size > MAX_DESCENT_WORK:
            return
        if rounds == 300 and not has_beliefs(network, deadline):
            return
        logs = descend(network, logs, rounds, deadline)
        yield newton(network, logs, deadline)
        if network.has_zeros:
            yield _pruned(network, logs, 10, deadline, always=False)


def has_beliefs(network: Network, deadline: Deadline) -> bool:
    """Whether a point of the local polytope avoids the zero weights."""
    from exactpoly.relaxations.local import local_lp

    return not network.has_zeros or local_lp(network.graph, time_limit=deadline.remaining).feasible


def _pruned(
    network: Network, logs: Floats, depth: float, deadline: Deadline, *, always: bool = True
) -> Floats | None:
    """A fixed point at which the entries below -depth are 0, as far as they keep each other so."""
    support = logs > -depth
    while not np.array_equal(larger := support | network.reached(support), support):
        support = larger
    if np.array_equal(support, logs > -np.inf):
        return logs if always else None
    run = iterate(network, np.where(support, logs, -np.inf), sweeps=100, deadline=deadline)
    return newton(network, run.messages, deadline)


def newton(network: Network, logs: Floats, deadline: Deadline) -> Floats | None:
    """Newton's method with a line search. The zeros of the messages stay as they are."""
    support = logs > -np.inf
    if network.contradicts(support) or not np.array_equal(network.reached(support), support):
        return None
    chart = Chart(network, logs)

    def residual(at: Floats) -> Floats:
        return chart.coordinates(network.update(LOGS, chart.logs(at))) - at

    factor = min(chart.size, 1.5 * network.graph.cycle_rank) <= MAX_FACTORED
    point = chart.coordinates(logs)
    error, norms = residual(point), [np.inf] * _PATIENCE
    while (distance := np.abs(error / (1 + np.abs(point))).max(initial=0)) > 1e-15:
        norms.append(float(np.linalg.norm(error)))
        if norms[-1] > 0.7 * norms[-1 - _PATIENCE] or deadline.expired:
            break
        step = _newton_step(chart.jacobian(LOGS, chart.logs(point)), error, factor)
        for share in 0.5 ** np.arange(10) * 10 / max(10, np.abs(step).max()):
            trial = residual(point + share * step)
            if np.linalg.norm(trial) < (1 - share / 20) * norms[-1]:
                point, error = point + share * step, trial
                break
        else:
            break
    return levelled(chart.logs(point), network.starts) if distance < CLOSE else None


def _newton_step(jacobian: Sparse, error: Floats, factor: bool) -> Floats:
    from scipy.sparse.linalg import gmres, splu

    # The shift keeps the step defined where the fixed points are not isolated.
    matrix = (1 + 1e-13) * sparse.eye_array(len(error)) - jacobian
    if factor:
        with suppress(RuntimeError):
            return np.nan_to_num(splu(matrix.tocsc()).solve(error))  # type: ignore[no-any-return]
    return gmres(matrix, error, rtol=1e-6, restart=100, maxiter=2)[0]  # type: ignore[no-any-return]


def descend(network: Network, logs: Floats, rounds: int, deadline: Deadline) -> Floats:
    """Minimise the Bethe free energy by a double loop.

    Each round replaces the concave part, the variables' entropies, by its tangent at the last
    beliefs, and takes damped steps on the convex problem that is left.
    """
    graph, states = network.graph, network.state_of
    degrees = np.repeat(np.maximum(graph.degrees, 1), graph.sizes)
    live = network.live(logs > -np.inf)
    beliefs = np.where(live, normalized(LOGS, network.products(LOGS, logs), graph.node_starts), 0)
    anchor, hidden = beliefs, np.where(live[states], 0, -np.inf)
    for _ in range(rounds):
        for _ in range(5):
            total = np.where(live, network.products(LOGS, logs) + (degrees - 1) * anchor, -np.inf)
            beliefs = np.where(live, normalized(LOGS, total / degrees, graph.node_starts), 0)
            new = network.sent(LOGS, hidden + differences(beliefs[states], logs))
            logs = levelled(new - 0.5 * differences(new, logs), network.starts)
        anchor = beliefs
        if deadline.expired:
            break
    return logs
