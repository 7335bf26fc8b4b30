"""Segments, scores and chosen columns with a target, beside a tree and boosting.

Each figure is from 30% of the rows, which neither Mixatlas nor a baseline saw.
"""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import parser, print_setup, print_table
from benchmarks.explained import Case, public_cases, weak_cases
from mixatlas import Explorer, Model, analyze
from mixatlas.som import held_out_information

N_SEGMENTS = 6
NARROW = 20

HEADER = [
    *("Table", "Tree", "Six segments", "Rule F1", "Suggested", "Count"),
    *("Boosting", "Scores", "Boosting, narrow", "On the chosen", "Calibration error"),
]


class Split:
    """One division of a table, and the measures on its test rows."""

    def __init__(self, case: Case, seed: int) -> None:
        self.case, self.seed, self.target = case, seed, case.target
        self.train, self.test = case.split(seed)
        self.inputs = case.table.frame.drop(columns=self.target.name)

    def information(self, groups: np.ndarray) -> float:
        codes, n_classes = self.target.codes, len(self.target.labels)
        train, test = self.train, self.test
        return held_out_information(
            groups[train], codes[train], groups[test], codes[test], n_classes
        )

    def skill(self, predicted: np.ndarray) -> float:
        """Return R² of the test rows' numbers, or the share of log loss that their shares save."""
        if (numbers := self.target.numbers) is not None:
            base = np.square(numbers[self.test] - numbers[self.train].mean()).sum()
            return 1 - np.square(numbers[self.test] - predicted).sum() / base
        codes = self.target.codes
        base = np.bincount(codes[self.train])[codes[self.test]] / len(self.train)
        own = predicted[np.arange(len(self.test)), codes[self.test]]
        return 1 - np.log(own).sum() / np.log(base).sum()

    def calibration_error(self, predicted: np.ndarray) -> float:
        """Return the mean gap between predicted and actual shares, in ten bands of prediction."""
        if self.target.numbers is not None:
            return np.nan
        actual = np.eye(len(self.target.labels))[self.target.codes[self.test]].ravel()
        bands = (10 * predicted.ravel()).astype(int).clip(max=9)
        return np.abs(np.bincount(bands, predicted.ravel() - actual)).sum() / len(actual)

    def tree(self) -> float:
        cells = pd.get_dummies(self.inputs, dummy_na=True).to_numpy(float, na_value=np.nan)
        tree = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=N_SEGMENTS, min_samples_leaf=0.02, random_state=0
        )
        return self.information(
            tree.fit(cells[self.train], self.target.codes[self.train]).apply(cells)
        )

    def boosting(self, columns: list[str]) -> float:
        frame = self.inputs[[name for name in self.inputs if name in columns]]
        frame = frame.loc[:, frame.take(self.train).nunique() > 0]
        train, test = frame.take(self.train), frame.take(self.test)
        settings = {"early_stopping": True, "random_state": self.seed}
        if (numbers := self.target.numbers) is not None:
            model = HistGradientBoostingRegressor(**settings).fit(train, numbers[self.train])
            return self.skill(model.predict(test))
        model = HistGradientBoostingClassifier(**settings).fit(train, self.target.codes[self.train])
        shares = np.zeros((len(test), len(self.target.labels)))
        shares[:, model.classes_] = model.predict_proba(test)
        return self.skill(shares)

    def explore(self, n_segments: int | None) -> Explorer:
        table, name = self.case.table.take(self.train), self.target.name
        options = {"target_kind": self.case.kind, "n_segments": n_segments}
        return Explorer(analyze(table, target=name, random_state=self.seed, **options), table)

    def measure(self) -> list[float]:
        six, suggested = self.explore(N_SEGMENTS), self.explore(None)
        scored, plain = (Model.of(each).score(self.inputs) for each in (six, suggested))
        if self.target.numbers is None:
            shares = scored.reindex(columns=[f"share_{label}" for label in self.target.labels])
            predicted = shares.to_numpy(na_value=0)
        else:
            predicted = scored["expected"].to_numpy()
        boosting = self.boosting(list(self.inputs))
        is_narrow = self.inputs.shape[1] <= NARROW
        return [
            self.tree(),
            self.information(scored["segment"].to_numpy()),
            rule_f1(six),
            self.information(plain["segment"].to_numpy()),
            len(suggested.segmentation.segments),
            boosting,
            self.skill(predicted[self.test]),
            *((boosting, self.boosting(six.som.columns_)) if is_narrow else (np.nan, np.nan)),
            self.calibration_error(predicted[self.test]),
        ]


def rule_f1(explorer: Explorer) -> float:
    """Return the F1 of each segment's rule against its rows, weighted by rows."""
    return sum(
        segment.share * 2 / (1 / segment.rule.precision + 1 / segment.rule.coverage)
        for segment in explorer.segments()
        if segment.rule
    )


def rows(cases: Iterable[Case], seeds: range) -> Iterator[list[str]]:
    def written(figures: np.ndarray) -> list[str]:
        return ["" if np.isnan(figure) else f"{figure:.3f}" for figure in figures]

    results = []
    for case in cases:
        results.append(np.mean([Split(case, seed).measure() for seed in seeds], axis=0))
        yield [case.name, *written(results[-1])]
    means = np.nanmean(results, axis=0)
    yield ["Mean", *written(means)]
    baselines = np.full(len(means), np.nan)
    baselines[[1, 3, 6, 8]] = means[[0, 0, 5, 7]]
    yield ["Times the baseline", *written(means / baselines)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("folder", choices=["tune", "check"])
    arguments.add_argument("--splits", type=int, default=3)
    given = arguments.parse_args()
    warnings.simplefilter("ignore")
    print_setup("scikit-learn")
    for cases in (public_cases, weak_cases):
        print_table(HEADER, rows(cases(given.data, given.folder), range(given.splits)))


if __name__ == "__main__":
    main()
