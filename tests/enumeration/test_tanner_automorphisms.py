import subprocess
import sys
from itertools import permutations

from hypothesis import given, strategies as st

from exactpoly.models.codes import Code
from exactpoly.models.symmetries import tanner_automorphisms


@given(st.lists(st.sets(st.integers(0, 4)), max_size=5))
def test_the_group_equals_brute_force(checks):
    code = Code(5, checks)

    def moved(p):
        return [tuple(sorted(p[bit] for bit in check)) for check in code.checks]

    group = tanner_automorphisms(code)
    assert group.order == sum(
        sorted(moved(p)) == sorted(code.checks) for p in permutations(range(5))
    )
    for bits, images in zip(group.bits, group.checks, strict=True):
        assert moved(bits) == [code.checks[k] for k in images]
        assert sorted(images) == list(range(len(checks)))


def test_igraph_can_still_be_imported_afterwards():
    script = (
        "import sys; from exactpoly.models.symmetries import tanner_automorphisms as f\n"
        "assert f('pg-2-2').order == 168 and 'matplotlib' not in sys.modules\n"
        "import igraph; assert igraph.Graph.Ring(5).count_automorphisms() == 10"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
