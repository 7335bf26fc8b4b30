"""The columns that mark each segment, as a ranked list: the comparison for a wide table."""

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.wording import amount, percent
from mixatlas.segments.contrasts import Contrasts
from mixatlas.segments.crosstab import MARKS, Mark, matching
from mixatlas.segments.explorer import Explorer
from mixatlas.segments.tallies import ratio


class Marker(Record):
    column: str
    label: str
    """What to call it: its label, or else its name."""
    value: str | None
    """The category that differs most; None for a mean."""
    segment: int
    base: int
    inside: str
    """The segment's mean or share, written out."""
    rest: str
    effect: float
    """The gap between the two, in standard deviations of the column's ranks or shares."""
    mapped: bool
    """Whether the column shaped the map. If so, its p-value only ranks it, and proves nothing."""
    p_value: float
    """Adjusted for the number of tests."""
    mark: Mark | None
    """Set where chance is all but ruled out; never for a mapped column."""


class Markers(Record):
    items: list[Marker]
    """One for each column, with the smallest p-values first."""
    total: int
    """How many columns match the search."""


def markers_of(
    explorer: Explorer,
    segment: int | None = None,
    search: str = "",
    offset: int = 0,
    limit: int = 50,
) -> Markers:
    """Rank the columns whose name or label holds ``search``, in any letter case.

    Each is shown for the segment in which it runs highest, or for ``segment``, given by its id.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> (marker,) = markers_of(explorer, search="N1").items
    >>> marker.column, marker.effect > 0, marker.mapped
    ('N1', True, True)
    """
    tallies, contrasts, labels = explorer.digest.tallies, explorer.contrasts(), explorer.labels
    lines, groups = ranked_markers(explorer, contrasts, segment, search)

    def describe(line: int, group: int) -> Marker:
        position, sums, weights = contrasts.positions[line], contrasts.sums, contrasts.weights
        others = np.arange(sums.shape[1]) != group
        rest = ratio(sums[line, others].sum(), weights[line, others].sum())
        figures = contrasts.estimates[line, group], float(rest)
        if contrasts.bins[line] < 0:
            value, spread = None, tallies.spreads[tallies.measure(position)]
            texts = [amount(figure, tallies.kinds[position], spread) for figure in figures]
        else:
            value, texts = tallies.labels[contrasts.bins[line]], [*map(percent, figures)]
        return Marker(
            column=tallies.columns[position],
            label=labels.get(tallies.columns[position], tallies.columns[position]),
            value=value,
            segment=explorer.segmentation.segments[group].id,
            base=contrasts.bases[line, group],
            inside=texts[0],
            rest=texts[1],
            effect=contrasts.effects[line, group],
            mapped=contrasts.mapped[line],
            p_value=contrasts.nominal_p_values[line, group],
            mark=MARKS[contrasts.marks[line, group]],
        )

    page = slice(offset, offset + limit)
    return Markers(items=[*map(describe, lines[page], groups[page])], total=len(lines))


def ranked_markers(
    explorer: Explorer, contrasts: Contrasts, segment: int | None, search: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return each matching column's best line and its segment's position, best column first."""
    strengths = np.where(np.isnan(contrasts.chances), -np.inf, contrasts.strengths)
    if segment is None:
        groups = strengths.argmax(axis=1)
    else:
        at = explorer.segmentation.segments.index(explorer.segmentation.segment(segment))
        groups = np.full(len(strengths), at)
    cells = np.arange(len(groups)), groups
    chances, strengths = contrasts.chances[cells], strengths[cells]
    wanted = matching(explorer.digest.tallies.columns, explorer.labels, search)[contrasts.positions]
    # Two values mirror each other, so of equal tests the excess is taken, and not the shortfall.
    logs = np.log(np.maximum(chances, np.finfo(float).tiny)).round(6)
    ranked = np.lexsort((-strengths, -np.abs(strengths).round(6), logs))
    ranked = ranked[(wanted & ~np.isnan(chances))[ranked]]
    lines = ranked[np.sort(np.unique(contrasts.positions[ranked], return_index=True)[1])]
    return lines, groups[lines]
