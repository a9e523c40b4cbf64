"""Simulated annealing on many copies at once, which proposes good assignments."""

from collections.abc import Iterator

import numpy as np

from exactpoly.exact.integers import Indices, starts_of
from exactpoly.models.graphs import Assignment, FactorGraph
from exactpoly.running import Deadline

_COPIES = 32
_LARGEST_TABLE = 2**12  # larger structured factors are ignored


def annealed(graph: FactorGraph, sweeps: int, deadline: Deadline) -> Iterator[Assignment]:
    """The best copy after each of the later sweeps, whenever it seems to be a new record."""
    factors = [f for f in graph.factors if not f.structured or f.size <= _LARGEST_TABLE]
    tables = [factor.float_energies for factor in factors]
    spans = [np.ptp(t[np.isfinite(t)]) if np.isfinite(t).any() else 0 for t in tables]
    typical = float(np.mean([span for span in spans if span] or [1]))
    penalty = 2 * max(*spans, typical, 0) / typical
    lows = [t.min() if np.isfinite(t).any() else 0 for t in tables]
    energies = np.concatenate([[], *(t - low for t, low in zip(tables, lows, strict=True))])
    energies = np.minimum(energies / typical, penalty)
    links: list[list[tuple[int, int]]] = [[] for _ in graph.sizes]
    for index, factor in enumerate(factors):
        stride = factor.size
        for variable, size in zip(factor.scope, factor.shape, strict=True):
            stride //= size
            links[variable].append((index, stride))
    arrays = [np.array(found, dtype=np.int64).reshape(-1, 2).T for found in links]
    entries: Indices = np.tile(starts_of([len(t) for t in tables])[:-1, None], _COPIES)
    states, random = np.zeros((graph.n, _COPIES), dtype=np.int64), np.random.default_rng(sweeps)
    record = np.inf
    for temperature in _cooling(sweeps, deadline):
        for variable, (touched, strides) in enumerate(arrays):
            moves = np.arange(graph.sizes[variable])[:, None] - states[variable]
            costs = energies[entries[touched, None] + strides[:, None, None] * moves].sum(axis=0)
            drawn = (costs - temperature * random.gumbel(size=costs.shape)).argmin(axis=0)
            entries[touched] += strides[:, None] * (drawn - states[variable])
            states[variable] = drawn
        totals = energies[entries].sum(axis=0)
        if totals.min() < record and temperature < 0.25:
            record = totals.min()
            yield tuple(states[:, totals.argmin()].tolist())


def _cooling(sweeps: int, deadline: Deadline) -> Iterator[float]:
    """Temperatures, which fall sooner if half of the time would not suffice."""
    seconds = deadline.remaining
    for sweep in range(sweeps):
        spent = 2 * (1 - deadline.remaining / seconds) if 0 < seconds < np.inf else 0
        if spent >= 1 or deadline.expired:
            break
        yield 0.08 ** max(sweep / sweeps, spent)
    for temperature in (0.02, 0, 0):
        if not deadline.expired:
            yield temperature
