"""Claims about the target in some units: estimates, tests against the rest, and their wording."""

from functools import partial
from typing import Literal

import numpy as np
from scipy import stats

from mixatlas._core.chance import FALSE_SEGMENTS
from mixatlas._core.records import Record
from mixatlas._core.stats import wilson
from mixatlas._core.wording import amount, count, percent
from mixatlas.data.colours import class_colours
from mixatlas.segments.outcomes import Outcomes

_ROUNDING = 1e-12

Verdict = Literal["higher", "lower", "unclear"]


class Estimate(Record):
    """A class's share of some rows, or their mean of a numeric target."""

    label: str | None
    """The class; None for a mean."""
    colour: str | None
    value: float
    low: float
    high: float
    """With ``low``, a 95% interval, widened to hold for everything that is compared at once."""
    overall: float
    """The same figure for all held-out rows."""
    verdict: Verdict
    """Against the other rows. It is "unclear" unless chance is all but ruled out."""
    p_value: float
    """The verdict's p-value, adjusted for multiple comparisons."""
    text: str
    interval_text: str


class Recount(Record):
    """The target among all labelled rows, including those that shaped the map."""

    rows: int
    hits: int | None
    """The rows of the class of interest; None for a mean."""
    value: float
    """The share or mean. With row weights it is weighted, unlike the two counts."""
    sentence: str


class TargetClaim(Record):
    """What the held-out rows of some units say about the target."""

    target: str
    rows: int
    """The held-out rows that the figures rest on."""
    effective_rows: float | None = None
    """What they are worth in intervals and tests, given their weights. None without weights."""
    headline: Estimate | None
    """The mean, or the share of the class of interest. None if there are too few rows."""
    standout: Estimate | None
    """Of more than two classes, the most over-represented but for a majority class. None if
    there is none, or it is the headline's."""
    classes: list[Estimate]
    """Every class, or every fifth of a numeric target."""
    sentence: str
    recount: Recount | None = None
    """The headline's figure over all the rows, which is what a download of them adds up to."""


def claim_of(outcomes: Outcomes, units: np.ndarray, comparisons: int) -> TargetClaim:
    """Describe the target under a mask of units, one of ``comparisons`` such sets."""
    name, rows = outcomes.target.name, int(outcomes.rows[units].sum())
    classes = _class_estimates(outcomes, units, comparisons) if rows else []
    headline = standout = None
    effective = outcomes.effective_rows(units)
    if outcomes.moments is not None:
        headline = _mean_estimate(outcomes, units, comparisons) if effective >= 2 else None
    elif classes:
        headline = classes[outcomes.focus()]
        higher = [
            estimate
            for estimate in classes
            if estimate.verdict == "higher" and estimate.overall <= 0.5
        ]
        most = max(higher, key=lambda c: c.value - c.overall, default=headline)
        standout = most if len(classes) > 2 and most is not headline else None
    if headline:
        sentence = _sentence(outcomes, headline, rows, effective)
        if standout:
            sentence += (
                f" “{standout.label}” stands out, at {standout.text} "
                f"({standout.interval_text}) against {outcomes.write(standout.overall)} overall."
            )
    elif outcomes.rows.any():
        sentence = f"Too few held-out rows lie here to say anything about “{name}”."
    else:
        sentence = f"No rows were held out, so nothing can be claimed about “{name}”."
    return TargetClaim(
        target=name,
        rows=rows,
        effective_rows=None if outcomes.target.weights is None else effective,
        headline=headline,
        standout=standout,
        classes=classes,
        sentence=sentence,
    )


def recount_of(outcomes: Outcomes, units: np.ndarray) -> Recount | None:
    """Add up the target under a mask of units, as a reader of the rows would."""
    if not (rows := int(outcomes.rows[units].sum())):
        return None
    weight, how = (
        outcomes.weights[units].sum(),
        "" if outcomes.target.weights is None else " by weight",
    )
    if outcomes.moments is None:
        hits = int(outcomes.counts[units, outcomes.focus()].sum())
        value = outcomes.weighted[units, outcomes.focus()].sum() / weight
        share = f"{value:.1%}" if 0.01 <= value <= 0.99 else percent(value)
        verb = "is" if hits == 1 else "are"
        figure = f"{hits:,} ({share}{how}) {verb} “{outcomes.target.positive}”"
    else:
        hits, value = None, outcomes.mean + outcomes.moments[units, 0].sum() / weight
        figure = f"the mean{how} is {outcomes.write(value)}"
    sentence = (
        f"Counting all {count(rows, 'labelled row')} here, {figure}. That figure may flatter, "
        "since the rows that were not held out shaped the map."
    )
    return Recount(rows=rows, hits=hits, value=value, sentence=sentence)


def _class_estimates(outcomes: Outcomes, units: np.ndarray, comparisons: int) -> list[Estimate]:
    inside, outside = _effective_counts(outcomes, units), _effective_counts(outcomes, ~units)
    tests = comparisons * (1 if len(inside) == 2 else len(inside))
    shares, size = inside / inside.sum(), inside.sum() / outcomes.dependence

    lows, highs = wilson(shares, size, stats.norm.isf(0.025 / tests))

    # Fisher's exact test, since a segment of a short table may hold only a few rows.
    here, elsewhere = np.round(np.array([inside, outside]) / outcomes.dependence)
    draw = here.sum() + elsewhere.sum(), here + elsewhere, here.sum()
    tails = np.minimum(stats.hypergeom.sf(here - 1, *draw), stats.hypergeom.cdf(here, *draw))
    # The test gives NaN where the rows are worth less than one independent row.
    tails = np.nan_to_num(tails, nan=1)
    colours = class_colours(outcomes.target)
    return [
        Estimate(
            label=label,
            colour=colours[code],
            value=shares[code],
            low=lows[code],
            high=highs[code],
            overall=overall,
            verdict=_verdict(2 * tails[code] * tests, shares[code] - overall),
            p_value=min(2 * tails[code] * tests, 1),
            text=outcomes.write(shares[code]),
            interval_text=f"{outcomes.write(lows[code])} to {outcomes.write(highs[code])}",
        )
        for code, (label, overall) in enumerate(
            zip(outcomes.target.labels, outcomes.overall, strict=True)
        )
    ]


def _effective_counts(outcomes: Outcomes, units: np.ndarray) -> np.ndarray:
    """Share the effective sample size under a mask of units among the classes."""
    weighted = outcomes.weighted[units].sum(axis=0)
    return weighted * (weighted.sum() / (outcomes.squares[units].sum() or 1))


def _mean_estimate(outcomes: Outcomes, units: np.ndarray, comparisons: int) -> Estimate:
    assert outcomes.moments is not None
    total, squares, ranks = outcomes.moments[units].sum(axis=0)
    weight, other_weight = outcomes.weights[units].sum(), outcomes.weights[~units].sum()
    rows, other_rows = outcomes.effective_rows(units), outcomes.effective_rows(~units)
    scatter = squares - total * total / weight
    if scatter <= _ROUNDING * squares:  # A few equal values do not make a mean certain.
        scatter = outcomes.spread**2
    quantile = stats.t.isf(0.025 / comparisons, rows - 1)
    mean = outcomes.mean + total / weight
    margin = quantile * np.sqrt(scatter / (rows - 1) * outcomes.dependence / weight)
    low, high = mean - margin, mean + margin
    if outcomes.least >= 0:  # An amount that is never negative has no negative mean.
        mean, low = max(mean, 0), max(low, 0)
    elif outcomes.most <= 0:
        mean, high = min(mean, 0), min(high, 0)
    # Write enough digits for the ends of the interval to differ.
    write = partial(amount, scale=min(outcomes.spread, 10 * margin))

    # A rank-sum test, which one wild value cannot sway; the mean must lean the same way.
    chance = 1.0
    if other_rows and ranks * total > 0:
        gap, all_rows = ranks / weight + ranks / other_weight, rows + other_rows
        variance = (1 / rows + 1 / other_rows) * all_rows / (all_rows - 1) * outcomes.dependence
        chance = 2 * stats.norm.sf(abs(gap) / np.sqrt(variance))
    return Estimate(
        label=None,
        colour=None,
        value=mean,
        low=low,
        high=high,
        overall=outcomes.mean,
        verdict=_verdict(chance * comparisons, total),
        p_value=min(chance * comparisons, 1),
        text=write(mean),
        interval_text=f"{write(low)} to {write(high)}",
    )


def _sentence(outcomes: Outcomes, headline: Estimate, rows: int, effective: float) -> str:
    figure, hits = f"averages {headline.text} over", ""
    if headline.label is not None:
        figure = f"is “{headline.label}” for {headline.text} of"
        hits = f"{count(round(headline.value * rows), 'row')}; "
    if outcomes.target.weights is not None:
        hits = f"weighted, and worth {count(round(effective), 'row')}; "
    start = f"“{outcomes.target.name}” {figure} the {count(rows, 'held-out row')} here"
    start += f" ({hits}plausibly {headline.interval_text})"
    overall = outcomes.write(headline.overall)
    if rows == outcomes.rows.sum():
        return f"{start}."
    if headline.text == overall and headline.verdict == "unclear":
        return f"{start}, the same as overall."
    # The verdict comes from a test, not from the interval, so explain where the two seem to
    # disagree.
    in_range = headline.low <= headline.overall <= headline.high
    if headline.verdict == "unclear":
        if in_range:
            return f"{start}. Any gap to the {overall} overall may be chance."
        side = "above" if headline.value > headline.overall else "below"
        return f"{start}, {side} the {overall} overall. A stricter test cannot rule out chance."
    if in_range:
        return (
            f"{start}, against {overall} overall. "
            f"It runs clearly {headline.verdict} here than in the other rows."
        )
    return f"{start}, clearly {headline.verdict} than the {overall} overall."


def _verdict(chance: float, difference: float) -> Verdict:
    if chance < FALSE_SEGMENTS:
        return "higher" if difference > 0 else "lower"
    return "unclear"
