"""GMixSOM: the estimator that composes the distance, the lattice and a trainer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state

from mixatlas._core.archive import File, State, opened, write_archive
from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.records import validated
from mixatlas._core.stats import draw_by_weight
from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.kinds import TargetKind
from mixatlas.data.row_weights import scaled_weights
from mixatlas.data.sample import draw_sample
from mixatlas.errors import ColumnError, MixatlasError, TargetError
from mixatlas.hierarchy.expert import as_json
from mixatlas.options.map import Categories, LatticeKind, Linkage, MapOptions, Scaling, Trainer
from mixatlas.som.fitted import FittedMap
from mixatlas.som.guide import Guide, weights_beside_guide
from mixatlas.som.learn_space import learn_space
from mixatlas.som.lens import Lens
from mixatlas.som.schedule import MOST_ROWS_PER_UNIT
from mixatlas.som.training import Epoch, Feed, retrain, train
from mixatlas.tables.accept import split_inputs

# The rows that all epochs but the last learn from. Only a very large map needs more.
_SAMPLE_ROWS = 100_000


class GMixSOM(FittedMap, TransformerMixin, BaseEstimator):
    """A growing self-organising map of numbers and categories.

    Numeric dtypes are numbers; category, string and bool are categories; ordered categories map
    as ranks and dates as days. A missing number is left out of its row's distance, and a missing
    category is a value of its own.

    Parameters
    ----------
    guided : bool
        Whether a model of ``y`` sets the distance, so that rows lie together if they have like
        predictions for like reasons. If nothing predicts ``y``, the map is an unguided one.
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
        radius: float | None = None,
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
        start_from: FittedMap | None = None,
        keep_weights: bool = False,
        lens: Lens | None = None,
        row_weights: np.ndarray | None = None,
    ) -> Self:
        """Train the map on a Table, a DataFrame or an array.

        ``y`` is an array or a column's name; only ``guided`` and COFC learn from it. With
        ``start_from``, the new map keeps that map's units and their places, and with
        ``keep_weights`` its column weights and its lens too. It adds units if the table
        has outgrown that map and neither was given a size. A ``lens`` adds dimensions, which it
        computes from ``X``. With ``row_weights``, one for each row, the map trains on rows drawn in
        proportion to them, and the guide's model is weighted.
        """
        options = self._options()
        # A Model holds only a FittedMap, which cannot be trained from.
        if start_from is not None and not isinstance(start_from, GMixSOM):
            start_from = GMixSOM.from_state(start_from.to_state())
        if start_from is not None:
            start_from._check_fitted()
        inputs = self._inputs(X, y, options)
        n_rows = len(inputs.frame)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        most_units = int(np.prod(options.shape or options.max_units or 0))
        n_sampled = min(n_rows, max(_SAMPLE_ROWS, MOST_ROWS_PER_UNIT * most_units))
        if row_weights is not None:
            row_weights = scaled_weights(row_weights, n_rows)
        if row_weights is None:
            sampled = rng.choice(n_rows, n_sampled, replace=False)
        else:
            target = inputs.target and replace(inputs.target, weights=row_weights)
            inputs = replace(inputs, target=target)
            sampled = draw_by_weight(row_weights, n_sampled, rng)
        sample = draw_sample(inputs, sampled)
        kept: dict[str, float] = {}
        if start_from is not None and keep_weights and start_from._can_keep_lens(inputs):
            kept = {axis.name: axis.weight for axis in start_from.space_.axes}
            lens = lens or start_from.space_.lens
        elif self.guided and not lens:
            varying = {c.name: inputs.kinds[c.name] for c in sample.columns if c.varies}
            learning, guiding = replace(inputs, kinds=varying), span(progress, 0, 0.4)
            if varying and (lens := Guide.learn(learning, options.weights or {}, rng, guiding)):
                kept = weights_beside_guide(list(varying), options)
        space, notes = learn_space(sample, options, kept, span(progress, 0.4, 0.5))
        values = {column.name: column.values for column in sample.columns}
        space = replace(space, lens=lens)
        frame = space.completed(inputs.frame)
        projected = lens.project(frame[lens.columns].take(sampled)) if lens else None
        rows = space.rows([values[axis.name] for axis in space.axes], projected)
        # The last epoch usually sees every row, but here only the sample. Computing a lens for a
        # whole long table would outlast training, and only the sample reflects the rows' weights.
        ends_on_sample = lens or row_weights is not None
        feed = Feed(rows, n_sampled if ends_on_sample else n_rows, lambda: space.blocks(frame))

        training = span(progress, 0.5, 1)
        if start_from is None:
            trained = train(space, feed, options, rng, training)
        else:
            units = start_from._place(inputs, sampled, options.lattice)
            may_grow = not any(
                m.shape or m.max_units or m.spread_factor for m in (self, start_from)
            )
            trained = retrain(space, feed, options, start_from.lattice_, units, training, may_grow)

        self.space_ = space
        self.lattice_, self.codebook_, self.history_ = trained
        on_map = {axis.name for axis in space.axes}
        self.columns_ = [name for name in inputs.kinds if name in on_map]
        self.notes_ = notes + ([inputs.target.note] if inputs.target and inputs.target.note else [])
        self.feature_names_in_ = np.array(inputs.frame.columns, object)
        progress(1)
        return self

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Train the map, and return each row's nearest unit."""
        return self.fit(X, y, **fit_params).predict(X)

    def transform(self, X: Any) -> np.ndarray:
        """Return rows x units of distances, as ``float32``."""
        frame = self._frame(X)
        out = np.zeros((len(frame), self.n_units_), np.float32)
        for block, rows in self._blocks(frame):
            self.codebook_.add_squared_distances(self.space_.placeable(rows), out[block])
        return np.sqrt(out, out=out)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of :meth:`transform`: "unit0", "unit1" and so on."""
        self._check_fitted()
        return np.array([f"unit{unit}" for unit in range(self.n_units_)], object)

    def _training_state(self) -> State:
        seed = self.random_state if isinstance(self.random_state, int | np.integer) else None
        extra = {"guided": self.guided, "target_kind": self.target_kind, "random_state": seed}
        return {
            "parameters": self._options().model_dump(mode="json") | extra,
            "history": [epoch.model_dump() for epoch in self.history_],
            "notes": self.notes_,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild what :meth:`to_state` returned."""
        som = super().from_state(state)
        som.set_params(**state["parameters"])
        som.shape = som._options().shape
        som.history_ = [Epoch(**epoch) for epoch in state["history"]]
        som.notes_ = state["notes"]
        return som

    def save(self, file: File) -> None:
        """Write the map to a path or an open file, as a zip of JSON and arrays."""
        write_archive(file, "som", self.to_state())

    @classmethod
    def load(cls, file: File) -> Self:
        """Read a map that :meth:`save` wrote."""
        with opened(file, "som") as state:
            return cls.from_state(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _options(self) -> MapOptions:
        given = {name: getattr(self, name) for name in MapOptions.model_fields}
        if isinstance(self.hierarchies, dict):
            given["hierarchies"] = {name: as_json(tree) for name, tree in self.hierarchies.items()}
        return validated(MapOptions, given)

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

    def _can_keep_lens(self, inputs: Inputs) -> bool:
        """Whether a newer table still has every column that this map's guide needs.

        Groups need none: they take an absent column as unknown.
        """
        return not self.guide_ or set(self.guide_.columns) <= set(inputs.kinds)

    def _place(self, inputs: Inputs, rows: np.ndarray, lattice: LatticeKind) -> np.ndarray:
        """Return the units of some rows of a newer table, by the columns that it still has."""
        if lattice != self.lattice_.kind:
            raise MixatlasError(f"A {lattice} map cannot start from a {self.lattice_.kind} one.")
        axes = self.space_.axes
        kept = [a.name for a in axes if inputs.kinds.get(a.name) == a.coding.kind]
        if not kept:
            raise ColumnError("The earlier map has no column in common with this table.")
        lensed = [name for name in self.space_.columns[len(axes) :] if name in inputs.frame]
        frame = inputs.frame[kept + lensed].take(rows).reindex(columns=self.space_.columns)
        gone = [axis.name not in kept for axis in self.space_.categorical]
        units = []
        for block in self.space_.blocks(frame):
            block.codes[:, gone] = -1
            units.append(self.codebook_.search(block).units)
        return np.concatenate(units)
