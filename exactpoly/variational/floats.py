"""Sum-product in floating point, on logarithms. It proposes, and proves nothing."""

from dataclasses import dataclass

import numpy as np

from exactpoly.exact.integers import Floats
from exactpoly.running import NEVER, Deadline
from exactpoly.variational.blocks import LOGS
from exactpoly.variational.network import Network, levelled, normalized

TOLERANCE = 1e-11
FLOOR = -1e12  # messages on their way to 0 stop here, long before they overflow


@dataclass(frozen=True)
class Estimate:
    """Where BP stopped. `messages` holds logarithms, slot by slot."""

    network: Network
    messages: Floats
    change: float
    sweeps: int

    @property
    def converged(self) -> bool:
        return self.change < TOLERANCE

    @property
    def beliefs(self) -> Floats:
        """The states of all variables, end to end."""
        products = self.network.products(LOGS, self.messages)
        return np.exp(normalized(LOGS, products, self.network.graph.node_starts))

    @property
    def log_z(self) -> float:
        if self.network.contradicts(self.messages > -np.inf):
            return -np.inf
        return float(self.network.partition(LOGS, self.messages))


def iterate(
    network: Network,
    start: Floats | None = None,
    *,
    damping: float = 0,
    sweeps: int = 1000,
    deadline: Deadline = NEVER,
) -> Estimate:
    """Parallel sweeps, until no logarithm moves. `damping` is the share of the old one."""
    messages = np.where(network.support, 0, -np.inf) if start is None else start
    change, done = np.inf, 0
    while done < sweeps and change >= TOLERANCE and not deadline.expired:
        new = levelled(network.update(LOGS, messages), network.starts)
        np.maximum(new, FLOOR, out=new, where=new > -np.inf)
        moves = differences(new, messages)
        change, done = float(np.abs(moves / (1 - new.clip(FLOOR))).max(initial=0)), done + 1
        if not np.array_equal(np.isinf(new), np.isinf(messages)):
            change = np.inf
        messages = new - damping * moves
    return Estimate(network, messages, change, done)


def differences(new: Floats, old: Floats) -> Floats:
    """``new - old``, and 0 where either is -inf."""
    return np.subtract(new, old, out=np.zeros_like(new), where=np.minimum(new, old) > -np.inf)
