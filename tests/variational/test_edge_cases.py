"""Places where rounding, a NaN or a disguised 0 could turn an answer."""

import math

import numpy as np
import pytest

import exactpoly as ep
from exactpoly.variational import solution

ZERO = "ln(mu_i) - ln(m_ia) - ln(mhat_ai)"


@pytest.mark.parametrize(
    ("equation", "holds"),
    [
        ("mu_i = mu_i + 1e-400", False),
        ("mu_i = mu_i * 1.00000000000000000001", False),
        ("0.1 * mu_i = mu_i / 10", True),
        (f"{ZERO} ~ 0", True),
        (f"{ZERO} ~ mu_i", False),
        (f"mu_i ~ {ZERO}", False),
        ("ln(mu_i^2) - 2 * ln(mu_i) ~ 0", True),
        ("mu_i ~ 0", False),
    ],
)
def test_equations_are_read_and_judged_exactly(equation, holds):
    assert ep.check_equation("two-unary", equation).holds is holds


def test_a_box_does_not_hold_undefined_bounds():
    (point,) = ep.bethe("golden-triangle").fixed_points
    undefined = np.full_like(point.logs, np.nan)
    assert point.box.holds(point.logs, point.logs)
    assert not point.box.holds(undefined, undefined)


@pytest.mark.parametrize("limit", ["MAX_TRUTH_EDGES", "MAX_TRUTH_ENTRIES"])
def test_size_decides_whether_the_true_z_is_given(monkeypatch, limit):
    assert ep.bethe("k4-rational").truth.z == 261954
    monkeypatch.setattr(solution, limit, 11)
    assert ep.bethe("k4-rational").truth is None


def test_long_equations_can_break_across_lines():
    steps = ep.derive("rational-fixed-point").steps.values()
    assert not any(r"\left" in formula.latex for step in steps for formula in step.formulas())


def test_algebraic_numbers_compare_with_log_sums_and_infinities():
    assert ep.sqrt(4) == ep.ln(1) + 2 and ep.ln(1) + 2 == ep.sqrt(4)
    assert -math.inf < ep.ln(4) < ep.sqrt(2) < ep.ln(5) < math.inf
    assert -math.inf < ep.sqrt(2) < math.inf
