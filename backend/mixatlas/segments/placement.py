"""Where each row of a table lies on the map."""

from typing import NamedTuple

import numpy as np


class Placed(NamedTuple):
    """Some rows' results."""

    units: np.ndarray
    misfits: np.ndarray
    held_out: np.ndarray
    """A mask of the rows from which the claims about the target come."""
