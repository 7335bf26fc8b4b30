"""Estimates and tests of the target, from held-out rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.archive import State
from mixatlas._core.chance import FALSE_SEGMENTS
from mixatlas._core.records import Record
from mixatlas._core.stats import cross_counts, design_effects, wilson
from mixatlas._core.wording import amount, count, percent
from mixatlas.data.colours import class_colours
from mixatlas.data.target import Target
from mixatlas.errors import TargetError
from mixatlas.segments.tallies import ratio

_PSEUDO_ROWS = 5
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


@dataclass(frozen=True)
class Outcomes:
    """The target of some rows, added up by unit."""

    target: Target
    counts: np.ndarray
    """Units x classes: the rows."""
    weighted: np.ndarray
    """Units x classes: what those rows weigh. Every share comes from this."""
    squares: np.ndarray
    """By unit, the sum of the rows' squared weights."""
    moments: np.ndarray | None
    """Units x 3, for a numeric target: weighted sums of deviations, of their squares, and of
    scaled ranks."""
    mean: float
    least: float
    most: float
    dependence: float
    """The design effect: how many rows are worth one independent row."""

    @classmethod
    def of(
        cls,
        target: Target,
        rows: np.ndarray,
        units: np.ndarray,
        n_units: int,
        dependence: float,
        ranks: np.ndarray | None = None,
    ) -> Self:
        """Add up the target of the rows under a mask, but for those that weigh nothing.

        A number is ranked among those rows, unless ``ranks`` gives every row's scaled rank.
        """
        rows = rows & target.counted
        target, units, n_classes = target.take(rows), units[rows], len(target.labels)
        counts = cross_counts(units, target.codes, n_units, n_classes)
        weights, weighted, squares = target.weights, counts, counts.sum(axis=1)
        if weights is not None:
            weighted = cross_counts(units, target.codes, n_units, n_classes, weights)
            squares = np.bincount(units, weights * weights, n_units)
        moments, mean, least, most = None, 0.0, 0.0, 0.0
        if target.numbers is not None and len(units):
            average = partial(np.average, weights=weights)
            mean = float(average(target.numbers))
            least, most = float(target.numbers.min()), float(target.numbers.max())
            if ranks is None:
                scaled = stats.rankdata(target.numbers) - (len(units) + 1) / 2
                scaled -= average(scaled)
                scaled /= np.sqrt(average(scaled * scaled)) or 1
            else:
                scaled = ranks[rows]
            terms = target.numbers - mean, (target.numbers - mean) ** 2, scaled
            each = 1 if weights is None else weights
            moments = np.column_stack([np.bincount(units, term * each, n_units) for term in terms])
        return cls(target, counts, weighted, squares, moments, mean, least, most, dependence)

    def plus(self, other: Self) -> Self:
        """Add the outcomes of other rows, whose ranks are on the same scale."""
        if not (self.rows.any() and other.rows.any()):
            return other if other.rows.any() else self
        both = self, other
        mean = float(np.average([o.mean for o in both], weights=[o.weights.sum() for o in both]))
        return replace(
            self,
            counts=self.counts + other.counts,
            weighted=self.weighted + other.weighted,
            squares=self.squares + other.squares,
            moments=None if self.moments is None else self._about(mean) + other._about(mean),
            mean=mean,
            least=min(self.least, other.least),
            most=max(self.most, other.most),
        )

    def _about(self, mean: float) -> np.ndarray:
        """Return the moments with deviations from another mean."""
        assert self.moments is not None
        (total, squares, ranks), shift = self.moments.T, self.mean - mean
        squares = squares + shift * (2 * total + shift * self.weights)
        return np.column_stack([total + shift * self.weights, squares, ranks])

    def centred(self) -> Self:
        """Shift ranks that were scaled on other rows, so that they add up to 0 as tests assume."""
        if self.moments is None:
            return self
        moments = self.moments.copy()
        moments[:, 2] -= self.weights * (moments[:, 2].sum() / self.weights.sum())
        return replace(self, moments=moments)

    def to_state(self) -> State:
        """Return the sums, and the target without its rows."""
        return vars(self) | {"target": vars(self.target.take(slice(0)))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        parts: State = {"target": Target(**state["target"])}
        return cls(**state | parts)

    @property
    def rows(self) -> np.ndarray:
        """The rows in each unit."""
        return self.counts.sum(axis=1)

    @property
    def weights(self) -> np.ndarray:
        """What the rows in each unit weigh."""
        return self.weighted.sum(axis=1)

    def effective_rows(self, units: np.ndarray) -> float:
        """Return the effective sample size, (Σw)² / Σw², under a mask of units."""
        return float(self.weights[units].sum() ** 2 / (self.squares[units].sum() or 1))

    @property
    def overall(self) -> np.ndarray:
        """Each class's share of all rows."""
        return ratio(self.weighted.sum(axis=0), self.weighted.sum())

    @property
    def spread(self) -> float:
        """The standard deviation of a numeric target."""
        if self.moments is None:
            return 0.0
        return (self.moments[:, 1].sum() / self.weights.sum()) ** 0.5

    def focus(self, label: str | None = None) -> int:
        """Return a class's code; by default that of the class of interest."""
        labels = self.target.labels
        if label is None:  # A numeric target has no class of interest, so its top fifth is used.
            label = labels[-1] if self.target.positive is None else self.target.positive
        if label not in labels:
            raise TargetError(f"The target {self.target.name!r} has no class {label!r}.")
        return labels.index(label)

    def unit_shares(self, neighbours: np.ndarray) -> np.ndarray:
        """Estimate each unit's class shares (units x classes)."""
        return self._steadied(self.weighted, neighbours)

    def unit_means(self, neighbours: np.ndarray) -> np.ndarray | None:
        """Estimate each unit's mean of a numeric target."""
        if self.moments is None:
            return None
        return self.mean + self._steadied(self.moments[:, :1], neighbours)[:, 0]

    def _steadied(self, sums: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """Average by unit, shrunk toward the neighbourhood's mean, and that toward the map's."""
        own = np.column_stack([sums, self.weights])
        around = own + sum(own[side] * (side >= 0)[:, None] for side in neighbours.T)
        estimate = ratio(sums.sum(axis=0), self.weights.sum())
        for totals in (around, own):
            estimate = (totals[:, :-1] + _PSEUDO_ROWS * estimate) / (totals[:, -1:] + _PSEUDO_ROWS)
        return estimate

    def claim(self, units: np.ndarray, comparisons: int) -> TargetClaim:
        """Describe the target under a mask of units, one of ``comparisons`` such sets."""
        name, rows = self.target.name, int(self.rows[units].sum())
        classes = self._class_estimates(units, comparisons) if rows else []
        headline = standout = None
        effective = self.effective_rows(units)
        if self.moments is not None:
            headline = self._mean_estimate(units, comparisons) if effective >= 2 else None
        elif classes:
            headline = classes[self.focus()]
            higher = [
                estimate
                for estimate in classes
                if estimate.verdict == "higher" and estimate.overall <= 0.5
            ]
            most = max(higher, key=lambda c: c.value - c.overall, default=headline)
            standout = most if len(classes) > 2 and most is not headline else None
        if headline:
            sentence = self._sentence(headline, rows, effective)
            if standout:
                sentence += (
                    f" “{standout.label}” stands out, at {standout.text} "
                    f"({standout.interval_text}) against {self.write(standout.overall)} overall."
                )
        elif self.rows.any():
            sentence = f"Too few held-out rows lie here to say anything about “{name}”."
        else:
            sentence = f"No rows were held out, so nothing can be claimed about “{name}”."
        return TargetClaim(
            target=name,
            rows=rows,
            effective_rows=None if self.target.weights is None else effective,
            headline=headline,
            standout=standout,
            classes=classes,
            sentence=sentence,
        )

    def recount(self, units: np.ndarray) -> Recount | None:
        """Add up the target under a mask of units, as a reader of the rows would."""
        if not (rows := int(self.rows[units].sum())):
            return None
        weight, how = self.weights[units].sum(), "" if self.target.weights is None else " by weight"
        if self.moments is None:
            hits = int(self.counts[units, self.focus()].sum())
            value = self.weighted[units, self.focus()].sum() / weight
            share = f"{value:.1%}" if 0.01 <= value <= 0.99 else percent(value)
            verb = "is" if hits == 1 else "are"
            figure = f"{hits:,} ({share}{how}) {verb} “{self.target.positive}”"
        else:
            hits, value = None, self.mean + self.moments[units, 0].sum() / weight
            figure = f"the mean{how} is {self.write(value)}"
        sentence = (
            f"Counting all {count(rows, 'labelled row')} here, {figure}. That count may flatter, "
            "since the rows that were not held out shaped the map."
        )
        return Recount(rows=rows, hits=hits, value=value, sentence=sentence)

    def _class_estimates(self, units: np.ndarray, comparisons: int) -> list[Estimate]:
        inside, outside = self._effective_counts(units), self._effective_counts(~units)
        tests = comparisons * (1 if len(inside) == 2 else len(inside))
        shares, size = inside / inside.sum(), inside.sum() / self.dependence

        lows, highs = wilson(shares, size, stats.norm.isf(0.025 / tests))

        # Fisher's exact test, since a segment of a short table may hold only a few rows.
        here, elsewhere = np.round(np.array([inside, outside]) / self.dependence)
        draw = here.sum() + elsewhere.sum(), here + elsewhere, here.sum()
        tails = np.minimum(stats.hypergeom.sf(here - 1, *draw), stats.hypergeom.cdf(here, *draw))
        # The test gives NaN where the rows are worth less than one independent row.
        tails = np.nan_to_num(tails, nan=1)
        colours = class_colours(self.target)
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
                text=self.write(shares[code]),
                interval_text=f"{self.write(lows[code])} to {self.write(highs[code])}",
            )
            for code, (label, overall) in enumerate(
                zip(self.target.labels, self.overall, strict=True)
            )
        ]

    def _effective_counts(self, units: np.ndarray) -> np.ndarray:
        """Share the effective sample size under a mask of units among the classes."""
        weighted = self.weighted[units].sum(axis=0)
        return weighted * (weighted.sum() / (self.squares[units].sum() or 1))

    def _mean_estimate(self, units: np.ndarray, comparisons: int) -> Estimate:
        assert self.moments is not None
        total, squares, ranks = self.moments[units].sum(axis=0)
        weight, other_weight = self.weights[units].sum(), self.weights[~units].sum()
        rows, other_rows = self.effective_rows(units), self.effective_rows(~units)
        scatter = squares - total * total / weight
        if scatter <= _ROUNDING * squares:  # A few equal values do not make a mean certain.
            scatter = self.spread**2
        quantile = stats.t.isf(0.025 / comparisons, rows - 1)
        mean = self.mean + total / weight
        margin = quantile * np.sqrt(scatter / (rows - 1) * self.dependence / weight)
        low, high = mean - margin, mean + margin
        if self.least >= 0:  # An amount that is never negative has no negative mean.
            mean, low = max(mean, 0), max(low, 0)
        elif self.most <= 0:
            mean, high = min(mean, 0), min(high, 0)
        # Write enough digits for the ends of the interval to differ.
        write = partial(amount, scale=min(self.spread, 10 * margin))

        # A rank-sum test, which one wild value cannot sway; the mean must lean the same way.
        chance = 1.0
        if other_rows and ranks * total > 0:
            gap, all_rows = ranks / weight + ranks / other_weight, rows + other_rows
            variance = (1 / rows + 1 / other_rows) * all_rows / (all_rows - 1) * self.dependence
            chance = 2 * stats.norm.sf(abs(gap) / np.sqrt(variance))
        return Estimate(
            label=None,
            colour=None,
            value=mean,
            low=low,
            high=high,
            overall=self.mean,
            verdict=_verdict(chance * comparisons, total),
            p_value=min(chance * comparisons, 1),
            text=write(mean),
            interval_text=f"{write(low)} to {write(high)}",
        )

    def write(self, value: float) -> str:
        """Write a headline's figure: a mean of a numeric target, or else a share."""
        if self.moments is None:
            return percent(value, fine=True)
        return amount(value, scale=self.spread)

    def _sentence(self, headline: Estimate, rows: int, effective: float) -> str:
        figure, hits = f"averages {headline.text} over", ""
        if headline.label is not None:
            figure = f"is “{headline.label}” for {headline.text} of"
            hits = f"{count(round(headline.value * rows), 'row')}; "
        if self.target.weights is not None:
            hits = f"weighted, and worth {count(round(effective), 'row')}; "
        start = f"“{self.target.name}” {figure} the {count(rows, 'held-out row')} here"
        start += f" ({hits}plausibly {headline.interval_text})"
        overall = self.write(headline.overall)
        if rows == self.rows.sum():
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
            return f"{start}, {side} the {overall} overall. Chance cannot be ruled out."
        if in_range:
            return (
                f"{start}, against {overall} overall. "
                f"It runs clearly {headline.verdict} here than in the other rows."
            )
        return f"{start}, clearly {headline.verdict} than the {overall} overall."


def dependence_of(target: Target, rows: np.ndarray) -> float:
    """Return how many of the rows under a mask are worth one independent row.

    This is the design effect, raised by how unsure it is when it rests on few subjects. At most,
    a whole subject counts as one row.
    """
    subjects, _ = pd.factorize(target.subject_codes[rows])
    sizes = np.bincount(subjects)
    if len(sizes) < 2:
        return max(len(subjects), 1)
    effect = design_effects(target.codes[rows], subjects).max(initial=1)
    if target.numbers is not None and np.ptp(numbers := target.numbers[rows]):
        # The interval uses the numbers and the test uses their ranks, so allow for both.
        for values in (numbers, stats.rankdata(numbers)):
            deviations = values - values.mean()
            sums = np.bincount(subjects, deviations)
            effect = max(effect, sums @ sums / (deviations @ deviations))
    doubt = stats.t.isf(FALSE_SEGMENTS, len(sizes) - 1) / stats.norm.isf(FALSE_SEGMENTS)
    return float(min(effect * doubt**2, sizes @ sizes / len(subjects)))


def _verdict(chance: float, difference: float) -> Verdict:
    if chance < FALSE_SEGMENTS:
        return "higher" if difference > 0 else "lower"
    return "unclear"
