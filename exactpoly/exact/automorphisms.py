"""Automorphisms of coloured graphs. The only file that knows igraph."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

from exactpoly.exact.integers import Indices


class Graph:
    """A simple graph. Colours are numbers from 0, one per vertex, and automorphisms keep them."""

    def __init__(self, size: int, edges: Indices) -> None:
        self._graph = _core().GraphBase(size, edges.tolist())

    def generators(self, colours: Sequence[int] | Indices) -> Indices:
        """Permutations, as rows, that generate the group."""
        found = self._graph.automorphism_group(color=np.asarray(colours).tolist())
        return np.array(found, dtype=np.int64).reshape(len(found), len(colours))

    def order(self, colours: Sequence[int] | Indices) -> int:
        return int(self._graph.count_automorphisms(color=np.asarray(colours).tolist()))


@cache
def _core() -> Any:
    """igraph's compiled core alone. The package loads pyplot, which takes half a second.

    The module is private, so pyproject.toml bounds igraph's version.
    """
    name = "igraph._igraph"
    if name not in sys.modules and sys.platform != "win32":  # there, the package locates the DLLs
        package: Any = find_spec("igraph")
        spec: Any = PathFinder.find_spec(name, package.submodule_search_locations)
        sys.modules[name] = module_from_spec(spec)  # where a later `import igraph` finds it
        spec.loader.exec_module(sys.modules[name])
    return sys.modules.get(name) or import_module(name)
