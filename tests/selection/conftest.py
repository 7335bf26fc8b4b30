import numpy as np
import pandas as pd
import pytest

from mixatlas.selection.expert_sample import encode
from mixatlas.tables.accept import as_table


@pytest.fixture(scope="session")
def planted():
    """Make a table whose class shifts `strong`, `weak` and `kind`, among columns of noise."""

    def make(n_rows=400, n_noise=8, seed=0, share=0.5):
        rng = np.random.default_rng(seed)
        y = (rng.random(n_rows) < share).astype(int)
        # The telling values are neither the lowest nor the highest in any order.
        typical = np.where(y, rng.choice(["b", "d"], n_rows), rng.choice(["a", "c", "e"], n_rows))
        columns = {
            "strong": np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(2 * y)),
            "weak": rng.normal(y),
            "kind": np.where(
                rng.random(n_rows) < 0.6, typical, rng.choice([*"abcde", None], n_rows)
            ),
            "colour": rng.choice(["red", "green", "blue"], n_rows),
            **{f"noise{index}": rng.normal(size=n_rows) for index in range(n_noise)},
        }
        return pd.DataFrame({**columns, "y": y})

    return make


@pytest.fixture(scope="session")
def sample_of():
    def make(frame, y):
        rows = np.arange(len(frame))
        kinds = as_table(frame).kinds
        return encode(frame, kinds, rows, np.asarray(y), rows, np.random.default_rng(0))

    return make
