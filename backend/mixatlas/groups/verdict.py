"""Whether a table has clear groups, and how many segments to suggest."""

from collections.abc import Callable, Sequence

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.wording import percent
from mixatlas.data.tally import Rows
from mixatlas.groups.null_tables import explained, explained_by_chance

MAX_SUGGESTED = 12  # People cannot act on more segments, nor tell their colours apart.
MIN_ROWS_A_SEGMENT = 8  # The fewest rows in the average segment. Smaller groups arise by chance.
JUDGED_ROWS = 1000  # The rows of each null table, which is clustered many times over.

# How much more of the variance clear groups must explain than the null tables' clusters do. Tables
# without groups stay below it.
_MIN_LEAD = 0.05
_SEGMENT_COST = 0.02  # The penalty for each segment, as a share of the variance.


class CountScore(Record):
    """How well one number of segments divides the rows."""

    count: int
    explained: float
    """The share of the variation between rows that lies between this many segments."""
    by_chance: float
    """The same for tables without groups."""
    stability: float | None = None
    """The mean of the segments' stabilities. None unless the map was laid out around groups."""


class Grouping(Record):
    """Whether a table has groups, with the evidence for each number of segments."""

    suggested: int
    """The suggested number of segments."""
    clear: bool
    """Whether the rows fall into groups. If not, segments are merely regions of one cloud."""
    sentence: str
    cuts: list[CountScore]

    def sentence_for(self, count: int | None) -> str:
        """Word the verdict for a reader who sees the cut into ``count``, or None for an edited one.

        It quotes no figure of a cut that the reader does not see.
        """
        if not self.cuts:
            return self.sentence
        shown = next((cut for cut in self.cuts if cut.count == count), None)
        return _sentence(self.clear, self.suggested, shown)


TOO_FEW = Grouping(
    suggested=1,
    clear=False,
    sentence="There are too few different rows to tell whether they fall into groups.",
    cuts=[],
)


def judge(
    rows: Rows,
    embed: Callable[[Rows], np.ndarray],
    regions: np.ndarray,
    stabilities: Sequence[float] | None = None,
) -> Grouping:
    """Judge the cuts of some rows into 2, 3... regions.

    Parameters
    ----------
    rows, embed
        The rows, and the function that makes points of them.
    regions
        Rows x cuts: each row's region, from 0.
    stabilities
        Each cut's, if known. More segments always explain more, but past the true count they
        split groups at random and do not come back. Without them, each segment has a fixed cost.
    """
    counts = np.arange(2, regions.shape[1] + 2)
    real = explained(embed(rows), regions)
    nulls = explained_by_chance(rows, embed, counts)
    chance = nulls.mean(axis=0)
    if stabilities is None:
        best = int(np.argmax(real - chance / 2 - _SEGMENT_COST * counts))
    else:
        best = int(np.argmax(real * np.square(stabilities)))
    clear = real[best] - chance[best] > max(_MIN_LEAD, 3 * nulls.std(axis=0, ddof=1).mean())
    cuts = [
        CountScore(
            count=count,
            explained=real[at],
            by_chance=chance[at],
            stability=stabilities[at] if stabilities else None,
        )
        for at, count in enumerate(counts)
    ]
    sentence = _sentence(clear, counts[best], cuts[best])
    return Grouping(suggested=counts[best], clear=clear, sentence=sentence, cuts=cuts)


def _sentence(clear: bool, suggested: int, shown: CountScore | None) -> str:
    opening = "The rows fall into groups" if clear else "The data has no clear groups"
    if shown:
        opening += (
            f": {shown.count} segments account for {percent(shown.explained)} of the variation "
            f"between rows, against {percent(shown.by_chance)} in similar tables without groups"
        )
    if not clear:
        return f"{opening}. Read the segments as convenient divisions, not as natural kinds."
    is_suggested = shown and shown.count == suggested
    return f"{opening}." if is_suggested else f"{opening}. The suggested count is {suggested}."
