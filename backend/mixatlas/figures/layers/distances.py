"""How far each unit lies from its neighbours: the U-matrix."""

import numpy as np

from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import GREYS, LegendTick, Shading, graded, written
from mixatlas.groups.lens import Groups
from mixatlas.segments import Explorer
from mixatlas.segments.tallies import ratio

CAPTION = "Light areas hold similar rows; dark ridges are gaps between them."


def draw(explorer: Explorer, _: LayerOptions) -> Drawing:
    return Drawing(shading(explorer), CAPTION)


def shading(explorer: Explorer) -> Shading:
    prototypes, neighbours = explorer.prototypes, explorer.som.neighbours_
    space = explorer.som.space_
    # Leave out the lens: it jumps at every border between groups, even where the rows are alike.
    if isinstance(space.lens, Groups):
        prototypes = np.delete(prototypes, slice(len(space.numeric), space.n_numeric), axis=1)
    touching = neighbours >= 0
    gaps = [np.linalg.norm(prototypes[side] - prototypes, axis=1) for side in neighbours.T]
    means = ratio((np.array(gaps).T * touching).sum(axis=1), touching.sum(axis=1))
    labels = written(means, "{:.3g} from its neighbours".format)
    scale = graded("Distance to neighbours", means, labels, GREYS, str)
    # The figures are in the map's own scaled space, and would tell a reader nothing.
    ends = [LegendTick(label="near", position=0.03), LegendTick(label="far", position=0.97)]
    return scale.model_copy(update={"ticks": ends if scale.ticks else []})


LAYER = Layer("Distances", draw)
