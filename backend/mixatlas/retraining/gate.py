"""The quality gate: a candidate against the current map, on new rows that neither trained on."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas.analysis import Analysis
from mixatlas.coding import as_numbers, factorize
from mixatlas.insights import Explorer
from mixatlas.insights.outcomes import Outcomes
from mixatlas.retraining.distance import Placed, columns_for, errors_in
from mixatlas.retraining.link import has_lost_the_link
from mixatlas.retraining.report import Check, Drift, Gate, Verdict
from mixatlas.retraining.rows import MIN_TEST_ROWS
from mixatlas.som import Assignment, GMixSOM
from mixatlas.tables import Table
from mixatlas.wording import count

_TRIFLE = 0.0025
"""Of the variance. Between maps that fit almost exactly, a ratio of errors means nothing."""


class Trial(NamedTuple):
    """A map that trained on all of a table but the test rows."""

    analysis: Analysis
    table: Table
    test: np.ndarray
    """The test rows' positions."""
    keys: np.ndarray
    """Equal for test rows that are not independent."""


class _Errors(NamedTuple):
    """Each test row's squared error, and the mean that knowing nothing would give."""

    current: np.ndarray
    candidate: np.ndarray
    variance: float


def judge(
    current: Explorer,
    candidate: Trial,
    n_new: int,
    drift: Drift,
    holds: list[str],
    tolerance: float,
) -> Gate:
    """Compare both maps on the test rows. Any of ``holds`` overrules the result."""
    test, keys, checks = candidate.test, candidate.keys, []
    if test.size:
        found = current.som.assign(columns_for(current.som, candidate.table, test))
        errors = _map_errors(current, candidate, test, found)
        checks.append(_check("Map error", errors, keys, tolerance))
        target = candidate.analysis.target
        if target and (known := target.known[test]).sum() >= MIN_TEST_ROWS:
            losses = _target_errors(current, candidate, test[known], found.units[known])
            checks += [_check("Target error", losses, keys[known], tolerance)] if losses else []
    verdict, sentence = _decide(checks, n_new, len(test), tolerance)
    # A scrambled target makes the current map wrong too, so that any candidate would beat it.
    if drift.link and drift.link.faded and has_lost_the_link(current.analysis, candidate.analysis):
        verdict = "refused"
        sentence = (
            f"The current map predicts “{current.analysis.options.target}” and the "
            "candidate hardly does. Check that column in the new data."
        )
    return Gate(
        verdict="held" if holds else verdict,
        sentence=" ".join(holds) or sentence,
        tolerance=tolerance,
        new_rows=n_new,
        test_rows=len(test),
        checks=checks,
        holds=holds,
    )


def _map_errors(
    current: Explorer, candidate: Trial, test: np.ndarray, found: Assignment
) -> _Errors:
    """Measure both maps in the current one's distance, which the new rows cannot have bent.

    That distance is blind to new categories and newly chosen columns. Where there are any, it is
    averaged with the candidate's.
    """
    is_blind = found.unseen or candidate.analysis.selection
    yardsticks = [current.som, candidate.analysis.som] if is_blind else [current.som]

    def errors(som: GMixSOM, trained: Placed, tested: Placed) -> np.ndarray:
        return np.mean([errors_in(each, som, trained, tested) for each in yardsticks], axis=0)

    analysis, table = candidate.analysis, candidate.table
    trained = np.delete(np.arange(len(table.frame)), test)
    in_one_unit = Placed(table, test, np.zeros_like(found.units))
    return _Errors(
        current=errors(
            current.som,
            Placed.of(current.analysis, current.table),
            Placed(table, test, found.units),
        ),
        candidate=errors(
            analysis.som, *(Placed.of(analysis, table, rows) for rows in (trained, test))
        ),
        variance=errors(current.som, in_one_unit, in_one_unit).mean(),
    )


def _target_errors(
    current: Explorer, candidate: Trial, test: np.ndarray, units: np.ndarray
) -> _Errors | None:
    """Measure what scoring would say of the target. Without held-out rows it says nothing."""
    analysis, outcomes = candidate.analysis, current.outcomes
    assert analysis.target
    others = analysis.unbiased.copy()
    others[test] = False
    if not (others.any() and outcomes and outcomes.rows.any()):
        return None
    without_test = Outcomes.of(analysis.target, others, analysis.units, analysis.som.n_units_, 1)
    truth = candidate.table.frame[analysis.target.name].take(test)
    return _Errors(
        _loss(outcomes, current.som.neighbours_, units, truth),
        _loss(without_test, analysis.som.neighbours_, analysis.units[test], truth),
        outcomes.spread**2 or 1 - (outcomes.overall**2).sum(),
    )


def _loss(
    outcomes: Outcomes, neighbours: np.ndarray, units: np.ndarray, truth: pd.Series
) -> np.ndarray:
    """Return each row's squared error: of the expected value, or of the class shares."""
    if (means := outcomes.unit_means(neighbours)) is not None:
        return (means[units] - as_numbers(truth)) ** 2
    codes, labels = factorize(truth)
    is_class = np.equal.outer(np.array(labels, object), outcomes.target.labels)[codes]
    shares = outcomes.unit_shares(neighbours)[units]
    return ((shares - is_class) ** 2).sum(axis=1) + ~is_class.any(axis=1)  # Brier's score.


def _check(name: str, errors: _Errors, keys: np.ndarray, tolerance: float) -> Check:
    """Give the relative change of the mean error, with a paired interval over sets of rows."""
    sets, _ = pd.factorize(keys)
    old, new = np.bincount(sets, errors.current), np.bincount(sets, errors.candidate)
    trifle = max(_TRIFLE * errors.variance * len(sets) / len(old), 1e-9 * new.mean(), 1e-300)
    scale = max(old.mean(), trifle)
    change = (new - old).mean() / scale
    spread = (new - (1 + change) * old).std() / scale
    freedom = max(len(old) - 1, 1)
    margin = stats.t.ppf(0.975, freedom) * spread / freedom**0.5
    verdict: Verdict = "refused" if change > margin else "undecided"
    if change <= tolerance or change * scale <= trifle:
        verdict = "passed"
    return Check(
        name=name,
        current=errors.current.mean(),
        candidate=errors.candidate.mean(),
        change=change,
        margin=margin,
        verdict=verdict,
    )


def _decide(checks: list[Check], n_new: int, n_test: int, tolerance: float) -> tuple[Verdict, str]:
    if not checks:
        return "undecided", (
            f"With {count(n_new, 'new row')} the candidate cannot be judged; that takes "
            f"{2 * MIN_TEST_ROWS}. The next run counts them too."
        )
    # The target's error is far noisier than the map's, so it only has a veto.
    worst = next((check for check in checks if check.verdict == "refused"), checks[0])
    finding = (
        f"The candidate’s {worst.name.lower()} is {abs(worst.change):.1%} "
        f"{'higher' if worst.change > 0 else 'lower'} than the current map’s, "
        f"on {count(n_test, 'new row')} that neither trained on."
    )
    within = f" That is within the tolerance of {100 * tolerance:g}%." if worst.change > 0 else ""
    endings = {
        "passed": " Both fit almost exactly." if worst.change > tolerance else within,
        "refused": f" The tolerance is {100 * tolerance:g}%.",
        "undecided": " That is past the tolerance, but on so few rows it may be chance.",
    }
    return worst.verdict, finding + endings[worst.verdict]
