"""Points in the coordinates of a model's polytopes."""

import os

from exactpoly.files import PathLike, Source
from exactpoly.formats.model_json import parse_json
from exactpoly.formats.tokens import Stream, inline, located, rows
from exactpoly.marginals.membership import as_marginals
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals


def read_marginals(argument: PathLike, model: FactorGraph) -> Marginals:
    """From JSON with `factors` and perhaps `nodes`, or from the same numbers in any layout."""
    source = Source("the point", os.fspath(argument)) if inline(argument) else Source.read(argument)
    with located(source):
        if source.text.lstrip().startswith("{"):
            data = parse_json(source)
            return as_marginals(model, data.get("point") or data)
        stream = Stream(source, rows(source))
        return as_marginals(model, stream.rationals(len(stream.tokens), "the point"))
