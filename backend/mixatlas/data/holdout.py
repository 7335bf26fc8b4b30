"""Split rows for testing, class by class and with each subject's rows on one side."""

import numpy as np
import pandas as pd

from mixatlas.data.target import Target

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def held_out_rows(target: Target, share: float, random_state: int) -> np.ndarray:
    """Return a mask of ``share`` of each class's subjects. A subject has its first row's class.

    Subjects are taken along a golden-ratio sequence rather than shuffled. That spreads them evenly
    through a sorted file, and appending rows never moves an earlier row to the other side, so a
    retrained map cannot be judged on rows that shaped its predecessor. The first subject of each
    class is always left for fitting.
    """
    classes, _ = pd.factorize(target.codes)
    subject_of = np.arange(len(classes))
    if target.subjects is not None:
        subject_of, _ = pd.factorize(target.subjects)
        classes = classes[~pd.Series(subject_of).duplicated().to_numpy()]
    ranks = pd.Series(classes).groupby(classes).cumcount().to_numpy()
    # Each class starts at another point of the sequence, or all small classes would be rounded the
    # same way.
    offset = (np.random.default_rng(random_state).random() + classes * _GOLDEN_RATIO) % 1
    start = share + (1 - share) * offset
    return target.known & ((start + ranks * _GOLDEN_RATIO) % 1 < share)[subject_of]


def labelled_folds(target: Target, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Return each row's fold for cross-validation, or -1 for a row without a target.

    Folds are stratified and keep each subject whole. There are fewer than ``n_folds`` of them if
    there are fewer subjects.
    """
    known = target.known
    folds = np.full(len(known), -1, np.int32)
    if known.any():
        folds[known] = deal_folds(target.codes[known], target.subject_codes[known], n_folds, rng)
    return folds


def deal_folds(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's fold. Groups stay whole, and go to the folds in turn, class by class.

    Unlike scikit-learn's splitters, this accepts classes with fewer rows than there are folds.
    A group counts as the rarest class that it holds.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(group_of.max() + 1, len(rarity))
    np.minimum.at(rarest, group_of, rarity[classes])
    fold_of = np.empty(len(rarest), np.int32)
    fold_of[np.lexsort((rng.random(len(rarest)), rarest))] = np.arange(len(rarest)) % n_folds
    return fold_of[group_of]
