"""Points in the coordinates of a model's polytopes."""

from contextlib import suppress

from exactpoly.errors import InputError
from exactpoly.files import PathLike, Source
from exactpoly.formats.model_json import parse_json
from exactpoly.formats.tokens import Stream, located, rows, source_of
from exactpoly.marginals.membership import as_marginals
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals


def read_marginals(argument: PathLike, model: FactorGraph) -> Marginals:
    """From JSON with `factors` and perhaps `nodes`, or from the same numbers in any layout."""
    source = source_of(argument, "the point")
    with located(source):
        if source.text.lstrip().startswith("{"):
            data = parse_json(source)
            return as_marginals(model, data.get("point") or data)
        try:
            return _listed(source, model, decimal_commas=False)
        except InputError:  # the number of entries tells what the commas are
            with suppress(InputError):
                return _listed(source, model, decimal_commas=True)
            raise


def _listed(source: Source, model: FactorGraph, *, decimal_commas: bool) -> Marginals:
    stream = Stream(source, rows(source, decimal_commas=decimal_commas))
    return as_marginals(model, stream.rationals(len(stream.tokens), "the point"))
