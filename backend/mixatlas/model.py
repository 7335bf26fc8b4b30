"""The model file: everything needed to score new rows, and none of the rows it was made from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from mixatlas.archive import File, State, opened, write_archive
from mixatlas.coding import MISSING_LABEL, factorize
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.insights import Explorer, Segmentation
from mixatlas.insights.anomaly import Calibration
from mixatlas.mining import Tree
from mixatlas.records import Record
from mixatlas.som import GMixSOM
from mixatlas.tables import Reading, Table, conform
from mixatlas.wording import listing

_Plain: TypeAlias = list[dict[str, Any]] | pd.DataFrame
Rows: TypeAlias = _Plain | Table


class ScoredRow(Record):
    unit: int
    segment: int
    segment_name: str
    anomaly: float
    """The share of the training rows that lie closer to their unit."""
    shares: dict[str, float]
    """Each class's estimated share in the unit. Empty without a target or held-out rows."""
    expected: float | None
    """The estimated mean of a numeric target in the unit."""
    tree_class: str | None = None
    """The class that the decision tree gives. None until a tree has been built."""
    tree_leaf: int | None = None
    """The leaf whose rule the row meets."""
    unseen: dict[str, str]
    """By column, the row's categories that the map never saw and treated as unknown."""


@dataclass(frozen=True)
class Model:
    """A trained map with its segments and, if one was built, its decision tree.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()
    >>> model = Model.of(Explorer(analyze(frame, target="Class"), frame))
    >>> model.score([{"Dept": "EE", "Drink": "Water", "N1": 88, "N2": 610}]).loc[0, "unseen"]
    'Drink: Water'
    """

    som: GMixSOM
    segmentation: Segmentation
    calibration: Calibration
    reading: Reading | None
    """How the training file was read. Pass it to ``read_table`` as ``like``."""
    target: str | None
    classes: list[str]
    shares: np.ndarray
    """Units x classes, from held-out rows."""
    means: np.ndarray | None
    """Each unit's mean of a numeric target, from held-out rows."""
    tree: Tree | None

    @classmethod
    def of(cls, explorer: Explorer, tree: Tree | None = None) -> Self:
        som, reading, outcomes = explorer.som, explorer.analysis.reading, explorer.outcomes
        classes, shares, means = [], np.empty((som.n_units_, 0)), None
        if outcomes and outcomes.rows.any():
            classes, shares = outcomes.target.labels, outcomes.unit_shares(som.neighbours_)
            means = outcomes.unit_means(som.neighbours_)
        return cls(
            som=som,
            segmentation=explorer.segmentation,
            calibration=explorer.calibration,
            reading=reading and reading.only(som.columns_),
            target=explorer.analysis.options.target,
            classes=classes,
            shares=shares,
            means=means,
            tree=tree,
        )

    def score(self, rows: Rows) -> pd.DataFrame:
        """Place rows on the map. A training row scores exactly as it does in rows.csv.

        The result has ``unit``, ``segment``, ``segment_name`` and ``anomaly``; with a target,
        ``share_<class>`` for each class and, if it is numeric, ``expected``; with a tree,
        ``tree_class`` and ``tree_leaf``; and ``unseen``, which lists the categories that the map
        never saw. A frame's index is kept.
        """
        units, anomalies, leaves, unseen = self._place(rows)
        scores = placement(self.segmentation, units, anomalies)
        for label, shares in zip(self.classes, self.shares.T, strict=True):
            scores[f"share_{label}"] = shares[units]
        if self.means is not None:
            scores["expected"] = self.means[units]
        if self.tree:
            scores["tree_class"] = pd.Series(leaves).map(self.tree.leaves).astype("str").array
            scores["tree_leaf"] = leaves
        scores["unseen"] = np.full(len(units), "", object)
        for row, values in unseen.items():
            scores["unseen"][row] = "; ".join(f"{name}: {value}" for name, value in values.items())
        return pd.DataFrame(scores, rows.index if isinstance(rows, pd.DataFrame) else None)

    def score_records(self, rows: Rows) -> list[ScoredRow]:
        """Like :meth:`score`, with a record for each row."""
        units, anomalies, leaves, unseen = self._place(rows)
        labels = self.tree.leaves if self.tree else {}
        placed = zip(units, anomalies.tolist(), leaves.tolist(), strict=True)
        return [
            ScoredRow(
                **self._by_unit[unit],
                anomaly=anomaly,
                tree_class=labels.get(leaf),
                tree_leaf=leaf or None,
                unseen=unseen.get(row, {}),
            )
            for row, (unit, anomaly, leaf) in enumerate(placed)
        ]

    @cached_property
    def _by_unit(self) -> list[dict[str, Any]]:
        names = {segment.id: segment.name for segment in self.segmentation.segments}
        return [
            {
                "unit": unit,
                "segment": segment,
                "segment_name": names[segment],
                "shares": dict(zip(self.classes, self.shares[unit].tolist(), strict=True)),
                "expected": None if self.means is None else self.means[unit],
            }
            for unit, segment in enumerate(self.segmentation.units)
        ]

    def _place(
        self, rows: Rows
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, dict[str, str]]]:
        """Return each row's unit, anomaly and leaf (0 without a tree), and any unseen values."""
        if isinstance(rows, Mapping | pd.Series | str | PathLike):
            raise MixatlasError("Rows to score are a Table, a DataFrame or a list of dictionaries.")
        columns = self.som.columns_
        given = _named(rows.frame if isinstance(rows, Table) else rows, columns)
        if not len(given):
            return np.empty(0, np.int32), np.empty(0), np.empty(0, int), {}
        frame = conform(given, None if isinstance(rows, Table) else self.reading, columns)
        assignment = self.som.assign(frame)
        unseen: dict[int, dict[str, str]] = {}
        for name, values in assignment.unseen.items():
            codes, labels = factorize(frame[name])
            labels, new = [*labels, MISSING_LABEL], set(values)
            for row in np.flatnonzero(np.array([label in new for label in labels])[codes]).tolist():
                unseen.setdefault(row, {})[name] = labels[codes[row]]
        leaves = self.tree.place(self.som, frame) if self.tree else np.zeros(len(frame), int)
        return assignment.units, self.calibration.score(assignment.errors), leaves, unseen

    def save(self, file: File) -> None:
        state = {
            "som": self.som.to_state(),
            "segmentation": self.segmentation.model_dump(),
            "calibration": self.calibration._asdict(),
            "reading": self.reading and self.reading.model_dump(mode="json", exclude_defaults=True),
            "target": self.target,
            "classes": self.classes,
            "shares": self.shares,
            "means": self.means,
            "tree": self.tree and self.tree.model_dump(mode="json"),
        }
        write_archive(file, "model", state)

    @classmethod
    def load(cls, file: File) -> Self:
        with opened(file, "model") as state:
            parts: State = {
                "som": GMixSOM.from_state(state["som"]),
                "segmentation": Segmentation(**state["segmentation"]),
                "calibration": Calibration(**state["calibration"]),
                "reading": state["reading"] and Reading(**state["reading"]),
                "tree": state["tree"] and Tree(**state["tree"]),
            }
            return cls(**state | parts)


def placement(
    segmentation: Segmentation, units: np.ndarray, anomalies: np.ndarray
) -> dict[str, Any]:
    """Return the columns that scores and exports share."""
    names = pd.Categorical([segment.name for segment in segmentation.segments])
    return {
        "unit": units,
        "segment": np.array(segmentation.units)[units],
        "segment_name": names[segmentation.positions()[units]],
        "anomaly": anomalies,
    }


def _named(rows: _Plain, columns: list[str]) -> _Plain:
    """Return rows that have all of ``columns``, under those very names."""
    needed = set(columns)
    if isinstance(rows, pd.DataFrame):
        return rows.rename(columns=_respelt(rows.columns, needed, "The table"))
    return [
        row
        if needed <= row.keys()
        else row | {new: row[old] for old, new in _respelt(row, needed, f"Row {number}").items()}
        for number, row in enumerate(rows, 1)
    ]


def _respelt(names: Collection[Any], needed: set[str], subject: str) -> dict[Any, str]:
    """Match the names that differ in spacing alone, as a file's header does before it is read.

    Any other absent column is refused: a misspelt name must not pass for a missing value.
    """
    absent = needed.difference(names)
    found = {tidy: name for name in names if (tidy := " ".join(str(name).split())) in absent}
    if lacking := sorted(absent.difference(found)):
        raise ColumnError(
            f"{subject} lacks {listing([*map(repr, lacking)])}, which the map needs. "
            "Where a value is unknown, give the column and leave it empty or null."
        )
    return {name: tidy for tidy, name in found.items()}
