"""Recognise a column that only numbers the rows."""

import numpy as np

_MANY = 30  # Fewer measurements than this could all differ by chance, even in a narrow range.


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
    known = numbers[~np.isnan(numbers)]
    if not known.size or (known % 1).any():
        return False
    return are_row_numbers(len(known), len(np.unique(known)), np.ptp(known))


def are_row_numbers(n_rows: int, n_distinct: int, span: float) -> bool:
    """Apply the rule of :func:`counts_rows` to whole numbers that are known only by a summary.

    ``span`` is the greatest number less the least.
    """
    is_dense = span == n_rows - 1 or (n_rows >= _MANY and span < 2 * n_rows)
    return bool(n_distinct == n_rows > 2 and is_dense)
