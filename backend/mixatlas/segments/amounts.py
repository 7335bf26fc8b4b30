"""Each segment's part of the main amounts, in a sentence: "34% of rows, 69% of spend"."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mixatlas._core.wording import percent, shorten

if TYPE_CHECKING:
    from mixatlas.segments.crosstab import Figures

# Any number can be added up, but the sum of ages or ratings means nothing. Only a name can tell.
_AMOUNT = re.compile(
    r"(?<![a-z])(spend(ing)?|spent|revenues?|sales|turnover|profits?|charges|fees?|costs?|amount"
    r"|amt|mnt|monetary|orders|purchases|payments|balance|quantity|volume|donations?)(?![a-z])"
)
_MOST_AMOUNTS = 2


def sum_sentences(
    figures: "Figures", shares: np.ndarray, labels: dict[str, str], weighted: bool
) -> list[str | None]:
    """Return a sentence for each segment, given their ``shares`` of the rows.

    All speak of the same amounts: those that are shared out least like the rows. They are None if
    no column is named or labelled like an amount.
    """
    means = np.flatnonzero(pd.isna(figures.values) & figures.additive & (figures.overall > 0))
    names = {line: figures.names[figures.positions[line]] for line in means}
    called = {line: labels.get(name, name) for line, name in names.items()}
    lines = [line for line in means if _is_amount(f"{names[line]} {called[line]}")]
    if not lines or len(shares) < 2:
        return [None] * len(shares)
    lines.sort(key=lambda line: -np.abs(figures.shares_of_total[line] - shares).sum())
    parts = [("weighted rows" if weighted else "rows", shares)] + [
        (shorten(called[line], 40), figures.shares_of_total[line]) for line in lines[:_MOST_AMOUNTS]
    ]
    return [
        ", ".join(f"{percent(part[segment])} of {name}" for name, part in parts)
        for segment in range(len(shares))
    ]


def _is_amount(name: str) -> bool:
    return bool(_AMOUNT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
