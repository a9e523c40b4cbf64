"""The command `vertices`."""

from exactpoly.cli.listings import listing_command
from exactpoly.polytopes.vertices import vertices as listed

vertices = listing_command(
    listed, ".ext", "List the vertices, extreme rays and lines of a polyhedron."
)
