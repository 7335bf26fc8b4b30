"""Pockets, beside the best leaves of a decision tree that is as deep as their rules are long.

Both are found in the same rows, then ranked and measured on the same held-out rows. Each figure is
the share of all cases that is reached by taking the best 5%, 10% or 20% of those rows.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import parser, print_setup, print_table
from benchmarks.explained import Case
from mixatlas import Explorer, analyze
from mixatlas.segments.pocket_search import MAX_POCKET_CONDITIONS, MAX_POCKETS

TABLES = {
    "Telco": "as-found/Telco-Customer-Churn.csv",
    "bank-additional": "as-found/bank-additional.csv",
    "Adult": "papers/adult.csv.gz",
    "cards": "as-found/default of credit card clients.xlsx",
}
DEPTHS = [0.05, 0.1, 0.2]
HEADER = [
    *("Table", "Pockets", "Conditions"),
    *(f"{rival}, {depth:.0%}" for depth in DEPTHS for rival in ("Tree", "Pockets")),
    "CPU seconds",
]


def reached(sets: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Take the best sets first, and then rows at random. Set 0 is never among the best."""
    sizes = pd.Series(cases).groupby(sets).agg(["size", "sum", "mean"])
    best = sizes.drop(0, errors="ignore").nlargest(MAX_POCKETS, "mean")
    best = best[best["mean"] > cases.mean()]
    rows, found = best["size"].cumsum() / len(cases), best["sum"].cumsum() / cases.sum()
    return np.interp(DEPTHS, [0, *rows, 1], [0, *found, 1])


def measure(case: Case, seed: int) -> list[float]:
    analysis = analyze(case.table, target=case.target.name, random_state=seed)
    explorer, target, held_out = Explorer(analysis, case.table), case.target, analysis.unbiased
    start = time.process_time()
    pockets, numbers = explorer.pockets(), explorer.found_pockets.numbers
    seconds = time.process_time() - start

    cases = target.codes == target.labels.index(str(target.positive))
    cells = pd.get_dummies(case.table.frame.drop(columns=target.name)).astype(float)
    tree = DecisionTreeClassifier(
        criterion="entropy", max_depth=MAX_POCKET_CONDITIONS, min_samples_leaf=0.01, random_state=0
    )
    leaves = tree.fit(cells[~held_out], cases[~held_out]).apply(cells)
    figures = [reached(sets[held_out], cases[held_out]) for sets in (leaves, numbers)]
    length = np.mean([len(pocket.rule.conditions) for pocket in pockets] or [0])
    return [len(pockets), length, *np.transpose(figures).ravel(), seconds]


def rows(data: Path, seeds: range) -> Iterator[list[str]]:
    for name, file in TABLES.items():
        case = Case.read(name, data / file, "class")
        number, length, *shares, seconds = np.mean([measure(case, seed) for seed in seeds], axis=0)
        figures = [f"{share:.1%}" for share in shares]
        yield [name, f"{number:.1f}", f"{length:.1f}", *figures, f"{seconds:.2f}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--splits", type=int, default=3)
    given = arguments.parse_args()
    print_setup("scikit-learn")
    print_table(HEADER, rows(given.data, range(given.splits)))


if __name__ == "__main__":
    main()
