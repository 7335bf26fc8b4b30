"""The link between a map and its target: whether new rows still have it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from mixatlas._core.wording import percent
from mixatlas.data.target import Target
from mixatlas.retraining.remeasuring import Placed
from mixatlas.retraining.report import LinkShift
from mixatlas.retraining.shift import FALSE_ALARMS, compared_kinds, measure_shift, shared_bins
from mixatlas.segments import Explorer
from mixatlas.segments.outcomes import Outcomes
from mixatlas.som import GMixSOM

_FADED = 0.5  # The link has faded once it falls to this share of its earlier strength.
_MIN_ROWS = 30


class _Terms(NamedTuple):
    """Each row's terms in a regression of its class on its unit's class shares, both centred."""

    products: np.ndarray
    squares: np.ndarray

    @property
    def slope(self) -> float:
        """About 1 where the shares hold, and 0 where they say nothing."""
        return self.products.sum() / self.squares.sum()


def link_shift(current: Explorer, earlier: Placed, later: Placed, n_tests: int) -> LinkShift:
    """Compare the target's place on the current map, in two of a report's ``n_tests``.

    The table of segments by classes shows any large change. A weak link can vanish without one,
    so it is also tested whether the units still predict the class.
    """
    name, segmentation = current.analysis.options.target, current.segmentation
    assert name is not None
    old, new = (side.table.frame[name].take(side.rows) for side in (earlier, later))
    before, after, classes = shared_bins(old, new, compared_kinds(current)[name], n_bins=3)
    # Compare with held-out rows only: those whose target shaped the map fit it better than new rows
    # can.
    held_out = current.analysis.unbiased[earlier.rows]
    known = new.notna().to_numpy()
    sides = (earlier.units[held_out], before[held_out]), (later.units[known], after[known])

    cells = [segmentation.positions()[units] * len(classes) + codes for units, codes in sides]
    labels = [f"{segment.name}: {value}" for segment in segmentation.segments for value in classes]
    shift = measure_shift("The target within segments", cells[0], cells[1], labels, n_tests)

    training = ~held_out & old.notna().to_numpy()
    if min(training.sum(), held_out.sum(), known.sum()) < _MIN_ROWS:
        return LinkShift(**dict(shift))
    shares = _shares(current.som, Target(name, "class", before, classes), training, earlier.units)
    was, now = (_terms(shares, units, codes) for units, codes in sides)
    if not _has_faded(was, now, z=-ndtri(FALSE_ALARMS / n_tests)):
        return LinkShift(**dict(shift))
    left = percent(max(now.slope / was.slope, 0))
    sentence = f"In the new rows, the map’s link with “{name}” has {left} of its earlier strength."
    return LinkShift(**dict(shift, shifted=True, sentence=sentence), faded=True)


def _has_faded(was: _Terms, now: _Terms, z: float) -> bool:
    weights = np.array([was.squares.sum(), now.squares.sum()])
    if weights.min() < 1e-9 or was.slope <= 0 or now.slope > _FADED * was.slope:
        return False
    both = _Terms(*map(np.concatenate, zip(was, now, strict=True)))
    variance = np.square(both.products - both.slope * both.squares).sum() / weights.sum()
    return was.slope - now.slope > z * np.sqrt(variance * (1 / weights).sum())


def _shares(som: GMixSOM, target: Target, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    return Outcomes.of(target, rows, units, som.n_units_, 1).unit_shares(som.neighbours_)


def _terms(shares: np.ndarray, units: np.ndarray, codes: np.ndarray) -> _Terms:
    centred = shares - np.bincount(units, minlength=len(shares)) @ shares / len(units)
    overall = np.bincount(codes, minlength=shares.shape[1]) / len(codes)
    products = centred[units, codes] - (centred @ overall)[units]
    return _Terms(products, np.square(centred).sum(axis=1)[units])
