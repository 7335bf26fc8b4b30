"""Row weights: how much each row counts, as in a survey that sampled some people more often."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixatlas._core.stats import effective_size
from mixatlas._core.wording import count
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError

# Names are compared in lower case, without separators or a trailing number.
_WEIGHT = "(weights?|wgts?|wghts?|wts?)"
_PLAIN_NAME = re.compile(
    r"(final|base|person|household)?(survey|svy|sampling|design|respondent|raking|raked|rim"
    rf"|poststrat(ification|ified)?|nonresponse|calibrated|population){_WEIGHT}(final)?"
    # As the large public surveys spell it: ESS, GSS, IPUMS, ACS, BRFSS and NHANES.
    r"|[dp]weight|anweight|pspwght|wtss(all|nr|ps)?|perwt|hhwt|wtfinl|asecwt|p?wgtp|llcpwt"
    r"|wt(int|mec)\dyr"
)
_POSSIBLE_NAME = re.compile(
    rf"(sample|case|row|final|person|household|hh|analysis)?{_WEIGHT}(final)?|weighting(factor)?"
)
_NEAR_ONE = 0.02


def read_weights(frame: pd.DataFrame, name: str | None) -> np.ndarray | None:
    """Return a column as :func:`scaled_weights` does, or None if no column is named.

    Examples
    --------
    >>> read_weights(pd.DataFrame({"w": [100, 200, None]}), "w").tolist()
    [1.0, 2.0, 0.0]
    """
    if name is None:
        return None
    return scaled_weights(given_weights(frame[name]), len(frame), f"The weights in {name!r}")


def given_weights(series: pd.Series) -> np.ndarray:
    """Return a column's weights as they are written, with 0 for a missing one."""
    values = series.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isnan(values), 0, values)


def scaled_weights(
    values: ArrayLike, n_rows: int, subject: str = "The row weights"
) -> np.ndarray | None:
    """Return each row's weight, scaled to a mean of 1; None if every row counts the same.

    A missing weight is 0. ``subject`` begins the message about any that cannot be used.
    """
    weights = np.asarray(values, np.float64)
    if weights.shape != (n_rows,):
        raise ColumnError(f"{subject} must be one number for each of the {n_rows:,} rows.")
    weights = np.where(np.isnan(weights), 0, weights)
    if not check_weights([weights], subject):
        return None
    weights /= weights.max()  # The sum of vast weights would overflow.
    return weights / weights.mean()


def check_weights(batches: Iterable[np.ndarray], subject: str) -> bool:
    """Refuse a column of weights that cannot be used, and return whether they vary."""
    n_rows = n_positive = n_wrong = 0
    least, most, first_wrong = np.inf, -np.inf, ""
    for weights in batches:
        wrong = np.flatnonzero((weights < 0) | np.isinf(weights))
        if wrong.size and not n_wrong:
            first_wrong = f"row {n_rows + wrong[0] + 1:,} with {weights[wrong[0]]:g}"
        n_rows, n_wrong = n_rows + len(weights), n_wrong + len(wrong)
        n_positive += int(np.count_nonzero(weights))
        least, most = weights.min(initial=least), weights.max(initial=most)
    if n_wrong:
        raise ColumnError(
            f"{subject} must be 0 or more, and finite. That fails in {count(n_wrong, 'row')}, "
            f"first in {first_wrong}. If that is a code for no weight, mark it as missing."
        )
    if n_positive < 2:
        raise ColumnError(f"{subject} must be above 0 in at least two rows.")
    return least < most


def weights_note(name: str, weights: np.ndarray | None, is_sample: bool = False) -> str:
    """Say what the weights of a column do to the figures."""
    if weights is None:
        return f"The weights in {name!r} are all equal, so they change nothing."
    row = "sampled row" if is_sample else "row"
    note = (
        f"Rows are weighted by {name!r}, so shares, means and rates are weighted. For intervals "
        f"and tests, the {len(weights):,} {row}s are worth {effective_size(weights):,.0f}."
    )
    if n_weightless := int(np.count_nonzero(weights == 0)):
        note += (
            f" The weight is 0 or missing in {count(n_weightless, row)}: such rows are placed "
            "and scored, but count in no share, mean or rate."
        )
    return note


def named_like_weights(kinds: Mapping[str, Kind]) -> list[str]:
    """Return the only columns whose values :func:`survey_weights` needs to see."""
    return [
        name
        for name, kind in kinds.items()
        if kind == "numeric"
        and "w" in name.lower()
        and (_PLAIN_NAME.fullmatch(_bare(name)) or _POSSIBLE_NAME.fullmatch(_bare(name)))
    ]


def survey_weights(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> list[str]:
    """Return the columns that plainly hold survey weights.

    Their values vary and are never negative, and their name says so. A name such as "weight" or
    "sample weight" may as well be that of a body or a parcel, so it also takes a mean of 1, to
    which survey weights are usually scaled.

    Examples
    --------
    >>> frame = pd.DataFrame({"weight": [61, 94.5], "wt": [0.4, 1.6], "SurveyWeight": [210, 950]})
    >>> survey_weights(frame, dict.fromkeys(frame, "numeric"))
    ['wt', 'SurveyWeight']
    """
    found = []
    for name in named_like_weights(kinds):
        values = frame[name].dropna().to_numpy(np.float64)
        if not (len(values) and 0 <= values.min() < values.max() < np.inf):
            continue
        is_scaled = abs(values.mean() - 1) <= _NEAR_ONE and bool((values % 1).any())
        if is_scaled or _PLAIN_NAME.fullmatch(_bare(name)):
            found.append(name)
    return found


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+|\d+$", "", name.lower())
