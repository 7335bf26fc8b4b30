"""One column across the map, in its own units: a component plane."""

from functools import partial

import numpy as np

from mixatlas._core.wording import amount, percent
from mixatlas.data.coding import MISSING_LABEL
from mixatlas.data.colours import colour_of
from mixatlas.data.kinds import MEASURED
from mixatlas.data.positive import default_positive
from mixatlas.errors import ColumnError
from mixatlas.figures.layers import target
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import (
    NEUTRAL,
    NO_VALUE,
    VALUES,
    Key,
    Shading,
    flat,
    graded,
    ramp,
    written,
)
from mixatlas.segments import Explorer
from mixatlas.segments.tallies import ratio

_MAX_COLOURS = 15


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    column = explorer.som.columns_[0] if options.column is None else options.column
    if column == explorer.analysis.options.target:
        return target.draw(explorer, options)
    caption = f"Each cell shows “{column}” for the rows that it holds."
    if column not in explorer.som.columns_:
        caption += " This column played no part in making the map."
    return Drawing(shading(explorer, column, options.value), caption)


def shading(explorer: Explorer, column: str, value: str | None = None) -> Shading:
    """Shade by a number's mean, a category's share, or else the commonest category.

    An empty unit borrows a colour but no label, since holes would hide the pattern.
    """
    own = _of_rows(explorer, column, value)
    return own.model_copy(
        update={"shades": np.array(own.shades)[explorer.nearest_with_rows].tolist()}
    )


def _of_rows(explorer: Explorer, column: str, value: str | None) -> Shading:
    tallies = explorer.digest.tallies
    position = tallies.position(column)
    kind = tallies.kinds[position]
    if kind in MEASURED:
        measure = tallies.measure(position)
        means = ratio(tallies.sums[measure], tallies.known[measure])
        # Take the digits to show from the typical mean, since one outlier inflates the spread so
        # much that every other unit's mean would round to 0.
        sizes = np.abs(means[np.abs(means) > 0])
        scale = min(tallies.spreads[measure], np.median(sizes) if sizes.size else 0)
        write = partial(amount, kind=kind, scale=scale)
        return graded(f"Mean {column}", means, written(means, write), VALUES, write)

    labels = tallies.labels[tallies.bins(position)]
    counts = tallies.counts[tallies.bins(position)].toarray()
    # With two values, one value's share says more than which is commoner.
    if value is None and len(labels) == 2:
        value = default_positive(labels, counts.sum(axis=1))
    if value is None:
        return _commonest(column, labels, counts, ordered=kind == "ordered")
    if value not in labels:
        raise ColumnError(f"Column {column!r} has no value {value!r}.")
    shares = ratio(counts[labels.index(value)], explorer.unit_weights)
    title = f"Share with {column} = {value}"
    return graded(title, shares, written(shares, percent), VALUES, percent, (0, np.nanmax(shares)))


def _commonest(column: str, labels: list[str], counts: np.ndarray, ordered: bool) -> Shading:
    hits, winners = counts.sum(axis=0), counts.argmax(axis=0)
    by_rows = np.argsort(-counts.sum(axis=1), kind="stable")
    listed = np.arange(len(labels)) if ordered else by_rows
    shown = listed[np.isin(listed, winners[hits > 0])]
    if ordered:
        palette = ramp(*VALUES, levels=len(labels))
    else:
        # Colours go by how common a value is in the table, so they hold from map to map.
        named = by_rows[:_MAX_COLOURS].tolist()
        palette = [colour_of(named.index(c)) if c in named else NEUTRAL for c in range(len(labels))]
    if labels[-1] == MISSING_LABEL:
        palette[-1] = NEUTRAL

    keys = [Key(label=labels[c], colour=palette[c]) for c in shown if palette[c] != NEUTRAL]
    if grey := [labels[code] for code in shown if palette[code] == NEUTRAL]:
        keys.append(Key(label=grey[0] if len(grey) == 1 else "other values", colour=NEUTRAL))
    purity = ratio(counts.max(axis=0), hits)
    texts = [
        share and f"{labels[code]} ({share})"
        for code, share in zip(winners.tolist(), written(purity, percent), strict=True)
    ]
    colours, shades = np.unique(palette, return_inverse=True)
    shades = np.where(hits > 0, shades[winners], NO_VALUE)
    return flat(f"Commonest {column}", shades, texts, colours.tolist(), keys)


LAYER = Layer("A column", draw)
