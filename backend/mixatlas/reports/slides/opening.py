"""The first two slides: the answer, and the map."""

import math

from mixatlas._core.wording import count, percent
from mixatlas.figures.layers import LAYERS, LayerOptions
from mixatlas.reports.briefing import SIGNS, Briefing, number_format
from mixatlas.reports.look import GREY, QUIET, ink_on
from mixatlas.reports.slides.charts import add_bars
from mixatlas.reports.slides.deck import BODY, Box, Deck, write
from mixatlas.reports.slides.map_shapes import add_map
from mixatlas.reports.slides.native_tables import Entry, add_grid
from mixatlas.segments import SegmentProfile

_MOST_BARS = 12
_MOST_KEYS = 25  # The most segments in one column of the map's legend.


def add_summary(deck: Deck, briefing: Briefing) -> None:
    rates = briefing.rates
    notes = [briefing.basis, "▲ and ▼ mark more than chance could explain."] if rates else []
    slide = deck.add(briefing.title, briefing.headline, *notes, briefing.weighting)
    write(slide, BODY._replace(width=320).below(10), briefing.findings, 16, bullets=True)

    def value(segment: SegmentProfile) -> float:
        return rates[segment.id].value if rates else segment.share

    ranked = sorted(
        (s for s in briefing.segments if s.id in rates or not rates), key=value, reverse=True
    )
    heading = f"{briefing.measure}, by segment" if rates else "Share of the rows, by segment"
    if len(ranked) > _MOST_BARS:
        n_lowest = _MOST_BARS // 2 if rates else 0
        del ranked[_MOST_BARS - n_lowest : len(ranked) - n_lowest]
        heading += " (the highest and lowest)" if rates else " (the largest)"
    labels = [f"{s.id} · {s.name} {SIGNS[briefing.mark(s)]}" for s in ranked]
    values, colours = [value(s) for s in ranked], [s.colour for s in ranked]
    form = briefing.rate_format if rates else number_format([*map(percent, values)])
    if rates:
        first = rates[ranked[0].id]
        labels, values, colours = [*labels, "Overall"], [*values, first.overall], [*colours, GREY]
    box = Box(390, BODY.top + 10, 530, BODY.height - 10)
    write(slide, box._replace(height=18), heading, 13, bold=True)
    box = box.below(20)._replace(height=min(box.height - 20, 70 * len(labels)))
    series = {"Figure" if rates else "Share of the rows": values}
    add_bars(slide, box, labels, series, colours, form, 12 if len(labels) <= 9 else 10)


def add_segment_map(deck: Deck, briefing: Briefing) -> None:
    explorer, segments = briefing.explorer, briefing.segments
    slide = deck.add(
        "The map",
        f"{count(explorer.analysis.n_rows, 'row')} in {count(len(segments), 'segment')}, "
        "with similar rows close together",
        LAYERS["segments"].draw(explorer, LayerOptions()).caption,
        "Only nearness matters: up, down, left and right mean nothing.",
        briefing.weighting,
    )
    n_lists = math.ceil(len(segments) / _MOST_KEYS)
    per_list, left = math.ceil(len(segments) / n_lists), 500 if n_lists == 1 else 360
    add_map(slide, BODY._replace(width=left - BODY.left - 24), explorer)
    height = min(34, BODY.height / (per_list + 1))
    width = (BODY.left + BODY.width - left + 10) / n_lists
    for at in range(n_lists):
        rows = [
            [Entry("Segment", colour=QUIET, span=2)]
            + [Entry(name, "r", colour=QUIET) for name in ("Rows", "Share")],
            *map(_key, segments[at * per_list :][:per_list]),
        ]
        top = BODY.top + (BODY.height - height * (per_list + 1)) / 2
        box = Box(left + at * width, top, width - 10, BODY.height)
        size = min(13, int(height / 1.5))
        add_grid(slide, box, [28, width - 143, 60, 45], [height] * len(rows), rows, size)


def _key(segment: SegmentProfile) -> list[Entry]:
    return [
        Entry(str(segment.id), "ctr", segment.colour, ink_on(segment.colour), bold=True),
        Entry(segment.name),
        Entry(f"{segment.rows:,}", "r"),
        Entry(percent(segment.share), "r", bold=True),
    ]
