"""What tests of the segments need beyond the tallies: ranks by unit, and how far rows are linked.

Both are added up once, so that any cut of the map is tested without going back to the rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import thread_map
from mixatlas._core.stats import sample_rows
from mixatlas.segments.bins import finite_numbers
from mixatlas.segments.links import Links
from mixatlas.segments.tallies import Tallies
from mixatlas.tables import Table

_KNOTS = 128  # A row's rank is its place among so many quantiles, which spares sorting the column.
_MANY_ROWS = 20_000  # With fewer, threads would only queue for the interpreter.


@dataclass(frozen=True)
class Ranks:
    sums: np.ndarray
    """Measured columns x units: ranks, scaled to a mean of 0 and a variance of 1, and weighted."""
    skews: np.ndarray
    """By measured column, the skewness of those ranks, which comes from ties."""
    least: np.ndarray
    """By measured column, the smallest value."""
    agreement: np.ndarray
    """By column, the correlation between two rows of one subject."""
    totals: np.ndarray
    """Units x 3: the sums of :attr:`Links.terms`."""

    @classmethod
    def of(cls, table: Table, tallies: Tallies, units: np.ndarray, links: Links) -> Self:
        """Rank the columns of ``tallies``, in a table whose rows lie in ``units``."""
        n_units, sample = tallies.sums.shape[1], sample_rows(len(units))
        sums = np.zeros(tallies.sums.shape, np.float32)
        skews, least = np.zeros((2, len(sums)))
        agreement = np.zeros(len(tallies.columns))

        def rank(measure: int) -> None:
            position = tallies.measured[measure]
            numbers = finite_numbers(
                table.frame[tallies.columns[position]], tallies.kinds[position]
            )
            scores = _standard_ranks(numbers, sample, links.weights)
            weighted = scores * links.weights
            sums[measure] = np.bincount(units, weighted, n_units)
            known = ~np.isnan(numbers)
            skews[measure] = (weighted * scores * scores).sum() / (links.weights[known].sum() or 1)
            least[measure] = numbers.min(where=known, initial=np.inf)
            agreement[position] = links.agreement(scores, known)

        list((thread_map if len(units) > _MANY_ROWS else map)(rank, range(len(sums))))
        if links.subjects is not None:
            for position in np.setdiff1d(np.arange(len(agreement)), tallies.measured):
                codes, _ = pd.factorize(table.frame[tallies.columns[position]])
                agreement[position] = links.agreement_of_codes(codes)
        totals = np.column_stack([np.bincount(units, term, n_units) for term in links.terms])
        return cls(sums, skews, least, agreement, totals)

    def to_state(self) -> State:
        return vars(self)


def _standard_ranks(numbers: np.ndarray, sample: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return mid-ranks with a weighted mean of 0 and a variance of 1; 0 for a missing number."""
    known = ~np.isnan(numbers)
    drawn = np.sort(numbers[sample][known[sample]])
    knots = drawn[:: len(drawn) // _KNOTS + 1]
    # A number passes each knot below it twice and each equal one once, as mid-ranks ask.
    edges = np.sort(np.concatenate([knots, np.nextafter(knots, np.inf)]))
    scores = edges.searchsorted(numbers, "right").astype(np.float64)
    weights = weights * known
    total = weights.sum() or 1
    scores -= (scores * weights).sum() / total
    scores *= known
    spread = np.sqrt((scores * scores * weights).sum() / total)
    return scores / spread if spread > 1e-9 else np.zeros(len(scores))
