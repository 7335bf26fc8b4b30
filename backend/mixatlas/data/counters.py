"""Recognise a column that only numbers the rows."""

import numpy as np

_MANY = 30  # Fewer measurements than this may all differ by luck, even in a narrow range.


def counts_rows(numbers: np.ndarray) -> bool:
    """Whether some numbers, in any order, look like row numbers. Missing ones are ignored.

    They are whole and never repeat, and they either leave no gap or, as after some rows were
    deleted, are many and fill over half of their range. Measurements that dense would repeat.

    Examples
    --------
    >>> counts_rows(np.array([3.0, 1.0, 2.0])), counts_rows(np.array([3.0, 1.0, 4.0]))
    (True, False)
    >>> counts_rows(np.delete(np.arange(100.0), [5, 6, 70]))
    True
    """
    ordered = np.sort(numbers[~np.isnan(numbers)])
    steps = np.diff(ordered)
    if len(ordered) < 3 or (ordered % 1).any() or not steps.all():
        return False
    return bool(steps.max() == 1 or (len(ordered) >= _MANY and steps.mean() < 2))
