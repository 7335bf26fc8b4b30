"""The parts of a rule, as data and in words."""

import re

import numpy as np

from mixatlas.coding import MISSING_LABEL
from mixatlas.insights.bins import Bins
from mixatlas.insights.wording import listing, span_text
from mixatlas.kinds import Kind
from mixatlas.records import Record

MAX_LISTED_VALUES = 4

# "Married" needs no column name to be understood; "Yes", "B" and "3" do.
_CRYPTIC = re.compile(r"(?i)^(.{0,2}|yes|true|false|no\b.*|none|other|unknown|\(.*|.*\d.*)$")


class Condition(Record):
    """A test of one column. A missing value is the category "(missing)", and is in no range."""

    column: str
    values: list[str] | None = None
    """The categories that pass or, if ``negated``, that fail."""
    negated: bool = False
    at_least: float | None = None
    """The lowest number that passes; dates count days since 1970."""
    below: float | None = None
    text: str
    gist: str
    """The condition in two or three words."""


def condition_of(column: str, kind: Kind, bins: Bins, passing: np.ndarray) -> Condition:
    """State a mask of a column's bins."""
    chosen, failing = np.flatnonzero(passing), np.flatnonzero(~passing)
    missing_bin = [len(passing) - 1] if bins.has_missing else None
    if missing_bin in (chosen.tolist(), failing.tolist()):
        negated = failing.tolist() == missing_bin
        text = f"{column} is {'known' if negated else 'missing'}"
        gist = f"{column} {'known' if negated else 'missing'}"
        return Condition(
            column=column, values=[MISSING_LABEL], negated=negated, text=text, gist=gist
        )
    if bins.edges is not None:
        return _range(column, kind, bins, chosen[0], chosen[-1])

    negated = kind == "categorical" and len(chosen) > min(MAX_LISTED_VALUES, len(failing) + 1)
    values = [bins.labels[code] for code in (failing if negated else chosen)]
    wording = listing(values, "or")
    short = "/".join(values) if len(values) < 3 else f"{values[0]} etc."
    if negated:
        wording = f"neither {listing(values, 'nor')}" if values[1:] else f"not {wording}"
        short = f"not {short}"
    elif kind == "ordered" and len(values) > 2:
        wording = short = f"{values[0]} to {values[-1]}"
    gist = f"{column} {short}" if any(map(_CRYPTIC.match, values)) else short
    return Condition(
        column=column, values=values, negated=negated, text=f"{column} is {wording}", gist=gist
    )


def _range(column: str, kind: Kind, bins: Bins, first: int, last: int) -> Condition:
    assert bins.edges is not None
    bounds = [None, *bins.edges.tolist(), None]
    low, high = bounds[first], bounds[last + 1]
    span = bins.labels[first] if first == last else span_text(low, high, kind, bins.whole)
    lower, higher = ("earlier", "later") if kind == "date" else ("lower", "higher")
    gist = f"{lower if low is None else higher if high is None else 'middling'} {column}"
    if " " not in span:  # A single value says it best.
        gist = f"{column} {span}"
    return Condition(column=column, at_least=low, below=high, text=f"{column} is {span}", gist=gist)
