import json
import math
from fractions import Fraction as F
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import exactpoly as ep
from exactpoly.check import Rejected
from exactpoly.check.graphs import read_graph
from exactpoly.check.logsums import log_sum
from exactpoly.models.named_graphs import NAMED_GRAPHS
from tests.certificates import mutants
from tests.graphs import models

G = ep.FactorGraph


@given(models())
def test_all_views_of_a_factor_agree(model):
    for factor in model.factors:
        balls = factor.ball_weights()
        for k, states in enumerate(factor.states()):
            energy = factor.energy(states)
            assert factor.position(states) == k and factor.energies[k] == energy
            assert factor.float_energies[k] == pytest.approx(float(energy))
            assert factor.support[k] == (energy != math.inf)
            assert float(balls[k]) == pytest.approx(math.exp(-float(energy)))
            assert factor.weights is None or factor.weights[k] == factor.weight(states)
    assert model.has_rational_weights == all(f.weights is not None for f in model.factors)


@given(models())
def test_data_round_trips_and_the_checker_reads_the_same_model(model):
    data = json.loads(json.dumps(model.as_data()))
    assert G.from_data(data) == model == ep.from_networkx(ep.to_networkx(model))
    read = read_graph(data)
    for x in model.assignments():
        energy = model.energy(x)
        expected = energy if energy == math.inf else log_sum(ep.LogSum.of(energy).as_data())
        assert read.energy(x) == expected
        point = ep.Marginals.of_assignment(model, x)
        assert read.average_energy(read.local_point(point.as_data())[1]) == expected
        assert point.energy() == energy and point.is_consistent and point.integral


@given(models())
def test_structure_agrees_with_networkx(model):
    graph = ep.to_networkx(model)
    assert model.cycle_rank == len(nx.cycle_basis(graph))
    assert model.degrees == tuple(graph.degree[name] for name in model.names)
    parts = [
        {model.variable(v) for v in c if isinstance(v, str)} for c in nx.connected_components(graph)
    ]
    assert sorted(map(sorted, filter(None, parts))) == sorted(map(list, model.components))


def test_altered_models_are_read_or_refused_cleanly():
    rules = [ep.Parity([0, 1]), ep.Clause([0, 1], [1, 0], 2), ep.AllDifferent([0, 1])]
    tables = [ep.WeightTable([0], [1, 0]), ep.EnergyTable([1], [2, "inf"])]
    data = G([2, 2], rules + tables, labels=[["a", "b"], None]).as_data()
    for _, mutant in mutants(data):
        try:
            model = G.from_data(mutant)
        except ep.InputError:
            with pytest.raises(Rejected):
                read_graph(mutant)
        else:
            assert read_graph(model.as_data()).sizes == list(model.sizes)


def test_names_labels_and_evidence():
    model = G.from_weights(
        {("rain", "grass"): [["0.9", "0.1", 0], [0, "1/2", "1/2"]], "rain": [4, 1]},
        states={"rain": ["no", "yes"], "grass": ["dry", "damp", "wet"]},
    )
    assert model.weight({"grass": "damp", "rain": "no"}) == F(2, 5)
    wet = model.given({"grass": "wet"})
    assert [x for x in wet.assignments() if wet.weight(x)] == [(1, 2)]
    assert (wet.names, wet.factors[:2]) == (model.names, model.factors)


def test_sizes_are_read_off_the_tables():
    assert G.from_weights({(0, 1): range(9), (1, 3): range(6)}).sizes == (3, 3, 2, 2)
    assert G.from_weights({(0, 1): np.arange(6).reshape(2, 3)}).sizes == (2, 3)
    assert G.from_weights({}).sizes == () and G.from_weights({(): 3}).weight([]) == 3


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: G.from_weights({0: [0.5, 0.5]}), "float"),
        (lambda: G.from_weights({0: [1, -1]}), "negative"),
        (lambda: G.from_weights({(0, 0): [1] * 4}), "repeats"),
        (lambda: G.from_weights({(0, 1): [1] * 6}), "cannot tell"),
        (lambda: G.from_weights({(0, 1): [1] * 6}, states=2), "needs 4"),
        (lambda: G.from_weights({(0, 1): [[1] * 3] * 2}, states=[3, 2]), "shape"),
        (lambda: G.from_weights({("a", 0): [1] * 4}), "mix"),
        (lambda: G.from_weights({"a": [1, 1], 0: [1, 2]}), "mix"),
        (lambda: G.from_weights({"b": [1, 1]}, states={"a": 2}), "no variable 'b'"),
        (lambda: G.from_energies({0: [0, -math.inf]}), "inf"),
        (lambda: G([2, 3], [ep.Parity([0, 1])]), "has 3"),
        (lambda: G([2], [ep.Parity([1])]), "variable 1"),
        (lambda: G([0]), "no states"),
        (lambda: G([2, 2], names="aa"), "distinct"),
        (lambda: G([2]).given({0: 2}), "no state"),
        (lambda: G.from_energies({0: [0, 1]}).weight([1]), "irrational"),
    ],
)
def test_bad_models_are_named(build, message):
    with pytest.raises(ep.InputError, match=message):
        build()


def test_extreme_numbers_have_finite_float_energies():
    weights = ep.WeightTable([0], ["1e-400", "1e400"]).float_energies
    assert weights == pytest.approx([400 * math.log(10), -400 * math.log(10)])
    assert ep.EnergyTable([0], ["1e400", "-1e400"]).support.all()


def test_large_rules_work_without_tables():
    model = G([2] * 200, [ep.Parity(range(200)), ep.Clause(range(200), [1] * 200, 5)])
    assert model.energy([0] * 200) == 5 and model.energy([1] + [0] * 199) == math.inf
    with pytest.raises(ep.LimitError, match="parity factor on 200"):
        _ = model.float_energies


def test_builders_give_the_textbook_energies():
    spins, colours = ep.ising(ep.cycle(3), [1, 2, 3], "1/2"), ep.potts(nx.path_graph(3), 3, 2)
    for x in product((0, 1), repeat=3):
        a, b, c = (2 * state - 1 for state in x)
        assert spins.energy(x) == -(a * b + 2 * b * c + 3 * a * c) - F(a + b + c, 2)
        assert colours.energy(x) == -2 * ((a == b) + (b == c))
    assert nx.is_isomorphic(nx.Graph(ep.grid(3, 4).edges), nx.grid_2d_graph(3, 4))
    assert ep.random_potts(ep.grid(2, 2), 3, seed=1) == ep.random_potts(ep.grid(2, 2), 3, seed=1)
    assert all(ep.random_model(6, 7, seed=seed, forest=True).is_forest for seed in range(20))


def test_pairwise_networkx_graphs():
    graph = nx.Graph([("a", "b", {"weights": [1, 2, 3, 4, 5, 6]})])
    graph.nodes["b"]["energies"] = [0, 0, "inf"]
    model = ep.from_networkx(graph)
    assert model.sizes == (2, 3) and model.weight({"a": 1, "b": 1}) == 5
    with pytest.raises(ep.InputError, match="weights"):
        ep.from_networkx(nx.path_graph(2))


def test_named_models_have_their_partition_functions():
    expected = {"small-tree": 37, "rational-fixed-point": 606, "k4-rational": 261954}
    expected |= {"k4-algebraic": 8800, "golden-triangle": 18, "example9-graph": 1}
    for name, z in expected.items():
        model = NAMED_GRAPHS[name]()
        assert sum(map(model.weight, model.assignments())) == z


def test_marginals_fill_in_what_is_left_out():
    model = ep.as_graph("frustrated-triangle")
    point = ep.Marginals.of(model, factors=[[0, "1/2", "1/2", 0]] * 3)
    assert point.nodes == ep.Marginals.of(model).nodes and point.is_consistent
    assert point.energy() == 0 and ep.Marginals.of(model).energy() == F(3, 2)
    assert ep.Marginals.of_vector(model, point.vector) == point
    assert not ep.Marginals.of(model, nodes=[[1, 0]] * 3, factors=point.factors).is_consistent
