import numpy as np
import pandas as pd
import pytest

from mixatlas import GMixSOM


@pytest.fixture(scope="module")
def frame():
    """Three groups, told apart by a number and a category; with noise and missing cells."""
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=900)
    frame = pd.DataFrame(
        {
            "signal": 6 * group + rng.normal(size=900),
            "noise": rng.normal(size=900),
            "kind": np.array(list("abcdef"))[2 * group + rng.integers(2, size=900)],
            "colour": rng.choice(["red", "green", "blue"], 900),
        }
    )
    frame.loc[::11, "noise"] = np.nan
    frame.loc[::13, "colour"] = None
    return frame.assign(group=group)


@pytest.fixture(scope="module")
def som(frame):
    return GMixSOM().fit(frame, "group")
