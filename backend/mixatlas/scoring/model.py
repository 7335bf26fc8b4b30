"""The model file: everything needed to score new rows, and none of the rows it was made from."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import File, State, opened, write_archive
from mixatlas._core.records import Record
from mixatlas.boosting.scorer import Predictions, Scorer, ScoreReason
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.groups.support import Support
from mixatlas.mining import Tree
from mixatlas.scoring.given import Given, Rows
from mixatlas.scoring.unit_scorer import UnitScorer
from mixatlas.segments import Segmentation
from mixatlas.segments.anomaly import Calibration
from mixatlas.som import FittedMap
from mixatlas.tables import Reading
from mixatlas.unusual import Judge

if TYPE_CHECKING:
    from mixatlas.segments import Explorer

# The most absent columns to name. A wide table may lack thousands, and they are listed on every
# row.
_MOST_ABSENT_NAMES = 50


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

    som: FittedMap
    segmentation: Segmentation
    support: Support | None
    """None unless the map was laid out around groups."""
    judge: Judge | None
    """None in a model whose anomaly is the distance to its unit, as up to 0.2.0."""
    calibration: Calibration
    reading: Reading | None
    """How the training file was read. Pass it to ``read_table`` as ``like``."""
    target: str | None
    scorer: Scorer | UnitScorer | None
    """What predicts the target, if there is one."""
    tree: Tree | None
    tree_shares: dict[int, dict[str, float]]
    """Each leaf's probability of each class. Empty in a model saved by 0.2.0 or earlier."""

    @classmethod
    def of(cls, explorer: "Explorer", tree: Tree | None = None) -> Self:
        """Take the model of an explorer's map and segments, with a decision tree if given."""
        som, reading, outcomes = explorer.som, explorer.analysis.reading, explorer.outcomes
        scorer: Scorer | UnitScorer | None = explorer.analysis.scorer
        if not scorer and outcomes and outcomes.rows.any():
            by_unit = outcomes.unit_shares(som.neighbours_), outcomes.unit_means(som.neighbours_)
            scorer = UnitScorer(som, outcomes.target.labels, *by_unit)
        model = cls(
            som=som,
            segmentation=explorer.segmentation,
            support=explorer.support,
            judge=explorer.analysis.judge,
            calibration=explorer.calibration,
            reading=None,
            target=explorer.analysis.options.target,
            scorer=scorer,
            tree=tree,
            tree_shares=tree.shares(explorer.analysis, explorer.stored_sample) if tree else {},
        )
        return replace(model, reading=reading and reading.only(model.required + model.optional))

    @property
    def classes(self) -> list[str]:
        """The target's classes, or the fifths of a numeric one."""
        return self.scorer.classes if self.scorer else []

    @property
    def required(self) -> list[str]:
        """The columns that every row to score must have: the map's."""
        return self.som.columns_

    @cached_property
    def optional(self) -> list[str]:
        """The further columns that are used where a row has them."""
        used = {*self.som.space_.columns, *(self.judge.columns if self.judge else ())}
        used.update(self.scorer.columns if self.scorer else ())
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
        if self.tree:
            scores["tree_class"] = pd.Series(leaves).map(self.tree.leaves).astype("str").array
            scores["tree_leaf"] = leaves
            by_row = pd.DataFrame(self.tree_shares).T.reindex(leaves).add_prefix("tree_share_")
            scores |= {str(name): own.to_numpy() for name, own in by_row.items()}
        texts = ("; ".join(f"{name}: {v}" for name, v in own.items()) for own in unseen.values())
        places = np.zeros(len(units), int)
        places[list(unseen)] = range(1, len(unseen) + 1)
        scores["unseen"] = pd.array(["", *texts], dtype="str").take(places)
        scores["absent"] = pd.Categorical([*map(_absent_text, given.absences)])[given.absence]
        return pd.DataFrame(scores, rows.index if isinstance(rows, pd.DataFrame) else None)

    def score_records(self, rows: Rows) -> list[ScoredRow]:
        """Like :meth:`score`, with a record for each row."""
        return [ScoredRow(**row) for row in self.score_dicts(rows)]

    def score_dicts(self, rows: Rows) -> list[dict[str, Any]]:
        """Like :meth:`score_records`, with plain dictionaries, which are quicker to make."""
        given, units, anomalies, confidences, leaves, unseen = self._place(rows)
        nothing = Predictions([], np.empty((len(units), 0)), None)
        predictions = self.scorer.score(given.frame) if self.scorer else nothing
        segments, labels = self.segmentation.units, self.tree.leaves if self.tree else {}
        names = {segment.id: segment.name for segment in self.segmentation.segments}
        absences = [(each[:_MOST_ABSENT_NAMES], len(each)) for each in given.absences]
        sureness = [None] * len(units) if confidences is None else confidences.tolist()
        lists = [each.tolist() for each in (units, anomalies, leaves, given.absence)]
        return [
            {
                "unit": unit,
                "segment": segments[unit],
                "segment_name": names[segments[unit]],
                "anomaly": anomaly,
                "confidence": confidence,
                **predicted,
                "tree_class": labels.get(leaf),
                "tree_leaf": leaf or None,
                "tree_shares": {**self.tree_shares[leaf]} if leaf in self.tree_shares else {},
                "unseen": unseen.get(row, {}),
                "absent": absences[absence][0].copy(),
                "n_absent": absences[absence][1],
            }
            for row, (unit, anomaly, leaf, absence, confidence, predicted) in enumerate(
                zip(*lists, sureness, predictions.records(), strict=True)
            )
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
            new |= {name: np.union1d(new.get(name, own), own) for name, own in also_new.items()}
        unseen: dict[int, dict[str, str]] = {}
        # Sorted, so that a row lists its unseen values in the same order in any batch.
        for name, positions in sorted(new.items()):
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

    def to_state(self) -> State:
        """Return what the model file holds, as JSON values and arrays."""
        by_unit = self.scorer.to_state() if isinstance(self.scorer, UnitScorer) else {}
        return by_unit | {
            "som": self.som.to_state(),
            "segmentation": self.segmentation.model_dump(),
            "support": self.support and self.support.to_state(),
            "judge": self.judge and self.judge.to_state(),
            "calibration": self.calibration._asdict(),
            "reading": self.reading and self.reading.model_dump(mode="json", exclude_defaults=True),
            "target": self.target,
            "scorer": self.scorer.to_state() if isinstance(self.scorer, Scorer) else None,
            "tree": self.tree and self.tree.model_dump(mode="json"),
            "tree_shares": [[leaf, shares] for leaf, shares in self.tree_shares.items()],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild what :meth:`to_state` returned."""
        som = FittedMap.from_state(state["som"])
        scorer: Scorer | UnitScorer | None = None
        if state.get("scorer"):
            scorer = Scorer.from_state(state["scorer"])
        elif state.get("classes"):
            scorer = UnitScorer(som, state["classes"], state["shares"], state["means"])
        return cls(
            som=som,
            segmentation=Segmentation(**state["segmentation"]),
            support=Support.from_state(state["support"], som) if state.get("support") else None,
            judge=Judge.from_state(state["judge"]) if state.get("judge") else None,
            calibration=Calibration(**state["calibration"]),
            reading=state["reading"] and Reading(**state["reading"]),
            target=state["target"],
            scorer=scorer,
            tree=state["tree"] and Tree(**state["tree"]),
            tree_shares=dict(state.get("tree_shares", ())),
        )

    def save(self, file: File) -> None:
        """Write the model file, to a path or a binary file."""
        write_archive(file, "model", self.to_state())

    @classmethod
    def load(cls, file: File) -> Self:
        """Read a model file. One of another kind, or a damaged one, raises ReadError."""
        with opened(file, "model") as state:
            return cls.from_state(state)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the model file, which suits any processor and opens in any later release."""
        self.save(file := io.BytesIO())
        return _from_bytes, (file.getvalue(),)


def _from_bytes(content: bytes) -> Model:
    return Model.load(io.BytesIO(content))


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
