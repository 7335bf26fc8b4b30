"""The model file: everything needed to score new rows, and none of the rows it was made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import File, State, opened, write_archive
from mixatlas._core.records import Record
from mixatlas.boosting.scorer import Scorer, ScoreReason
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.groups.support import Support
from mixatlas.mining import Tree
from mixatlas.scoring.given import Given, Rows
from mixatlas.segments import Explorer, Segmentation
from mixatlas.segments.anomaly import Calibration
from mixatlas.som import GMixSOM
from mixatlas.tables import Reading
from mixatlas.unusual import Judge

_MOST_ABSENT_NAMES = 50  # A wide table may have thousands, and they would be repeated on every row.


class ScoredRow(Record):
    unit: int
    segment: int
    segment_name: str
    anomaly: float
    """The share of the training rows that are less unusual."""
    confidence: float | None = None
    """The probability that the row belongs to its segment. Only for a map without a target."""
    shares: dict[str, float]
    """The probability of each class, or of each fifth of a number. Empty without a target."""
    expected: float | None
    """The predicted value of a numeric target."""
    reasons: list[ScoreReason]
    """The up to three columns that move the prediction most, largest first."""
    tree_class: str | None = None
    """The class that the decision tree gives. None until a tree has been built."""
    tree_leaf: int | None = None
    """The leaf whose rule the row meets."""
    tree_shares: dict[str, float]
    """That leaf's probability of each class. Empty without a tree."""
    unseen: dict[str, str]
    """By column, the row's categories that the training table did not have."""
    absent: list[str]
    """The optional columns that the row lacked, which count as unknown: the first 50 of them."""
    n_absent: int


class _Placed(NamedTuple):
    given: Given
    units: np.ndarray
    anomalies: np.ndarray
    confidences: np.ndarray | None
    leaves: np.ndarray
    """0 without a tree."""
    unseen: dict[int, dict[str, str]]
    """By row, then column."""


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
    support: Support | None
    """None unless the map was laid out around groups."""
    judge: Judge | None
    """None in a model whose anomaly is the distance to its unit, as up to 0.2.0."""
    calibration: Calibration
    reading: Reading | None
    """How the training file was read. Pass it to ``read_table`` as ``like``."""
    target: str | None
    classes: list[str]
    scorer: Scorer | None
    """None without a target, and in a model that scores by unit, as up to 0.2.0."""
    shares: np.ndarray
    """Units x classes, from held-out rows, in a model that scores by unit."""
    means: np.ndarray | None
    """Likewise each unit's mean of a numeric target."""
    tree: Tree | None
    tree_shares: dict[int, dict[str, float]]
    """Each leaf's probability of each class. Empty in a model saved by 0.2.0 or earlier."""

    @classmethod
    def of(cls, explorer: Explorer, tree: Tree | None = None) -> Self:
        som, reading, outcomes = explorer.som, explorer.analysis.reading, explorer.outcomes
        classes, shares, means = [], np.empty((som.n_units_, 0)), None
        if scorer := explorer.analysis.scorer:
            classes = scorer.classes
        elif outcomes and outcomes.rows.any():
            classes, shares = outcomes.target.labels, outcomes.unit_shares(som.neighbours_)
            means = outcomes.unit_means(som.neighbours_)
        model = cls(
            som=som,
            segmentation=explorer.segmentation,
            support=explorer.support,
            judge=explorer.analysis.judge,
            calibration=explorer.calibration,
            reading=None,
            target=explorer.analysis.options.target,
            classes=classes,
            scorer=scorer,
            shares=shares,
            means=means,
            tree=tree,
            tree_shares=tree.shares(explorer.analysis, explorer.sample.frame) if tree else {},
        )
        return replace(model, reading=reading and reading.only(model.required + model.optional))

    @property
    def required(self) -> list[str]:
        """The columns that every row to score must have: the map's."""
        return self.som.columns_

    @cached_property
    def optional(self) -> list[str]:
        """The further columns that are used where a row has them."""
        used = {*self.som.space_.columns, *(self.judge.columns if self.judge else ())}
        used.update(self.scorer.booster.columns if self.scorer else ())
        return sorted(used.difference(self.required))

    def score(self, rows: Rows) -> pd.DataFrame:
        """Place rows on the map. A training row scores exactly as it does in rows.csv.

        The result has ``unit``, ``segment``, ``segment_name`` and ``anomaly``; for a map without a
        target, ``confidence``; with a target, ``share_<class>`` for each class, ``expected`` if it
        is numeric, and ``reason_1`` to ``reason_3``; with a tree, ``tree_class``, ``tree_leaf``
        and ``tree_share_<class>``; ``unseen``, which lists the categories that the training table
        did not have; and ``absent``, which lists the optional columns that the row lacked. A
        frame's index is kept.
        """
        given, units, anomalies, confidences, leaves, unseen = self._place(rows)
        scores = placement(self.segmentation, units, anomalies, confidences)
        if self.scorer:
            scores |= self.scorer.score(given.frame).columns()
        for label, shares in zip(self.classes, self.shares.T, strict=False):
            scores[f"share_{label}"] = shares[units]
        if self.means is not None:
            scores["expected"] = self.means[units]
        if self.tree:
            scores["tree_class"] = pd.Series(leaves).map(self.tree.leaves).astype("str").array
            scores["tree_leaf"] = leaves
            by_row = pd.DataFrame(self.tree_shares).T.reindex(leaves).add_prefix("tree_share_")
            scores |= {str(name): own.to_numpy() for name, own in by_row.items()}
        scores["unseen"] = np.full(len(units), "", object)
        for row, values in unseen.items():
            scores["unseen"][row] = "; ".join(f"{name}: {value}" for name, value in values.items())
        scores["absent"] = pd.Categorical([*map(_absent_text, given.absences)])[given.absence]
        return pd.DataFrame(scores, rows.index if isinstance(rows, pd.DataFrame) else None)

    def score_records(self, rows: Rows) -> list[ScoredRow]:
        """Like :meth:`score`, with a record for each row."""
        given, units, anomalies, confidences, leaves, unseen = self._place(rows)
        labels = self.tree.leaves if self.tree else {}
        absences = [given.absences[at] for at in given.absence.tolist()]
        scored = self.scorer.score(given.frame).records() if self.scorer else [{}] * len(units)
        placed = zip(units, scored, anomalies.tolist(), leaves.tolist(), absences, strict=True)
        return [
            ScoredRow(
                **self._by_unit[unit] | scores,
                anomaly=anomaly,
                confidence=None if confidences is None else confidences[row],
                tree_class=labels.get(leaf),
                tree_leaf=leaf or None,
                tree_shares=self.tree_shares.get(leaf, {}),
                unseen=unseen.get(row, {}),
                absent=absent[:_MOST_ABSENT_NAMES],
                n_absent=len(absent),
            )
            for row, (unit, scores, anomaly, leaf, absent) in enumerate(placed)
        ]

    @cached_property
    def _by_unit(self) -> list[dict[str, Any]]:
        names = {segment.id: segment.name for segment in self.segmentation.segments}
        return [
            {
                "unit": unit,
                "segment": segment,
                "segment_name": names[segment],
                "shares": dict(zip(self.classes, self.shares[unit].tolist(), strict=False)),
                "reasons": [],
                "expected": None if self.means is None else self.means[unit],
            }
            for unit, segment in enumerate(self.segmentation.units)
        ]

    def _place(self, rows: Rows) -> _Placed:
        given = Given.of(rows, self.reading, self.required, self.optional)
        frame = given.frame
        if not len(frame):
            none = np.empty(0, np.int32)
            return _Placed(given, none, np.empty(0), self._confidences(frame, none), none, {})
        assignment = self.som.assign(frame)
        misfits = assignment.errors
        new = {name: _rows_with(frame[name], values) for name, values in assignment.unseen.items()}
        if self.judge:
            misfits, also_new = self.judge.assess(frame, given.absent_cells())
            new |= {name: rows for name, rows in also_new.items() if name not in new}
        unseen: dict[int, dict[str, str]] = {}
        for name, positions in new.items():
            codes, labels = factorize(frame[name].take(positions))
            labels = [*labels, MISSING_LABEL]
            for row, code in zip(positions.tolist(), codes.tolist(), strict=True):
                unseen.setdefault(row, {})[name] = labels[code]
        leaves = self.tree.place(self.som, frame) if self.tree else np.zeros(len(frame), int)
        units, anomalies = assignment.units, self.calibration.score(misfits)
        return _Placed(given, units, anomalies, self._confidences(frame, units), leaves, unseen)

    def _confidences(self, frame: pd.DataFrame, units: np.ndarray) -> np.ndarray | None:
        if not self.support:
            return None
        return self.support.confidences(frame, self.segmentation.positions()[units])

    def save(self, file: File) -> None:
        state = {
            "som": self.som.to_state(),
            "segmentation": self.segmentation.model_dump(),
            "support": self.support and self.support.to_state(),
            "judge": self.judge and self.judge.to_state(),
            "calibration": self.calibration._asdict(),
            "reading": self.reading and self.reading.model_dump(mode="json", exclude_defaults=True),
            "target": self.target,
            "classes": self.classes,
            "scorer": self.scorer and self.scorer.to_state(),
            "shares": self.shares,
            "means": self.means,
            "tree": self.tree and self.tree.model_dump(mode="json"),
            "tree_shares": [[leaf, shares] for leaf, shares in self.tree_shares.items()],
        }
        write_archive(file, "model", state)

    @classmethod
    def load(cls, file: File) -> Self:
        with opened(file, "model") as state:
            som = GMixSOM.from_state(state["som"])
            parts: State = {
                "som": som,
                "support": state.get("support") and Support.from_state(state["support"], som),
                "segmentation": Segmentation(**state["segmentation"]),
                "judge": state.get("judge") and Judge.from_state(state["judge"]),
                "scorer": state.get("scorer") and Scorer.from_state(state["scorer"]),
                "calibration": Calibration(**state["calibration"]),
                "reading": state["reading"] and Reading(**state["reading"]),
                "tree": state["tree"] and Tree(**state["tree"]),
                "tree_shares": dict(state.get("tree_shares", ())),
            }
            return cls(**state | parts)


def placement(
    segmentation: Segmentation,
    units: np.ndarray,
    anomalies: np.ndarray,
    confidences: np.ndarray | None = None,
) -> dict[str, Any]:
    """Return the columns that scores and exports share."""
    names = pd.Categorical([segment.name for segment in segmentation.segments])
    return {
        "unit": units,
        "segment": np.array(segmentation.units)[units],
        "segment_name": names[segmentation.positions()[units]],
        "anomaly": anomalies,
    } | ({} if confidences is None else {"confidence": confidences})


def _rows_with(series: pd.Series, values: list[str]) -> np.ndarray:
    """Return the positions of the cells that hold one of some categories."""
    codes, labels = factorize(series)
    return np.flatnonzero(pd.Index([*labels, MISSING_LABEL]).isin(values)[codes])


def _absent_text(names: list[str]) -> str:
    n_more = len(names) - _MOST_ABSENT_NAMES
    return "; ".join(names[:_MOST_ABSENT_NAMES] + [f"{n_more:,} more"] * (n_more > 0))
