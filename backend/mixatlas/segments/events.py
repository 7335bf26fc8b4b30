"""Which columns can be a time and an event, and which value means that the event happened."""

import re

import numpy as np
import pandas as pd

from mixatlas._core.records import Record
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import some_names
from mixatlas.data.coding import factorize
from mixatlas.data.positive import names_an_outcome
from mixatlas.errors import ColumnError
from mixatlas.segments.explorer import Explorer

MOST_VALUES = 6
"""An event column has few values, such as alive, dead and lost to follow-up."""

_MOST_OFFERED = 200
_TIME = re.compile(r"(?i)surviv|time|follow|tenure|duration")
_PERIOD = re.compile(r"(?i)days|weeks|months|years")
_EVENT = re.compile(r"(?i)event|status|death|dead|died|censor|relapse|recur|churn|left")
_EVENT_VALUE = re.compile(r"(?i)(\d\W)?(event|death|deceased|relapsed?|recurr\w+|progress\w+)")
_PAIRS = {("0", "1"), ("1", "2"), ("n", "y"), ("f", "t")}


class EventColumn(Record):
    column: str
    values: list[str]
    value: str | None
    """The one that plainly means an event, if any does."""


class SurvivalColumns(Record):
    times: list[str]
    """Numbers that are never negative, likeliest first; at most 200."""
    events: list[EventColumn]
    """Columns of a few values, likewise."""
    suggested: bool
    """Whether the first of each is named like a time and like an event."""


def event_value(column: str, labels: list[str]) -> str | None:
    """Return the value that plainly means an event, or None if the user must say.

    Examples
    --------
    >>> event_value("status", ["1", "2"]), event_value("status", ["Alive", "Dead"])
    ('2', 'Dead')
    >>> event_value("censored", ["0", "1"]) is None  # Studies use it both ways.
    True
    """
    if re.search(r"(?i)cens|alive|living|surviv|active|retain", column):
        labels = [label for label in labels if not re.fullmatch(r"(?i)\d|y|t|yes|true", label)]
    if (pair := tuple(sorted(map(str.casefold, labels)))) in _PAIRS:
        return next(label for label in labels if label.casefold() == pair[1])
    named = [label for label in labels if names_an_outcome(label) or _EVENT_VALUE.fullmatch(label)]
    return named[0] if len(named) == 1 else None


def read_events(series: pd.Series, value: str | None) -> tuple[np.ndarray, str]:
    """Return 1 for an event, 0 for none and NaN where it is unknown, and the event's value."""
    name, (codes, labels) = str(series.name), factorize(series)
    present = _present(codes, labels)
    if not 1 <= len(present) <= MOST_VALUES:
        raise ColumnError(
            f"Column {name!r} has {len(present):,} values, so it cannot say whether an event "
            "happened. Choose one of a few values, such as 0 and 1."
        )
    value = event_value(name, present) if value is None else value
    if value not in present:
        fault = "does not show which value is the event" if value is None else f"has no {value!r}"
        raise ColumnError(f"Column {name!r} {fault}. Name one of {some_names(present)}.")
    return np.array([*(label == value for label in labels), np.nan], float)[codes], value


def survival_columns(explorer: Explorer) -> SurvivalColumns:
    """List what could be a time or an event: by name first, then those that shaped nothing."""
    table, mapped = explorer.stored_sample, set(explorer.som.space_.columns)
    weights = explorer.analysis.options.row_weights
    numeric = [name for name, kind in table.kinds.items() if kind == "numeric" and name != weights]
    sample = table.take(sample_rows(table.n_rows, 500), numeric).frame
    numbers = np.sort(sample[numeric].to_numpy(np.float64, na_value=np.nan), axis=0)
    n_values = 1 + (numbers[1:] > numbers[:-1]).sum(axis=0)
    times = [numeric[at] for at in np.flatnonzero((numbers[0] >= 0) & (n_values > 2))]
    times.sort(key=lambda name: (not _TIME.search(name), not _PERIOD.search(name), name in mapped))

    few = [numeric[at] for at in np.flatnonzero(n_values <= MOST_VALUES)]
    few += [name for name, kind in table.kinds.items() if kind in ("categorical", "ordered")]
    few.sort(key=lambda name: (not _EVENT.search(name), name in mapped))
    events = []
    for name, series in table.take(slice(None), few[:_MOST_OFFERED]).frame.items():
        if 2 <= len(values := _present(*factorize(series))) <= MOST_VALUES:
            events.append(EventColumn(column=name, values=values, value=event_value(name, values)))
    is_time = bool(times and (_TIME.search(times[0]) or _PERIOD.search(times[0])))
    is_event = bool(events and _EVENT.search(events[0].column))
    return SurvivalColumns(
        times=times[:_MOST_OFFERED], events=events, suggested=is_time and is_event
    )


def _present(codes: np.ndarray, labels: list[str]) -> list[str]:
    return [labels[code] for code in np.flatnonzero(np.bincount(codes[codes >= 0]))]
