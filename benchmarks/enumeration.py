"""Vertex and facet enumeration against Normaliz, lrs, PPL and cddlib, as whole processes.

python -m benchmarks.enumeration [ROW ...] [--peers NAME,...] [--cap SECONDS] [--cores N]

A row is an input of `exactpoly vertices`, perhaps followed by :cone, or by :marginal for facets.
"""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import EXACTPOLY, Process, run, show
from exactpoly.cli.polyhedra import load_polyhedron
from exactpoly.polytopes.cones import Pointed
from exactpoly.polytopes.descriptions import HDescription
from exactpoly.report.table import Cell

ROWS = [
    "random-3-4-12-1:cone",
    "random-2-3-18-1",
    "ising-3x3",
    "ising-complete-6",
    "random-3-4-12-1",
    "random-3-6-12-1",
    "random-3-4-16-1:cone",
    "ising-complete-6:marginal",
    "hamming-15-11",
    "pg-2-4:cone",
    # The engine was not tuned on these.
    "random-4-6-12-3",
    "random-3-5-15-4:cone",
    "ising-2x5",
]

PEERS = {
    "normaliz-k": "normaliz -x={cores} -k in",
    "normaliz": "normaliz -x={cores} in",
    "ppl": "ppl_lcdd -o out {file}",
    "lrs": "lrs {file} out",
    "cddlib": "scdd_gmp {file}",
}


def write_inputs(name: str, option: str, folder: Path) -> str:
    """The peers' best input: no equations, no redundant rows, and rows sorted by support."""
    polyhedron = load_polyhedron(name, None, **{option: True} if option else {})
    rows = Pointed.dual_of(polyhedron.reduction().cone).rows
    rows = rows[np.lexsort((rows != 0).T)]
    by_constraints = isinstance(polyhedron.description, HDescription)
    file = "in.ine" if by_constraints else "in.ext"

    def lines(matrix: np.ndarray) -> str:
        return "".join(" ".join(map(str, row)) + "\n" for row in matrix.tolist())

    header = f"{'H' if by_constraints else 'V'}-representation\nbegin\n"
    (folder / file).write_text(f"{header}{len(rows)} {len(rows.T)} integer\n{lines(rows)}end\n")
    rows = rows[rows[:, 0] == 0, 1:] if option == "cone" else rows
    kind, goal = (
        ("inequalities", "ExtremeRays") if by_constraints else ("cone", "SupportHyperplanes")
    )
    text = f"amb_space {len(rows.T)}\n{kind} {len(rows)}\n{lines(rows)}{goal}\n"
    (folder / "in.in").write_text(text)
    return file


def peer_count(peer: str, file: str, folder: Path) -> int:
    if peer.startswith("normaliz"):
        noun = "extreme rays" if file == "in.ine" else "support hyperplanes"
        return int(re.findall(rf"(\d+) {noun}", (folder / "in.out").read_text())[0])
    other = "in.ext" if file == "in.ine" else "in.ine"
    text = (folder / (other if peer == "cddlib" else "out")).read_text()
    return text[text.rindex("begin") : text.rindex("\nend")].count("\n") - 1


def race(
    file: str, folder: Path, counts: set[int], options: argparse.Namespace
) -> tuple[str, float]:
    """The best peer and its seconds. Each is stopped at the best time so far."""
    best, seconds = "", options.cap
    for peer in options.peers:
        command = PEERS[peer].format(cores=options.cores, file=file).split()
        try:
            wall = run("timeout", f"{seconds:.3f}", *command, cwd=folder).wall
        except RuntimeError as error:
            if "status 124" not in str(error):
                raise
            continue
        if peer_count(peer, file, folder) not in counts:
            raise RuntimeError(f"{peer} disagrees about the count")
        if wall < seconds:
            best, seconds = peer, wall
    return best, seconds


def ours(row: str, *arguments: str | Path, repeats: int) -> Process:
    name, _, option = row.partition(":")
    command = [
        "facets" if option == "marginal" else "vertices",
        name,
        *[f"--{option}"] * bool(option),
    ]
    runs = [run(EXACTPOLY, *command, *arguments)]
    runs += [
        run(EXACTPOLY, *command, *arguments) for _ in range((repeats - 1) * (runs[0].wall < 4))
    ]
    return min(runs, key=lambda process: process.wall)


def measure(row: str, folder: Path, options: argparse.Namespace) -> Iterator[Cell]:
    name, _, option = row.partition(":")
    listed = folder / ("ours.ine" if option == "marginal" else "ours.ext")
    listing = ours(row, "--output", listed, repeats=options.repeats)
    orbits = ours(row, "--orbits", "--format", "json", repeats=1)
    counts = json.loads(orbits.output)["counts"]
    count = counts.get("facets") or counts["rays"] or counts["vertices"]
    with open(listed) as lines:
        written = sum(line.startswith(" ") for line in lines) - 1
    if written != count + counts.get("equations", option == "cone"):
        raise RuntimeError("the listing and the orbits disagree about the count")
    allowed = {count, count + (option == "cone")}  # some peers list a cone's apex
    peer, seconds = race(write_inputs(name, option, folder), folder, allowed, options)
    yield from (Path(row).name, count, counts["orbits"], peer or "stopped", seconds, listing.wall)
    yield from (seconds / listing.wall, orbits.wall, max(listing.megabytes, orbits.megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS)
    parser.add_argument("--peers", type=lambda text: text.split(","), default=list(PEERS))
    parser.add_argument("--cap", type=float, default=120, help="seconds for a peer")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=2, help="of our short runs; the best counts")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    missing = [peer for peer in options.peers if not shutil.which(PEERS[peer].split()[0])]
    if missing:
        parser.error(f"not installed: {', '.join(missing)}; choose others with --peers")
    run(EXACTPOLY, "vertices", "random-3-6-12-1", "--count")  # fills the compiler's cache
    table = []
    for row in options.rows:
        with TemporaryDirectory() as folder:
            table.append(list(measure(row, Path(folder), options)))
        print(*table[-1], flush=True, file=sys.stderr)
    ratios = [row[6] for row in table if row[4] > 1]
    mean = statistics.geometric_mean(ratios) if ratios else math.nan
    columns = (
        "row",
        "entries",
        "orbits",
        "best peer",
        "peer s",
        "listing s",
        "ratio",
        "orbits s",
        "MB",
    )
    note = (
        f"Geometric mean of the ratios where the peer needs over a second: {mean:.3g}. "
        "Where every peer was stopped, the ratio is a lower bound."
    )
    show(f"Enumeration on {options.cores} cores", columns, table, note)


if __name__ == "__main__":
    main()
