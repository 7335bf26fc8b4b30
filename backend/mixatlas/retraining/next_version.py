"""A table's next version as retraining sees it: whole or, if either version is long, by samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.compute import row_blocks
from mixatlas._core.stats import sample_rows
from mixatlas.analysis.sampling import TrainingRows, set_aside
from mixatlas.retraining.new_rows import Lineage, fingerprints
from mixatlas.segments import Explorer
from mixatlas.tables import Table

_MOST_ARRIVALS = 20_000
"""The most appended rows to add to a long table's sample, which might otherwise have few."""
_AT_ONCE = 2**20


@dataclass(frozen=True)
class NextVersion:
    rows: TrainingRows
    lineage: Lineage
    """Which of the rows are new. Its ``origins`` are positions in the current map's sample."""
    n_new: int
    """The new rows of the whole table. For a long one, an estimate."""
    stayed: np.ndarray
    """A mask of the rows that the earlier version had too."""
    has_departures: bool
    """Whether any earlier row has left."""

    @classmethod
    def of(cls, current: Explorer, table: Table, columns: list[str]) -> Self:
        """Compare the rows of two versions by their values in ``columns``."""
        earlier, old = current.analysis, current.sample
        arrivals = _arrivals(current, table.n_rows)
        kind = {"target_kind": earlier.target.kind} if earlier.target else {}
        rows = TrainingRows.drawn(table, earlier.options.model_copy(update=kind), arrivals)
        if not (earlier.is_long or rows.draw):
            lineage = Lineage.of(old, rows.table, columns)
            stayed = lineage.origins >= 0
            has_departures = int(stayed.sum()) < old.n_rows
            return cls(rows, lineage, int(lineage.is_new.sum()), stayed, has_departures)

        before, after = fingerprints(old, columns), fingerprints(rows.table, columns)
        origins = pd.Index(earlier.positions).get_indexer(rows.positions)
        shared = origins >= 0
        if table.n_rows > earlier.n_rows and np.array_equal(before[origins[shared]], after[shared]):
            stayed = rows.positions < earlier.n_rows
            is_fair = ~stayed & (rows.in_sample | np.isin(rows.positions, arrivals))
            # The lineage tells truly new rows from copies of earlier ones.
            appended = Lineage.of(old, rows.table, columns)
            is_new, incoming = appended.is_new & is_fair, np.flatnonzero(is_fair)
            incoming = incoming if incoming.size else np.flatnonzero(rows.in_sample)
            lineage = Lineage(origins, is_new, appended.keys, incoming)
            n_new = round((table.n_rows - earlier.n_rows) * is_new.sum() / max(is_fair.sum(), 1))
            return cls(rows, lineage, n_new, stayed, False)

        twins, matches = _occurrences(current.table, columns, before, after)
        lineage = Lineage.of(old, rows.table, columns).among(
            rows.in_sample, (twins > 1).mean(), matches > 0
        )
        n_new = round(table.n_rows * lineage.is_new.sum() / rows.in_sample.sum())
        return cls(rows, lineage, n_new, matches > 0, True)

    def weighed(self, table: Table, current: Explorer) -> Self:
        """Read the rows' weights, or refuse those of ``table``, the whole version."""
        return replace(self, rows=self.rows.weighed(table, current.analysis.options))

    @property
    def may_have_shaped(self) -> np.ndarray:
        """A mask of the rows outside the current sample whose target cannot count as unseen.

        Most earlier rows of a rare class were learned from. Holding out only the other classes
        would bias the class's share, so no earlier row is.
        """
        return self.stayed & (self.lineage.origins < 0) & bool(self.rows.class_sizes)


def _arrivals(current: Explorer, n_rows: int) -> np.ndarray:
    """Return some positions past the end of the current map's table, none of them held out."""
    start, options = min(current.analysis.n_rows, n_rows), current.analysis.options
    most = min(_MOST_ARRIVALS, len(current.analysis.units) // 10)
    drawn = sample_rows(n_rows - start, most)
    kept = [drawn[:0]]
    for block in row_blocks(n_rows - start, _AT_ONCE):
        own = drawn[(drawn >= block.start) & (drawn < block.stop)]
        is_held_out = set_aside(options, slice(start + block.start, start + block.stop))
        kept.append(start + own[~is_held_out[own - block.start]])
    return np.concatenate(kept)


def _occurrences(table: Table, columns: list[str], *hashes: np.ndarray) -> list[np.ndarray]:
    """For each array of fingerprints, count the rows of ``table`` that have each of them."""
    sought = pd.Index(np.unique(np.concatenate(hashes)))
    counts = np.zeros(len(sought), np.int64)
    for batch in table.batches(columns):
        found = sought.get_indexer(pd.Index(fingerprints(batch, columns)))
        np.add.at(counts, found[found >= 0], 1)
    return [counts[sought.get_indexer(pd.Index(own))] for own in hashes]
