"""Compiled Douglas-Rachford splitting (ADMM) on the decoding LP, and the integer tests that end it.

The iteration works in single precision on the cube [-1, 1]^n and only proposes. Its state is one
number per edge. Projecting that state onto a check's polytope gives the check one odd-set
inequality and a multiplier for it.

Checks are sorted by falling degree, and edges are stored slot by slot: every check's first edge,
then every second edge, and so on. The loops over checks then have no padding and are vectorised.
"""

from functools import partial

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from exactpoly.exact.compiling import kernel
from exactpoly.exact.integers import Indices

Singles = NDArray[np.float32]
Graph = tuple[NDArray[np.uint32], Indices, Singles]  # edges' bits, slots' starts, bits' steps

OPEN, WITNESSED, REFUTED = range(3)
CERTAIN = 2**30  # a cost of this size stands for any larger one, and for an infinite one
_RELAXATION = 1.8
_GRID = 2**12  # a pseudocodeword's largest entry; with CERTAIN and 2^20 bits, sums fit in int64
_REPAIRS = 12

_compiled = partial(kernel, fastmath=True, error_model="numpy")


@_compiled
def iterate(
    graph: Graph,
    costs: Indices,
    parities: Singles,
    scales: Singles,
    states: Singles,
    points: Singles,
    cuts: Singles,
    weights: Indices,
    verdicts: Indices,
    sweeps: tuple[int, int],
    refuting: bool,
) -> None:
    """Go on with each open frame, which has a row in every array.

    WITNESSED: the word ``points > 0`` is the only optimum, and `weights` prove it.
    REFUTED: some point of the fundamental cone has a negative cost.
    """
    bits, slots, steps = graph
    nearest, work = np.empty(len(bits), single), np.empty((2, parities.shape[1]), single)
    scaled, totals = np.empty(len(steps), single), np.empty(len(steps), np.int64)
    for f in np.flatnonzero(verdicts == OPEN):
        cost, parity, state, point, cut = costs[f], parities[f], states[f], points[f], cuts[f]
        for i in range(len(cost)):
            scaled[i] = cost[i] * scales[f]
        _project(slots, parity, state, nearest, cut, work)
        for sweep in range(sweeps[0], sweeps[1]):
            _average(graph, scaled, nearest, state, point)
            _project(slots, parity, state, nearest, cut, work)
            if sweep % (2 if sweep < 32 else 8) == 1 and _is_word(graph, parity, point, work[0]):
                _weigh(graph, point, state, cut[0], 1 / scales[f], weights[f], work)
                if _is_witness(bits, cost, point, weights[f], totals):
                    verdicts[f] = WITNESSED
                    break
            if refuting and sweep % 16 == 15 and _is_refuted(graph, cost, point, totals):
                verdicts[f] = REFUTED
                break


@_compiled
def _project(
    slots: Indices, parity: Singles, state: Singles, nearest: Singles, cut: Singles, work: Singles
) -> None:
    """`cut` gets each check's multiplier, and the slot in which its odd set defies the signs."""
    multipliers, flipped, least = cut[0], cut[1], work[0]
    allowed = work[1]
    for j in range(len(parity)):
        allowed[j], least[j] = parity[j], 1e30
    for k in range(len(slots) - 1):
        values = state[slots[k] : slots[k + 1]]
        for j in range(len(values)):
            size, sign, slot = abs(values[j]), allowed[j], flipped[j]
            allowed[j] = -sign if values[j] > 0 else sign
            flipped[j] = single(k) if size < least[j] else slot
            least[j] = min(size, least[j])
    for j in range(len(parity)):
        slot = flipped[j]
        flipped[j] = slot if allowed[j] > 0 else single(-1)
    for _ in range(2):
        _newton_step(slots, state, multipliers, flipped, work[0], work[1])
    for k in range(len(slots) - 1):
        values, moved = state[slots[k] : slots[k + 1]], nearest[slots[k] : slots[k + 1]]
        for j in range(len(values)):
            step = multipliers[j]
            value = values[j] + (-step if (values[j] > 0) != (flipped[j] == single(k)) else step)
            moved[j] = min(single(1), max(single(-1), value))


@_compiled
def _newton_step(
    slots: Indices,
    state: Singles,
    multipliers: Singles,
    flipped: Singles,
    sums: Singles,
    counts: Singles,
) -> None:
    """Towards the least multiplier that moves the state to a distance of 2 from the odd set.

    It starts from the last sweep's multiplier, so that two steps do the work of sorting.
    """
    for j in range(len(sums)):
        sums[j] = counts[j] = 0
    for k in range(len(slots) - 1):
        values = state[slots[k] : slots[k + 1]]
        for j in range(len(values)):
            distance = single(1) + (abs(values[j]) if flipped[j] == single(k) else -abs(values[j]))
            inside = distance + multipliers[j] > 0
            sums[j] += distance if inside else single(0)
            counts[j] += single(1) if inside else single(0)
    for j in range(len(sums)):
        root = max(single(0), (single(2) - sums[j]) / max(counts[j], single(1)))
        multipliers[j] = root + (single(0) if counts[j] > 0 else single(2) * multipliers[j])


@_compiled
def _average(
    graph: Graph, costs: Singles, nearest: Singles, state: Singles, point: Singles
) -> None:
    bits, _, steps = graph
    for i in range(len(point)):
        point[i] = -costs[i]
    for e in range(len(bits)):
        point[bits[e]] += single(2) * nearest[e] - state[e]
    for i in range(len(point)):
        point[i] = min(single(1), max(single(-1), point[i] * steps[i]))
    for e in range(len(bits)):
        state[e] += single(_RELAXATION) * (point[bits[e]] - nearest[e])


@_compiled
def _is_word(graph: Graph, parity: Singles, point: Singles, signs: Singles) -> bool:
    bits, slots, _ = graph
    for j in range(len(parity)):
        signs[j] = parity[j]
    for k in range(len(slots) - 1):
        members = bits[slots[k] : slots[k + 1]]
        for j in range(len(members)):
            signs[j] *= single(-1) if point[members[j]] > 0 else single(1)
    broken = 0
    for j in range(len(signs)):
        broken += signs[j] < 0
    return broken == 0


@_compiled
def _weigh(
    graph: Graph,
    point: Singles,
    state: Singles,
    multipliers: Singles,
    unit: float,
    weights: Indices,
    work: Singles,
) -> None:
    """Round the multipliers to integer weights, of one size within each check.

    All of a check's weights favour the word, but for the edge whose state opposes it most.
    So whatever the floats hold, a codeword is a cheapest pattern of every check.
    """
    bits, slots, _ = graph
    most, opposed = work[0], work[1]
    for k in range(len(slots) - 1):
        members, values = bits[slots[k] : slots[k + 1]], state[slots[k] : slots[k + 1]]
        for j in range(len(members)):
            doubt, slot = -values[j] if point[members[j]] > 0 else values[j], opposed[j]
            larger = (k == 0) | (doubt > most[j])
            opposed[j], most[j] = single(k) if larger else slot, doubt if larger else most[j]
    # Round once, into slot 0: under fastmath, two copies of one expression may round differently.
    for j in range(slots[1]):
        weights[j] = max(0, min(CERTAIN, int(multipliers[j] * unit + 0.5)))
    for k in range(len(slots) - 1):
        members, shares = bits[slots[k] : slots[k + 1]], weights[slots[k] : slots[k + 1]]
        for j in range(len(members)):
            size = abs(weights[j])
            shares[j] = -size if (point[members[j]] > 0) != (opposed[j] == single(k)) else size


@_compiled
def _is_witness(
    bits: NDArray[np.uint32], costs: Indices, point: Singles, weights: Indices, left: Indices
) -> bool:
    """Whether the weights leave every bit a cost that strictly favours the word."""
    for i in range(len(left)):
        left[i] = costs[i]
    for e in range(len(bits)):
        left[bits[e]] -= weights[e]
    failures = 0
    for i in range(len(left)):
        sign = -1 if point[i] > 0 else 1
        failures += (sign * left[i] <= 0) | (sign * costs[i] <= -CERTAIN)
    return failures == 0


@_compiled
def _is_refuted(graph: Graph, costs: Indices, point: Singles, entries: Indices) -> bool:
    """Whether the point, rounded and raised into the fundamental cone, has a negative cost."""
    bits, slots, _ = graph
    for i in range(len(point)):
        entries[i] = max(0, min(_GRID, int((point[i] + 1) * (_GRID / 2))))
    for _ in range(_REPAIRS):
        bound = 0  # on the cost, which may have been rounded down
        for i in range(len(point)):
            bound += (costs[i] + 1) * entries[i]
            if entries[i] and costs[i] >= CERTAIN:
                return False
        if bound >= 0:
            return False
        if not _raise_into_cone(bits, slots, entries):
            return True
    return False


@_compiled
def _raise_into_cone(bits: NDArray[np.uint32], slots: Indices, entries: Indices) -> bool:
    """Whether some bit outweighed the rest of a check, which then share the shortfall."""
    degree, outside = len(slots) - 1, False
    for j in range(slots[1]):
        while slots[degree - 1] + j >= slots[degree]:
            degree -= 1
        total = most = 0
        for k in range(degree):
            total += entries[bits[slots[k] + j]]
            most = max(most, entries[bits[slots[k] + j]])
        if 2 * most > total:
            outside = True
            share = (2 * most - total - 1) // max(degree - 1, 1) + 1
            for k in range(degree):
                entries[bits[slots[k] + j]] = min(most, entries[bits[slots[k] + j]] + share)
    return outside
