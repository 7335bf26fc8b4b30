"""What a map can show. A layer is a function from an explorer and options to a drawing."""

from mixatlas.figures.layers import (
    anomaly,
    distances,
    hits,
    overview,
    pies,
    plane,
    segments,
    target,
)
from mixatlas.figures.layers.base import Layer, LayerOptions

__all__ = ["LAYERS", "LayerOptions"]

LAYERS = {
    "overview": Layer("Overview", overview.draw),
    "segments": Layer("Segments", segments.draw),
    "target": Layer("Target", target.draw, needs_target=True),
    "pies": Layer("Class pies", pies.draw, needs_target=True),
    "plane": Layer("A column", plane.draw),
    "hits": Layer("Rows", hits.draw),
    "distances": Layer("Distances", distances.draw),
    "anomaly": Layer("Anomaly", anomaly.draw),
}
