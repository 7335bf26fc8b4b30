"""The quality gate: a candidate against the current map, on new rows that neither trained on."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.chance import skill
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import count
from mixatlas.boosting.scorer import Scorer
from mixatlas.retraining.losses import current_losses, guess_losses, scorer_losses
from mixatlas.retraining.new_rows import MIN_TEST_ROWS
from mixatlas.retraining.remeasuring import MAX_ROWS, Placed, columns_for, errors_in
from mixatlas.retraining.report import Check, Drift, Gate, Verdict
from mixatlas.segments import Explorer
from mixatlas.som import Assignment, GMixSOM
from mixatlas.tables import Table

_TRIFLE = 0.0025
"""A rise in error below this share of the variance passes: ratios of tiny errors mean nothing."""


class Trial(NamedTuple):
    """A map and a scorer that learned from all of a table but the test rows."""

    som: GMixSOM
    scorer: Scorer | None
    table: Table
    test: np.ndarray
    """The test rows' positions."""
    keys: np.ndarray
    """Equal for test rows that are not independent."""
    weights: np.ndarray
    """What the test rows weigh. Their mean is 1."""
    relearned: bool
    """Whether the map has learned a distance of its own, in place of the current map's."""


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
    lost_segments: list[str],
    tolerance: float,
) -> Gate:
    """Compare both maps on the test rows.

    The table's ``holds`` overrule the result, and so do the sentences about ``lost_segments``.
    """
    test, keys, checks = candidate.test, candidate.keys, []
    name, is_baffled = current.analysis.options.target, False
    has_faded = bool(drift.link and drift.link.faded)
    if test.size:
        found = current.som.assign(columns_for(current.som, candidate.table, test))
        errors = _map_errors(current, candidate, found, has_faded)
        checks.append(_check("Map error", errors, keys, candidate.weights, tolerance))
        target_checks, is_baffled = _judge_scores(current, candidate, found.units, tolerance)
        checks += target_checks
    verdict, sentence = _decide(checks, n_new, len(test), tolerance)
    # A scrambled target makes the current map wrong too, so that any candidate would beat it.
    if has_faded and is_baffled:
        verdict = "refused"
        sentence = (
            f"The current map predicted “{name}” in the earlier rows, but in the new ones neither "
            "it nor the candidate does. Check that column in the new data."
        )
    else:
        # Lost segments are named only if the target is sound, since a scrambled one would be their
        # cause.
        holds = [*holds, *lost_segments]
    return Gate(
        verdict="held" if holds else verdict,
        sentence=" ".join(holds) or sentence,
        tolerance=tolerance,
        new_rows=n_new,
        test_rows=len(test),
        checks=checks,
        holds=holds,
    )


def _map_errors(current: Explorer, candidate: Trial, found: Assignment, has_faded: bool) -> _Errors:
    """Measure both maps' errors in the current map's distance, which owes nothing to the new rows.

    That distance is blind to new categories, and any distance favours the map that was trained in
    it. So with such categories, or a distance learned anew, it is averaged with the candidate's.
    Once its link with the target has faded, only the candidate's counts.
    """
    som, table, test = candidate.som, candidate.table, candidate.test
    yardsticks = [current.som, som] if found.unseen or candidate.relearned else [current.som]
    if has_faded and candidate.relearned:
        yardsticks = [som]

    def errors(som: GMixSOM, trained: Placed, tested: Placed) -> np.ndarray:
        return np.mean([errors_in(each, som, trained, tested) for each in yardsticks], axis=0)

    trained = np.delete(np.arange(len(table.frame)), test)
    trained = trained[sample_rows(len(trained), MAX_ROWS)]
    in_one_unit = Placed(table, test, np.zeros_like(found.units))
    return _Errors(
        current=errors(current.som, Placed.of(current), Placed(table, test, found.units)),
        candidate=errors(som, Placed.on(som, table, trained), Placed.on(som, table, test)),
        variance=errors(current.som, in_one_unit, in_one_unit).mean(),
    )


def _judge_scores(
    current: Explorer, candidate: Trial, units: np.ndarray, tolerance: float
) -> tuple[list[Check], bool]:
    """Compare both maps' scores, and say if the candidate's may be no better than a plain guess."""
    scorer, name = candidate.scorer, current.analysis.options.target
    if scorer is None:
        return [], False
    known = candidate.table.frame[name].take(candidate.test).notna().to_numpy()
    if known.sum() < MIN_TEST_ROWS:
        return [], False
    rows, keys = candidate.table.take(candidate.test[known]), candidate.keys[known]
    weights = candidate.weights[known] / candidate.weights[known].mean()
    losses = scorer_losses(scorer, rows.frame, rows.frame[name])
    guesses = guess_losses(rows.frame[name], scorer.booster.link.is_numeric, weights)
    saved = skill(guesses, losses, keys, weights if np.ptp(weights) else None)
    checks = []
    if (earlier := current_losses(current, rows, units[known])) is not None:
        errors = _Errors(earlier, losses, guesses.mean())
        # Two fits to like rows differ by a few percent, which the interval does not allow for.
        checks.append(_check("Target error", errors, keys, weights, tolerance, tolerance))
    return checks, saved is None or saved.low <= 0


def _check(
    name: str,
    errors: _Errors,
    keys: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    clearly_over: float = 0,
) -> Check:
    """Give the relative change of the mean error, with a paired interval over sets of rows.

    A change past the tolerance is refused if all of its interval lies above ``clearly_over``.
    """
    sets, _ = pd.factorize(keys)
    current, candidate = errors.current * weights, errors.candidate * weights
    old, new = np.bincount(sets, current), np.bincount(sets, candidate)
    trifle = max(_TRIFLE * errors.variance * len(sets) / len(old), 1e-9 * new.mean(), 1e-300)
    scale = max(old.mean(), trifle)
    change = (new - old).mean() / scale
    spread = (new - (1 + change) * old).std() / scale
    freedom = max(len(old) - 1, 1)
    margin = stats.t.ppf(0.975, freedom) * spread / freedom**0.5
    verdict: Verdict = "refused" if change - margin > clearly_over else "undecided"
    if change <= tolerance or change * scale <= trifle:
        verdict = "passed"
    return Check(
        name=name,
        current=current.mean(),
        candidate=candidate.mean(),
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
    # The target's error is far noisier than the map's, so it can only refuse a candidate.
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
