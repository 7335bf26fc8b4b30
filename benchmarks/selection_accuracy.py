"""Accuracy of column selection: the paper's Tables 2 and 3, and a nested comparison with peers."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.common import paper_table, parser, print_setup, print_table
from benchmarks.selection_protocol import (
    PAPER_TABLES,
    folds_of,
    forest_columns,
    knn_hits,
    mrmr_columns,
)
from mixatlas import ConsensusSelector

Tables = Iterator[tuple[str, pd.DataFrame, pd.Series]]

# The consensus in the paper's Table 2, in the order of PAPER_TABLES: accuracy and columns.
PUBLISHED = [(75, 4), (68.87, 9), (71.15, 8), (59.96, 4), (70.24, 14), (79.03, 19), (60, 20)]
SEED = 1  # The default vote was developed on the folds of seed 0.


def ours(X: pd.DataFrame, y: pd.Series, **options: Any) -> list[str]:
    return ConsensusSelector(**options).fit(X, y).report_.columns


def public_tables(data: Path, names: tuple[str, ...]) -> Tables:
    for name in names:
        frame = paper_table(data, name)
        yield name, frame.drop(columns="class"), frame["class"]


def other_tables(data: Path) -> Tables:
    yield from public_tables(data, ("australian", "cmc"))
    for name, X, y in public_tables(data, ("adult",)):
        yield f"{name}, 2,000 rows", X.head(2000), y.head(2000)
    make = partial(datasets.make_classification, random_state=SEED)
    arrays = {
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "like Madelon, 1,000 x 500": make(
            1000, 500, n_informative=5, n_redundant=15, n_clusters_per_class=16, class_sep=2
        ),
        "4 classes, 500 x 200": make(500, 200, n_informative=10, n_classes=4, class_sep=1.5),
        "wide, 120 x 2,000": make(120, 2000, n_informative=6, n_redundant=20, class_sep=1.5),
    }
    for name, (X, y) in arrays.items():
        yield name, pd.DataFrame(X).add_prefix("x"), pd.Series(y, dtype="category")


def paper_protocol(tables: Tables) -> None:
    """Select on all rows, then cross-validate 1-NN on the same rows."""
    methods: dict[str, Callable[[pd.DataFrame, pd.Series], list[str]]] = {
        "All columns": lambda X, y: list(X),
        "Paper voting": partial(ours, voting="paper"),
        "Stable voting": ours,
        "LVF": partial(ours, selector="lvf"),
        "Stepclass": partial(ours, selector="stepclass"),
    }
    results = {}
    for (name, X, y), published in zip(tables, PUBLISHED, strict=True):
        results[name] = [published]
        for method in methods.values():
            chosen = X[method(X, y)]
            hits = sum(knn_hits(chosen, y, *fold)[0] for fold in folds_of(y, 1, SEED))
            results[name].append((100 * hits / len(y), chosen.shape[1]))
    results["Mean"] = np.mean(list(results.values()), axis=0)
    print_table(
        ["Table", "Published", *methods],
        ([name, *(f"{a:.1f} ({n:.0f})" for a, n in row)] for name, row in results.items()),
    )


def nested(tables: Tables) -> None:
    """Select inside each fold. Every method meets the same folds and the same classifier."""
    methods = {"Mixatlas": ours, "mRMR": mrmr_columns, "Forest": forest_columns}

    def rows() -> Iterator[list[str]]:
        results = []
        for name, X, y in tables:
            n_folds, repeats = (10, 3) if len(y) < 300 else (5, 2)
            splitter = RepeatedStratifiedKFold(
                n_splits=n_folds, n_repeats=repeats, random_state=SEED
            )
            hits, sizes = np.zeros((len(methods), 2)), []
            for train, test in splitter.split(y, y):
                subsets = [method(X.iloc[train], y.iloc[train]) for method in methods.values()]
                hits += [knn_hits(X[columns], y, train, test) for columns in subsets]
                sizes.append(len(subsets[0]))
            results.append([np.mean(sizes), *(100 * hits.T.ravel() / (repeats * len(y)))])
            yield [name, *(f"{value:.1f}" for value in results[-1])]
        yield ["Mean", *(f"{value:.1f}" for value in np.mean(results, axis=0))]

    header = [f"{method}, {k}-NN" for k in (1, 5) for method in methods]
    print_table(["Table", "Our columns", *header], rows())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["paper", "nested", "others"])
    given = arguments.parse_args()
    warnings.simplefilter("ignore")  # The peers warn of constant columns and of tiny classes.
    print_setup("scikit-learn")
    if given.part == "paper":
        paper_protocol(public_tables(given.data, PAPER_TABLES))
    elif given.part == "nested":
        nested(public_tables(given.data, PAPER_TABLES))
    else:
        nested(other_tables(given.data))


if __name__ == "__main__":
    main()
