"""Whether a column of numbers has several peaks."""

import numpy as np

FEW_VALUES = 10
"""A column with this few distinct values, such as a rating, is not tested for peaks."""

_BINS = 20
_MOST_PEAKS = 4


def peakedness(numbers: np.ndarray) -> np.ndarray:
    """Return for each column how much tighter it can be cut than a flat distribution can.

    Cutting a flat distribution into k intervals leaves 1 / k² of its variance, and a single peak
    leaves more, so it takes several peaks to leave less. Cuts are tried at 20 quantiles.

    Parameters
    ----------
    numbers
        Rows x columns, with NaN for missing.

    Returns
    -------
    From 0, where chance could explain the figure, to 1 for peaks with nothing between them.

    Examples
    --------
    >>> flat = np.linspace(0, 1, 400)
    >>> peakedness(np.column_stack([flat, flat + 9 * (flat > 0.5)])).round(1).tolist()
    [0.0, 1.0]
    """
    ordered = np.sort(numbers, axis=0).astype(float)
    n_known = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0), 1)
    ordered -= np.nansum(ordered, axis=0) / n_known
    ends = np.arange(_BINS + 1)[:, None] * n_known // _BINS
    running = np.vstack([np.zeros(numbers.shape[1]), np.nancumsum(ordered, axis=0)])
    sums = np.take_along_axis(running, ends, axis=0)
    sizes = ends - ends[:, None]
    # For each pair of quantiles and each column: the sum of squares that is explained by replacing
    # the numbers between them with their mean.
    between = np.where(sizes > 0, np.square(sums - sums[:, None]) / np.maximum(sizes, 1), -np.inf)
    whole = np.nansum(np.square(ordered), axis=0) + 1e-12

    best, tighter = between[0], np.zeros(numbers.shape[1])
    for count in range(2, _MOST_PEAKS + 1):
        best = (best[:, None] + between).max(axis=0)
        tighter = np.maximum(tighter, 1 - count**2 * (1 - best[-1] / whole))
    is_continuous = np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0) >= FEW_VALUES
    return tighter.clip(0, 1) * (is_continuous & (tighter > 4 / np.sqrt(n_known)))
