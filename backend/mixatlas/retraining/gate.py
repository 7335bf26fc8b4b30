"""The quality gate: a candidate against the current map, on new rows that neither trained on."""

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas.coding import as_numbers, factorize
from mixatlas.insights import Explorer
from mixatlas.insights.outcomes import Outcomes
from mixatlas.insights.summary import target_summary
from mixatlas.insights.wording import count
from mixatlas.retraining.distance import Placed, columns_for, errors_in
from mixatlas.retraining.report import Check, Drift, Gate, Verdict
from mixatlas.retraining.rows import MIN_TEST_ROWS


def judge(
    current: Explorer,
    candidate: Explorer,
    test: np.ndarray,
    keys: np.ndarray,
    n_new: int,
    drift: Drift,
    tolerance: float,
) -> Gate:
    """Judge on the candidate's rows at ``test``. Rows with equal ``keys`` are not independent."""
    checks = []
    if test.size:
        units = current.som.predict(columns_for(current.som, candidate.table).take(test))
        checks.append(
            _check("Map error", _errors(current, candidate, test, units), keys, tolerance)
        )
        known = candidate.analysis.target.known[test] if candidate.outcomes else test[:0]
        if known.sum() >= MIN_TEST_ROWS:
            losses = _losses(current, candidate, test[known], units[known])
            checks.append(_check("Target error", losses, keys[known], tolerance))
    verdict, sentence = _decide(checks, n_new, len(test), tolerance)
    # A scrambled target makes the current map wrong too, so that any candidate would beat it.
    if drift.link and drift.link.shifted and _explains(current) and not _explains(candidate):
        verdict = "refused"
        sentence = (
            f"The current map’s segments explain “{current.analysis.options.target}” and the "
            "candidate’s do not. Check that column in the new data."
        )
    return Gate(
        verdict=verdict,
        sentence=sentence,
        tolerance=tolerance,
        new_rows=n_new,
        test_rows=len(test),
        checks=checks,
    )


def _errors(
    current: Explorer, candidate: Explorer, test: np.ndarray, units: np.ndarray
) -> list[np.ndarray]:
    """Measure both maps in the mean of their two distances, so that neither is at home."""
    old, new, table = current.analysis.units, candidate.analysis.units, candidate.table
    trained = np.delete(np.arange(len(new)), test)
    maps = (
        (current.som, Placed(current.table, np.arange(len(old)), old), Placed(table, test, units)),
        (candidate.som, Placed(table, trained, new[trained]), Placed(table, test, new[test])),
    )
    return [(errors_in(current.som, *each) + errors_in(candidate.som, *each)) / 2 for each in maps]


def _losses(
    current: Explorer, candidate: Explorer, test: np.ndarray, units: np.ndarray
) -> list[np.ndarray]:
    """Return the squared error of what scoring would say of each test row's target."""
    analysis = candidate.analysis
    assert analysis.target
    assert current.outcomes
    others = analysis.unbiased.copy()
    others[test] = False
    blind = Outcomes.of(analysis.target, others, analysis.units, candidate.som.n_units_, 1)
    truth = candidate.table.frame[analysis.target.name].take(test)
    return [
        _loss(current.outcomes, current.som.neighbours_, units, truth),
        _loss(blind, candidate.som.neighbours_, analysis.units[test], truth),
    ]


def _loss(
    outcomes: Outcomes, neighbours: np.ndarray, units: np.ndarray, truth: pd.Series
) -> np.ndarray:
    if (means := outcomes.unit_means(neighbours)) is not None:
        return (means[units] - as_numbers(truth)) ** 2
    codes, labels = factorize(truth)
    is_class = np.equal.outer(np.array(labels, object), outcomes.target.labels)[codes]
    shares = outcomes.unit_shares(neighbours)[units]
    return ((shares - is_class) ** 2).sum(axis=1) + ~is_class.any(axis=1)  # Brier's score.


def _check(name: str, errors: list[np.ndarray], keys: np.ndarray, tolerance: float) -> Check:
    old, new = (np.bincount(pd.factorize(keys)[0], each) for each in errors)
    scale = max(old.mean(), 1e-6 * new.mean(), np.finfo(float).tiny)
    change = (new - old).mean() / scale
    spread = (new - (1 + change) * old).std() / scale
    freedom = max(len(old) - 1, 1)
    margin = stats.t.ppf(0.975, freedom) * spread / freedom**0.5
    verdict: Verdict = "refused" if change > margin else "undecided"
    return Check(
        name=name,
        current=errors[0].mean(),
        candidate=errors[1].mean(),
        change=change,
        margin=margin,
        verdict="passed" if change <= tolerance else verdict,
    )


def _decide(checks: list[Check], n_new: int, n_test: int, tolerance: float) -> tuple[Verdict, str]:
    if not checks:
        return "undecided", (
            f"With {count(n_new, 'new row')} the candidate cannot be judged; that takes "
            f"{2 * MIN_TEST_ROWS}. The next run counts them too."
        )
    # The target's error is far noisier than the map's, so it only has a veto.
    worst = next((check for check in checks if check.verdict == "refused"), checks[0])
    rows = f"On {count(n_test, 'new row')} that neither map trained on, the candidate’s"
    figure = f"{worst.name.lower()} is {abs(worst.change):.1%}"
    allowed = f"the tolerance of {100 * tolerance:g}%"
    if worst.change <= 0:
        return "passed", f"{rows} {figure} lower than the current map’s."
    ending = {
        "passed": f"within {allowed}",
        "refused": f"past {allowed}",
        "undecided": f"past {allowed}, but on so few rows that may be chance",
    }
    return worst.verdict, f"{rows} {figure} higher than the current map’s: {ending[worst.verdict]}."


def _explains(explorer: Explorer) -> bool:
    summary = target_summary(explorer)
    return bool(summary and summary.found)
