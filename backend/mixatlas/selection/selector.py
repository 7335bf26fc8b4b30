"""The public estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mixatlas._core.linear import one_blas_thread
from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.records import validated
from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.kinds import TargetKind
from mixatlas.data.subjects import with_subjects
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError
from mixatlas.options.selection import ExpertName, SelectionOptions, Selector, Voting
from mixatlas.selection.assess import FoldChoices, assess, choose_in_folds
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
    random_state : int, RandomState or None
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
        random_state: Any = 0,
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
        rng = self._rng()
        with one_blas_thread():
            method, candidates, outcome = select(inputs, options, rng, span(progress, 0.1, 0.95))
            self.report_ = describe(method, candidates, outcome, rng)
        self.usable_ = candidates.sample.names.tolist()
        self.feature_names_in_ = inputs.frame.columns.to_numpy(object)
        self.n_features_in_ = len(self.feature_names_in_)
        progress(1)
        return self

    def assess(
        self, X: Any, y: Any, *, progress: Progress = silent, choices: FoldChoices | None = None
    ) -> Assessment:
        """Measure accuracy on unseen rows, repeating the selection inside each fold.

        Columns always look good on the rows that chose them, so this is the figure to trust. It
        takes five to ten times as long as :meth:`fit`, which it neither needs nor changes. Nearly
        all that time is saved by giving the ``choices`` that :meth:`choose_in_folds` returned.

        Examples
        --------
        >>> from mixatlas.examples import subscribers
        >>> ConsensusSelector().assess(subscribers().head(600), "left").found_signal
        True
        """
        options, inputs, rng = self._options(), self._inputs(X, y), self._rng()
        with one_blas_thread():
            choices = choices or choose_in_folds(inputs, options, None, rng, span(progress, 0, 0.9))
            assessment = assess(inputs, options, choices, rng)
        progress(1)
        return assessment

    def choose_in_folds(
        self, X: Any, y: Any, folds: np.ndarray, *, progress: Progress = silent
    ) -> FoldChoices:
        """Choose columns once for each fold, without that fold's target.

        ``folds`` has each row's fold, counted from 0, and -1 for a row without a target.
        """
        options, inputs = self._options(), self._inputs(X, y)
        with one_blas_thread():
            return choose_in_folds(inputs, options, folds, self._rng(), progress)

    def transform(self, X: Any) -> pd.DataFrame | np.ndarray:
        """Return the chosen columns: an array for an array, and otherwise a frame.

        They keep the order that they had in :meth:`fit`. ``report_.columns`` has the best first.
        """
        names = list(self.get_feature_names_out())
        frame = as_frame(X, self.feature_names_in_, type(self).__name__)
        for name in names:
            if name not in frame:
                raise ColumnError(no_such_column(name, frame.columns))
        return frame[names] if isinstance(X, Table | pd.DataFrame) else frame[names].to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns that :meth:`transform` returns.

        ``input_features`` may give other names for all the columns that :meth:`fit` saw.
        """
        support = self.get_support()
        names = self.feature_names_in_ if input_features is None else input_features
        return np.asarray(names, object)[support]

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Return a mask of the chosen columns among those given to :meth:`fit`, or their positions.

        Examples
        --------
        >>> y = np.arange(100) % 2
        >>> X = np.column_stack([np.ones(100), y + np.linspace(0, 1.5, 100)])
        >>> ConsensusSelector().fit(X, y).get_support(indices=True).tolist()
        [1]
        """
        check_is_fitted(self)
        mask = pd.Index(self.feature_names_in_).isin(self.report_.columns)
        return np.flatnonzero(mask) if indices else mask

    def _rng(self) -> np.random.Generator:
        seed = self.random_state
        # A RandomState cannot spawn generators, so it only supplies a seed.
        is_legacy = isinstance(seed, np.random.RandomState)
        return np.random.default_rng(seed.randint(2**31) if is_legacy else seed)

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
