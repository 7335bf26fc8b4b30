"""A class's rate, or a numeric target's mean, from held-out rows."""

import numpy as np

from mixatlas._core.wording import count, percent
from mixatlas.figures.layers.base import Drawing, Layer, LayerOptions
from mixatlas.figures.shading import DIVERGING, NO_VALUE, Shading, flat, graded, ramp
from mixatlas.segments import Explorer
from mixatlas.segments.summary import target_summary


def draw(explorer: Explorer, options: LayerOptions) -> Drawing:
    summary = target_summary(explorer)
    assert summary
    caption = (
        "Orange is above the overall figure, blue below. "
        f"Where a unit has few rows, its neighbours steady the estimate. {summary.basis}"
    )
    if not summary.found:
        caption = f"{summary.sentence} Read no pattern into these colours. {caption}"
    return Drawing(shading(explorer, options.value), caption)


def shading(explorer: Explorer, label: str | None = None) -> Shading:
    outcomes, neighbours = explorer.outcomes, explorer.som.neighbours_
    assert outcomes
    name, rows = outcomes.target.name, outcomes.rows.tolist()
    if not any(rows):
        return flat(name, np.full(len(rows), NO_VALUE), [""] * len(rows), [], [])
    means = outcomes.unit_means(neighbours) if label is None else None
    write = percent if means is None else outcomes.write
    # Scales are wide whatever the estimates, so that mere noise stays pale.
    if means is None:
        code = outcomes.focus(label)
        title = f"Share with {name} = {outcomes.target.labels[code]}"
        values, middle = outcomes.unit_shares(neighbours)[:, code], outcomes.overall[code]
        low, high = 0.0, min(1.0, max(values.max(), middle + 1.5 * (middle * (1 - middle)) ** 0.5))
        seen = [f"{own:,} of " for own in outcomes.counts[:, code].tolist()]
    else:
        title, values, middle = f"Mean {name}", means, outcomes.mean
        low = min(values.min(), max(middle - outcomes.spread, outcomes.least))
        high = max(values.max(), middle + outcomes.spread)
        seen = [""] * len(rows)

    labels = [
        f"about {write(value)} ({own}{count(n_rows, 'held-out row')})" if hits else ""
        for value, own, n_rows, hits in zip(values.tolist(), seen, rows, explorer.hits, strict=True)
    ]
    return graded(title, values, labels, _centred(low, middle, high), write, (low, high))


def _centred(low: float, middle: float, high: float) -> list[str]:
    """Return the diverging scale with its neutral colour at ``middle``."""
    if not low < high:
        return DIVERGING
    fine = ramp(*DIVERGING, levels=201)
    steps = np.linspace(low, high, len(DIVERGING)) - middle
    arms = np.where(steps < 0, middle - low, high - middle)
    return [
        fine[round(100 + 100 * step / (arm or 1))] for step, arm in zip(steps, arms, strict=True)
    ]


LAYER = Layer("Target", draw, needs_target=True)
