import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, analyze

SIZES = ["XS", "S", "M", "L", "XL"]


def mixed_rows(n_rows, seed):
    """Every kind of column, each with gaps, and a class that depends on them all."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, n_rows))
    fruit, size = rng.integers(6, size=n_rows), rng.integers(5, size=n_rows)
    hours = rng.integers(2000, size=n_rows)
    score = 2 * (y > 0.8 * x + 0.3) + 2 * (fruit % 2) + (size > 2) + (hours > 700)
    frame = pd.DataFrame(
        {
            "x": 1000 * x,
            "y": y,
            "fruit": np.array(["fig", "kale", "lime", "leek", "plum", "pea"])[fruit],
            "shelf": np.where(fruit % 2, "cold", "warm"),
            "size": pd.Categorical.from_codes(size, SIZES, ordered=True),
            "sold": pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h"),
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    return frame.assign(grade=np.array(list("aabbbcc"))[score])


@pytest.fixture(scope="session")
def explore():
    def run(frame, target="grade", **options):
        options = {
            "columns": [name for name in frame if name != target],
            "shape": (5, 5),
            **options,
        }
        return Explorer(analyze(frame, target=target, **options), frame)

    return run


@pytest.fixture(scope="session")
def mixed():
    return mixed_rows(2000, 0)


@pytest.fixture(scope="session")
def new_rows():
    """Rows that were not trained on, some with categories that never were."""
    frame = mixed_rows(400, 1).astype({"size": object})
    frame.loc[:30, "fruit"], frame.loc[20:50, "size"] = "yam", "XXL"
    return frame


@pytest.fixture(scope="session")
def explorer(explore, mixed):
    return explore(mixed)
