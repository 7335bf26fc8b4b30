"""Choose the rows whose target is hidden from all fitting."""

import numpy as np
import pandas as pd

from mixatlas.target import Target

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def held_out_rows(
    target: Target, share: float, random_state: int, groups: pd.Series | None = None
) -> np.ndarray:
    """Return a mask of ``share`` of each class, or of the groups where rows come in groups.

    Rows are taken along a golden-ratio sequence rather than shuffled. That spreads them evenly
    through a sorted file, and appending rows never moves an earlier row to the other side, so a
    retrained map cannot be judged on rows that shaped its predecessor. The first row of each
    class is always left for fitting.
    """
    offset: float | np.ndarray = np.random.default_rng(random_state).random()
    if groups is None:
        classes, _ = pd.factorize(target.codes)
        ranks = pd.Series(classes).groupby(classes).cumcount().to_numpy()
        offset = (offset + classes * _GOLDEN_RATIO) % 1  # Small classes must not all round alike.
    else:
        ranks, _ = pd.factorize(groups, use_na_sentinel=False)
    start = share + (1 - share) * offset
    return target.known & ((start + ranks * _GOLDEN_RATIO) % 1 < share)
