"""Guessing exact messages from digits. A guess counts only once it is verified exactly."""

from fractions import Fraction

import numpy as np
from flint import arb, ctx, fmpq, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from exactpoly.exact.algebraic import Algebraic, root_in
from exactpoly.exact.integers import Array, Floats
from exactpoly.exact.rationals import rational, to_fmpq
from exactpoly.running import Deadline
from exactpoly.variational.blocks import EXACT
from exactpoly.variational.enclosure import BITS, Box
from exactpoly.variational.jacobians import ENTRY_ERROR, Chart
from exactpoly.variational.network import Network, normalized
from exactpoly.variational.propagation import FOREST_DIGITS, Outcome, propagate
from exactpoly.variational.values import as_balls

MAX_DIGITS = 2**24  # in all messages together
SHARP_BITS, MAX_SHARP_SLOTS = 1536, 400
_MARGIN = 40  # bits that a guess must explain beyond its own length


def is_fixed(network: Network, messages: Array) -> bool:
    sent = normalized(EXACT, network.update(EXACT, messages), network.starts)
    return bool((sent == normalized(EXACT, messages, network.starts)).all())


def propagated(network: Network, support: Array, deadline: Deadline) -> Array | None:
    """The fixed point that exact sweeps reach, unless its numbers are too long."""
    forest = network.graph.is_forest
    digits = min(FOREST_DIGITS, (MAX_DIGITS if forest else MAX_DIGITS // 4) // (network.size + 1))
    sweeps = min(len(network.edges) + 2, 200)
    start = np.where(support, EXACT.one, EXACT.zero)
    run = propagate(
        network, start, "forest" if forest else "parallel", sweeps, digits, deadline=deadline
    )
    return run.states[-1] if run.outcome == Outcome.FIXED_POINT else None


def rounded(network: Network, logs: Floats) -> Array | None:
    """A fixed point of short fractions near these messages. It may be singular."""
    chart = Chart(network, logs)
    ratios = np.exp(chart.coordinates(logs).clip(-700, 700)).tolist()
    for longest in (10**6, 10**3, 30):
        messages: Array = np.where(chart.support, EXACT.one, EXACT.zero)
        short = {x: Fraction(min(x, 1 / x)).limit_denominator(longest) for x in set(ratios)}
        if all(q and abs(q / min(x, 1 / x) - 1) < 1e-3 for x, q in short.items()):
            messages[chart.free] = [to_fmpq(short[x] if x < 1 else 1 / short[x]) for x in ratios]
            if is_fixed(network, messages):
                return messages
    return None


def recognized(box: Box, max_degree: int, deadline: Deadline) -> Array | None:
    """The fixed point in the box, in rationals or in one number field."""
    chart, network = box.chart, box.chart.network
    with ctx.workprec(BITS):
        found = _verified(box, _fractions(box.balls()[chart.free]))
    if found is None and _is_acyclic(box):  # as when evidence cuts every cycle
        exact = propagated(network, chart.support, deadline)
        if exact is not None and np.array_equal(exact != 0, chart.support):
            found = _verified(box, list(chart.ratios(exact)))
    if found is None and network.size <= MAX_SHARP_SLOTS:
        balls = box.sharpened(SHARP_BITS)[chart.free]
        with ctx.workprec(SHARP_BITS + 64):
            guess = _fractions(balls) or _field_elements(list(balls), max_degree, deadline)
            found = _verified(box, guess)
    return found


def _is_acyclic(box: Box) -> bool:
    from scipy.sparse.csgraph import connected_components

    links = abs(box.jacobian) > 4 * ENTRY_ERROR
    return bool(connected_components(links, connection="strong")[0] == box.chart.size)


def _verified(box: Box, ratios: list[fmpq | Algebraic] | None) -> Array | None:
    if ratios is None:
        return None
    messages = np.where(box.chart.support, EXACT.one, EXACT.zero)
    messages[box.chart.free] = ratios
    logs = np.array([ball.log() for ball in as_balls(messages)], dtype=object)
    return messages if box.holds(logs, logs) and is_fixed(box.chart.network, messages) else None


def _fractions(balls: Array) -> list[fmpq | Algebraic] | None:
    found: list[fmpq | Algebraic] = []
    for ball in balls:
        if (fraction := _fraction(ball)) is None:
            return None
        found.append(fraction)
    return found


def _fraction(ball: arb) -> fmpq | None:
    """A fraction in the positive ball that is too short to be there by chance."""
    if ball < 1:
        inverse = _fraction(1 / ball) if 1 / ball > 1 else None
        return inverse and 1 / inverse
    room = ball.rel_accuracy_bits() - _MARGIN - _floor(ball).bit_length()
    if room < 0:
        return None
    guess = to_fmpq(rational(ball.mid().fmpq()).limit_denominator(2 ** (room // 2)))
    return guess if ball.overlaps(arb(guess)) else None


def _field_elements(
    balls: list[arb], degree: int, deadline: Deadline
) -> list[fmpq | Algebraic] | None:
    """The numbers in terms of one generator, which absorbs each that it cannot yet express."""
    generator: Algebraic | None = None
    found: list[fmpq | Algebraic] = []
    for attempt in range(1, 9):
        for ball in balls[len(found) :]:
            deadline.check()
            same = next(
                (x for x, seen in zip(found, balls, strict=False) if seen.overlaps(ball)), None
            )
            value = same or _fraction(ball) or (generator and _expressed(ball, generator))
            if not value:
                break
            found.append(value)
        else:
            return found
        generator = _algebraic(attempt * ball + (generator.ball() if generator else 0), degree)
        if generator is None:
            break
        found = []
    return None


def _algebraic(ball: arb, max_degree: int) -> Algebraic | None:
    for degree in sorted({min(2**k, max_degree) for k in range(1, max_degree.bit_length() + 1)}):
        if relation := _relation([ball**k for k in range(degree + 1)]):
            return root_in(fmpz_poly(relation), ball)
    return None


def _expressed(ball: arb, generator: Algebraic) -> Algebraic | None:
    """Times the derivative of the minimal polynomial, a number has far shorter coordinates."""
    field = generator.field
    slope = Algebraic(field, field.modulus.derivative())
    powers = [field.root() ** k for k in range(field.modulus.degree())]
    relation = _relation([-ball * slope.ball(), *powers])
    if not relation or not relation[0]:
        return None
    element: Algebraic = Algebraic(field, fmpq_poly(relation[1:], relation[0])) / slope
    return element


def _floor(ball: arb) -> int:
    return int(ball.mid().fmpq().floor())


def _relation(balls: list[arb]) -> list[fmpz] | None:
    """Integers, too short to do so by chance, that combine the numbers to 0."""
    bits, count = SHARP_BITS - 32, len(balls)
    scale = arb(2) ** bits / max(abs(ball.mid()) for ball in balls)
    column = [_floor(ball * scale) for ball in balls]
    lattice = fmpz_mat([[*(int(j == k) for j in range(count)), column[k]] for k in range(count)])
    relation: list[fmpz] = lattice.lll().tolist()[0][:-1]
    short = count * max(c.bit_length() for c in relation) < bits - _MARGIN - 2 * count
    return relation if short and 0 in np.dot(np.array(relation), np.array(balls)) else None
