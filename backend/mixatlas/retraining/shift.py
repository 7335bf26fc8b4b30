"""Whether two sets of rows differ by enough to matter, and by more than chance."""

from collections.abc import Sequence

import numpy as np

from mixatlas.retraining.report import Bin, Shift
from mixatlas.wording import percent

MIN_PSI = 0.1
FALSE_ALARMS = 0.01
"""The most that chance alone may raise, over all the tests of one report."""

_LEAST_SHARE = 0.001
_FIRST_DRAWS = 200


def measure_shift(
    name: str, before: np.ndarray, after: np.ndarray, labels: Sequence[str], n_tests: int
) -> Shift:
    """Compare two arrays of codes into ``labels``, in one of a report's ``n_tests``.

    Size alone would raise false alarms on few rows, and a test alone would on very many. The test
    deals the pooled rows out again at random, so it is exact at any number of rows.
    """
    counts = np.array([np.bincount(codes, minlength=len(labels)) for codes in (before, after)])
    if not counts.any(axis=1).all():
        return Shift(name=name, psi=0, shifted=False, bins=[], sentence="Too few rows to tell.")
    pooled, rng = counts.sum(axis=0), np.random.default_rng(0)

    def by_chance(draws: int) -> np.ndarray:
        dealt = rng.multivariate_hypergeometric(pooled, len(after), draws)
        return _psi(pooled - dealt, dealt)

    observed = _psi(*counts)
    psi = max(0.0, observed - by_chance(_FIRST_DRAWS).mean())
    shifted = psi >= MIN_PSI and observed > by_chance(round(n_tests / FALSE_ALARMS)).max()
    shares = counts / counts.sum(axis=1, keepdims=True)
    bins = [
        Bin(label=label, before=old, after=new)
        for label, old, new in zip(labels, *shares.round(4).tolist(), strict=True)
        if old or new
    ]
    most = max(bins, key=lambda each: abs(each.after - each.before))
    sentence = f"“{most.label}” went from {percent(most.before)} to {percent(most.after)} of rows."
    return Shift(name=name, psi=psi, shifted=bool(shifted), bins=bins, sentence=sentence)


def _psi(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    sizes = [counts.sum(axis=-1, keepdims=True) for counts in (before, after)]
    # Without a floor, a rare bin that is empty on one side would outweigh all the others.
    floor = np.maximum(_LEAST_SHARE, 0.5 / np.minimum(*sizes))
    old, new = np.maximum(before / sizes[0], floor), np.maximum(after / sizes[1], floor)
    return ((new - old) * np.log(new / old)).sum(axis=-1)
