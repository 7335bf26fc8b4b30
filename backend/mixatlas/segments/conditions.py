"""The parts of a rule, as data and in words."""

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.wording import exact, listing, span_text
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.data.kinds import Kind
from mixatlas.segments.bins import Bins, finite_numbers
from mixatlas.tables import Table

MAX_LISTED_VALUES = 4
_MAX_GIST = 26
_MAX_GIST_VALUES = 3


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
    """The column's name, then the condition in two or three words."""

    def passes(self, table: Table) -> np.ndarray:
        """Return a mask of the rows that meet the condition."""
        series = table.frame[self.column]
        if self.values is not None:
            codes, labels = factorize(series)
            return np.isin([*labels, MISSING_LABEL], self.values)[codes] != self.negated
        numbers = finite_numbers(series, table.kinds[self.column])
        low = -np.inf if self.at_least is None else self.at_least
        return (numbers >= low) & (numbers < (np.inf if self.below is None else self.below))


def condition_of(
    column: str, kind: Kind, bins: Bins, passing: np.ndarray, rows: np.ndarray
) -> Condition:
    """State a mask of a column's bins. ``rows`` counts the segment's rows in each bin."""
    chosen, failing = np.flatnonzero(passing), np.flatnonzero(~passing)
    missing_bin = [len(passing) - 1] if bins.has_missing else None
    if missing_bin in (chosen.tolist(), failing.tolist()):
        negated = failing.tolist() == missing_bin
        state = "known" if negated else "missing"
        text, gist = f"{column} is {state}", f"{column} {state}"
        return Condition(
            column=column, values=[MISSING_LABEL], negated=negated, text=text, gist=gist
        )
    if bins.edges is not None:
        return _range(column, kind, bins, chosen[0], chosen[-1])

    negated = kind == "categorical" and len(chosen) > min(MAX_LISTED_VALUES, len(failing) + 1)
    values = [bins.labels[code] for code in (failing if negated else chosen)]
    wording = listing(values, "or")
    by_rows = chosen[np.argsort(-rows[chosen], kind="stable")]
    short = _main_values([bins.labels[code] for code in by_rows], rows[by_rows])
    if negated:
        wording = f"neither {listing(values, 'nor')}" if values[1:] else f"not {wording}"
    elif kind == "ordered" and len(values) > 2:
        wording, short = f"{values[0]} to {values[-1]}", f"{values[0]}–{values[-1]}"
    text, gist = f"{column} is {wording}", f"{column}: {short}"
    return Condition(column=column, values=values, negated=negated, text=text, gist=gist)


def _main_values(labels: list[str], rows: np.ndarray) -> str:
    """Name what a segment holds, commonest first, even where its rule says what it does not."""
    labels = labels[: np.searchsorted(rows.cumsum(), 0.95 * rows.sum()) + 1]
    lengths = np.cumsum([len(label) + 1 for label in labels[:_MAX_GIST_VALUES]])
    n_fitting = max(1, int((lengths <= _MAX_GIST).sum()))
    named, share = labels[:n_fitting], rows[:n_fitting].sum() / max(rows.sum(), 1)
    hedge = "" if named == labels else "mostly " if share > 0.5 else "often "
    return hedge + "/".join(named)


def _range(column: str, kind: Kind, bins: Bins, first: int, last: int) -> Condition:
    assert bins.edges is not None
    bounds = [None, *bins.edges.tolist(), None]
    low, high = bounds[first], bounds[last + 1]
    span = short = bins.labels[first] if first == last else span_text(low, high, kind, bins.whole)
    if bins.extremes is not None:
        # Say "999" and not "40 or more" where no other number is that high.
        least, most = bins.extremes[:, first : last + 1]
        if (only := float(least.min())) == most.max() and only + 1 > only:
            low, high, span = only, only + 1, exact(only, kind)
    if " " not in span:
        short = f"= {span}"
    elif kind != "date":
        start = "" if low is None else exact(low, kind)
        end = "" if high is None else exact(high - bins.whole, kind)
        if not end:
            short = f"≥ {start}"
        elif not start:
            short = f"{'≤' if bins.whole else '<'} {end}"
        else:
            short = f"{start}{' to ' if start.startswith('-') else '–'}{end}"
    text, gist = f"{column} is {span}", f"{column} {short}"
    return Condition(column=column, at_least=low, below=high, text=text, gist=gist)
