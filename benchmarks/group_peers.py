"""Other ways to cluster a mixed table. Each fits some rows, and labels all."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import MinMaxScaler

from benchmarks.map_peers import ready_matrix

_MOST_PAM_ROWS = 5000  # It needs the distance between every two.


def k_means_standardised(
    frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int
) -> np.ndarray:
    matrix = ready_matrix(frame, rows)
    return KMeans(count, n_init=10, random_state=seed).fit(matrix[rows]).predict(matrix)


def k_means_by_range(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    matrix = _by_range(ready_matrix(frame, rows), rows)
    return KMeans(count, n_init=10, random_state=seed).fit(matrix[rows]).predict(matrix)


def k_prototypes(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Run it once, from its default start. With one kind of column it is k-means or k-modes."""
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    numbers, codes = _numbers_and_codes(frame, rows)
    if not codes.size:
        return k_means_standardised(frame, rows, count, seed)
    if not numbers.size:
        return KModes(count, n_init=1, random_state=seed).fit(codes[rows]).predict(codes)
    matrix = np.hstack([numbers, codes])
    kinds = {"categorical": list(range(numbers.shape[1], matrix.shape[1]))}
    model = KPrototypes(count, n_init=1, random_state=seed).fit(matrix[rows], **kinds)
    return model.predict(matrix, **kinds)


def gower_pam(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    import kmedoids

    # Gower's distance is the Manhattan one, if a category's 0/1 columns count half each.
    matrix = _by_range(ready_matrix(frame, rows), rows)
    matrix[:, frame.select_dtypes("number").shape[1] :] /= 2
    some = matrix[np.random.default_rng(seed).permutation(rows)[:_MOST_PAM_ROWS]]
    found = kmedoids.fasterpam(pairwise_distances(some, metric="l1"), count, random_state=seed)
    return pairwise_distances(matrix, some[found.medoids], metric="l1").argmin(axis=1)


def step_mix(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    from stepmix.stepmix import StepMix
    from stepmix.utils import get_mixed_descriptor

    numbers, codes = _numbers_and_codes(frame, rows)
    both = pd.DataFrame(np.hstack([numbers, codes])).rename(columns=str)
    continuous, categorical = np.split(both.columns.to_numpy(), [numbers.shape[1]])
    kinds = {"continuous": list(continuous), "categorical": list(categorical)}
    matrix, model = get_mixed_descriptor(both, **{k: names for k, names in kinds.items() if names})
    if codes.size:  # So that it can label a value that the fitted rows lack.
        outcomes = {"max_n_outcomes": codes.max() + 1, "total_outcomes": (codes.max(0) + 1).sum()}
        model["categorical"] |= outcomes
    mixture = StepMix(count, measurement=model, random_state=seed, progress_bar=0)
    return mixture.fit(matrix.iloc[rows]).predict(matrix)


def _by_range(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return MinMaxScaler().fit(matrix[rows]).transform(matrix)


def _numbers_and_codes(frame: pd.DataFrame, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return standardised numbers, and categories' codes with one for missing."""
    numeric = frame.select_dtypes("number")
    others = frame.drop(columns=numeric.columns)
    codes = [pd.factorize(others[name], use_na_sentinel=False)[0] for name in others]
    return ready_matrix(numeric, rows), np.array(codes, int).reshape(-1, len(frame)).T
