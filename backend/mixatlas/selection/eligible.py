"""From a table and options to the columns that may be chosen, on a sample of the rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixatlas._core.stats import draw_evenly
from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError, MixatlasError, TargetError
from mixatlas.options.selection import SelectionOptions
from mixatlas.selection.expert_sample import ExpertSample, encode
from mixatlas.selection.report import ColumnWarning
from mixatlas.selection.screening import canonical_order, evidence_of
from mixatlas.selection.suspects import identifiers, leaks

MAX_ROWS = 8_000  # Plenty to rank single columns. A wide table gets fewer, to bound the memory.
_MAX_CELLS = 20_000_000
_MIN_ROWS = 4  # Two for each of two classes.


@dataclass(frozen=True)
class Candidates:
    """Usable columns: the pinned ones first, then by falling evidence."""

    sample: ExpertSample
    evidence: np.ndarray
    n_pinned: int
    warnings: list[ColumnWarning]


def find_candidates(
    inputs: Inputs, options: SelectionOptions, rng: np.random.Generator
) -> Candidates:
    """Sample the rows, and leave out excluded, constant, identifying and leaking columns."""
    frame, kinds = inputs.frame, eligible_kinds(inputs, options)
    classes = inputs.target.codes if inputs.target else np.zeros(len(frame), np.int16)
    groups = inputs.target.subject_codes if inputs.target else np.arange(len(frame))
    rows = np.flatnonzero(classes >= 0)
    if inputs.target:
        _check_learnable(classes[rows])
    rows = rows[draw_evenly(classes[rows], _rows_to_sample(len(kinds)), rng)]
    sample = encode(frame, kinds, rows, classes, groups, rng)

    warnings = identifiers(frame, kinds, sample, options.pinned)
    varies = (sample.bins != sample.bins[:, :1]).any(axis=1)
    if not inputs.target and len(rows) < len(frame):  # A rare value may have escaped the sample.
        varies[~varies] = [frame[name].nunique(dropna=False) > 1 for name in sample.names[~varies]]
    pinned = _named(sample, options.pinned)
    usable = (varies | pinned) & ~_set_aside(sample, warnings)
    if not usable.any():
        raise ColumnError("There is no usable column: each is constant or identifies rows.")

    evidence = evidence_of(sample)
    order = canonical_order(sample, evidence, pinned)
    order = order[usable[order]]
    sample, evidence = sample.take_columns(order), evidence[order]
    warnings += leaks(inputs, sample, evidence, options.pinned, rng)
    honest = np.flatnonzero(~_set_aside(sample, warnings))
    return Candidates(sample.take_columns(honest), evidence[honest], int(pinned.sum()), warnings)


def _rows_to_sample(n_columns: int) -> int:
    return int(np.clip(_MAX_CELLS // n_columns, 1_000, MAX_ROWS))


def eligible_kinds(inputs: Inputs, options: SelectionOptions) -> dict[str, Kind]:
    """Return the kinds of the columns that the options allow, or say what is wrong with them."""
    keys = options.groups, inputs.target.key if inputs.target else None
    barred = {*options.excluded, *(key for key in keys if key is not None)}
    for name in [*options.pinned, *sorted(barred)]:
        if name not in inputs.frame:
            raise ColumnError(no_such_column(name, inputs.frame.columns))
    kinds = {name: kind for name, kind in inputs.kinds.items() if name not in barred}
    for name in options.pinned:
        if name not in kinds:
            cause = "the target, an identifier or free text"
            cause = "excluded, or groups the rows" if name in barred else cause
            raise ColumnError(f"Column {name!r} cannot be pinned: it is {cause}.")
    if len(set(options.pinned)) > options.max_features:
        raise MixatlasError(
            f"{len(set(options.pinned))} columns are pinned, "
            f"but max_features is {options.max_features}."
        )
    if not kinds:
        raise ColumnError("There is no usable column left after the exclusions.")
    return kinds


def _check_learnable(classes: np.ndarray) -> None:
    if len(classes) < _MIN_ROWS or classes.min() == classes.max():
        raise TargetError(
            f"Choosing columns needs at least {_MIN_ROWS} rows with a target, in two classes."
        )


def _set_aside(sample: ExpertSample, warnings: list[ColumnWarning]) -> np.ndarray:
    return _named(sample, [warning.column for warning in warnings if warning.set_aside])


def _named(sample: ExpertSample, names: list[str]) -> np.ndarray:
    return pd.Index(sample.names, object).isin(names)
