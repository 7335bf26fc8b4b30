"""Each expert against a slow twin that refits for every subset."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from mixatlas.selection.experts import expert_named, gaussian
from mixatlas.selection.experts.base import criteria_of

SUBSETS = [[], [0], [3], [0, 1, 2], [4, 0, 3, 5, 6]]


@pytest.fixture(scope="module")
def mixed(sample_of):
    """Ties, missing values, a constant, and classes of very unequal size, one with a single row."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1, 2, 3], [90, 45, 4, 1]))
    n = len(y)
    frame = pd.DataFrame(
        {
            "shifted": rng.normal(y),
            "spread": rng.normal(0, 1 + y) + y,
            "gaps": np.where(rng.random(n) < 0.2, np.nan, rng.normal(y)),
            "letter": np.where(
                rng.random(n) < 0.5, np.array([*"cabd"])[y], rng.choice([*"ab", None], n)
            ),
            "few": rng.integers(3, size=n),
            "flag": rng.choice(["on", "off"], n),
            "constant": 1.0,
        }
    )
    return sample_of(frame, y)


@pytest.fixture(scope="module")
def numeric(sample_of):
    rng = np.random.default_rng(1)
    y = np.arange(240) % 3
    numbers = rng.normal(y[:, None], 1 + y[:, None], (240, 6)) @ rng.normal(size=(6, 6))
    return sample_of(pd.DataFrame(numbers).add_prefix("x"), y)


def toggles(subset, n_columns):
    pairs = [(column, sorted({*subset} ^ {column})) for column in range(n_columns)]
    return np.array([column for column, rest in pairs if rest]), [rest for _, rest in pairs if rest]


def shares(votes):
    return votes / votes.sum(axis=1, keepdims=True)


def naive_impurity(sample, subset, by_entropy):
    cells = [tuple(row) for row in sample.bins[subset].T]
    table = pd.crosstab(
        pd.factorize(pd.Series(cells))[0], sample.classes, sample.weights, aggfunc="sum"
    )
    table = table.fillna(0).to_numpy()
    if by_entropy:
        return -(table * np.log(np.where(table > 0, shares(table), 1))).sum()
    return table.sum() - table.max(axis=1).sum()


def naive_distance(sample, subset):
    """Align two row-by-row matrices: likeness in the columns, and likeness in class."""
    root = np.sqrt(sample.weights)[:, None]

    def projector(design):
        centred = root * (design - sample.weights @ design)
        rank = np.linalg.matrix_rank(centred, tol=1e-8)
        return centred @ np.linalg.pinv(centred, 1e-8) / np.sqrt(max(rank, 1)), rank

    classes, class_rank = projector(pd.get_dummies(sample.classes).to_numpy(float))
    likeness, chance, n_constant = 0, 0, 0
    for column in subset:
        values = sample.values[column]
        design = pd.get_dummies(values) if sample.categorical[column] else pd.DataFrame(values)
        matrix, rank = projector(design.to_numpy(float))
        likeness += matrix
        chance += np.sqrt(max(rank, 1) * class_rank) / sample.n_rows
        n_constant += rank == 0
    return ((likeness * classes).sum() - chance) / np.sqrt((likeness**2).sum() + n_constant)


def naive_gaussian(sample, subset, shared):
    numbers = sample.values[[c for c in subset if not sample.categorical[c]]].T.astype(float)
    scores = np.zeros((sample.n_rows, sample.n_classes))
    for fold in range(10):
        train, test = sample.folds != fold, sample.folds == fold
        members = [train & (sample.classes == c) for c in range(sample.n_classes)]
        means = [numbers[rows].sum(axis=0) / max(rows.sum(), 1) for rows in members]
        scatters = [
            (numbers[r] - m).T @ (numbers[r] - m) for r, m in zip(members, means, strict=True)
        ]
        pooled = (sum(scatters) + 5 * np.diag(numbers.var(axis=0) + 1e-6)) / (train.sum() + 5)
        for c, rows in enumerate(members):
            scores[test, c] = np.log(sample.weights[rows].sum()) if rows.any() else -np.inf
            covariance = pooled if shared else (scatters[c] + 20 * pooled) / (rows.sum() + 20)
            if numbers.size:
                scores[test, c] += multivariate_normal(means[c], covariance).logpdf(numbers[test])
            for codes in sample.bins[[c for c in subset if sample.categorical[c]]]:
                same = codes[test, None] == codes
                counts = same[:, rows].sum(axis=1) + 5 * same.mean(axis=1)
                scores[test, c] += np.log(counts / (rows.sum() + 5))
    return softmax(scores, axis=1)


def naive_knn(sample, subset, smooth):
    distances = np.where(sample.folds[:, None] == sample.folds, np.inf, 0)
    for column in subset:
        values = sample.values[column].astype(float)
        gaps = values[:, None] - values
        distances += gaps != 0 if sample.categorical[column] else gaps**2
    if smooth:
        votes = (0.2 + distances) ** -8
    else:
        third = np.sort(distances, axis=1)[:, [2]]
        nearer, tied = distances < third, distances == third
        votes = nearer + shares(tied) * (3 - nearer.sum(axis=1, keepdims=True))
    return shares((votes * sample.weights) @ np.eye(sample.n_classes)[sample.classes])


@pytest.mark.parametrize("subset", SUBSETS)
@pytest.mark.parametrize("name", ["consistency", "entropy", "distance"])
def test_filters_agree_with_their_twins(mixed, name, subset):
    def twin(columns):
        if name == "distance":
            return naive_distance(mixed, columns)
        left, whole = (naive_impurity(mixed, c, name == "entropy") for c in (columns, []))
        return 1 - left / whole

    columns, subsets = toggles(subset, mixed.n_columns)
    scores = expert_named(name)(mixed).toggled(subset, columns)
    assert scores == pytest.approx([twin(columns) for columns in subsets], abs=1e-5)


@pytest.mark.parametrize("subset", SUBSETS)
@pytest.mark.parametrize(
    ("name", "smooth", "twin", "variant"),
    [
        ("lda", False, naive_gaussian, True),
        ("qda", False, naive_gaussian, False),
        ("knn", False, naive_knn, False),
        ("knn", True, naive_knn, True),
    ],
)
def test_wrappers_agree_with_their_twins(mixed, name, smooth, twin, variant, subset):
    columns, subsets = toggles(subset, mixed.n_columns)
    votes = expert_named(name)(mixed, smooth).votes(subset, columns)
    expected = np.stack([twin(mixed, columns, variant) for columns in subsets], axis=2)
    np.testing.assert_allclose(shares(votes), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "classifier"),
    [
        ("lda", LinearDiscriminantAnalysis(solver="lsqr")),
        ("qda", QuadraticDiscriminantAnalysis(tol=0)),
        ("knn", KNeighborsClassifier(3)),
    ],
)
def test_wrappers_without_shrinkage_are_scikit_learns(numeric, name, classifier, monkeypatch):
    monkeypatch.setattr(gaussian, "POOLED_PRIOR_ROWS", 0)
    monkeypatch.setattr(gaussian, "CLASS_PRIOR_ROWS", 0)
    X, folds = numeric.values.T.astype(float), PredefinedSplit(numeric.folds)
    expected = cross_val_predict(classifier, X, numeric.classes, cv=folds, method="predict_proba")
    votes = expert_named(name)(numeric).votes([0, 1, 2, 3, 4], np.array([5]))
    np.testing.assert_allclose(shares(votes)[..., 0], expected, atol=1e-3)


def test_entropy_is_mutual_information_over_the_class_entropy(numeric):
    y = numeric.classes
    expected = mutual_info_score(numeric.bins[0] * 100 + numeric.bins[1], y) / np.log(3)
    assert expert_named("entropy")(numeric).score([0, 1]) == pytest.approx(expected)


def test_the_four_criteria():
    # Sure and right; evenly torn; three to one and wrong.
    votes = np.array([[2, 0], [1, 1], [1, 3]], np.float32)[..., None]
    criteria = criteria_of(votes, np.zeros(3, int), np.full(3, 1 / 3))[:, 0]
    correctness, accuracy, separation, confidence, true_share = criteria
    assert correctness == pytest.approx((1 + 0.5 + 0) / 3)
    assert accuracy == pytest.approx((1 + 0 + (1 - 2 * 0.75**2 / 0.5)) / 3)
    assert separation == pytest.approx((1 + 0 + (1 - 2 * 0.25**2 / 0.5)) / 3)
    assert confidence == pytest.approx((1 + 0.5 + 0.75) / 3)
    assert true_share == pytest.approx((1 + 0.5 + 0.25) / 3)


@pytest.mark.parametrize("name", ["consistency", "entropy", "distance", "lda", "qda", "knn"])
def test_a_category_is_not_its_codes(planted, sample_of, name):
    frame = planted()
    renamed = frame.assign(kind=frame["kind"].map(dict(zip("abcde", "daebc", strict=True))))
    scores = [
        expert_named(name)(sample_of(table[["weak", "kind"]], frame["y"])).score([0, 1])
        for table in (frame, renamed)
    ]
    assert scores[0] == pytest.approx(scores[1])
