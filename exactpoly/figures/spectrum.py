"""The chart of a pseudoweight spectrum."""

from exactpoly.decoding.spectrum import KINDS, Spectrum
from exactpoly.figures.charts import Series, chart
from exactpoly.figures.figure import Figure


def spectrum_chart(spectrum: Spectrum) -> Figure:
    """Multiplicities on a log scale, with the codewords as a series of their own."""
    others = [(line.pseudoweight, line.others) for line in spectrum.lines if line.others]
    words = [(line.pseudoweight, line.codewords) for line in spectrum.lines if line.codewords]
    named = ("other minimal pseudocodewords", others), ("codewords", words)
    series = [Series(name, points, style="stems") for name, points in named if points]
    remark = "" if spectrum.listing.complete else " (incomplete)"
    x_label = f"{KINDS[spectrum.kind]} pseudoweight"
    return chart(series, x_label=x_label, y_label=f"multiplicity{remark}", log_y=True)
