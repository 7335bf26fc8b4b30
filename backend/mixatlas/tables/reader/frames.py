"""Make a frame of typed columns."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd


def join_columns(columns: dict[str, Any]) -> pd.DataFrame:
    """Join columns. A wide frame is slow to build and to use, unless like ones share an array."""
    if len(columns) <= 100:
        return pd.DataFrame(columns, copy=False)
    alike, others = defaultdict(list), {}
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            alike[values.dtype].append(name)
        else:
            others[name] = values
    parts = [
        pd.DataFrame(np.array([columns[name] for name in names]).T, columns=names, copy=False)
        for names in alike.values()
    ]
    return pd.concat([*parts, pd.DataFrame(others, copy=False)], axis="columns")[list(columns)]
