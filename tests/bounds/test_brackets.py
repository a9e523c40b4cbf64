"""Every bound against brute force, and through the checker."""

import math
import random
from fractions import Fraction

import pytest
from flint import arb, ctx
from hypothesis import given, settings

import exactpoly as ep
from exactpoly.exact.reals import ball, ends
from tests.certificates import verified
from tests.graphs import models


def brute_log_z(model):
    energies = [e for e in map(model.energy, model.assignments()) if e != math.inf]
    with ctx.workprec(256):
        total = sum(((-ball(energy)).exp() for energy in energies), arb())
        return ep.Enclosure.of(total.log()) if energies else ep.Enclosure(-math.inf, -math.inf)


def harsh_model(seed):
    """Couplings up to 2000, weights down to 1e-400, and up to 30% zeros."""
    rng = random.Random(seed)
    base = ep.random_model(
        rng.randint(1, 6),
        rng.randint(0, 10),
        seed=seed,
        states=rng.choice([2, 2, 2, 3]),
        arity=rng.choice([2, 2, 2, 3, 4]),
        zeros=rng.choice([0, 0, 0.1, 0.3]),
        energies=seed % 2 == 0,
    )
    scale = rng.choice([1, 1, 5, 30, 1000])

    def harsher(factor):
        if isinstance(factor, ep.EnergyTable):
            return ep.EnergyTable(factor.scope, [e * scale for e in factor.values], factor.shape)
        weights = [Fraction(1, 10**400) if w == 1 else w ** min(scale, 30) for w in factor.values]
        return ep.WeightTable(factor.scope, weights, factor.shape)

    return ep.FactorGraph(base.sizes, map(harsher, base.factors))


def assert_sound(model, iterations):
    truth, found = brute_log_z(model), ep.log_z_bounds(model, iterations=iterations)
    assert set(found.skipped) <= {"log-det", "log-det-local"}
    for bound in found.bounds:
        lower, upper = ends(bound.value)
        assert lower <= truth.upper if bound.side == "lower" else truth.lower <= upper, bound
    lower, upper = ends(found.log_z)
    assert lower <= truth.upper and truth.lower <= upper
    assert (found.bracket.lower > -math.inf) == (truth.lower > -math.inf)
    assert verified(found) and found.to_dict() and str(found)
    return found


@pytest.mark.parametrize("iterations", [None, 1])
@pytest.mark.parametrize("seed", range(12))
def test_bounds_hold_on_harsh_models(seed, iterations):
    assert_sound(harsh_model(seed), iterations)


@given(models())
@settings(max_examples=40)
def test_bounds_hold_on_awkward_models(model):
    found = assert_sound(model, None)
    for bound in found.bounds:
        assert verified(bound) and bound.to_dict() and str(bound)
    for method in ("trw", "entropy-decomposition", "convex-bethe"):
        if (point := found[method].pseudomarginals) is not None:
            assert point.is_consistent and point.energy() < math.inf
            assert 0 <= found[method].optimum.upper - found[method].optimum.lower < 1e-8


@pytest.mark.parametrize("seed", range(6))
def test_forests_are_exact(seed):
    model = ep.random_model(6, 7, seed=seed, states=3, forest=True, zeros=0.05 * (seed % 2))
    found = ep.log_z_bounds(model)
    for method in ("trw", "structured-mean-field", "entropy-decomposition", "convex-bethe"):
        assert float(found[method].value) == pytest.approx(float(found.exact), abs=1e-10)
        assert found.marginal_error(method) < 1e-6


@pytest.mark.parametrize("size", ["1e9", "1e30", "1e400"])
def test_bounds_hold_beyond_the_range_of_floats(size):
    model = ep.ising(ep.cycle(3), [size, "-" + size, 1], [0, 1, size])
    found, least = ep.log_z_bounds(model), min(map(model.energy, model.assignments()))
    assert found.bracket.lower <= -least + 3 and -least <= found.bracket.upper
    assert verified(found) and str(found) and found.to_dict()


def test_z_is_proved_zero_where_only_the_lp_sees_it():
    one, two = ([int(bin(x).count("1") == k) for x in range(8)] for k in (1, 2))
    model = ep.FactorGraph.from_weights([((0, 1, 2), one), ((0, 1, 2), two)])
    found = ep.trw(model)
    assert found.value == -math.inf and found.pseudomarginals is None
    assert "Z = 0" in verified(found)


def test_a_code_with_long_checks_gets_a_bracket_and_reasons():
    code = ep.random_regular_code(60, 3, 30, seed=0)
    found = ep.log_z_bounds(code)
    assert found.log_z == ep.ln(2) * (60 - code.rank) and found.log_z in found.bracket
    assert "table" in found.skipped["trw"] and verified(found)


def test_the_command(cli, tmp_path):
    path = tmp_path / "bounds.json"
    data = cli("bounds", "golden-triangle", "--format", "json", "--certificate", path).json
    assert data["log_z"]["exact"] == "ln(18)"
    for bound in data["bounds"]:
        low = Fraction(bound["value"]["lower"]) < ep.ln(18)
        assert bound["side"] == ("lower" if low else "upper")
    assert {entry["method"] for entry in data["estimates"]} == {"bethe", "convex-bethe"}
    assert cli("check", path, "--against", "golden-triangle").status == 0


def test_the_command_s_options(cli):
    def trw(*options):
        found = cli("bounds", "golden-triangle", "--method", "trw", "--format", "json", *options)
        (bound,) = found.json["bounds"]
        return float(bound["value"]["upper"])

    assert trw("--weights", "2/3") == pytest.approx(2.902901609609226)
    assert trw("--weights", "1,1,0", "--optimize") < trw("--weights", "1,1,0") - 0.01
    assert trw("--iterations", 1) > trw() > trw("--evidence", "x0=0")
    hurried = cli("bounds", "grid-3x3", "--time-limit", 0, "--format", "json").json
    assert hurried["standing"] == "incomplete" and hurried["bounds"]
    for bad in (["--weights", "3/4"], ["--weights", "1,1"], ["--method", "best"]):
        assert cli("bounds", "golden-triangle", *bad).status == 2


def test_a_forest_keeps_clear_of_long_checks():
    couplings = [ep.WeightTable(scope, [4, 1, 1, 4]) for scope in ((0, 1), (1, 10))]
    model = ep.FactorGraph([2] * 11, [ep.Parity(range(10)), *couplings])
    found = ep.mean_field(model, structured=True)
    assert list(found.forest) == [2] and ep.ln("19.999") < found.value <= ep.ln(20)
    assert verified(found)


def test_the_table_hides_rounding_noise():
    text = str(ep.log_z_bounds("frustrated-triangle"))
    assert "< 1e-9" in text and "e-1" not in text


def test_every_edge_weight_is_a_probability():
    with pytest.raises(ep.InputError, match="probability"):
        ep.trw(ep.FactorGraph.from_weights({0: [1, 2], (0, 1): [4, 1, 1, 4]}), [7, 1])
