"""A PowerPoint file whose text, tables, charts and map can all be edited."""

from mixatlas._core.archive import File
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.reports.briefing import Briefing
from mixatlas.reports.export.columns import writing
from mixatlas.reports.slides.crosstab import add_comparison
from mixatlas.reports.slides.deck import Deck
from mixatlas.reports.slides.opening import add_segment_map, add_summary
from mixatlas.reports.slides.pockets import add_pockets
from mixatlas.reports.slides.segment import add_segments
from mixatlas.segments import Explorer

_LONGEST_LABEL = 48


def write_slides(
    explorer: Explorer, file: File, evaluation: Evaluation | None = None, title: str = "Analysis"
) -> None:
    """Write slides: the answer, the map, the table, any pockets, and one for each segment.

    They quote no row and no identifier. ``evaluation`` adds its verdict to the first slide.

    Examples
    --------
    >>> import io, pptx
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> write_slides(explorer.recut(2), file := io.BytesIO())  # Or give a path.
    >>> len(pptx.Presentation(file).slides) >= 5  # The answer, map and table, and two segments.
    True
    """
    briefing, deck = Briefing(explorer, evaluation, title, _LONGEST_LABEL), Deck(title)
    add_summary(deck, briefing)
    add_segment_map(deck, briefing)
    add_comparison(deck, briefing)
    add_pockets(deck, briefing)
    add_segments(deck, briefing)
    with writing(file) as sink:
        deck.presentation.save(sink)
