"""Statements from a lecture, under regression test.

Run them with `pytest examples/lecture_claims.py` or `exactpoly prove examples/lecture_claims.py`.
"""

import exactpoly as ep

notes = ep.Notes("LP decoding: a worked example", prefix="example/")

CODE = ep.Code.from_matrix([[1, 1, 0], [1, 1, 1], [0, 1, 1]])
RELAXATION = ep.fundamental_polytope(CODE)


@notes.proved("segment", "The relaxation is a segment of the diagonal.", by="vertex enumeration")
def segment():
    yield ep.vertices(RELAXATION)
    yield ep.expect("vertices", RELAXATION.vertices).same_set([(0, 0, 0), ("2/3", "2/3", "2/3")])


@notes.verified("trees", "On a tree, the Bethe value is exact.", on="a chain of three bits")
def trees():
    tree = ep.FactorGraph.from_weights({(0, 1): [1, 2, 3, 1], (1, 2): [2, 1, 1, 3]})
    solution = ep.bethe(tree)
    yield solution.certificate()
    yield ep.expect("Bethe partition function", solution.fixed_points[0].z) == ep.infer(tree).z


@notes.false_as_printed(
    "always-a-codeword",
    "The LP decoder returns the most likely codeword.",
    correction="If the optimum is integral, it is a most likely codeword.",
)
def always_a_codeword():
    fooled = ep.decode(CODE, [-1, -1, -1])
    yield fooled
    yield ep.refute("optimum for the LLRs (-1, -1, -1)", fooled.point) == (0, 0, 0)
    yield ep.expect("optimum for the LLRs (2, -1, 1)", ep.decode(CODE, [2, -1, 1]).point) == (
        0,
        0,
        0,
    )


notes.not_checkable("practice", "LP decoding works well in practice.", reason="it is empirical")
