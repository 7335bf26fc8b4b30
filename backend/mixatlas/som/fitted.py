"""What a trained map can say about itself and about rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot
from typing import Any, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.stats import cross_counts, sample_rows
from mixatlas.data.coding import MISSING_LABEL, Coding, factorize
from mixatlas.data.inputs import no_such_column
from mixatlas.data.kinds import TargetKind
from mixatlas.data.tally import Rows
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.hierarchy import Hierarchy
from mixatlas.som.guide import Guide
from mixatlas.som.lattice import Lattice
from mixatlas.som.lens import lens_from_state, lens_to_state
from mixatlas.som.quality import Quality, entropy
from mixatlas.som.search import Codebook
from mixatlas.som.space import Axis, Space
from mixatlas.tables import Table
from mixatlas.tables.accept import as_frame, as_target

# Enough to measure the error to a tenth of a percentage point. Each row costs a second search.
_TOPOGRAPHIC_ROWS = 100_000


@dataclass(frozen=True)
class Assignment:
    """Where rows fall on a map.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> frame = examples.drink()[:200]
    >>> som = GMixSOM(shape=(3, 4)).fit(frame)
    >>> assignment = som.assign(frame[:2].assign(Drink="Kvass"))
    >>> len(assignment.units), assignment.unseen
    (2, {'Drink': ['Kvass']})
    """

    units: np.ndarray
    """``int32``: each row's nearest unit."""
    errors: np.ndarray
    """``float32``: its squared distance to that unit."""
    unseen: dict[str, list[str]]
    """By column, the values that the map was not trained on. They count as unknown."""


class FittedMap:
    """The half of :class:`GMixSOM` that is used after ``fit``.

    A :class:`Model` holds only this half, so that scoring need not import scikit-learn.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> frame = examples.drink()[:200]
    >>> som = GMixSOM(shape=(3, 4)).fit(frame)
    >>> FittedMap.from_state(som.to_state()).n_units_
    12
    """

    target_kind: TargetKind = "auto"
    feature_names_in_: np.ndarray
    columns_: list[str]
    space_: Space
    lattice_: Lattice
    codebook_: Codebook
    _training: State
    """What the estimator stored about its training, which this half only hands on."""

    @property
    def n_features_in_(self) -> int:
        """How many columns ``fit`` was given, mapped or not."""
        return len(self.feature_names_in_)

    @property
    def n_units_(self) -> int:
        """How many units the map has."""
        return len(self.lattice_)

    @property
    def positions_(self) -> np.ndarray:
        """Units x 2. Neighbours lie 1 apart."""
        return self.lattice_.positions

    @property
    def neighbours_(self) -> np.ndarray:
        """Units x 6 or 4, anticlockwise from the east; -1 where there is none."""
        return self.lattice_.neighbours

    @property
    def prototypes_(self) -> np.ndarray:
        """Units x dimensions: points whose Euclidean distances are those between the units."""
        return self.space_.embed(self.codebook_.means, self.codebook_.shares).astype(float, "C")

    @property
    def guide_(self) -> Guide | None:
        """The model that sets a guided map's distance."""
        return self.space_.lens if isinstance(self.space_.lens, Guide) else None

    @property
    def column_weights_(self) -> dict[str, float]:
        """The factor on each column's distances, after scaling.

        On a guided map it is the factor that would give the column as much of the map's variance
        as it has through the model.
        """
        influence = self.guide_.influence if self.guide_ else {}
        weights = {axis.name: axis.weight for axis in self.space_.axes}
        return {name: hypot(weights[name], influence.get(name, 0) ** 0.5) for name in self.columns_}

    @property
    def hierarchies_(self) -> dict[str, Hierarchy]:
        """The tree of each categorical column."""
        trees = {tree.column: tree for tree in self.space_.hierarchies}
        return {name: trees[name] for name in self.columns_ if name in trees}

    def assign(self, X: Any) -> Assignment:
        """Return each row's nearest unit, its squared distance to it, and any unseen categories.

        A row gets the same answer alone as in any batch.

        Examples
        --------
        >>> from mixatlas import GMixSOM, examples
        >>> rows = examples.drink()
        >>> som = GMixSOM(shape=(4, 4)).fit(rows, "Class")
        >>> som.assign(rows.head(1).assign(Drink="Cider")).unseen
        {'Drink': ['Cider']}
        """
        frame = self._frame(X)
        units, errors = np.empty(len(frame), np.int32), np.empty(len(frame), np.float32)
        has_unknown = np.zeros(len(self.space_.axes), bool)
        for block, rows in self._blocks(frame):
            units[block], errors[block] = self.codebook_.search(self.space_.placeable(rows))
            has_unknown |= rows.columns_with_unknowns()[self.space_.axis_places]
        codings = (self.space_.axes[index].coding for index in np.flatnonzero(has_unknown))
        unseen = {c.name: _unseen(c, frame[c.name]) for c in codings if c.values}
        return Assignment(units, errors, {name: new for name, new in unseen.items() if new})

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's nearest unit."""
        return self.assign(X).units

    def embed(self, X: Any) -> np.ndarray:
        """Return rows as points in the space of ``prototypes_``, with unknown cells central."""
        return np.vstack([self.space_.embed_rows(rows) for _, rows in self._blocks(self._frame(X))])

    def column_errors(self, X: Any, units: np.ndarray) -> pd.DataFrame:
        """Return rows x columns of squared distance to the given units; 0 for unknown cells."""
        frame = self._frame(X)
        units = self._checked(units, len(frame))
        places = self.space_.axis_places
        out = np.empty((len(frame), len(places)), np.float32)
        for block, rows in self._blocks(frame):
            out[block] = self.codebook_.column_errors(rows, units[block])[:, places]
        names = [axis.name for axis in self.space_.axes]
        return pd.DataFrame(out, frame.index, names, copy=False)[self.columns_]

    def quality(self, X: Any, y: Any = None, *, assignment: Assignment | None = None) -> Quality:
        """Measure the map on some rows. Giving their ``assignment`` saves one search."""
        frame = self._frame(X)
        if not len(frame):
            raise MixatlasError("There are no rows to measure the map on.")
        found = assignment or self.assign(frame)
        units = self._checked(found.units, len(frame))
        mixing = None
        if y is not None:
            table = X if isinstance(X, Table) else Table.from_frame(frame)
            target = as_target(table, y, self.target_kind)
            mixing = entropy(cross_counts(units, target.codes, self.n_units_, len(target.labels)))
        some = sample_rows(len(frame), _TOPOGRAPHIC_ROWS)
        n_whole, units = 0, units[some]
        for block, rows in self._blocks(frame.take(some) if len(some) < len(frame) else frame):
            second = self.codebook_.search(self.space_.placeable(rows), units[block]).units
            n_whole += int((self.neighbours_[units[block]] == second[:, None]).sum())
        return Quality(
            mse=found.errors.mean(dtype=float) / self.space_.n_attributes,
            quantization_error=np.sqrt(found.errors).mean(dtype=float),
            entropy=mixing,
            topographic_error=1 - n_whole / len(some),
        )

    def to_state(self) -> State:
        """Return the fitted map as JSON values and arrays. It holds no rows."""
        self._check_fitted()
        return self._training_state() | {
            "inputs": self.feature_names_in_.tolist(),
            "columns": self.columns_,
            "axes": [axis.model_dump(mode="json") for axis in self.space_.axes],
            "lens": lens_to_state(self.space_.lens),
            "lattice": {"kind": self.lattice_.kind, "sites": self.lattice_.sites},
            "means": self.codebook_.means,
            "shares": self.codebook_.shares,
            "table": self.codebook_.table,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild what :meth:`to_state` returned."""
        som = cls()
        som._training = {name: state[name] for name in ("parameters", "history", "notes")}
        som.feature_names_in_, som.columns_ = np.array(state["inputs"], object), state["columns"]
        axes = [Axis(**axis) for axis in state["axes"]]
        som.space_ = Space(axes, lens_from_state(state.get("lens")))
        som.lattice_ = Lattice(**state["lattice"])
        som.codebook_ = Codebook(
            state["means"], state["shares"], state["table"], som.space_.importance
        )
        return som

    def _training_state(self) -> State:
        return self._training

    def _check_fitted(self) -> None:
        if not hasattr(self, "columns_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")

    def _checked(self, units: np.ndarray, n_rows: int) -> np.ndarray:
        units = np.asarray(units, np.int32)
        if units.shape != (n_rows,) or np.any((units < 0) | (units >= self.n_units_)):
            raise MixatlasError(f"Each of the {n_rows:,} rows needs one of this map's units.")
        return units

    def _frame(self, X: Any) -> pd.DataFrame:
        self._check_fitted()
        frame = as_frame(X, self.feature_names_in_, type(self).__name__)
        for name in self.columns_:
            if name not in frame.columns:
                raise ColumnError(no_such_column(name, frame.columns))
        return self.space_.completed(frame)

    def _blocks(self, frame: pd.DataFrame) -> Iterator[tuple[slice, Rows]]:
        start = 0
        for rows in self.space_.blocks(frame):
            yield slice(start, start + len(rows)), rows
            start += len(rows)


def _unseen(coding: Coding, series: pd.Series) -> list[str]:
    codes, labels = factorize(series.drop_duplicates().astype(object))
    new = [label for label in labels if not coding.knows(label)]
    is_newly_missing = coding.is_categorical and not coding.has_missing and -1 in codes
    return sorted({*new, MISSING_LABEL} if is_newly_missing else set(new))
