"""Speed and memory of column selection. The peers are mlxtend and mrmr_selection."""

import time
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.common import (
    median_seconds,
    mixed_table,
    paper_table,
    parser,
    print_setup,
    print_table,
)
from benchmarks.selection_protocol import MAX_COLUMNS, mrmr_columns
from mixatlas import ConsensusSelector

# Rows, numeric columns and categorical columns.
SHAPES = [
    (1_000, 15, 5),
    (100_000, 40, 10),
    (1_000_000, 15, 5),
    (1_000_000, 40, 10),
    (200, 5_000, 0),
    (200, 50_000, 0),
]


def against_mlxtend(data: Path) -> None:
    from mlxtend.feature_selection import SequentialFeatureSelector

    sonar = paper_table(data, "sonar")
    X, y = sonar.drop(columns="class").to_numpy(), sonar["class"].cat.codes.to_numpy()
    search = partial(SequentialFeatureSelector, floating=True, cv=10, n_jobs=-1)
    search(KNeighborsClassifier(3), k_features=1).fit(X, y)  # Starts its worker processes.
    classifiers = [
        LinearDiscriminantAnalysis(),
        QuadraticDiscriminantAnalysis(reg_param=1e-3),
        KNeighborsClassifier(3),
    ]
    theirs = [median_seconds(partial(search(c, k_features=10).fit, X, y), 1) for c in classifiers]
    ours = median_seconds(partial(ConsensusSelector(10, voting="paper").fit, sonar, "class"), 9)
    print_table(
        ["mlxtend LDA", "QDA", "KNN", "Mixatlas, all six experts", "Ratio"],
        [[*(f"{s:.1f} s" for s in theirs), f"{ours:.3f} s", f"{sum(theirs) / ours:.0f}"]],
    )


def against_mrmr(data: Path) -> None:
    from mrmr import mrmr_classif

    def row(name: str) -> list[str]:
        frame = paper_table(data, name)
        X, y = frame.drop(columns="class"), frame["class"]
        start = time.perf_counter()
        columns = mrmr_classif(X, y.cat.codes, K=MAX_COLUMNS, show_progress=False)
        theirs = time.perf_counter() - start
        ours = median_seconds(partial(ConsensusSelector().fit, X, y))
        return [name, f"{ours:.2f} s", f"{theirs:.1f} s", str(columns == mrmr_columns(X, y))]

    row("sonar")  # Starts its worker processes.
    header = ["Table", "Mixatlas", "mrmr_selection", "Same columns as the NumPy mRMR"]
    print_table(header, map(row, ["isolet", "cns"]))


def scaling(data: Path) -> None:
    def tables() -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Adult", paper_table(data, "adult")
        for n_rows, *widths in SHAPES:
            yield f"{n_rows:,} x {sum(widths):,}", mixed_table(n_rows, *widths, missing=0.02)

    def row(name: str, frame: pd.DataFrame) -> list[str]:
        fit = partial(ConsensusSelector().fit, frame, "class")
        seconds = median_seconds(fit)
        tracemalloc.start()  # Kernels allocate nothing, so this sees every array.
        fit()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return [name, f"{seconds:.2f} s", f"{peak / 1e6:.0f} MB"]

    print_table(["Table", "Default fit", "Peak above the data"], (row(*t) for t in tables()))


def main() -> None:
    parts = {"mlxtend": against_mlxtend, "mrmr": against_mrmr, "scaling": scaling}
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=parts)
    given = arguments.parse_args()
    warnings.simplefilter("ignore")
    print_setup("numba")
    for voting in ("stable", "paper"):
        ConsensusSelector(voting=voting).fit(mixed_table(100, 3, 1), "class")
    parts[given.part](given.data)


if __name__ == "__main__":
    main()
