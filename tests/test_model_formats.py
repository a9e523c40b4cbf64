import json
import math
from contextlib import suppress
from decimal import Context
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from exactpoly.errors import InputError, LimitError
from exactpoly.formats.inputs import load, load_model, save
from exactpoly.formats.states import read_assignment, read_evidence, save_evidence
from exactpoly.models.factors import AllDifferent, Clause, EnergyTable, Parity, WeightTable
from exactpoly.models.graphs import FactorGraph

# One table on (x1, x0), in which the weight is 10 x1 + x0 over 10.
MODEL = FactorGraph([2, 3], [WeightTable([1, 0], ["0", ".1", "1", "1.1", "2", "2.1"], [3, 2])])
UAI = "MARKOV\n2\n2 3\n1\n2 1 0\n\n6\n0 0.1\n1 1.1\n2e0 2.1\n"
FG = "# comment\n1\n\n2\n1 0\n3 2\n5\n1 1\n2 2\n3 0.1\n4 1.1\n5 2.1\n"
CNF = "c comment\np cnf 4  2\n1 -2\n 0 2 3 3 0\n"
NAMED = FactorGraph([2, 3], [], ["rain", "sky"], [["no", "yes"], ["2", "1", "grey"]])
HEADER = {"format": "exactpoly-model", "version": 1}
JSON = json.dumps(HEADER | {"model": MODEL.as_data()})


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "input"

    def write(text=""):
        path.write_bytes(text.encode())
        return path

    return write


def energies(model):
    return [model.energy(x) for x in model.assignments()]


@pytest.mark.parametrize("text", [UAI, FG, UAI.replace("MARKOV", "bayes")])
@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeffMarkov field\r\n", "\r\n\r\n")])
def test_table_order_and_spellings(file, text, separator, start, ending):
    assert load(file(start + text.replace(" ", separator).replace("\n", ending))) == MODEL


def test_line_breaks_mean_nothing_in_uai(file):
    assert load(file(" ".join(UAI.split()))) == MODEL


def test_libdai_labels_need_not_be_consecutive(file):
    model = load(file(FG.replace("1 0\n3 2", "70 4\n3 2")))
    assert (model.names, model.factors) == (("x4", "x70"), MODEL.factors)


def test_json_takes_decimals_exactly_and_names_in_scopes(file):
    text = JSON.replace('"1/10"', "0.1").replace("[1, 0]", '["x1", 0]')
    assert load(file(text)) == load(file(json.dumps(MODEL.as_data()))) == MODEL


def test_rounded_conditional_tables_are_kept_as_written(file):
    model = load(file("BAYES 1 3 1 1 0 3 0.333 0.333 0.333"))
    assert sum(map(model.weight, model.assignments())) == Fraction(999, 1000)


@st.composite
def models(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    weight = st.builds(
        lambda a, k: a * Fraction(10) ** k, st.integers(0, 99), st.integers(-400, 400)
    )
    scope = st.lists(st.integers(0, len(sizes) - 1), unique=True)
    factors = []
    for variables in [*draw(st.lists(scope, max_size=2)), range(len(sizes))]:
        shape = [sizes[v] for v in variables]
        values = [draw(weight) for _ in range(math.prod(shape))]
        factors.append(WeightTable(variables, values, shape))
    return FactorGraph(sizes, factors)


@pytest.mark.parametrize("format", ["uai", "fg", "json"])
@given(model=models())
def test_tables_read_back(file, format, model):
    save(model, path := file(), format=format)
    assert load(path) == model


def test_a_bayesian_network_reads_back(file):
    network = FactorGraph.from_weights({(1, 0): [".1", ".9", ".5", ".5"], 1: [".25", ".75"]})
    save(network, path := file(), format="bayes")
    assert path.read_text().startswith("BAYES")
    assert load(path) == network
    for scopes in [(0, 1), (1, 0)], [(0, 1)]:
        with pytest.raises(InputError, match="Bayesian"):
            save(FactorGraph.from_weights({s: [1] * 4 for s in scopes}), path, format="bayes")


def test_json_keeps_everything(file):
    factors = [Parity([0], 1), Clause([0], [0], "1/3"), EnergyTable([0], ["-1/7", "inf"])]
    model = NAMED.with_factors(*factors, AllDifferent([1, 0], [3, 2]))
    save(model, path := file(), format="json")
    assert load(path) == model


@pytest.mark.parametrize("factor", [WeightTable([0], ["1/3", 1]), EnergyTable([0], [0, 1])])
def test_nothing_is_rounded_unasked(file, factor):
    path = file("precious")
    with pytest.raises(InputError, match="--digits"):
        save(FactorGraph([2], [factor]), path, format="uai")
    assert path.read_text() == "precious"


def test_large_energies_do_not_round_to_zero_weights(file):
    model = FactorGraph([3], [EnergyTable([0], [5000, -5000, "inf"], 3)])
    save(model, path := file(), format="uai", digits=12)
    expected = [Fraction(Context(prec=12).exp(x)) for x in (-5000, 5000)]
    assert load(path).factors[0].weights == (*expected, 0)


def test_a_code_becomes_its_factor_graph(file):
    save("hamming-7-4", path := file(), format="uai")
    assert energies(load(path)) == energies(load_model("hamming-7-4"))
    assert energies(load(path)).count(0) == 16


@pytest.mark.parametrize(
    "text", [CNF, CNF + "%\n0\n\n", CNF.upper(), f"c {'x' * 2000} 1 0\n{CNF}", "Title\n" + CNF]
)
def test_cnf(file, text):
    model = load(file(text))
    expected = [bool((a or not b) and (b or c)) for a, b, c, _ in model.assignments()]
    assert [energy == 0 for energy in energies(model)] == expected


def test_unused_variables_count(file):
    assert energies(load(file("p cnf 3 1\n1 0\n"))).count(0) == 4


def test_max_sat_tautologies_and_empty_clauses(file):
    path = file("p cnf 1 4\n1 -1 0\n0\n1 0\n1 1 0\n")
    assert energies(load(path, max_sat=True)) == [3, 1]
    assert energies(load(path)) == [math.inf] * 2
    with pytest.raises(InputError, match="DIMACS"):
        load(file(UAI), max_sat=True)


@pytest.mark.parametrize(
    ("text", "violated"),
    [
        ("p wcnf 2 3 9\n9 1 2 0\n3 -1 0\n5 -2 0\n", math.inf),
        ("c{\nc} (\nh 1 2 0\n3 -1 0\n5 -2 0\n", math.inf),
        ("p wcnf 2 3\n9 1 2 0\n3 -1 0\n5 -2 0\n", 9),
        ("9 1 2 0\n3 -1 0\n5 -2 0\n", 9),
    ],
)
def test_wcnf(file, text, violated):
    assert energies(load(file(text))) == [violated, 5, 3, 8]


@pytest.mark.parametrize("format", ["cnf", "wcnf"])
def test_formulas_read_back(file, format):
    model = load(file("p cnf 5 3\n1 -1 0\n3 -2 0\n0\n"), max_sat=format == "wcnf")
    save(model, path := file(), format=format)
    assert load(path) == model


def test_soft_clauses_are_not_written_as_hard(file):
    with pytest.raises(InputError, match="soft"):
        save(load(file(CNF), max_sat=True), file(), format="cnf")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0", {}),
        ("0\n1 0\n", {}),
        ("1\n0\n", {}),
        ("1\n1 0\n", {1: 0}),
        ("2 0 1 1 2", {0: 1, 1: 2}),
        ("2\n0 1\n1 2\n", {0: 1, 1: 2}),
        ("1\n2 0 1 1 2\n", {0: 1, 1: 2}),
        ("rain = yes # seen\nsky=2", {0: 1, 1: 0}),
        ('{"rain": "yes", "sky": 2}', {0: 1, 1: 2}),
    ],
)
def test_evidence(file, text, expected):
    assert read_evidence(file(text), NAMED) == expected
    save_evidence(expected, path := file())
    assert read_evidence(path, NAMED) == expected


@pytest.mark.parametrize(
    "text",
    ["", "2 0 1", "1 0 2", "1 2 0", "2 0 0 0 1", "2\n0\n1 0 1", "1 -1 0", "fog=1", "rain=no x"],
)
def test_bad_evidence(file, text):
    with pytest.raises(InputError, match="input"):
        read_evidence(file(text), NAMED)


def test_evidence_fixes_variables(file):
    expected = MODEL.given({1: 2})
    assert load_model(file(UAI), evidence="x1=2") == load(file(UAI), evidence={1: 2}) == expected


@pytest.mark.parametrize(
    "text", ["MAP\n2 1 2\n", "MPE\n1\n2 1 2", "1 2", "[1, 2]", "1\n2\n", "12", "x1=2,x0=1"]
)
def test_assignments(file, text):
    assert read_assignment(file(text), MODEL) == (1, 2)


def test_assignments_by_label():
    assert read_assignment("yes,grey", NAMED) == (1, 2)


@pytest.mark.parametrize("text", ["MAP\n1 1", "1 1 2", "2 0", "1", "x0=1", "1 0.5"])
def test_bad_assignments(file, text):
    with pytest.raises(InputError):
        read_assignment(file(text), MODEL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (UAI.replace("1.1", "-1.1"), "line 9: .*negative"),
        (UAI.replace("1.1", "nan"), "line 9: .*not a number"),
        (UAI.replace("1.1", "1,1"), "follows the last table"),
        (UAI[:-4], "ends before the table of factor 0"),
        (UAI.replace("6", "5"), "line 7: .*6 entries, not 5"),
        (UAI.replace("2 1 0", "2 1 2"), "line 5: .*from 0 to 1"),
        (UAI.replace("2 1 0", "2 1 1"), "line 5: .*repeats"),
        (FG.replace("5 2.1", "4 2.1"), "line 12: .*twice"),
        (FG.replace("5 2.1", "6 2.1"), "line 12: .*from 0 to 5"),
        (CNF + "1 0", "declares 2 clauses"),
        (CNF[:-2], "does not end in 0"),
        (CNF.replace("-2", "-5"), "beyond the 4 declared"),
        (CNF.replace("1 -2", "x1 -2"), "'x1'"),
        ("PR\n1.5\n", "answer"),
        (JSON.replace(": 1,", ": 2,"), "version 1"),
        (JSON.replace(": 1,", ': 1, "version": 1,'), "repeats a key"),
        (JSON[:-1], "not valid JSON"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(file, text, cause):
    with pytest.raises(InputError, match=cause):
        load(file(text))


@pytest.mark.parametrize(
    "text",
    [
        f"MARKOV {10**12}",
        f"MARKOV 1 {10**12} 0",
        f"MARKOV 60 {'2 ' * 60} 1 60 {' '.join(map(str, range(60)))} {2**60}",
        f"1\n2\n0 1\n{2**30} {2**30}\n0\n",
        UAI.replace("1.1", "1e999999999"),
        JSON.replace('"1/10"', "1e999999999"),
        f"p cnf {10**12} 0",
        f"h {10**12} 0",
    ],
)
def test_limits(file, text):
    with pytest.raises(LimitError):
        load(file(text))


@given(st.sampled_from([UAI, FG, CNF, JSON]), st.data())
def test_damage_never_gives_a_traceback(file, text, data):
    start = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text('019-.e,[]\n "hp', max_size=3))
    with suppress(InputError, LimitError):
        assert load(file(text[:start] + damage + text[start + data.draw(st.integers(0, 4)) :]))
