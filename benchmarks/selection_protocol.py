"""The classifier and the peers of the selection benchmarks. None of it uses Mixatlas."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import scale

PAPER_TABLES = ("lung-cancer", "promoters", "sonar", "arrhythmia", "isolet", "colon", "cns")
MAX_COLUMNS = 20


def folds_of(y: pd.Series, repeats: int, seed: int = 0) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(
        RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=seed).split(y, y)
    )


def knn_hits(
    X: pd.DataFrame, y: pd.Series, train: np.ndarray, test: np.ndarray, ks: tuple[int, ...] = (1, 5)
) -> np.ndarray:
    """Count the test rows that k-NN gets right, for each k.

    Numbers are scaled to the training range, with the training mean for a missing one. Unequal
    categories lie 1 apart. Tied neighbours are taken in one fixed, shuffled order.
    """
    train = np.random.default_rng(0).permutation(train)
    numbers = X.select_dtypes("number").astype(float)
    known = numbers.iloc[train]
    scaled = (numbers.fillna(known.mean()) - known.min()) / (known.max() - known.min()).replace(
        0, 1
    )
    scaled = scaled.fillna(0).to_numpy()
    distances = cdist(scaled[test], scaled[train], "sqeuclidean")
    for name in X.select_dtypes("category"):
        codes = X[name].cat.codes.to_numpy()
        distances += codes[test, None] != codes[train]
    labels = pd.factorize(y)[0]
    nearest = labels[train][np.argsort(distances, axis=1, kind="stable")[:, : max(ks)]]
    hits = []
    for k in ks:
        support = (nearest[:, :k, None] == nearest[:, None, :k]).sum(axis=2)
        predicted = nearest[np.arange(len(test)), support.argmax(axis=1)]
        hits.append((predicted == labels[test]).sum())
    return np.array(hits)


def mrmr_columns(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Apply mrmr_selection's default rule, F over mean absolute correlation, in NumPy.

    The package takes up to half a minute a fold. ``selection_speed`` checks that the two agree.
    """
    dummies, source = one_hot(X)
    relevance = np.nan_to_num(f_classif(dummies.to_numpy(), y.cat.codes)[0])
    standard = scale(dummies.to_numpy())
    redundancy, picked = np.zeros(len(source)), []
    while source[picked].nunique() < MAX_COLUMNS and len(picked) < (relevance > 0).sum():
        mean = redundancy / len(picked) if picked else 1
        scores = np.where(np.isclose(mean, 1) & bool(picked), 0, relevance / mean)
        scores[picked] = -1
        picked.append(scores.argmax())
        redundancy += abs(standard[:, picked[-1]] @ standard / len(standard)).clip(0.001)
    return list(source[picked].unique())


def forest_columns(X: pd.DataFrame, y: pd.Series) -> list[str]:
    dummies, source = one_hot(X)
    forest = RandomForestClassifier(200, random_state=0).fit(dummies, y)
    importance = pd.Series(forest.feature_importances_).groupby(source.to_numpy()).sum()
    return importance.nlargest(MAX_COLUMNS).index.tolist()


def one_hot(X: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Return numbers that the peers accept, and the column that each came from."""
    numbers = X.select_dtypes("number").astype(float)
    parts, source = [numbers.fillna(numbers.mean()).fillna(0)], list(numbers)
    for name in X.select_dtypes("category"):
        parts.append(pd.get_dummies(X[name], drop_first=X[name].nunique() == 2, dtype=float))
        source += [name] * parts[-1].shape[1]
    dummies = pd.concat(parts, axis=1, ignore_index=True)
    return dummies, pd.Series(source)
