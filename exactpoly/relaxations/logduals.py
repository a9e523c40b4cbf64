"""The exact duals of a basis for logarithmic costs, as one sparse integer matrix.

Reduced costs are linear in the costs, so each logarithm has its own rational solution. Floats
propose all of them at once, and integer products confirm them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exactpoly.exact.integers import Indices
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import to_fmpq
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.systems import SingularError, SquareSystem
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.basis import Basis
from exactpoly.lp.costs import reduced_costs
from exactpoly.relaxations.energies import Energies

_DENOMINATOR = 720720 * 4  # a multiple of those that occur in practice


@dataclass(frozen=True, eq=False)
class ReducedCosts:
    """Of the columns and then of the rows: ``rational + powers @ ln(atoms) / _DENOMINATOR``."""

    energies: Energies
    rational: Vector
    powers: Any  # scipy's CSR

    def exact(self, variable: int) -> LogSum:
        row = slice(*self.powers.indptr[variable : variable + 2])
        atoms, counts = self.energies.atoms[self.powers.indices[row]], self.powers.data[row]
        terms = {
            n: fmpq(k, _DENOMINATOR) for n, k in zip(atoms.tolist(), counts.tolist(), strict=True)
        }
        return LogSum(to_fmpq(self.rational[variable]), terms)

    def signs(self) -> Indices:
        logs, lengths = self.energies.logarithms, np.diff(self.powers.indptr)
        rows = np.repeat(np.arange(len(lengths)), lengths)
        constants = self.rational.floats() * _DENOMINATOR
        middles = constants + self.powers @ logs
        sizes = np.abs(constants) + np.bincount(
            rows, np.abs(self.powers.data) * np.maximum(logs, 1)[self.powers.indices], len(lengths)
        )
        radii = sizes * (2.0**-46 + lengths * 2.0**-52)  # of the logarithms, and of their sum
        signs = np.where(lengths, np.sign(middles), self.rational.signs()).astype(np.int64)
        for variable in np.flatnonzero((lengths > 0) & ~(np.abs(middles) > radii)).tolist():
            signs[variable] = self.exact(variable).sign()
        return signs


def optimal_costs(basis: Basis, energies: Energies, embedding: SparseMatrix) -> ReducedCosts | None:
    """The reduced costs for ``energies @ embedding``, if this quickly proves the basis optimal."""
    from scipy.sparse import csr_array, vstack

    try:
        if len(basis.rows) != len(basis.columns) or basis.violations.any():
            return None
    except SingularError:
        return None
    matrix, count = basis.program.matrix, embedding.height
    ends = np.stack([energies.up, energies.down], axis=1).ravel()
    signs = np.tile([1, -1], count) * (ends > 0)
    powers = csr_array((signs, ends, 2 * np.arange(count + 1)), (count, len(energies.atoms)))
    costs, transposed = _scipy(embedding.transposed) @ powers, _scipy(matrix.transposed)
    active = _solved(_scipy(basis.kernel), costs[basis.columns])
    if (
        active is None
        or abs(active.data).max(initial=0) * abs(transposed).sum(axis=1).max() > 2**50
    ):
        return None
    lengths = np.zeros(matrix.height + 1, dtype=np.int64)
    lengths[basis.rows + 1] = np.diff(active.indptr)
    spread = (active.data.astype(np.int64), active.indices, np.cumsum(lengths))
    duals = csr_array(spread, (matrix.height, costs.shape[1]))
    powers = vstack([costs * _DENOMINATOR - transposed @ duals, duals], format="csr")
    powers.eliminate_zeros()
    if np.diff(powers.indptr)[basis.columns].any():
        return None
    reduced = ReducedCosts(energies, _rational_part(basis, energies, embedding), powers)
    return None if basis.improving(Vector(reduced.signs())).any() else reduced


def _rational_part(basis: Basis, energies: Energies, embedding: SparseMatrix) -> Any:
    if not energies.rational.numerators.any():
        return zeros(len(basis.statuses))
    costs, system = embedding.transposed @ energies.rational, SquareSystem(basis.kernel)
    return reduced_costs(costs, basis.program.matrix, system, basis.rows, basis.columns, None)


def _scipy(matrix: SparseMatrix) -> Any:
    from scipy.sparse import csr_array

    arrays = (matrix.values, matrix.columns, matrix.starts)
    return csr_array(arrays, (matrix.height, matrix.width), copy=True)


def _solved(kernel: Any, right: Any) -> Any:
    """About `_DENOMINATOR` times the solution of ``kernel.T @ x = right``, in whole floats."""
    from scipy.sparse import diags_array, eye_array
    from scipy.sparse.linalg import splu

    size = kernel.shape[0]
    if not size:
        return right
    try:
        factors = splu(kernel.T.astype(float), relax=1, panel_size=1)
    except RuntimeError:
        return None
    identity, inverses = eye_array(size, format="csc"), []
    for triangle in (factors.L, factors.U):
        # With N nilpotent, the inverse of 1 - N is (1 + N)(1 + N^2)(1 + N^4)...
        pivots = triangle.diagonal()
        triangle.data /= pivots[triangle.indices]
        inverse, power = diags_array(1 / pivots, format="csc"), identity - triangle
        for _ in range(size.bit_length()):
            if power.nnz:
                inverse, power = inverse + power @ inverse, power @ power
        inverses.append(inverse)
    inverse = (inverses[1] @ inverses[0])[:, factors.perm_r].tocsr()[factors.perm_c]
    solution = inverse @ right
    solution.data = np.rint(np.nan_to_num(solution.data) * _DENOMINATOR)
    return solution
