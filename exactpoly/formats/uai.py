"""The model format of the UAI inference competitions. Tables list the last variable fastest."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import dropwhile

from exactpoly.errors import InputError
from exactpoly.files import Source
from exactpoly.formats.tokens import Row, Stream, is_title, line_of, rows
from exactpoly.formats.weights import decimal_tables, limit_variables, table_size
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import FactorGraph

_KINDS = ("MARKOV", "BAYES")


def read_uai(source: Source) -> FactorGraph:
    """A Bayesian network is the product of its tables as written, whether or not they sum to 1."""
    stream = Stream(source, dropwhile(_is_preamble, rows(source, titles=False)))
    if not stream.remaining or stream.take(1, "the header")[0].upper() not in _KINDS:
        raise stream.error("a UAI model starts with MARKOV or BAYES")
    n = stream.natural("the number of variables")
    limit_variables(n)
    sizes = stream.naturals(n, "the numbers of states")
    scopes = []
    for number in range(stream.natural("the number of factors")):
        what = f"the scope of factor {number}"
        scopes.append(stream.naturals(stream.natural(what, n + 1), what, n))
        if len(set(scopes[-1])) < len(scopes[-1]):
            raise stream.error(f"{what} repeats a variable")
    factors, total = [], 0
    for number, scope in enumerate(scopes):
        what, shape = f"the table of factor {number}", [sizes[variable] for variable in scope]
        size = table_size(shape, total)
        total += size
        if (declared := stream.natural(f"the size of {what}")) != size:
            raise stream.error(f"{what} must have {size} entries, not {declared}")
        factors.append(WeightTable(scope, stream.rationals(size, what), shape))
    stream.end("the last table")
    return FactorGraph(sizes, factors)


def _is_preamble(row: Row) -> bool:
    first, *rest = row.tokens
    header = first.upper() in _KINDS and not is_title(rest)
    return not header and is_title(row.tokens)


def write_uai(model: FactorGraph, kind: str = "MARKOV") -> Iterator[str]:
    if kind == "BAYES":
        _require_network(model)
    tables = decimal_tables(model)
    yield f"{kind}\n{model.n}\n{line_of(model.sizes)}{len(tables)}\n"
    for factor in model.factors:
        yield line_of((len(factor.scope), *factor.scope))
    for table in tables:
        yield f"\n{len(table)}\n{line_of(table)}"


def _require_network(model: FactorGraph) -> None:
    parents = {f.scope[-1]: f.scope[:-1] for f in model.factors if f.scope}
    if not len(parents) == len(model.factors) == model.n:
        raise InputError("in a Bayesian network each variable is last in the scope of one factor")
    try:
        TopologicalSorter(parents).prepare()
    except CycleError:
        raise InputError("this is no Bayesian network: a variable is its own ancestor") from None
