import io

import numpy as np
import pandas as pd
import pytest

from mixatlas import read_table


@pytest.fixture(scope="session")
def read():
    """Read lines of text as a file."""
    return lambda *lines, **options: read_table(io.BytesIO("\n".join(lines).encode()), **options)


@pytest.fixture(scope="session")
def purchases():
    rng, n = np.random.default_rng(0), 900
    frame = pd.DataFrame(
        {
            "customer_id": [f"{number:05}" for number in rng.integers(0, 120, n)],
            "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 365 * 24, n), "h"),
            "amount": rng.gamma(2, 20, n).round(2),
            "channel": rng.choice(["shop", "web", "phone"], n),
        }
    )
    frame.loc[::50, "amount"] = frame.loc[7::90, "channel"] = frame.loc[3::300, "customer_id"] = (
        None
    )
    return read_table(frame)
