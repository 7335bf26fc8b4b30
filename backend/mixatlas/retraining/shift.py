"""Whether two sets of rows differ by enough to matter, and by more than chance."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from mixatlas._core.wording import amount, percent
from mixatlas.data.coding import MISSING_LABEL, POOLED_LABEL, Coding, factorize, quantile_bins
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.retraining.report import Bin, Shift
from mixatlas.segments import Explorer
from mixatlas.segments.bins import finite_numbers

MIN_PSI = 0.1
FALSE_ALARMS = 0.01
"""The false-alarm rate allowed for all the tests of one report together."""

_LEAST_SHARE = 0.001
_FIRST_DRAWS = 200
_MAX_VALUES = 24


def measure_shift(
    name: str, before: np.ndarray, after: np.ndarray, labels: Sequence[str], n_tests: int
) -> Shift:
    """Compare two arrays of codes into ``labels``, in one of a report's ``n_tests``.

    A shift must be both large and significant: size alone would raise false alarms on few rows, and
    significance alone on very many. The test is a permutation test, so it is exact at any number of
    rows.
    """
    counts = np.array([np.bincount(codes, minlength=len(labels)) for codes in (before, after)])
    if not counts.any(axis=1).all():
        return too_few_rows(name)
    pooled, rng = counts.sum(axis=0), np.random.default_rng(0)

    def by_chance(draws: int) -> np.ndarray:
        dealt = rng.multivariate_hypergeometric(pooled, len(after), draws)
        return _psi(pooled - dealt, dealt)

    observed, first = _psi(*counts), by_chance(_FIRST_DRAWS)
    psi = max(0.0, observed - first.mean())
    shifted = (
        psi >= MIN_PSI
        and observed > first.max()  # A quick test first, which spares the long one below.
        and observed > by_chance(round(n_tests / FALSE_ALARMS)).max()
    )
    shares = counts / counts.sum(axis=1, keepdims=True)
    bins = [
        Bin(label=label, before=old, after=new)
        for label, old, new in zip(labels, *shares.round(4).tolist(), strict=True)
        if old or new
    ]
    most = max(bins, key=lambda each: abs(each.after - each.before))
    sentence = f"“{most.label}” went from {percent(most.before)} to {percent(most.after)} of rows."
    return Shift(name=name, psi=psi, shifted=bool(shifted), bins=bins, sentence=sentence)


def too_few_rows(name: str) -> Shift:
    return Shift(name=name, psi=0, shifted=False, bins=[], sentence="Too few rows to tell.")


def compared_kinds(current: Explorer) -> dict[str, Kind]:
    """Return the kinds of a map's table, where a target's classes are categories even as digits."""
    kinds, target = dict(current.sample.kinds), current.analysis.target
    if target and target.kind == "class":
        kinds[target.name] = "categorical"
    return kinds


def shared_bins(
    before: pd.Series, after: pd.Series, kind: Kind, n_bins: int = 10
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return both sides' codes and their labels, chosen without regard to a row's side."""
    if kind in MEASURED:
        numbers = np.concatenate([finite_numbers(side, kind) for side in (before, after)])
        codes, edges = quantile_bins(numbers, n_bins)
        scale = np.diff(edges).min() if len(edges) > 1 else None
        ends = [amount(edge, kind, scale) for edge in edges]
        labels = [f"over {low}, up to {high}" for low, high in pairwise(ends)]
        labels = [f"up to {ends[0]}", *labels, f"over {ends[-1]}"] if ends else ["known"]
    else:
        counts = value_counts(before) + value_counts(after)
        common = {value for value, _ in counts.most_common(_MAX_VALUES)}
        coding = Coding(
            name="",
            kind="categorical",
            values=tuple(value for value in counts if value in common),
            pooled=tuple(counts.keys() - common),
        )
        codes = np.concatenate([coding.encode(side) for side in (before, after)])
        labels = [*coding.values, POOLED_LABEL]
    codes = np.where(codes < 0, len(labels), codes)
    return codes[: len(before)], codes[len(before) :], [*labels, MISSING_LABEL]


def value_counts(series: pd.Series) -> Counter[str]:
    """Count the rows by their value's text, so that 1 and "1" are one value."""
    codes, labels = factorize(series)
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    return +Counter(dict(zip(labels, counts.tolist(), strict=True)))


def _psi(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return the population stability index of counts, with bins on the last axis."""
    sizes = [counts.sum(axis=-1, keepdims=True) for counts in (before, after)]
    # Without a floor, a rare bin that is empty on one side would outweigh all the others.
    floor = np.maximum(_LEAST_SHARE, 0.5 / np.minimum(*sizes))
    old, new = np.maximum(before / sizes[0], floor), np.maximum(after / sizes[1], floor)
    return ((new - old) * np.log(new / old)).sum(axis=-1)
