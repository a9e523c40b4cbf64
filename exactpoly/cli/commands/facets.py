"""The command `facets`."""

from exactpoly.cli.listings import listing_command
from exactpoly.polytopes.facets import facets as listed

facets = listing_command(listed, ".ine", "List the facets and equations of a polyhedron.")
