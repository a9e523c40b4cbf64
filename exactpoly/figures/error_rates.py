"""Frame error rates against the channel's parameter."""

from exactpoly.decoding.channels import CHANNELS
from exactpoly.decoding.error_rates import Simulation
from exactpoly.figures.charts import Series, chart
from exactpoly.figures.figure import Figure


def error_rate_chart(simulation: Simulation) -> Figure:
    """The rates on a logarithmic scale, with their 95% intervals."""
    points = sorted((p for p in simulation.points if p.frames), key=lambda p: p.parameter)
    rates = [(point.parameter, point.error_rate or 0) for point in points]
    series = Series("", rates, errors=[point.interval for point in points])
    x_label = CHANNELS[simulation.channel.name]
    return chart([series], x_label=x_label, y_label="Frame error rate", log_y=True)
