"""The *digest*: sums by unit, worked out once for an analysis so that exploring it is quick."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from mixatlas._core.archive import File, opened, write_archive
from mixatlas._core.progress import Progress, silent
from mixatlas.analysis import Analysis
from mixatlas.data.kinds import MAPPABLE
from mixatlas.groups.lens import Groups
from mixatlas.groups.verdict import Grouping
from mixatlas.segments.anomaly import Calibration
from mixatlas.segments.census import Census, Spread, in_process
from mixatlas.segments.dependence import Links
from mixatlas.segments.grouping import cuts_by_groups, groups_of_units, judge_ward_tree
from mixatlas.segments.names import labels_of, name_segments, traits_of
from mixatlas.segments.outcomes import dependence_of
from mixatlas.segments.placement import Placement
from mixatlas.segments.pockets import Pockets
from mixatlas.segments.ranks import Ranks
from mixatlas.segments.regions import guided_merges
from mixatlas.segments.rules import Rule, RuleFinder
from mixatlas.segments.segmentation import Segmentation
from mixatlas.segments.tallies import Tallies
from mixatlas.segments.totals import Totals
from mixatlas.segments.ward import cut, ward_merges
from mixatlas.tables import Table
from mixatlas.tables.stored import StoredTable

_NONE = np.empty((0, 0), np.int16)


@dataclass(frozen=True)
class Digest:
    """Each column's sums in each unit of a map, from which layers and profiles are drawn.

    Its size follows the units and columns, not the rows. An :class:`Explorer` makes one unless it
    is given one, so a saved digest spares a pass over the table.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> import io
    >>> explorer.digest.save(file := io.BytesIO())  # Or give a path.
    >>> again = Explorer(explorer.analysis, frame, digest=Digest.load(file))
    >>> again.segmentation == explorer.segmentation
    True
    """

    tallies: Tallies
    """The sums by unit of every column but identifiers, text, the target and the row weights."""
    ranks: Ranks | None
    """None in a digest of 0.2.0 or earlier."""
    merges: np.ndarray
    unit_groups: np.ndarray
    """Mixtures x units: each unit's group. Empty unless the map was laid out around groups."""
    cuts: np.ndarray
    """Counts x units: those groups as 1, 2... regions. Further counts are cut from ``merges``."""
    grouping: Grouping
    suggested: Segmentation
    rules: list[Rule | None]
    """The rules of the suggested segments."""
    calibration: Calibration
    anomaly_sums: np.ndarray
    """The sum of the rows' anomalies in each unit."""
    dependence: float
    """How many held-out rows are worth one independent row; 1 unless rows come in groups."""
    totals: Totals | None = None
    """With ``placement``, None where the analysis holds all the rows."""
    pockets: Pockets | None = None
    """The pockets of the class of interest at the time. None if they are found on request."""
    placement: Placement | None = None

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        table: Table,
        progress: Progress = silent,
        spread: Spread = in_process,
    ) -> Self:
        """Digest ``analysis``, which was made from ``table``.

        All the rows of a long table are placed now, a range at a time, wherever ``spread`` says.
        """
        som, units, target = analysis.som, analysis.units, analysis.target
        options, weights, sample = analysis.options, analysis.weights, analysis.sample_of(table)
        columns = [
            name
            for name, kind in table.kinds.items()
            if kind in MAPPABLE and name not in (options.target, options.row_weights)
        ]
        calibration = Calibration.of(analysis.misfits)
        dependence = 1.0
        if target and target.subjects is not None:
            dependence = dependence_of(target, analysis.unbiased)
        tallies = Tallies.of(sample, columns, som.columns_, units, som.n_units_, weights)
        ranks = Ranks.of(sample, tallies, units, Links.of(analysis, sample))
        totals = pockets = placement = None
        if analysis.is_long:
            census = Census.of(analysis, sample, columns, calibration, dependence)
            counted = census.count(table, sample, ranks, spread, progress)
            tallies, ranks, anomaly_sums, totals, pockets, placement = counted
        else:
            anomaly_sums = np.bincount(units, calibration.score(analysis.misfits), som.n_units_)
            if target and isinstance(table, StoredTable) and table.is_long:
                # Find the pockets now, since a request could not wait for them.
                pockets = Pockets.of(analysis, sample, dependence)

        hits = totals.weights if totals else analysis.unit_weights()
        unit_groups = cuts = _NONE
        if target and som.guide_:
            merges, grouping = guided_merges(som, hits, analysis.options.n_segments, target.name)
        elif isinstance(groups := som.space_.lens, Groups):
            unit_groups, grouping = groups_of_units(groups, som, sample, units), groups.grouping
            cuts = cuts_by_groups(unit_groups, som.prototypes_, hits)
            merges = ward_merges(som.prototypes_, hits, som.neighbours_, cuts[-1])
        else:
            merges = ward_merges(som.prototypes_, hits, som.neighbours_)
            grouping = judge_ward_tree(som, sample, units, merges)
        count = min(analysis.options.n_segments or grouping.suggested, int(np.count_nonzero(hits)))
        unnamed = Segmentation.of(_regions(cuts, merges, count), hits)
        unnamed = unnamed.label(analysis.options.labels or {})
        labels = labels_of(analysis, unnamed)
        finder = RuleFinder(sample, som.columns_, units, weights)
        return cls(
            tallies=tallies,
            ranks=ranks,
            merges=merges,
            unit_groups=unit_groups,
            cuts=cuts,
            grouping=grouping,
            suggested=name_segments(unnamed, partial(traits_of, finder), labels),
            rules=[finder.find(unnamed.mask(segment.id)) for segment in unnamed.segments],
            calibration=calibration,
            anomaly_sums=anomaly_sums,
            dependence=dependence,
            totals=totals,
            pockets=pockets,
            placement=placement,
        )

    def regions(self, count: int) -> np.ndarray:
        """Return each unit's region, from 0, when the map is cut into ``count`` segments."""
        return _regions(self.cuts, self.merges, count)

    def save(self, file: File) -> None:
        """Write the digest to a path or a binary file, for :meth:`load`."""
        state = vars(self) | {
            "tallies": self.tallies.to_state(),
            "ranks": self.ranks and self.ranks.to_state(),
            "grouping": self.grouping.model_dump(),
            "suggested": self.suggested.model_dump(),
            "rules": [rule and rule.model_dump() for rule in self.rules],
            "calibration": self.calibration._asdict(),
            "totals": self.totals and self.totals.to_state(),
            "pockets": self.pockets and self.pockets.to_state(),
            "placement": self.placement and self.placement.to_state(),
        }
        write_archive(file, "digest", state, self.placement.members() if self.placement else ())

    @classmethod
    def load(cls, file: File) -> Self:
        """The digest of a long table goes on reading ``file``, so leave it open and unchanged."""
        with opened(file, "digest") as state:
            totals, pockets, placement = map(state.get, ("totals", "pockets", "placement"))
            return cls(
                tallies=Tallies.from_state(state["tallies"]),
                ranks=Ranks(**state["ranks"]) if state.get("ranks") else None,
                merges=state["merges"],
                unit_groups=state.get("unit_groups", _NONE),
                cuts=state.get("cuts", _NONE),
                grouping=Grouping(**state["grouping"]),
                suggested=Segmentation(**state["suggested"]),
                rules=[rule and Rule(**rule) for rule in state["rules"]],
                calibration=Calibration(**state["calibration"]),
                anomaly_sums=state["anomaly_sums"],
                dependence=state["dependence"],
                totals=Totals.from_state(totals) if totals else None,
                pockets=Pockets.from_state(pockets) if pockets else None,
                placement=Placement.from_state(placement, file) if placement else None,
            )


def _regions(cuts: np.ndarray, merges: np.ndarray, count: int) -> np.ndarray:
    return cuts[count - 1] if count <= len(cuts) else cut(merges, count)
