"""The pockets, as a ranked table of rules and, where they leave room, a chart."""

from mixatlas._core.wording import percent
from mixatlas.reports.briefing import POCKET_NOTE, Briefing, number_format
from mixatlas.reports.look import GREY, PANEL, QUIET, TINTS
from mixatlas.reports.slides.charts import add_bars
from mixatlas.reports.slides.deck import BODY, Deck
from mixatlas.reports.slides.native_tables import Entry, add_grid

_HEADER = 36
_ORANGE = "#e58a45"


def add_pockets(deck: Deck, briefing: Briefing) -> None:
    """Add their slide, if there are any."""
    if not (briefing.pockets and (pockets := briefing.pockets.pockets)):
        return
    title = briefing.pockets.sentence.removesuffix(".")
    target = briefing.pockets.target
    title = title.replace(f"“{target}”", f"“{briefing.label(target)}”")
    slide = deck.add("Pockets", title, POCKET_NOTE, briefing.weighting)
    headings = "Rows", briefing.measure, "Plausible range", "Lift", briefing.cases
    rows = [
        [Entry("Where", "l", PANEL, QUIET, span=2)]
        + [Entry(heading, "ctr", PANEL, QUIET) for heading in headings]
    ]
    rows += [
        [
            Entry(str(pocket.number), "ctr", bold=True),
            Entry(briefing.rule(pocket.rule.conditions)),
            Entry(f"{pocket.rows:,} ({percent(pocket.share)})", "ctr"),
            Entry(pocket.rate_text, "ctr", TINTS["higher"], bold=True),
            Entry(pocket.interval_text, "ctr"),
            Entry("–" if pocket.lift is None else f"{pocket.lift:.1f}×", "ctr"),
            Entry("–" if pocket.share_of_cases is None else percent(pocket.share_of_cases), "ctr"),
        ]
        for pocket in pockets
    ]
    heights = [_HEADER, *[min(52, (BODY.height - _HEADER) / len(pockets))] * len(pockets)]
    add_grid(slide, BODY, [28, 412, 100, 100, 110, 50, 80], heights, rows, 13)
    if (below := BODY.below(sum(heights) + 16)).height > 28 * (len(pockets) + 1):
        labels = [*(f"Pocket {pocket.number}" for pocket in pockets), "Overall"]
        series = {"Figure": [*(pocket.rate for pocket in pockets), briefing.pockets.overall or 0]}
        form = number_format([pocket.rate_text for pocket in pockets])
        box = below._replace(height=min(below.height, 56 * len(labels)))
        add_bars(slide, box, labels, series, [*[_ORANGE] * len(pockets), GREY], form, 12)
