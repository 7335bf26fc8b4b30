"""Pockets: short rules that pick out rows where the target runs high.

They are found in the rows that shaped the map, and measured on the held-out ones.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from mixatlas._core.chance import FALSE_FIGURE
from mixatlas._core.compute import thread_map
from mixatlas._core.records import Record
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import count, percent
from mixatlas.analysis import Analysis
from mixatlas.analysis.pipeline import usable_kinds
from mixatlas.data.coding import POOLED_LABEL
from mixatlas.data.colours import colour_of
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.segments.bins import cut_column
from mixatlas.segments.claims import Estimate, claim_of
from mixatlas.segments.conditions import MAX_LISTED_VALUES, Condition, condition_of
from mixatlas.segments.outcomes import Outcomes
from mixatlas.segments.pocket_search import BinnedColumn, Box, find_boxes
from mixatlas.tables import Table

_MOST_ROWS = 100_000
_MOST_COLUMNS = 100
_FALSE_POCKET = 0.025
"""The significance level for each pocket, once all of them together have passed their test."""


class PocketRule(Record):
    conditions: list[Condition]
    """A row is in the pocket exactly if it meets them all."""
    text: str


class Pocket(Record):
    number: int
    """Its rank, from 1."""
    colour: str
    rule: PocketRule
    rows: int
    """All the table's rows that meet the rule. The list's sentence says if this is an estimate."""
    share: float
    """Of the table's rows."""
    held_out_rows: int
    """Those of its rows that the figures below rest on."""
    rate: float
    """The share of the class of interest, or the mean of a numeric target."""
    low: float
    high: float
    """With ``low``, a 95% interval."""
    lift: float | None
    """``rate`` over the overall rate. None for a number that can be negative."""
    share_of_cases: float | None
    """Of all cases of the class, or of the number's total. None where ``lift`` is."""
    rate_text: str
    interval_text: str


class PocketList(Record):
    target: str
    positive: str | None
    """The class of interest; None for a numeric target."""
    overall: float | None
    """The rate among all held-out rows. None if there are none."""
    pockets: list[Pocket]
    """The highest rate first."""
    sentence: str
    """What the pockets hold together, or why there are none."""


@dataclass(frozen=True)
class Pockets:
    listed: PocketList
    numbers: np.ndarray
    """The pocket of each of the analysis's rows, or 0 if it is in none."""

    @classmethod
    def of(cls, analysis: Analysis, table: Table, dependence: float) -> Self:
        """Find and measure the pockets of ``analysis``, whose own rows are ``table``."""
        if (target := analysis.target) is None:
            raise TargetError("This analysis has no target, so it has no pockets.")
        rules, found = find_rules(analysis, table, dependence)
        n_sets, held_out = len(rules) + 1, analysis.unbiased
        outcomes = Outcomes.of(one_against_rest(target), held_out, found, n_sets, dependence)
        sizes, weights = (np.bincount(found, each, n_sets) for each in (None, target.weights))
        sizes = np.round(sizes * (analysis.n_rows / len(found))).astype(int)
        listed, numbers = cls.measured(rules, outcomes, sizes, weights)
        if analysis.is_long:
            sentence = f"{listed.sentence} This is estimated from a sample of {len(found):,} rows."
            listed = listed.model_copy(update={"sentence": sentence})
        return cls(listed, numbers[found])

    @staticmethod
    def measured(
        rules: list[PocketRule], outcomes: Outcomes, sizes: np.ndarray, weights: np.ndarray
    ) -> tuple[PocketList, np.ndarray]:
        """List the rules that held-out rows bear out. Also return each rule's number, or 0.

        The figures and the numbers start with the rows that meet no rule.
        """
        target, n_sets, estimates = outcomes.target, len(rules) + 1, _confirmed(outcomes)
        numbers, pockets = np.zeros(n_sets, np.uint8), []
        for number, at in enumerate(sorted(estimates, key=lambda at: -estimates[at].value), 1):
            numbers[at] = number
            rate = estimates[at]
            lift = rate.value / rate.overall if outcomes.least >= 0 else None
            pockets.append(
                Pocket(
                    number=number,
                    colour=colour_of(number - 1),
                    rule=rules[at - 1],
                    rows=sizes[at],
                    share=weights[at] / weights.sum(),
                    held_out_rows=outcomes.rows[at],
                    rate=rate.value,
                    low=rate.low,
                    high=rate.high,
                    lift=lift,
                    share_of_cases=lift and lift * outcomes.weights[at] / outcomes.weights.sum(),
                    rate_text=rate.text,
                    interval_text=rate.interval_text,
                )
            )
        whole = claim_of(outcomes, np.ones(n_sets, bool), 1).headline
        listed = PocketList(
            target=target.name,
            positive=target.positive,
            overall=whole and whole.value,
            pockets=pockets,
            sentence=_sentence(pockets, outcomes, numbers > 0),
        )
        return listed, numbers

    def to_state(self) -> list[Any]:
        """Return the pockets as JSON values and NumPy arrays."""
        return [self.listed.model_dump(), self.numbers]

    @classmethod
    def from_state(cls, state: list[Any]) -> Self:
        """Rebuild the pockets from what :meth:`to_state` gave."""
        listed, numbers = state
        return cls(PocketList(**listed), numbers)

    def pocket(self, number: int | str) -> Pocket:
        for pocket in self.listed.pockets:
            if str(pocket.number) == str(number):
                return pocket
        raise MixatlasError(f"There is no pocket {number}.")

    def frame(self) -> pd.DataFrame:
        """Return one row a pocket, with its rule as text."""
        names = [name for name in Pocket.model_fields if not name.endswith(("_text", "colour"))]
        rows = [dict(pocket) | {"rule": pocket.rule.text} for pocket in self.listed.pockets]
        return pd.DataFrame(rows, columns=names)


def rule_of_rows(rules: list[PocketRule], table: Table) -> np.ndarray:
    """Return the rule that each row meets, counted from 1, or 0."""
    found = np.zeros(table.n_rows, np.uint8)
    for number, rule in enumerate(rules, 1):
        found[np.logical_and.reduce([each.passes(table) for each in rule.conditions])] = number
    return found


def find_rules(
    analysis: Analysis, table: Table, dependence: float
) -> tuple[list[PocketRule], np.ndarray]:
    """Return rules, found without the held-out labels, and each row's rule from 1, or 0."""
    target = analysis.target
    assert target
    found = np.zeros(len(target.codes), np.uint8)
    rows = np.flatnonzero(target.counted & ~analysis.unbiased)
    if not (analysis.unbiased.any() and len(rows)):
        return [], found
    rows = rows[sample_rows(len(rows), _MOST_ROWS)]
    kinds = _searched_kinds(analysis, table)
    names = list(kinds)
    frame = table.take(slice(None), names).frame
    columns = list(thread_map(lambda name: _column(frame[name], kinds[name]), names))
    response = _response(target.take(rows))
    weights = np.ones(len(rows)) if target.weights is None else target.weights[rows]

    def condition(box: Box, place: int, inside: np.ndarray) -> Condition:
        bins, passing = columns[place].bins, box[place]
        held = np.bincount(bins.codes[inside], minlength=len(bins.labels))
        if kinds[names[place]] == "categorical" and passing.sum() <= MAX_LISTED_VALUES:
            # Do not list values that the pocket's other conditions already rule out.
            passing = passing & (held > 0)
        return condition_of(names[place], kinds[names[place]], bins, passing, held)

    rules = []
    for box in find_boxes(columns, rows, response, weights, dependence):
        inside = np.all([box[place][columns[place].bins.codes] for place in box], axis=0)
        conditions = [condition(box, place, inside) for place in box]
        text = " and ".join(each.text for each in conditions)
        rules.append(PocketRule(conditions=conditions, text=text))
        found[inside] = len(rules)
    return rules, found


def _searched_kinds(analysis: Analysis, table: Table) -> dict[str, Kind]:
    """Return the columns that the scores may use or, of a wide table, those of the map."""
    offered = analysis.scorer.candidates if analysis.scorer else []
    names = {*analysis.som.columns_, *(offered if len(offered) <= _MOST_COLUMNS else ())}
    return usable_kinds(table, analysis.options, names)


def _column(series: pd.Series, kind: Kind) -> BinnedColumn:
    bins = cut_column(series, kind, fine=True)
    # The pool of rare values has no name by which a reader could find its rows.
    return BinnedColumn(
        bins, np.not_equal(bins.labels, POOLED_LABEL) if kind == "categorical" else None
    )


def _response(target: Target) -> np.ndarray:
    """Return 1 for the class of interest and 0 for others, or a number scaled to that range."""
    if target.numbers is None:
        return one_against_rest(target).codes.astype(float)
    # A few wild values should not make a pocket.
    low, high = np.quantile(np.unique(target.numbers), [0.005, 0.995])
    return (target.numbers.clip(low, high) - low) / ((high - low) or 1)


def one_against_rest(target: Target) -> Target:
    """Return a target of classes with just two: that of interest, and the others."""
    if target.positive is None:
        return target
    codes = np.where(target.known, target.codes == target.labels.index(target.positive), -1)
    labels = [f"not {target.positive}", target.positive]
    return replace(target, codes=codes.astype(np.int16), labels=labels)


def _confirmed(outcomes: Outcomes) -> dict[int, Estimate]:
    """Return the estimates of the pockets that the held-out rows bear out.

    ``outcomes`` has the rows of no pocket as its set 0. The pockets are first tested together, so
    that they use the allowance of false findings once, however many they are.
    """
    sets = np.arange(len(outcomes.rows))

    def if_high(chosen: np.ndarray, level: float) -> Estimate | None:
        found = claim_of(outcomes, chosen, 1).headline
        # Halving the p-value makes the test one-sided.
        is_high = found and found.value > found.overall and found.p_value / 2 < level
        return found if is_high else None

    if not if_high(sets > 0, FALSE_FIGURE):
        return {}
    each = {at: if_high(sets == at, _FALSE_POCKET) for at in range(1, len(sets))}
    return {at: estimate for at, estimate in each.items() if estimate}


def _sentence(pockets: list[Pocket], outcomes: Outcomes, listed: np.ndarray) -> str:
    name, positive = outcomes.target.name, outcomes.target.positive
    if not outcomes.rows.any():
        return "No rows were held out, so no pocket can be measured."
    if not (together := claim_of(outcomes, listed, 1).headline):
        state = "higher" if positive is None else f"“{positive}” more often"
        return f"No short rule picks out rows where “{name}” is {state} than chance would explain."
    held = f"{percent(sum(pocket.share for pocket in pockets))} of the rows"
    if cases := sum(pocket.share_of_cases or 0 for pocket in pockets):
        whole = f"the total of “{name}”" if positive is None else f"all “{positive}” cases"
        held += f" and {percent(cases)} of {whole}"
    figure = f"averages {together.text}"
    if positive is not None:
        figure = f"is “{positive}” for {together.text}"
    return (
        f"{count(len(pockets), 'pocket')} hold{'' if pockets[1:] else 's'} {held}. "
        f"There “{name}” {figure}, against {outcomes.write(together.overall)} overall."
    )
