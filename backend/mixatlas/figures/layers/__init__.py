"""What a map can show. Each name below is a module here that defines ``LAYER``."""

from importlib import import_module

from mixatlas.figures.layers.base import Layer, LayerOptions

__all__ = ["LAYERS", "LayerOptions"]

_NAMES = (
    *("overview", "segments", "target", "pockets", "pies"),
    *("plane", "hits", "distances", "anomaly"),
)

LAYERS: dict[str, Layer] = {name: import_module(f"{__name__}.{name}").LAYER for name in _NAMES}
