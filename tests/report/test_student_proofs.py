import math
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.report.cells import cell_text
from exactpoly.report.proofs import linear_relation

HAMMING = ep.load_code("hamming-7-4")


@given(
    st.lists(st.integers(-4, 4), min_size=7, max_size=7),
    st.lists(st.integers(0, 1), min_size=3, max_size=3),
    st.dictionaries(st.integers(0, 6), st.sampled_from([math.inf, -math.inf]), max_size=2),
)
def test_a_frames_inequalities_add_up_to_its_value(costs, syndrome, known):
    llrs = [known.get(bit, cost) for bit, cost in enumerate(costs)]
    decoding = ep.decode(HAMMING, llrs, syndrome=syndrome)
    objective = {bit: Fraction(c) for bit, c in enumerate(costs) if bit not in known}
    if decoding.point is not None and any(objective.values()):
        total = list(decoding.tables())[-1].rows[-1][-1]
        assert total == linear_relation(objective, ">=", decoding.value)


def test_example_9_is_proved_from_its_facets():
    proof = list(ep.decode(ep.load_code("example9"), [-1, -1, -1]).tables())[-1]
    assert [row[0].text for row in proof.rows[:-1]] == ["-x0 - x1 - x2 >= -2"]


@pytest.mark.parametrize("name", ["frustrated-triangle", "small-tree", "rational-fixed-point"])
def test_the_least_entries_add_up_to_the_lp_value(name):
    result = ep.gap(ep.load_model(name))
    proof = list(result.tables())[-1]
    assert cell_text(proof.rows[-1][-1]) == ep.LogSum.of(result.lp).expression()
