"""Hand a map's segments on to the map that was retrained from it."""

import numpy as np

from mixatlas._core.stats import cross_counts
from mixatlas.retraining.next_version import NextVersion
from mixatlas.retraining.remeasuring import columns_for
from mixatlas.retraining.report import Moves, SegmentMoves
from mixatlas.segments import Explorer, Segmentation
from mixatlas.som.lattice import Lattice


def present_units(current: Explorer, version: NextVersion, time_columns: list[str]) -> np.ndarray:
    """Place the next version's rows on the current map, to learn which segment each belongs in.

    By a date or counter, every new row lies at the map's late end. If earlier rows have left the
    table, the segments elsewhere would then run empty, so new rows are placed without
    ``time_columns``.
    """
    som, table = current.som, version.rows.table
    units = som.predict(columns_for(som, table))
    if not (time_columns and version.has_departures):
        return units
    return np.where(version.stayed, units, som.predict(columns_for(som, table, blank=time_columns)))


def carry_over(
    segmentation: Segmentation,
    units_before: np.ndarray,
    units_after: np.ndarray,
    lattice: Lattice,
    n_rows: int | None = None,
) -> tuple[Segmentation, Moves]:
    """Give each unit the segment that most of its rows were in, with its id, name and colour.

    The arrays are the same rows' units on both maps, and ``lattice`` is the new map's. Keeping each
    unit's segment instead would leave a name behind when drift moves its rows across the map. If
    the rows are a sample, the moves are scaled to the table's ``n_rows``.
    """
    segments, own = segmentation.segments, segmentation.positions()
    before = own[units_before]
    votes = cross_counts(units_after, before, len(lattice), len(segments))
    # A map that has grown has spread its old units out, so each unit's segment comes from a vote of
    # the rows in and around it.
    if len(lattice) > len(own):
        own = lattice.smooth(np.column_stack([votes.sum(axis=1), votes]), 1)[:, 1:].argmax(axis=1)
    # A tie, as in a unit without rows, leaves the unit where it was.
    positions = (2 * votes + (own[:, None] == np.arange(len(segments)))).argmax(axis=1)
    carried = Segmentation(
        units=[segments[position].id for position in positions],
        segments=[segments[position] for position in np.unique(positions)],
        next_id=segmentation.next_id,
        labels=segmentation.labels,
    )
    flows = cross_counts(before, positions[units_after], len(segments), len(segments))
    sample = None if n_rows in (None, len(before)) else len(before)
    flows = np.round(flows * ((n_rows or len(before)) / len(before))).astype(int)
    moves = [
        SegmentMoves(
            id=segment.id,
            name=segment.name,
            colour=segment.colour,
            rows=flows[at].sum(),
            moved={segments[to].id: flows[at, to] for to in np.flatnonzero(flows[at]) if to != at},
            rows_after=flows[:, at].sum(),
        )
        for at, segment in enumerate(segments)
    ]
    return carried, Moves(kept=flows.trace() / flows.sum(), segments=moves, sample=sample)
