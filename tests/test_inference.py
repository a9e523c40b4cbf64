import math
from fractions import Fraction as F

import pytest
from flint import arb, ctx
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.exact.reals import ball
from exactpoly.inference import sums
from exactpoly.inference.arithmetic import Doubles, WideDoubles
from exactpoly.inference.buckets import BucketTree, possible_states
from tests.graphs import models

larger = st.builds(
    lambda seed, zeros, energies: ep.random_model(
        6, 9, seed=seed, states=3, zeros=zeros, energies=energies
    ),
    st.integers(0, 10**6),
    st.sampled_from([0, 0.2]),
    st.booleans(),
)


def brute_force(model):
    """Balls around Z and all marginals, and the least energy."""
    tables = [[arb()] * size for size in model.sizes] + [[arb()] * f.size for f in model.factors]
    z, energies = arb(), {x: model.energy(x) for x in model.assignments()}
    for x, energy in energies.items():
        weight = arb() if energy == math.inf else (-ball(energy)).exp()
        places = [*x, *(f.position([x[v] for v in f.scope]) for f in model.factors)]
        for table, place in zip(tables, places, strict=True):
            table[place] += weight
        z += weight
    return z, [entry / z for table in tables for entry in table], min(energies.values())


def assert_encloses(found, z, marginals, width):
    if z == 0:
        assert (found.z, found.log_z, found.nodes) == (0, -math.inf, None)
        return
    values = [found.z, found.log_z, *(p for table in found.nodes + found.factors for p in table)]
    for value, truth in zip(values, [z, z.log(), *marginals], strict=True):
        assert ball(value).overlaps(truth) and ball(value).rad() < width * (1 + abs(truth))


@settings(max_examples=120)
@given(models(variables=5, factors=7) | larger)
def test_everything_agrees_with_brute_force(model):
    found = ep.infer(model)
    with ctx.workprec(400):
        z, marginals, least = brute_force(model)
        assert_encloses(found, z, marginals, 1e-45)
        assert found.energy == least
        if (domains := possible_states(model)) is not None:
            for floats in (Doubles, WideDoubles):
                approximate = sums._sums(BucketTree(model, domains), floats(), marginals=True)
                assert_encloses(approximate, z, marginals, 1e-11)
    if model.has_rational_weights and found.z:
        weights = [model.weight(x) for x in model.assignments()]
        assert found.z == sum(weights) and found.standing == "exact"
        assert found.marginals == ep.Marginals.of_joint(model, [w / found.z for w in weights])


@pytest.mark.parametrize(
    "weights", [[3, 1, 1, 2], ["1e200", 1, "1e-200", 7], ["1e-400", 1, 0, "1e400"]]
)
def test_floats_enclose_the_exact_values_at_any_scale(weights, monkeypatch):
    model = ep.pairwise(ep.grid(4, 4), weights)
    exact = ep.infer(model, exact=True)
    monkeypatch.setattr(sums, "_BALL_ENTRIES", 0)
    found = ep.infer(model, exact=False)
    assert exact.z in found.z and found.z.upper < found.z.lower * (1 + F(1, 10**11))
    for truths, table in zip(exact.factors, found.factors, strict=True):
        assert all(truth in bounds for truth, bounds in zip(truths, table, strict=True))


def test_huge_energies(monkeypatch):
    monkeypatch.setattr(sums, "_BALL_ENTRIES", 0)
    found = ep.infer(ep.ising(ep.cycle(3), "1e400", [1, 0, 0]))
    assert found.z is None and found.assignment == (1, 1, 1) and found.energy == -3 * 10**400 - 1
    assert float(found.nodes[2][1]) == pytest.approx(1 / (1 + math.exp(-2)))


@given(st.lists(st.integers(-3, 3), min_size=12, max_size=12))
def test_near_ties_are_settled_exactly(steps):
    near = [2 + F(step, 10**40) for step in steps]
    tables = {
        edge: [1, near[2 * k], near[2 * k + 1], 1] for k, edge in enumerate(ep.complete(4).edges)
    }
    model = ep.FactorGraph.from_weights(tables)
    assert model.weight(ep.infer(model).assignment) == max(map(model.weight, model.assignments()))


@given(st.lists(st.integers(-1, 1), min_size=4, max_size=4))
def test_near_ties_among_few_primes(steps):
    near = F(6931471805599453094172321, 10**25)  # just below ln 2
    model = ep.pairwise(ep.cycle(4), [1, 2, 4, 2]).with_factors(
        *(ep.EnergyTable([v], [0, step * near]) for v, step in enumerate(steps))
    )
    assert ep.infer(model).energy == min(map(model.energy, model.assignments()))


def test_close_powers_are_told_apart():
    big = 2**60
    model = ep.FactorGraph.from_weights({0: [big, big + 1], 1: [big + 1, big], (0, 1): [1] * 4})
    assert ep.infer(model).assignment == (1, 0)


def test_a_model_full_of_ties():
    cut = ep.pairwise(ep.complete(16), [1, 6, 6, 1], unary=[5, 5])
    assert ep.infer(cut, marginals=False).energy == -64 * ep.ln(6) - 16 * ep.ln(5)


def test_closed_forms():
    assert ep.infer(ep.pairwise(ep.cycle(300), [3, 1, 1, 3])).z == 4**300 + 2**300
    colourings = ep.pairwise(ep.cycle(31), [0, 1, 1, 1, 0, 1, 1, 1, 0])
    assert ep.infer(colourings).z == 2**31 - 2
    assert ep.infer(ep.load("hamming-7-4")).z == 16


def test_wide_models_are_refused_by_width_unless_evidence_narrows_them():
    model = ep.pairwise(ep.complete(60), [2, 1, 1, 2])
    with pytest.raises(ep.LimitError, match="width 59"):
        ep.infer(model)
    assert ep.infer(model.given(dict.fromkeys(range(57), 1))).width == 2
    with pytest.raises(ep.LimitError, match="width 9999"):
        ep.infer(ep.FactorGraph([2] * 10**4, [ep.Parity(range(10**4))]))
    with pytest.raises(ep.TimeLimitError):
        ep.infer("grid-3x3", time_limit=0)


def test_the_command(cli):
    found = cli("infer", "small-tree", "--format", "json").json
    assert (found["z"]["exact"], found["map"]["exact"]) == ("37", "-ln(12)")
    assert found["marginals"][2][0]["exact"] == "11/37" and found["standing"] == "exact"
    given = cli("infer", "small-tree", "--evidence", "x2=0", "--no-map", "--format", "json").json
    assert (given["z"]["exact"], given["assignment"]) == ("11", None)
    assert "weight 0" in cli("infer", "example9", "--evidence", "x0=1").out
    assert cli("infer", "ising-complete-50").status == 3
    assert cli("infer", "frustrated-triangle", "--exact").status == 2


def test_a_bracket_says_what_is_enclosed_and_a_refusal_names_its_limit(monkeypatch):
    assert "enclosures" in str(ep.infer("small-tree", exact=False))
    assert "enclosures" not in str(ep.infer("small-tree"))
    monkeypatch.setattr("exactpoly.inference.sums._MAX_OBJECTS", 3)
    with pytest.raises(ep.LimitError, match="the 3 table entries allowed for exact arithmetic"):
        ep.infer("small-tree", exact=True)
