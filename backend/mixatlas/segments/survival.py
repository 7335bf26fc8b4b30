"""How long each segment goes without an event, such as death or leaving."""

import numpy as np
import pandas as pd

from mixatlas._core.chance import FALSE_COLUMNS, FALSE_FIGURE
from mixatlas._core.records import Record
from mixatlas._core.wording import amount, count, listing, round_steps
from mixatlas.data.inputs import no_such_column
from mixatlas.errors import ColumnError
from mixatlas.segments.bins import finite_numbers
from mixatlas.segments.dependence import Links, effective_sizes
from mixatlas.segments.events import read_events
from mixatlas.segments.explorer import Explorer
from mixatlas.segments.logrank import LogRank, kaplan_meier, log_rank
from mixatlas.segments.segmentation import Segment
from mixatlas.tables import Table

_MOST_STEPS = 500
_ROUNDING = 1e-9


class SurvivalCurve(Record):
    """A segment's Kaplan-Meier curve. Its steps start at time 0, and end at its last row."""

    segment: int
    name: str
    colour: str
    rows: int
    events: int
    median: float | None
    """The first time at which half have had the event; None if that is never reached."""
    at_risk: list[int]
    """The rows that are still followed at each of the ``ticks``."""
    times: list[float]
    """Every time with an event or, of more than 500, an even choice."""
    survival: list[float]
    low: list[float]
    high: list[float]
    """With ``low``, a 95% interval at each time."""


class SurvivalTest(Record):
    """The log-rank test of whether all segments run the same risk."""

    statistic: float
    degrees: int
    p_value: float
    differs: bool
    """Whether chance is all but ruled out, also by a test that holds for small segments."""


class Survival(Record):
    time: str
    event: str
    value: str
    """The event column's value that counts as an event. Any other means censored."""
    rows: int
    ticks: list[float]
    curves: list[SurvivalCurve]
    mapped: list[str]
    """Those of the two columns that shaped the map."""
    test: SurvivalTest | None
    """None if either is mapped, or there is nothing to compare."""
    sentence: str
    basis: str
    """Which rows the figures come from, and why."""

    def frame(self) -> pd.DataFrame:
        """Return the curves' steps, with segment, segment_name, time, survival, low and high."""
        return pd.concat(
            pd.DataFrame(
                {"segment": curve.segment, "segment_name": curve.name, "time": curve.times}
                | {"survival": curve.survival, "low": curve.low, "high": curve.high}
            )
            for curve in self.curves
        ).reset_index(drop=True)


def survival_of(explorer: Explorer, time: str, event: str, value: str | None = None) -> Survival:
    """Estimate each segment's survival, and test whether the segments differ.

    All rows count if neither column shaped the map, and only the held-out ones if either is the
    target. If either is mapped there is no test.

    Parameters
    ----------
    time
        A column of numbers: how long each row was followed.
    event
        A column that says whether that time ended with the event.
    value
        Its value for an event. By default that is a yes, a word such as "dead", or the larger of 0
        and 1 or of 1 and 2.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.subscribers()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["monthly fee"], guided=False), frame)
    >>> survival = survival_of(explorer, time="months subscribed", event="left")
    >>> survival.value, list(survival.frame())[2:]
    ('Yes', ['time', 'survival', 'low', 'high'])
    """
    analysis, links = explorer.analysis, explorer.links
    times, events, value = read_times_and_events(
        explorer.stored_sample, time, event, value, analysis.positions
    )
    is_complete = ~np.isnan(times + events)
    is_held_out = analysis.options.target in (time, event)
    rows = is_complete & (links.weights > 0) & (analysis.unbiased | (not is_held_out))
    if not rows.any():
        which = "held-out row" if is_held_out else "row"
        raise ColumnError(f"No {which} has both {time!r} and {event!r}.")

    times, events, links = times[rows], events[rows], links.take(rows)
    places = explorer.segmentation.positions()[analysis.units[rows]]
    present, groups = np.unique(places, return_inverse=True)
    weights = worth_of_rows(times, events, groups, links)
    ticks = round_steps(0, times.max(), 7)
    curves = []
    for group, place in enumerate(present):
        own, segment = groups == group, explorer.segmentation.segments[place]
        curves.append(_curve(segment, times[own], events[own], weights[own], ticks))

    mapped = [name for name in (time, event) if name in explorer.som.space_.columns]
    found, test = log_rank(times, events, groups, weights), None
    if mapped:
        names = listing([f"“{name}”" for name in mapped])
        sentence = (
            f"{names} shaped the segments, so their curves would differ even by chance. "
            f"Leave {'it' if len(mapped) == 1 else 'them'} off the map to get a test."
        )
    elif not found.degrees:
        sentence = "There are not two segments to compare at the time of any event."
    else:
        allowance = FALSE_FIGURE if is_held_out else FALSE_COLUMNS
        test = SurvivalTest(
            statistic=found.statistic,
            degrees=found.degrees,
            p_value=found.p_value,
            differs=found.cautious_p_value < allowance,
        )
        sentence = _verdict(test, found, curves, time, allowance)

    basis = (
        f"From {count(len(times), 'held-out row' if is_held_out else 'row')} with "
        f"{count(int(events.sum()), 'event')}, where “{event}” is {value}. The others count as "
        f"still followed until their “{time}”."
    )
    if is_held_out:
        basis += f" Only those rows count, since “{analysis.options.target}” is the target."
    if analysis.is_long:
        basis += f" They are of a random sample of the table’s {analysis.n_rows:,} rows."
    if analysis.weights is not None:
        basis += f" The curves and the test are weighted by “{analysis.options.row_weights}”."
    if links.subjects is not None:
        basis += " Rows of one subject, and copies, count for less as far as they agree."
    if n_lacking := int((~is_complete).sum()):
        basis += f" Left out for want of a time or an event: {count(n_lacking, 'row')}."
    return Survival(
        time=time,
        event=event,
        value=value,
        rows=len(times),
        ticks=ticks.tolist(),
        curves=curves,
        mapped=mapped,
        test=test,
        sentence=sentence,
        basis=basis,
    )


def read_times_and_events(
    table: Table,
    time: str,
    event: str,
    value: str | None = None,
    positions: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray, str]:
    """Return each row's time and event, NaN where unknown, and the event's value; or refuse.

    If ``table`` is a sample, ``positions`` says where its rows lie in the whole table.
    """
    for name in (time, event):
        if name not in table.kinds:
            raise ColumnError(no_such_column(name, table.kinds))
    if time == event:
        raise ColumnError("The time and the event must be two different columns.")
    if table.kinds[time] != "numeric":
        raise ColumnError(f"Column {time!r} must hold lengths of time as numbers, such as days.")
    frame = table.take(slice(None), [time, event]).frame
    times = finite_numbers(frame[time], "numeric")
    if (wrong := np.flatnonzero(times < 0)).size:
        row = (wrong if positions is None else positions[wrong])[0] + 1
        raise ColumnError(f"Column {time!r} has a negative time in row {row}.")
    return times, *read_events(frame[event], value)


def worth_of_rows(
    times: np.ndarray, events: np.ndarray, groups: np.ndarray, links: Links
) -> np.ndarray:
    """Scale the weights so that each group's add up to the independent rows that it is worth.

    How far a subject's rows agree is measured on their martingale residuals: the event, minus the
    hazard that the row has run.
    """
    agreement = 0.0
    if links.subjects is not None:
        pooled = kaplan_meier(times, events, links.weights)
        residuals = events - pooled.hazard[np.searchsorted(pooled.times, times)]
        agreement = links.agreement(residuals, np.ones(len(times), bool))
    totals = np.column_stack([np.bincount(groups, term) for term in links.terms])
    return links.weights * (effective_sizes(totals, agreement) / totals[:, 0])[groups]


def _curve(
    segment: Segment, times: np.ndarray, events: np.ndarray, weights: np.ndarray, ticks: np.ndarray
) -> SurvivalCurve:
    steps = kaplan_meier(times, events, weights)
    halved = steps.times[steps.survival <= 0.5 + _ROUNDING]
    falls = np.flatnonzero(np.diff(steps.survival, prepend=1))
    # Thin the steps evenly in both time and height, so that no stretch of the curve is coarse.
    if len(falls) > _MOST_STEPS:
        by_time = np.linspace(0, steps.times[falls[-1]], _MOST_STEPS // 2)
        by_order = np.linspace(0, len(falls) - 1, _MOST_STEPS // 2).astype(int)
        falls = falls[np.union1d(steps.times[falls].searchsorted(by_time), by_order)]
    shown = np.union1d(falls, [len(steps.times) - 1])
    return SurvivalCurve(
        segment=segment.id,
        name=segment.name,
        colour=segment.colour,
        rows=len(times),
        events=int(events.sum()),
        median=halved[0] if len(halved) else None,
        at_risk=[np.count_nonzero(times >= tick) for tick in ticks],
        times=[0, *steps.times[shown].tolist()],
        survival=[1, *steps.survival[shown].tolist()],
        low=[1, *steps.low[shown].tolist()],
        high=[1, *steps.high[shown].tolist()],
    )


def _verdict(
    test: SurvivalTest, found: LogRank, curves: list[SurvivalCurve], time: str, allowance: float
) -> str:
    chance = "p < 0.0001" if test.p_value < 1e-4 else f"p = {test.p_value:.2g}"
    degrees = count(test.degrees, "degree")
    result = f"log-rank χ² = {test.statistic:.1f} on {degrees} of freedom, {chance}"
    if not test.differs:
        doubt = " That p-value rests on too few events to trust." * (test.p_value < allowance)
        return f"Chance cannot be ruled out as the cause of the gaps ({result}).{doubt}"
    risks = found.observed / np.where(found.expected > 0, found.expected, np.nan)

    def tell(curve: SurvivalCurve) -> str:
        median = "not reached" if curve.median is None else amount(curve.median)
        return f"segment {curve.segment} (median “{time}”: {median})"

    return (
        f"The segments clearly differ ({result}). Events come soonest in "
        f"{tell(curves[np.nanargmax(risks)])}, and latest in {tell(curves[np.nanargmin(risks)])}."
    )
