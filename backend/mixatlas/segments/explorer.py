"""Questions about one analysis: its segments, and any set of its units."""

import copy
import math
import threading
from collections.abc import Callable, Iterable
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from mixatlas.analysis import Analysis
from mixatlas.analysis.sampling import in_memory
from mixatlas.errors import MixatlasError
from mixatlas.groups.lens import Groups
from mixatlas.groups.support import Support
from mixatlas.groups.verdict import Grouping
from mixatlas.segments.claims import TargetClaim, claim_of, recount_of
from mixatlas.segments.contrasts import Contrasts
from mixatlas.segments.crosstab import crosstab_frame
from mixatlas.segments.dependence import Links
from mixatlas.segments.digest import Digest
from mixatlas.segments.filling import nearest_with_rows
from mixatlas.segments.names import Trait, labels_of, name_segments, traits_of
from mixatlas.segments.placement import RowResults, distances_from_units
from mixatlas.segments.pockets import Pocket, Pockets
from mixatlas.segments.profiles import Difference, Profile, SegmentProfile, differences
from mixatlas.segments.ranks import Ranks
from mixatlas.segments.rules import MIN_PRECISION, Rule, RuleFinder
from mixatlas.segments.segmentation import MAX_SEGMENTS, Segmentation, unit_mask
from mixatlas.segments.totals import Totals
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table

# A segment's card cannot name every column that differs in a table of thousands.
_MOST_DESCRIBED = 12


class Explorer:
    """Answers questions about an analysis. It never changes: edits give a new explorer.

    Parameters
    ----------
    analysis
        The result of :func:`mixatlas.analyze`.
    table
        The table that was analysed, or a function that returns it. Layers and profiles do not
        need the rows, so with a ``digest`` the function is not called for them.
    segmentation
        By default the suggested one.
    digest
        A stored :class:`Digest`, to save working it out again.

    Examples
    --------
    >>> from mixatlas import analyze, examples
    >>> frame = examples.drink().drop(columns="Class")
    >>> [segment.rows for segment in Explorer(analyze(frame), frame).segments()]
    [400, 400, 400, 400]
    """

    def __init__(
        self,
        analysis: Analysis,
        table: Table | pd.DataFrame | Callable[[], Table],
        segmentation: Segmentation | None = None,
        digest: Digest | None = None,
    ) -> None:
        self.analysis, self.som = analysis, analysis.som
        self._lock = threading.RLock()  # Simultaneous requests wait for one load.
        # No function refers to the explorer: a cycle would keep a long table in memory.
        self._table = load = table if callable(table) else cache(lambda: as_table(table))
        self.digest = digest = digest or Digest.of(analysis, self.table)
        placement, on_map = digest.placement, analysis.som.columns_
        self._stored_sample = stored = cache(placement.open_sample if placement else load)
        self._sample = cache(lambda: in_memory(stored()))
        self._finder = cache(
            lambda: RuleFinder(
                stored().take(slice(None), on_map), on_map, analysis.units, analysis.weights
            )
        )
        self._distances = cache(lambda: distances_from_units(analysis.som, load(), analysis.errors))
        self._links = links = cache(lambda: Links.of(analysis, stored()))
        self._ranks = cache(lambda: Ranks.of(stored(), digest.tallies, analysis.units, links()))
        # The pockets of each class. Copies of the explorer share this dictionary.
        self._pockets: dict[str | None, Pockets] = {}
        if digest.pockets:
            self.keep_pockets(digest.pockets)

        self.segmentation = self._checked(segmentation or digest.suggested)
        totals = digest.totals or Totals.of(analysis, digest.dependence)
        self.totals = totals.about(self._positive)
        self.hits, self.unit_weights = totals.hits, totals.weights
        self.outcomes = self.totals.held_out
        self.prototypes = self.som.prototypes_
        self.nearest_with_rows = nearest_with_rows(self.prototypes, self.som.neighbours_, self.hits)
        self.calibration = digest.calibration

    @property
    def table(self) -> Table:
        """The whole table, which may be too long to load."""
        with self._lock:
            return self._table()

    @property
    def sample(self) -> Table:
        """The rows that the analysis learned from, in memory: all of them, unless it is long."""
        with self._lock:
            return self._sample()

    @property
    def stored_sample(self) -> Table:
        """The same rows, not loaded. To read just some columns, use :meth:`Table.take` on it."""
        with self._lock:
            return self._stored_sample()

    @property
    def links(self) -> Links:
        """The weights and subjects of the sample's rows."""
        with self._lock:
            return self._links()

    @property
    def ranks(self) -> Ranks:
        """The digest's, or worked out from the rows if it is too old to have them."""
        if self.digest.ranks:
            return self.digest.ranks
        with self._lock:
            return self._ranks()

    @property
    def read_columns(self) -> list[str]:
        """Those of the table's columns that the map reads to place a row."""
        return [name for name in self.som.space_.columns if name in self.table.kinds]

    @property
    def labels(self) -> dict[str, str]:
        """What to call the columns that have a label, from people or else from the file."""
        return labels_of(self.analysis, self.segmentation)

    @property
    def max_segments(self) -> int:
        """The most segments that the map can be cut into: each needs a unit with rows."""
        return min(MAX_SEGMENTS, int(np.count_nonzero(self.unit_weights)))

    @property
    def grouping(self) -> Grouping:
        """The digest's verdict on groups, worded for the present segments."""
        count, grouping = len(self.segmentation.segments), self.digest.grouping
        pairs = {*zip(self.segmentation.units, self.digest.regions(count).tolist(), strict=True)}
        sentence = grouping.sentence_for(count if len(pairs) == count else None)
        return grouping.model_copy(update={"sentence": sentence})

    @property
    def support(self) -> Support | None:
        """The source of stabilities and confidences; None unless the map follows groups."""
        if not isinstance(groups := self.som.space_.lens, Groups):
            return None
        positions = self.segmentation.positions()
        return Support.of(groups, self.digest.unit_groups, positions, self.unit_weights)

    def using(self, segmentation: Segmentation) -> Self:
        """Return an explorer of the same map with another segmentation, exactly as it is."""
        other = copy.copy(self)
        other.segmentation = self._checked(segmentation)
        return other

    def about(self, positive: str | None) -> Self:
        """Return an explorer whose cards, figures and files are about another class of the target.

        Nothing is refitted. None keeps the present class.
        """
        if positive is None:
            return self
        other = copy.copy(self)
        other.analysis = self.analysis.about(positive)
        other.totals = self.totals.about(positive)
        other.outcomes = other.totals.held_out
        return other

    def edited(self, segmentation: Segmentation) -> Self:
        """Like :meth:`using`, with a new suggested name for each segment whose units changed."""
        moved = np.not_equal(self._checked(segmentation).units, self.segmentation.units)
        changed = np.array([segmentation.units, self.segmentation.units])[:, moved]
        untouched = np.setdiff1d(segmentation.units, changed).tolist()
        if segmentation.labels != self.segmentation.labels:
            known = {*self.segmentation.labels, self.analysis.options.target}
            for name in segmentation.labels.keys() - known:
                self.digest.tallies.position(name)  # Refuses a column that is never shown.
            untouched = []
        labels = labels_of(self.analysis, segmentation)
        return self.using(name_segments(segmentation, self.traits, labels, keep=untouched))

    def recut(self, count: int) -> Self:
        """Cut the map into ``count`` segments, keeping ids, names and colours."""
        if not 1 <= count <= self.max_segments:
            raise MixatlasError(f"This map can be cut into 1 to {self.max_segments} segments.")
        return self.edited(self.segmentation.redraw(self.digest.regions(count), self.unit_weights))

    def segments(self, limit: int = 6) -> list[SegmentProfile]:
        """Describe each segment, with at most ``limit`` columns."""
        profiles, segments, support = [], self.segmentation.segments, self.support
        stabilities = support.stabilities().tolist() if support else [None] * len(segments)
        contrasts = self.contrasts()
        for at, (segment, further) in enumerate(zip(segments, contrasts.described(), strict=True)):
            units = self.segmentation.mask(segment.id)
            profile = self._profile(units, len(segments), (contrasts, at), limit)
            told = [
                self.digest.tallies.position(d.column) for d in profile.differences if d.notable
            ]
            further = np.setdiff1d(further, told)
            profiles.append(
                SegmentProfile(
                    **dict(segment) | dict(profile),
                    described=self._differences(units, (contrasts, at), _MOST_DESCRIBED, further),
                    rule=self.rule(units),
                    stability=stabilities[at],
                )
            )
        return profiles

    def crosstab(self, *, details: bool = False) -> pd.DataFrame:
        """Return the segments side by side, with one row for each column, value and segment.

        ``value`` is a category, or None for a mean. ``base`` counts the segment's rows that have a
        value in the column. ``estimate`` is their mean, or the value's share from 0 to 1, and
        ``overall`` is that of all segments together. ``p_value`` tests the segment against the
        other rows, and is adjusted for the number of tests. It is NaN for a column that shaped the
        map. The target's figures come from held-out rows.

        ``details`` adds ``segment_name``, ``role``, ``index``, ``share_of_total`` and ``mark``.

        Examples
        --------
        >>> from mixatlas import analyze, examples
        >>> frame = examples.drink()
        >>> table = Explorer(analyze(frame, excluded=["Class"]), frame).crosstab()
        >>> table.query("column == 'Class' and p_value < 0.005").estimate.round(1).max().item()
        1.0
        """
        return crosstab_frame(self, details)

    def pockets(self) -> list[Pocket]:
        """Return short rules that pick out rows where the target runs high, the highest first.

        No two overlap. They are found without the held-out rows' target and measured on those
        rows, and any that chance could explain is left out. They do not depend on the segments.

        Examples
        --------
        >>> from mixatlas import analyze, examples
        >>> frame = examples.drink()
        >>> Explorer(analyze(frame, target="Class"), frame).pockets()[0].rate
        1.0
        """
        return self.found_pockets.listed.pockets

    @property
    def found_pockets(self) -> Pockets:
        """The pockets of the class of interest, with a summary and each row's pocket."""
        with self._lock:
            if not self.knows_pockets:
                found = Pockets.of(self.analysis, self.stored_sample, self.digest.dependence)
                self.keep_pockets(found)
            return self._pockets[self._positive]

    @property
    def knows_pockets(self) -> bool:
        """Whether :attr:`found_pockets` can answer without a search."""
        return self._positive in self._pockets

    def keep_pockets(self, pockets: Pockets) -> None:
        """Take this analysis's pockets for some class, as found in another process."""
        self._pockets.setdefault(pockets.listed.positive, pockets)

    @property
    def _positive(self) -> str | None:
        return self.analysis.target.positive if self.analysis.target else None

    def contrasts(self, groups: np.ndarray | None = None) -> Contrasts:
        """Compare the segments in every column, or else groups of units, numbered from 0."""
        groups = self.segmentation.positions() if groups is None else groups
        return Contrasts.of(self.digest.tallies, self.ranks, groups, self.som.space_.columns)

    def profile(self, units: Iterable[int], limit: int = 12) -> Profile:
        """Compare the rows of some units with the rest, in at most ``limit`` columns."""
        chosen, segments = unit_mask(units, len(self.hits)), self.segmentation.segments
        for at, segment in enumerate(segments):
            if (chosen == self.segmentation.mask(segment.id)).all():
                return self._profile(chosen, len(segments), (self.contrasts(), at), limit)
        # The user chose this region by eye, so correct for as many comparisons as there are regions
        # of its size on the map.
        comparisons = math.ceil(len(chosen) / chosen.sum())
        return self._profile(chosen, comparisons, (self.contrasts(chosen.astype(int)), 1), limit)

    def rule(self, units: np.ndarray) -> Rule | None:
        """Return a short rule that picks out the rows under a mask of units."""
        suggested = self.digest.suggested
        for segment, rule in zip(suggested.segments, self.digest.rules, strict=True):
            if (units == suggested.mask(segment.id)).all():
                return rule if rule and rule.precision >= MIN_PRECISION else None
        with self._lock:
            finder = self._finder()
        return finder.find(units)

    def traits(self, units: np.ndarray) -> list[Trait]:
        """Return what most sets apart the rows under a mask of units. Names are made of these."""
        with self._lock:
            finder = self._finder()
        return traits_of(finder, units)

    def placed(self, rows: np.ndarray | slice = slice(None)) -> RowResults:
        """Return the results of the rows at some positions of the whole table, or of all."""
        return RowResults(*(self.result(name, rows) for name in RowResults._fields))

    def result(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        """Return just one field of :meth:`placed`, or the rows' "distances" from their units."""
        if self.digest.placement:
            return self.digest.placement.read(name, rows)
        if name == "distances":
            with self._lock:
                return self._distances()[rows]
        return getattr(self.analysis, "unbiased" if name == "held_out" else name)[rows]

    def cells(self, rows: np.ndarray | slice, columns: list[str]) -> Table:
        """Return some columns of the rows at some positions, from wherever that is quickest."""
        placement, listed = self.digest.placement, None
        if placement and not isinstance(rows, slice):
            listed = placement.listed_cells(rows, columns)
        return listed or self.table.take(rows, columns)

    def anomalies(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the anomaly of the rows at some positions, or of all."""
        return self.calibration.score(self.result("misfits", rows))

    def confidences(
        self, rows: np.ndarray | slice = slice(None), cells: Table | None = None
    ) -> np.ndarray | None:
        """Return the probability that the rows at some positions, or all, are in the right segment.

        None with a target, or if the map was not laid out around groups. ``cells`` are those
        rows, if they are at hand.
        """
        if not (support := self.support):
            return None
        segments = self.segmentation.positions()[self.result("units", rows)]
        return support.confidences((cells or self.cells(rows, self.read_columns)).frame, segments)

    def claims(self) -> list[TargetClaim]:
        """Return what can be said of the target in each segment; nothing without a target."""
        if not self.outcomes:
            return []
        masks = [self.segmentation.mask(segment.id) for segment in self.segmentation.segments]
        return [claim_of(self.outcomes, units, len(masks)) for units in masks]

    def _profile(
        self, units: np.ndarray, comparisons: int, tested: tuple[Contrasts, int], limit: int
    ) -> Profile:
        return Profile(
            n_units=int(units.sum()),
            rows=int(self.hits[units].sum()),
            share=self.unit_weights[units].sum() / self.unit_weights.sum(),
            target=self._claim(units, comparisons),
            differences=self._differences(units, tested, limit),
        )

    def _differences(
        self,
        units: np.ndarray,
        tested: tuple[Contrasts, int],
        limit: int,
        among: np.ndarray | None = None,
    ) -> list[Difference]:
        tallies, on_map = self.digest.tallies, self.som.columns_
        return differences(tallies, self.unit_weights, units, on_map, tested, limit, among)

    def _claim(self, units: np.ndarray, comparisons: int) -> TargetClaim | None:
        if not (self.outcomes and self.totals.labelled):
            return None
        claim = claim_of(self.outcomes, units, comparisons)
        return claim.model_copy(update={"recount": recount_of(self.totals.labelled, units)})

    def _checked(self, segmentation: Segmentation) -> Segmentation:
        if len(segmentation.units) != self.som.n_units_:
            raise MixatlasError("This segmentation belongs to another map.")
        return segmentation
