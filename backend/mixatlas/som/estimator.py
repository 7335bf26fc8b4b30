"""GMixSOM: the estimator that composes the distance, the lattice and a trainer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from mixatlas.archive import File, State, read_archive, write_archive
from mixatlas.coding import MISSING_LABEL, label_of
from mixatlas.errors import ColumnError, MixatlasError, ReadError, TargetError
from mixatlas.hierarchy import Hierarchy
from mixatlas.hierarchy.expert import as_json
from mixatlas.inputs import Inputs, as_frame, no_such_column, split_inputs
from mixatlas.kinds import TargetKind
from mixatlas.options.map import Categories, LatticeKind, Linkage, MapOptions, Scaling, Trainer
from mixatlas.progress import Progress, silent, span
from mixatlas.sample import draw_sample
from mixatlas.som import metrics
from mixatlas.som.lattice import Lattice
from mixatlas.som.metric import learn_space
from mixatlas.som.search import Codebook
from mixatlas.som.space import Axis, Space
from mixatlas.som.training import Epoch, Feed, retrain, train

_SAMPLE_ROWS = 100_000
_SAMPLE_ROWS_PER_UNIT = 60
_MOST_UNSEEN = 100


@dataclass(frozen=True)
class Assignment:
    """Where rows fall on a map."""

    units: np.ndarray
    """``int32``: each row's nearest unit."""
    errors: np.ndarray
    """``float32``: its squared distance to that unit."""
    unseen: dict[str, list[str]]
    """By column, up to 100 values that the map was not trained on. They count as unknown."""


class GMixSOM(TransformerMixin, BaseEstimator):
    """A growing self-organising map of numbers and categories.

    Numeric dtypes are numbers; category, string and bool are categories; ordered categories map
    as ranks and dates as days. A missing number is left out of its row's distance, and a missing
    category is a value of its own.

    Parameters
    ----------
    guided : bool
        Whether ``y`` weighs the columns.
    target_kind : {"auto", "class", "numeric"}
    random_state : int, RandomState or None
        One seed gives one map, whatever the thread count or the order of the columns.

    The others are described in :class:`mixatlas.options.map.MapOptions`. ``hierarchies`` also
    takes, for a column, a DataFrame of value, group, supergroup or a nested mapping of groups.

    Attributes
    ----------
    columns_ : list of str
        The columns on the map.
    history_ : list of Epoch
        The training curve.
    notes_ : list of str
        What was pooled, left out or guessed.

    Examples
    --------
    >>> from mixatlas.examples import drink
    >>> som = GMixSOM(shape=(6, 8)).fit(drink(), "Class")
    >>> som.quality(drink(), "Class").entropy
    0.0
    """

    def __init__(
        self,
        *,
        categories: Categories = "profile",
        linkage: Linkage = "average",
        hierarchies: dict[str, Any] | None = None,
        scaling: Scaling = "auto",
        weights: dict[str, float] | None = None,
        guided: bool = False,
        trainer: Trainer = "batch",
        lattice: LatticeKind = "hex",
        shape: tuple[int, int] | None = None,
        max_units: int | None = None,
        spread_factor: float | None = None,
        epochs: int = 30,
        radius: float = 0.7,
        target_kind: TargetKind = "auto",
        random_state: Any = 0,
    ) -> None:
        self.categories = categories
        self.linkage = linkage
        self.hierarchies = hierarchies
        self.scaling = scaling
        self.weights = weights
        self.guided = guided
        self.trainer = trainer
        self.lattice = lattice
        self.shape = shape
        self.max_units = max_units
        self.spread_factor = spread_factor
        self.epochs = epochs
        self.radius = radius
        self.target_kind = target_kind
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        progress: Progress = silent,
        start_from: "GMixSOM | None" = None,
    ) -> Self:
        """Train the map on a Table, a DataFrame or an array.

        ``y`` is an array or a column's name; only ``guided`` and COFC learn from it. With
        ``start_from``, the new map keeps that map's units and their places.
        """
        options = self._options()
        inputs = self._inputs(X, y, options)
        n_rows = len(inputs.frame)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        most_units = np.prod(options.shape or options.max_units or 0)
        n_sampled = min(n_rows, max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_UNIT * most_units))
        sampled = rng.choice(n_rows, n_sampled, replace=False)
        sample = draw_sample(inputs, sampled)
        space, notes = learn_space(sample, options, self.guided, span(progress, 0, 0.2))
        values = {column.name: column.values for column in sample.columns}
        rows = space.rows([values[axis.name] for axis in space.axes])
        feed = Feed(rows, n_rows, lambda: space.blocks(inputs.frame))

        training = span(progress, 0.2, 1)
        if start_from is None:
            trained = train(space, feed, options, rng, training)
        else:
            units = start_from._place(inputs, sampled, options.lattice)
            trained = retrain(space, feed, options, start_from._lattice, units, training)

        self._space = space
        self._lattice, self._codebook, self.history_ = trained
        on_map = {axis.name for axis in space.axes}
        self.columns_ = [name for name in inputs.kinds if name in on_map]
        self.notes_ = notes + ([inputs.target.note] if inputs.target and inputs.target.note else [])
        self.feature_names_in_ = np.array(inputs.frame.columns, object)
        progress(1)
        return self

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    @property
    def n_units_(self) -> int:
        return len(self._lattice)

    @property
    def positions_(self) -> np.ndarray:
        """Units x 2. Neighbours lie 1 apart."""
        return self._lattice.positions

    @property
    def neighbours_(self) -> np.ndarray:
        """Units x 6 or 4, anticlockwise from the east; -1 where there is none."""
        return self._lattice.neighbours

    @property
    def prototypes_(self) -> np.ndarray:
        """Units x dimensions: points whose Euclidean distances are those between the units."""
        return self._space.embed(self._codebook.means, self._codebook.shares).astype(float)

    @property
    def column_weights_(self) -> dict[str, float]:
        """The factor on each column's distances, after scaling."""
        weights = {axis.name: axis.weight for axis in self._space.axes}
        return {name: weights[name] for name in self.columns_}

    @property
    def hierarchies_(self) -> dict[str, Hierarchy]:
        """The tree of each categorical column."""
        trees = {axis.name: axis.hierarchy for axis in self._space.axes if axis.hierarchy}
        return {name: trees[name] for name in self.columns_ if name in trees}

    def assign(self, X: Any) -> Assignment:
        """Return each row's unit and error, the same for a row alone as in any batch."""
        frame = self._frame(X)
        units, errors = np.empty(len(frame), np.int32), np.empty(len(frame), np.float32)
        has_unseen = np.zeros(len(self._space.categorical), bool)
        start = 0
        for rows in self._space.blocks(frame):
            block = slice(start, start := start + len(rows))
            units[block], errors[block] = self._codebook.search(rows)
            if rows.codes.min(initial=0) < 0:
                has_unseen |= (rows.codes < 0).any(axis=0)
        axes = [self._space.categorical[index] for index in np.flatnonzero(has_unseen)]
        return Assignment(units, errors, {a.name: _unseen(a, frame[a.name]) for a in axes})

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's nearest unit."""
        return self.assign(X).units

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        return self.fit(X, y, **fit_params).predict(X)

    def transform(self, X: Any) -> np.ndarray:
        """Return rows x units of distances, as ``float32``."""
        frame = self._frame(X)
        out = np.empty((len(frame), self.n_units_), np.float32)
        start = 0
        for rows in self._space.blocks(frame):
            block = slice(start, start := start + len(rows))
            np.sqrt(self._codebook.squared_distances(rows), out=out[block])
        return out

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._check_fitted()
        return np.array([f"unit{unit}" for unit in range(self.n_units_)], object)

    def column_errors(self, X: Any, units: np.ndarray) -> pd.DataFrame:
        """Return rows x columns of squared distance to the given units; 0 for unknown cells."""
        frame, units = self._frame(X), np.asarray(units)
        parts, start = [], 0
        for rows in self._space.blocks(frame):
            block = slice(start, start := start + len(rows))
            parts.append(np.nan_to_num(self._codebook.column_errors(rows, units[block])))
        names = [axis.name for axis in self._space.axes]
        return pd.DataFrame(np.vstack(parts), frame.index, names)[self.columns_]

    def embed(self, X: Any) -> np.ndarray:
        """Return rows as points in the space of ``prototypes_``, with unknown cells central."""
        return np.vstack([self._space.embed_rows(r) for r in self._space.blocks(self._frame(X))])

    def quality(
        self, X: Any, y: Any = None, *, assignment: Assignment | None = None
    ) -> metrics.Quality:
        """Measure the map on some rows. Giving their ``assignment`` saves one search."""
        frame = self._frame(X)
        target = split_inputs(frame, y, self.target_kind).target
        found = assignment or self.assign(frame)
        n_torn = start = 0
        for rows in self._space.blocks(frame):
            first = found.units[start : (start := start + len(rows))]
            second = self._codebook.search(rows, excluded=first).units
            n_torn += len(rows) - (self.neighbours_[first] == second[:, None]).sum()
        entropy = None
        if target is not None:
            shape = self.n_units_, len(target.labels)
            entropy = metrics.entropy(metrics.class_counts(found.units, target.codes, *shape))
        return metrics.Quality(
            mse=found.errors.mean(dtype=float) / self._space.n_attributes,
            quantization_error=np.sqrt(found.errors).mean(dtype=float),
            entropy=entropy,
            topographic_error=n_torn / len(frame),
        )

    def to_state(self) -> State:
        """Return the fitted map as JSON values and arrays. It holds no rows."""
        self._check_fitted()
        seed = self.random_state if isinstance(self.random_state, int | np.integer) else None
        extra = {"guided": self.guided, "target_kind": self.target_kind, "random_state": seed}
        return {
            "parameters": self._options().model_dump(mode="json") | extra,
            "inputs": self.feature_names_in_.tolist(),
            "columns": self.columns_,
            "axes": [axis.model_dump(mode="json") for axis in self._space.axes],
            "lattice": {"kind": self._lattice.kind, "sites": self._lattice.sites},
            "means": self._codebook.means,
            "shares": self._codebook.shares,
            "table": self._codebook.table,
            "history": [epoch.model_dump() for epoch in self.history_],
            "notes": self.notes_,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild what :meth:`to_state` returned."""
        som = cls(**state["parameters"])
        som.shape = som._options().shape
        som.feature_names_in_ = np.array(state["inputs"], object)
        som.columns_, som.notes_ = state["columns"], state["notes"]
        som.history_ = [Epoch(**epoch) for epoch in state["history"]]
        som._space = Space([Axis(**axis) for axis in state["axes"]])
        som._lattice = Lattice(**state["lattice"])
        som._codebook = Codebook(
            state["means"], state["shares"], state["table"], som._space.importance
        )
        return som

    def save(self, file: File) -> None:
        write_archive(file, {"som": self.to_state()})

    @classmethod
    def load(cls, file: File) -> Self:
        try:
            return cls.from_state(read_archive(file)["som"])
        except (KeyError, TypeError, ValidationError) as error:
            raise ReadError("This file holds no map, or it is damaged.") from error

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _options(self) -> MapOptions:
        given = {name: getattr(self, name) for name in MapOptions.model_fields}
        if isinstance(self.hierarchies, dict):
            given["hierarchies"] = {name: as_json(tree) for name, tree in self.hierarchies.items()}
        try:
            return MapOptions(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0] if first["loc"] else "shape"
            reason = first["msg"].removeprefix("Value error, ")
            raise MixatlasError(f"Cannot use this {name}: {reason}.") from error

    def _inputs(self, X: Any, y: Any, options: MapOptions) -> Inputs:
        needs_target = self.guided or options.categories == "cofc"
        if needs_target and y is None:
            raise TargetError(f"{'A guided map' if self.guided else 'COFC'} needs a target.")
        inputs = split_inputs(X, y, self.target_kind)
        if len(inputs.frame) < 2:
            raise MixatlasError("A map needs at least two rows, and this table has 1 sample.")
        weights = options.weights or {}
        for name in [*weights, *(options.hierarchies or ())]:
            if name not in inputs.frame:
                raise ColumnError(no_such_column(name, inputs.frame))
        kinds = {name: kind for name, kind in inputs.kinds.items() if weights.get(name) != 0}
        if not kinds:
            raise ColumnError("There is nothing to map: every column has weight 0.")
        # An expert who groups a column's values means them as categories, whatever their dtype.
        kinds |= {name: "categorical" for name in options.hierarchies or () if name in kinds}
        return Inputs(inputs.frame, kinds, inputs.target)

    def _check_fitted(self) -> None:
        if not hasattr(self, "columns_"):
            raise NotFittedError("This GMixSOM is not fitted yet; call fit first.")

    def _frame(self, X: Any) -> pd.DataFrame:
        self._check_fitted()
        frame = as_frame(X, self.feature_names_in_, type(self).__name__)
        for name in self.columns_:
            if name not in frame.columns:
                raise ColumnError(no_such_column(name, frame.columns))
        return frame

    def _place(self, inputs: Inputs, rows: np.ndarray, lattice: LatticeKind) -> np.ndarray:
        """Return the units of some rows of a newer table, by the columns that it still has."""
        self._check_fitted()
        if lattice != self._lattice.kind:
            raise MixatlasError(f"A {lattice} map cannot start from a {self._lattice.kind} one.")
        axes = self._space.axes
        kept = [a.name for a in axes if inputs.kinds.get(a.name) == a.coding.kind]
        if not kept:
            raise ColumnError("The earlier map has no column in common with this table.")
        frame = inputs.frame[kept].take(rows).reindex(columns=[axis.name for axis in axes])
        gone = [axis.name not in kept for axis in self._space.categorical]
        units = []
        for block in self._space.blocks(frame):
            block.codes[:, gone] = -1
            units.append(self._codebook.search(block).units)
        return np.concatenate(units)


def _unseen(axis: Axis, series: pd.Series) -> list[str]:
    distinct = series.drop_duplicates()
    values = distinct[axis.coding.encode(distinct) < 0].iloc[:_MOST_UNSEEN]
    return sorted({MISSING_LABEL if pd.isna(value) else label_of(value) for value in values})
