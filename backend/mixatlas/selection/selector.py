"""The public estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.records import validated
from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.kinds import TargetKind
from mixatlas.data.subjects import with_subjects
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError
from mixatlas.options.selection import ExpertName, SelectionOptions, Selector, Voting
from mixatlas.selection.assess import assess
from mixatlas.selection.describe import describe
from mixatlas.selection.methods import select
from mixatlas.selection.report import Assessment
from mixatlas.tables import Table
from mixatlas.tables.accept import as_frame, as_given, split_inputs


class ConsensusSelector(TransformerMixin, BaseEstimator):
    """Choose a few columns by the vote of several selection methods, the experts.

    Columns may be numeric, categorical, ordered or dates, with missing values. A categorical
    column is chosen or dropped whole. Rows whose target is missing are ignored.

    Parameters
    ----------
    max_features, selector, voting, experts, pinned, excluded, groups
        See :class:`mixatlas.options.selection.SelectionOptions`.
    target_kind
        Whether ``y`` holds classes or numbers. Numbers are binned by quantiles.
    random_state
        One seed gives one answer, whatever the thread count or the order of the columns.

    Attributes
    ----------
    report_ : SelectionReport
        The chosen columns, the votes behind them, and warnings about suspect columns.
    usable_ : list of str
        The columns that it chose among: not excluded, constant, identifying or leaking.

    Examples
    --------
    >>> from mixatlas.examples import subscribers
    >>> selector = ConsensusSelector().fit(subscribers(), "left")
    >>> "support tickets" in selector.get_feature_names_out()
    True
    """

    def __init__(
        self,
        max_features: int = 20,
        *,
        selector: Selector = "consensus",
        voting: Voting = "stable",
        experts: Sequence[ExpertName] | None = None,
        pinned: Sequence[str] = (),
        excluded: Sequence[str] = (),
        groups: str | None = None,
        target_kind: TargetKind = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.max_features = max_features
        self.selector = selector
        self.voting = voting
        self.experts = experts
        self.pinned = pinned
        self.excluded = excluded
        self.groups = groups
        self.target_kind = target_kind
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Choose columns of a Table, frame or array for ``y``: values, or a column's name.

        With no ``y``, keep every usable column if they fit, and otherwise choose by structure.
        """
        options, inputs = self._options(), self._inputs(X, y)
        rng = np.random.default_rng(self.random_state)
        with threadpool_limits(1, "blas"):
            method, candidates, outcome = select(inputs, options, rng, span(progress, 0.1, 0.95))
            self.report_ = describe(method, candidates, outcome, rng)
        self.usable_ = candidates.sample.names.tolist()
        self.feature_names_in_ = inputs.frame.columns.to_numpy(object)
        self.n_features_in_ = len(self.feature_names_in_)
        progress(1)
        return self

    def assess(self, X: Any, y: Any, *, progress: Progress = silent) -> Assessment:
        """Measure accuracy on unseen rows, repeating the selection inside each fold.

        It takes five to ten times as long as :meth:`fit`, which it neither needs nor changes.
        """
        options, inputs = self._options(), self._inputs(X, y)
        with threadpool_limits(1, "blas"):
            return assess(inputs, options, np.random.default_rng(self.random_state), progress)

    def transform(self, X: Any) -> pd.DataFrame | np.ndarray:
        """Return the chosen columns, best first: an array for an array, and otherwise a frame."""
        names = list(self.get_feature_names_out())
        frame = as_frame(X, self.feature_names_in_, type(self).__name__)
        for name in names:
            if name not in frame:
                raise ColumnError(no_such_column(name, frame.columns))
        return frame[names] if isinstance(X, Table | pd.DataFrame) else frame[names].to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the chosen columns' names, best first, or their entries in ``input_features``."""
        check_is_fitted(self)
        positions = pd.Index(self.feature_names_in_).get_indexer(self.report_.columns)
        names = self.feature_names_in_ if input_features is None else input_features
        return np.asarray(names, object)[positions]

    def get_support(self) -> np.ndarray:
        """Return a mask of the chosen columns among those given to :meth:`fit`."""
        chosen = self.get_feature_names_out()
        return pd.Index(self.feature_names_in_).isin(chosen)

    def _inputs(self, X: Any, y: Any) -> Inputs:
        table, options = as_given(X), self._options()
        inputs = split_inputs(table, y, self.target_kind)
        has_subjects = isinstance(y, Target) and (y.subjects is not None or options.groups is None)
        if inputs.target is None or has_subjects:
            return inputs
        if options.groups is not None and options.groups not in table.kinds:
            raise ColumnError(no_such_column(options.groups, table.kinds))
        target = with_subjects(
            inputs.target,
            table.frame,
            table.kinds,
            [options.groups],
            options.pinned,
            options.excluded,
        )
        return replace(inputs, target=target)

    def _options(self) -> SelectionOptions:
        given = {name: getattr(self, name) for name in SelectionOptions.model_fields}
        return validated(SelectionOptions, given)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags
