"""Hsu and Kung's picture: grey for distance, and spots sized by rows and coloured by class."""

import numpy as np

from mixatlas.figures.layers import distances
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.layers.spots import Spots, spots
from mixatlas.figures.theme import ACCENT
from mixatlas.segments import Explorer


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    if not explorer.outcomes:
        caption = f"{distances.CAPTION} A spot’s size shows its unit’s rows."
        marks = [spots(explorer, explorer.hits > 0, ACCENT)]
        return Drawing(distances.shading(explorer), caption, marks)

    classes = Spots.of(explorer, options)
    outcomes = classes.outcomes
    # A tie goes to the class that is commoner around the unit.
    votes = outcomes.weighted + outcomes.unit_shares(explorer.som.neighbours_) / 2
    winners = np.where(outcomes.rows > 0, votes.argmax(axis=1), -1)
    shown = np.unique(winners[winners >= 0])
    what = "range of " * (outcomes.target.kind == "numeric") + f"“{outcomes.target.name}”"
    return classes.drawing(
        [spots(explorer, winners == code, classes.colours[code]) for code in shown],
        shown,
        f"A spot’s size shows its unit’s rows, and its colour their commonest {what}.",
    )


LAYER = Layer("Overview", draw)
