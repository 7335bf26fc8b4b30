"""Where the unusual rows lie."""

from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import HEAT, graded, written
from mixatlas.segments import Explorer
from mixatlas.segments.tallies import ratio


def draw(explorer: Explorer, _: LayerOptions) -> Drawing:
    means = ratio(explorer.digest.anomaly_sums, explorer.hits)
    labels = written(means, "mean anomaly {:.2f}".format)
    return Drawing(
        graded("Mean anomaly", means, labels, HEAT, "{:.1f}".format, (0, 1)),
        "A row’s anomaly is the share of all rows that are less unusual than it is. "
        "Dark cells hold the most unusual rows.",
    )


LAYER = Layer("Anomaly", draw)
