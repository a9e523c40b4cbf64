"""Write every table and figure of handout.tex. In this folder:

python generate.py && pdflatex handout
"""

from pathlib import Path

import exactpoly as ep

PUZZLE = """
    175369284 694812573 382457691 ...23814. 82.145.36 413976852 2...8431. .41.23.68 738691425
"""

code = ep.load_code("example9")
decoding = ep.decode(code, [-1, -1, -1])
triangle = ep.load_model("golden-triangle")
bounds = ep.log_z_bounds(triangle, ["mean-field", "trw", "bethe", "exact", "independent"])

tables = {"decoding": decoding, "gap": ep.gap(ep.load_model("frustrated-triangle"))}
figures = {
    "graph": ep.graph_figure(code, decoding.point),
    "checks": ep.check_polytopes_figure(code),
    "bethe": ep.bethe_figure(ep.bethe(code, all=True)),
    "ladder": ep.bounds_figure(bounds),
    "sudoku": ep.sudoku_figure(ep.solve_sudoku(PUZZLE)),
}

folder = Path("generated")
folder.mkdir(exist_ok=True)
for name, result in tables.items():
    result.write(folder / f"{name}.tex")
for name, figure in figures.items():
    figure.save(folder / f"{name}.tex")
