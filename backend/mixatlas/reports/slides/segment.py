"""A slide for each segment: its figures and rule on the left, what sets it apart on the right."""

from pptx.enum.text import PP_ALIGN
from pptx.slide import Slide

from mixatlas._core.wording import count, listing, percent
from mixatlas.reports.briefing import Briefing
from mixatlas.reports.look import ACCENT, GREY, QUIET
from mixatlas.reports.slides.bands import Spreads
from mixatlas.reports.slides.charts import add_bars
from mixatlas.reports.slides.deck import BODY, Box, Deck, add_frame, set_text, write
from mixatlas.reports.slides.map_shapes import add_locator
from mixatlas.reports.text_fit import clean, fit
from mixatlas.segments import SegmentProfile
from mixatlas.segments.profiles import Difference

_LEFT = BODY._replace(width=290)
_RIGHT = Box(360, _LEFT.top, 560, _LEFT.height)
_LOCATOR = Box(830, 14, 90, 70)
_HEADING = 30  # A heading's height in points, with the space above it.
_MOST_CHARTS = 4
_MOST_FURTHER = 3
_HERE, _ELSEWHERE = "This segment", "Other rows"
_VERDICTS = {"higher": "clearly higher than", "lower": "clearly lower than", "unclear": "against"}


def add_segments(deck: Deck, briefing: Briefing) -> None:
    charted = {d.column for each in briefing.segments for d in _notable(each)[:_MOST_CHARTS]}
    spreads = Spreads(briefing.explorer, charted)
    for segment in briefing.segments:
        _add_segment(deck, briefing, segment, spreads)


def _add_segment(deck: Deck, briefing: Briefing, segment: SegmentProfile, spreads: Spreads) -> None:
    explorer, rate = briefing.explorer, briefing.rates.get(segment.id)
    basis = ""
    if rate and segment.target:
        basis = (
            f"The outcome’s figure comes from {count(segment.target.rows, 'held-out row')}, "
            f"and its plausible range is {rate.interval_text}."
        )
    caution = "Differences describe the rows, and do not show causes."
    slide = deck.add(
        f"Segment {segment.id}",
        segment.name,
        basis,
        caution,
        briefing.weighting,
        corner=_LOCATOR.width + 10,
    )
    add_locator(slide, _LOCATOR, explorer, explorer.segmentation.mask(segment.id), segment.colour)
    if segment.note and (notes := slide.notes_slide.notes_text_frame):
        notes.text = "\n".join(map(clean, segment.note.splitlines()))
    _add_facts(slide, briefing, segment)
    _add_charts(slide, briefing, segment, spreads)


def _add_facts(slide: Slide, briefing: Briefing, segment: SegmentProfile) -> None:
    """Fill the slide's left side: two large figures, then the note, the rule and further facts."""
    figures = [(percent(segment.share), f"of all rows ({segment.rows:,})")]
    if rate := briefing.rates.get(segment.id):
        against = f"{_VERDICTS[rate.verdict]} {briefing.overall} overall"
        chance = ", which may be chance" if rate.verdict == "unclear" else ""
        figures.append((rate.text, f"{briefing.measure}, {against}{chance}"))
    elif segment.stability is not None:
        figures.append((percent(segment.stability), "stable when sought in other samples"))
    for (left, width), (figure, meaning) in zip([(0, 100), (112, 178)], figures, strict=False):
        tile = Box(_LEFT.left + left, _LEFT.top, width, 40)
        write(slide, tile, figure, 32, bold=True)
        write(slide, tile._replace(top=tile.top + 40, height=44), meaning, 12, QUIET)

    sections = {"Note": [segment.note] if segment.note else []}
    if rule := segment.rule:
        sections["How to recognise it"] = [
            briefing.rule(rule.conditions) + ".",
            f"This finds {percent(rule.coverage)} of the segment, and "
            f"{percent(rule.precision)} of what it finds belongs here.",
        ]
    sections["Its part of the totals"] = [sums] if (sums := briefing.sums[segment.id]) else []
    further = [d for d in _notable(segment)[_MOST_CHARTS:] if not d.on_map] + segment.described
    sections["Also clearly different"] = [briefing.worded(each) for each in further[:_MOST_FURTHER]]
    if unsaid := [briefing.label(each.column) for each in further[_MOST_FURTHER:]]:
        sections["Also clearly different"].append(f"Also {listing(unsaid)}")
    sections = {heading: texts for heading, texts in sections.items() if texts}

    box = _LEFT.below(98)._replace(height=_LEFT.height - 90)
    # The sections share one size of type, and what is too long for all of them is abridged.
    every = [text for texts in sections.values() for text in texts]
    room = box.height - _HEADING * len(sections)
    every, size = fit(every, box.width, room, 13, 9)
    for heading, texts in sections.items():
        own, every = every[: len(texts)], every[len(texts) :]
        write(slide, box._replace(height=15), heading, 12, ACCENT, bold=True)
        box = box.below(_HEADING + write(slide, box.below(18), own, size))


def _add_charts(
    slide: Slide, briefing: Briefing, segment: SegmentProfile, spreads: Spreads
) -> None:
    write(slide, _RIGHT._replace(width=200, height=15), "What sets it apart", 12, ACCENT, bold=True)
    box, charted = _RIGHT.below(22), _notable(segment)[:_MOST_CHARTS]
    if not charted:
        write(slide, box, "No column differs much from the other rows.", 14)
        return
    _add_key(slide, segment.colour)
    n_across = 1 if len(charted) <= 2 else 2
    width, height = (box.width + 16) / n_across, box.height / 2
    for at, difference in enumerate(charted):
        down, across = divmod(at, n_across)
        place = Box(box.left + across * width, box.top + down * height, width - 16, height - 6)
        taken = write(slide, place._replace(height=40), briefing.worded(difference), 11, bold=True)
        bands = spreads.bands(difference, segment.id)
        series = {_HERE: bands.inside, _ELSEWHERE: bands.rest}
        size = 10 if len(bands.labels) <= 3 else 9
        colours = [segment.colour, GREY]
        add_bars(slide, place.below(max(taken, 27)), bands.labels, series, colours, "0%", size)


def _notable(segment: SegmentProfile) -> list[Difference]:
    return [difference for difference in segment.differences if difference.notable]


def _add_key(slide: Slide, colour: str) -> None:
    """Name the colours once, for all the charts."""
    key = add_frame(slide, _RIGHT._replace(left=_RIGHT.left + 200, width=360, height=15))
    key.paragraphs[0].alignment = PP_ALIGN.RIGHT
    for name, swatch in ((_HERE, colour), (_ELSEWHERE, GREY)):
        set_text(key.paragraphs[0], "    ■ ", 11, swatch)
        set_text(key.paragraphs[0], name, 11, QUIET)
