"""Bins that are fixed on a sample, so that the tallies of a long table's blocks can be added."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import thread_map
from mixatlas._core.records import Record
from mixatlas.data.coding import MAX_VALUES, MISSING_LABEL, POOLED_LABEL, Coding, factorize
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.segments.bins import Bins, bin_of, cut_column, finite_numbers, range_labels
from mixatlas.segments.tallies import Tallies, fences_of, with_histograms
from mixatlas.tables import Table


class Ruler(Record):
    """One column's bins. The last two are for values that the sample lacks, and missing ones."""

    kind: Kind
    labels: list[str]
    edges: list[float] | None = None
    """With ``whole``, as in :class:`Bins`."""
    whole: bool = False

    @classmethod
    def of(cls, series: pd.Series, kind: Kind) -> Self:
        spare = [POOLED_LABEL, MISSING_LABEL]
        if kind in MEASURED:
            bins = cut_column(series, kind)
            assert bins.edges is not None
            labels = [*bins.labels[: len(bins.edges) + 1], *spare]
            return cls(kind=kind, labels=labels, edges=bins.edges.tolist(), whole=bins.whole)
        values = list(Coding.learn(series, kind).values)
        # A sample's categories are those of its whole table, including any that no row of it has.
        if kind == "categorical" and len(every := set(factorize(series)[1])) <= MAX_VALUES:
            values = sorted(every)
        return cls(kind=kind, labels=[*values, *spare])

    def cut(self, series: pd.Series) -> Bins:
        other, missing = len(self.labels) - 2, len(self.labels) - 1
        if self.edges is not None:
            numbers = finite_numbers(series, self.kind)
            codes = np.where(np.isnan(numbers), missing, bin_of(numbers, np.array(self.edges)))
        else:
            own, labels = factorize(series)
            places = pd.Index(self.labels[:other], object).get_indexer(labels)
            codes = np.append(np.where(places < 0, other, places), missing)[own]
        return Bins(codes, self.labels, has_missing=True)


@dataclass(frozen=True)
class Rulers:
    by_column: dict[str, Ruler]
    """The ruler of each column that has a histogram."""
    fences: np.ndarray
    """As :func:`fences_of` gives them, for the measured columns."""

    @classmethod
    def of(cls, sample: Table, columns: list[str], on_map: list[str]) -> Self:
        names = [columns[at] for at in with_histograms(sample, columns, on_map)]
        rulers = thread_map(lambda name: Ruler.of(sample.frame[name], sample.kinds[name]), names)
        measured = [name for name in columns if sample.kinds[name] in MEASURED]
        return cls(dict(zip(names, rulers, strict=True)), fences_of(sample, measured))

    def tidied(self, tallies: Tallies, least: np.ndarray, most: np.ndarray) -> Tallies:
        """Drop the spare bins and categories that stayed empty, and label the end bins.

        ``least`` and ``most`` are the measured columns' ends in the whole table.
        """
        labels, is_kept = list(tallies.labels), np.diff(tallies.counts.indptr) > 0
        for name, ruler in self.by_column.items():
            position = tallies.position(name)
            own = slice(tallies.starts[position], tallies.starts[position + 1] - 2)
            is_kept[own] |= ruler.kind != "categorical"
            if ruler.edges is not None:
                ends = least[tallies.measure(position)], most[tallies.measure(position)]
                labels[own] = range_labels(np.array(ruler.edges), ruler.kind, ruler.whole, *ends)
        kept = np.flatnonzero(is_kept)
        return replace(
            tallies,
            counts=tallies.counts[kept],
            starts=np.searchsorted(kept, tallies.starts),
            labels=[labels[at] for at in kept],
        )

    def to_state(self) -> State:
        rulers = [[name, ruler.model_dump()] for name, ruler in self.by_column.items()]
        return {"by_column": rulers, "fences": self.fences}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls({name: Ruler(**ruler) for name, ruler in state["by_column"]}, state["fences"])
