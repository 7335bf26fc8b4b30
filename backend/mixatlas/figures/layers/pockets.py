"""Where the pockets' rows lie."""

import numpy as np

from mixatlas._core.stats import cross_counts
from mixatlas._core.wording import percent
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import NO_VALUE, Key, flat, ramp
from mixatlas.segments import Explorer
from mixatlas.segments.tallies import ratio

_PALE = "#e6e9ee"
_TINTS = 5


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    found, analysis, n_units = explorer.found_pockets, explorer.analysis, len(explorer.hits)
    pockets = found.listed.pockets if options.value is None else [found.pocket(options.value)]
    if not pockets:
        blank = flat("Pockets", np.full(n_units, NO_VALUE), [""] * n_units, [], [])
        return Drawing(blank, found.listed.sentence)

    n_sets = len(found.listed.pockets) + 1
    held = cross_counts(analysis.units, found.numbers, n_units, n_sets, analysis.weights)
    shares = ratio(held[:, [pocket.number for pocket in pockets]], held.sum(axis=1, keepdims=True))
    shares = np.nan_to_num(shares).clip(max=1)
    tints = np.ceil(shares.max(axis=1) * _TINTS).astype(int)
    shades = np.where(tints, shares.argmax(axis=1) * _TINTS + tints - 1, NO_VALUE)
    palette = [tint for p in pockets for tint in ramp(_PALE, p.colour, levels=_TINTS + 1)[1:]]
    labels = [
        ", ".join(
            f"{percent(share)} in pocket {pocket.number}"
            for pocket, share in zip(pockets, own, strict=True)
            if share
        )
        for own in shares.tolist()
    ]
    keys = [Key(label=f"Pocket {p.number} · {p.rate_text}", colour=p.colour) for p in pockets]
    caption = (
        "A cell has the colour of the pocket that holds most of its rows. "
        "The stronger the colour, the more of them it holds."
    )
    return Drawing(flat("Pockets", shades, labels, palette, keys), caption)


LAYER = Layer("Pockets", draw, needs_target=True)
