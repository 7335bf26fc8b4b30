"""How much each column counts. Squared weights average 1, and none is zero."""

import numpy as np

from mixatlas.errors import TargetError
from mixatlas.hierarchy.evidence import Crosstab
from mixatlas.sample import Sample
from mixatlas.som.scaling import skew
from mixatlas.tally import Rows, tally
from mixatlas.target import Target

_MOST_PAIRED_COLUMNS = 128
_PAIRED_ROWS = 4000
_GUIDED_CELLS = 60_000  # Rows x classes, though never under _GUIDED_ROWS.
_GUIDED_ROWS = 10_000
_LEAST_SHARE = 0.05
_MOST_ADDED_COLUMNS = 32
_SWEEPS = 5


def structure_weights(sample: Sample) -> np.ndarray:
    """Weigh columns without a class.

    A column counts for more if others are related to it, since it then says something about the
    row as a whole; and if it is skewed, since its tail sets a minority apart. Columns that repeat
    one another share one weight.
    """
    squares = (1 + np.minimum([abs(skew(column)) for column in sample.columns], 2)) ** 0.5
    if len(squares) <= _MOST_PAIRED_COLUMNS:
        correlation, explained = _associations(sample)
        repeated = explained**4
        related = (correlation * (1 - repeated)).sum(axis=1)
        squares *= np.sqrt(0.1 + related / (related.mean() + 1e-9))
        squares /= (1 + repeated.sum(axis=1)) ** 1.5
    return np.sqrt(squares / squares.mean())


def guided_weights(sample: Sample, target: Target) -> np.ndarray:
    """Weigh each column by what it tells about the class: alone, and beside the other columns."""
    n_rows = max(_GUIDED_CELLS // len(target.labels), _GUIDED_ROWS)
    known = np.flatnonzero(target.known)[:n_rows]
    if not known.size:
        raise TargetError(f"No row has a value of the target {target.name!r} to guide by.")
    levels, classes = sample.levels[known], target.codes[known]
    excess, crosstab = _beyond_chance(levels, classes, 4)
    error = np.sqrt(crosstab.freedom / 2) / len(known)
    alone = np.maximum(excess - error, 0) + 0.1 / len(known)
    best = np.argsort(-alone, kind="stable")[:_MOST_ADDED_COLUMNS]
    added = np.zeros(len(alone))
    added[best] = _additive_effects(levels.codes[:, best], classes)
    squares = 0.3 * alone / alone.sum() + 0.7 * added / (added.sum() + 1e-12)
    squares = squares / squares.mean() + _LEAST_SHARE
    return np.sqrt(squares / squares.mean())


def _additive_effects(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the variance of each column's term in an additive model of the class shares.

    Each term in turn is refitted to what the others leave, and shrunk as far as it is noise.
    """
    shares = np.bincount(classes) / len(classes)
    left = (np.eye(len(shares)) - shares).astype(np.float32)[classes]
    rows = Rows(left, np.zeros((len(left), 0), np.int16), np.zeros(1, np.int64))
    terms = [np.zeros((column.max() + 1, len(shares)), np.float32) for column in codes.T]
    variances = np.zeros(len(terms))
    for _ in range(_SWEEPS):
        for index, (column, term) in enumerate(zip(codes.T, terms, strict=True)):
            by_level = tally(rows, column, len(term))
            sizes, means = by_level.sizes[:, None], by_level.means() + term
            noise = np.square(left).sum(dtype=float) / len(left) + 1e-12
            freedom = np.count_nonzero(sizes) - 1
            signal = (sizes * means**2).sum() - noise * freedom
            weighed = sizes * max(signal, 0) / len(left)
            terms[index] = (means * weighed / (weighed + noise)).astype(np.float32)
            left -= (terms[index] - term).take(column, axis=0)
            variances[index] = (sizes * terms[index] ** 2).sum()
    return variances


def _associations(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return each two columns' correlation, and the share of the first that the second explains.

    Both come from mutual information, so they hold for any kind of column. Diagonals are zero.
    """
    levels = sample.levels[:_PAIRED_ROWS]
    measured = [_beyond_chance(levels, codes, 1) for codes in levels.codes.T]
    information = np.array([excess for excess, _ in measured])
    information = np.maximum(information + information.T, 0) / 2
    own = information.diagonal()[:, None] + 1e-9
    np.fill_diagonal(information, 0)
    return np.sqrt(-np.expm1(-2 * information)), np.minimum(information / own, 1)


def _beyond_chance(levels: Rows, groups: np.ndarray, n_trials: int) -> tuple[np.ndarray, Crosstab]:
    """Return each column's information about the groups, less what it has about shifted ones.

    The sample is in random order, so a shift is a shuffle. The textbook correction for chance
    falls short on columns with many rare values.
    """
    n_groups = int(groups.max()) + 1
    real, *shifted = (
        Crosstab.of(levels, np.roll(groups, shift), n_groups) for shift in range(n_trials + 1)
    )
    return real.information - np.mean([trial.information for trial in shifted], axis=0), real
