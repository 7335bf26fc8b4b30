"""How good a map is."""

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.stats import cross_counts, total_entropy
from mixatlas.errors import TargetError

# Smoothing. Without it, one test row of a class that its unit lacks has an infinite loss.
PSEUDO_ROWS = 2


class Quality(Record):
    """How closely a map fits some rows. Errors compare only between maps of one distance.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> frame = examples.drink()[:200]
    >>> som = GMixSOM(shape=(3, 4)).fit(frame)
    >>> finer = GMixSOM(shape=(6, 8)).fit(frame)
    >>> finer.quality(frame).mse < som.quality(frame).mse
    True
    """

    mse: float
    """The mean squared distance from a row to its unit, divided by the number of attributes."""
    quantization_error: float
    """The mean distance from a row to its unit."""
    entropy: float | None
    """The row-weighted mean of the units' class entropies, in bits. None without a target."""
    topographic_error: float
    """The share of rows whose two nearest units are not neighbours."""


def entropy(counts: np.ndarray) -> float | None:
    """Return the row-weighted mean of the units' class entropies, in bits."""
    return float(total_entropy(counts).sum() / counts.sum() / np.log(2)) if counts.any() else None


def held_out_information(
    train_units: np.ndarray,
    train_codes: np.ndarray,
    test_units: np.ndarray,
    test_codes: np.ndarray,
    n_classes: int,
) -> float:
    """Return the fraction by which knowing a new row's unit cuts the log loss of its class.

    Each unit predicts the class shares of its training rows, plus two pseudo-rows of the overall
    shares. 1 is perfect, and 0 or less is no better than the overall shares. Rows whose code is
    -1 are left out, and so are test rows of a class that no training row has.

    Examples
    --------
    Each of two units holds eight rows of one class, so it gives that class a share of 0.9:

    >>> units = classes = np.arange(16) % 2
    >>> round(held_out_information(units, classes, units, classes, 2), 2)
    0.85
    """
    base, losses = unit_losses(train_units, train_codes, test_units, test_codes, n_classes)
    if np.isnan(base).all():
        raise TargetError("Held-out information needs two classes to learn, and rows to test.")
    return float(1 - np.nansum(losses) / np.nansum(base))


def unit_losses(
    train_units: np.ndarray,
    train_codes: np.ndarray,
    test_units: np.ndarray,
    test_codes: np.ndarray,
    n_classes: int,
    train_weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each test row's log loss under the overall class shares, and under its unit's.

    Both are NaN for the rows that :func:`held_out_information` leaves out.
    """
    test_units, test_codes = np.asarray(test_units), np.asarray(test_codes)
    n_units = 1 + int(max(np.max(train_units, initial=0), np.max(test_units, initial=0)))
    train = cross_counts(train_units, np.asarray(train_codes), n_units, n_classes, train_weights)
    overall = train.sum(axis=0) / max(train.sum(), 1)
    shares = (train + PSEUDO_ROWS * overall) / (train.sum(axis=1, keepdims=True) + PSEUDO_ROWS)
    judged = (test_codes >= 0) & (overall[test_codes] > 0) & (overall[test_codes] < 1)
    guessed = np.where(judged, [overall[test_codes], shares[test_units, test_codes]], np.nan)
    return -np.log(guessed[0]), -np.log(guessed[1])
