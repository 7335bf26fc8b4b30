"""Held-out information of Mixatlas's maps, against fastersom's.

Each split trains on 70% of the rows. All the maps have the same number of units.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

from benchmarks import common, map_peers
from benchmarks.groups import TABLES
from benchmarks.unusual import load
from mixatlas import GMixSOM, analyze, read_table
from mixatlas.som import held_out_information

MAPS = ["fastersom", "GMixSOM", "analyze, no target", "GMixSOM, guided"]

Labelled = tuple[str, pd.DataFrame, np.ndarray]


def labelled(name: str, frame: pd.DataFrame, target: str) -> Labelled:
    return name, frame.drop(columns=target), pd.factorize(frame[target], sort=True)[0]


def as_found(data: Path, file: str, target: str, left_out: tuple[str, ...] = ()) -> Labelled:
    table = read_table(data / "as-found" / file)
    kept = [c for c, kind in table.kinds.items() if kind in ("numeric", "categorical", "ordered")]
    frame = table.frame[[column for column in kept if column not in left_out]]
    return labelled(Path(file).stem, frame, target)


def main_tables(data: Path) -> Iterator[Labelled]:
    for name in ("adult", "australian", "cmc"):
        yield labelled(name, common.paper_table(data, name), "class")
    yield as_found(data, "bank-additional.csv", "y")
    yield as_found(data, "credit-g.arff", "class")
    yield as_found(data, "Telco-Customer-Churn.csv", "Churn")
    yield as_found(data, "titanic.csv", "Survived", ("Ticket", "Cabin"))


def other_tables(data: Path) -> Iterator[Labelled]:
    yield as_found(data, "heart_disease.tab", "diameter narrowing")
    yield as_found(data, "default of credit card clients.xlsx", "default payment next month")
    for name in ("sonar", "promoters"):
        yield labelled(name, common.paper_table(data, name), "class")
    for name in ("wine", "breast_cancer", "digits"):
        yield labelled(name, getattr(datasets, f"load_{name}")(as_frame=True).frame, "target")
    yield labelled("synthetic, mixed", common.mixed_table(4000, 5, 5, missing=0.05), "class")
    numbers, classes = datasets.make_classification(3000, 20, n_informative=4, random_state=0)
    yield "synthetic, 14 noise columns", pd.DataFrame(numbers).rename(columns=str), classes


def group_tables(data: Path, folder: str) -> Iterator[Labelled]:
    for name in TABLES[folder].split():
        frame, labels = load(data / "benchmarks" / folder / f"{name}.arff.gz")
        yield name, frame, pd.factorize(labels)[0]


def one_split(frame: pd.DataFrame, classes: np.ndarray, side: int | None, seed: int) -> list[float]:
    """Return the units, then the information of each map, in the order of ``MAPS``."""
    strata = classes if np.bincount(classes).min() > 1 else None
    train, test = train_test_split(
        np.arange(len(frame)), test_size=0.3, stratify=strata, random_state=seed
    )
    side = side or round(GMixSOM(epochs=1).fit(frame.iloc[train]).n_units_ ** 0.5)
    matrix = map_peers.ready_matrix(frame, train)
    prototypes = map_peers.fastersom(matrix[train], side, epochs=20, seed=seed)
    placed = [map_peers.two_nearest(matrix, prototypes)[:, 0]]
    for y in (None, classes[train]):
        som = GMixSOM(max_units=side**2, guided=y is not None, random_state=seed)
        placed.append(som.fit(frame.iloc[train], y).predict(frame))
    grouped = analyze(frame.iloc[train], max_units=side**2, random_state=seed)
    placed.insert(2, grouped.som.predict(frame))
    n_classes = classes.max() + 1
    return [side**2] + [
        held_out_information(units[train], classes[train], units[test], classes[test], n_classes)
        for units in placed
    ]


def rows(tables: Iterator[Labelled], side: int | None, seeds: range) -> Iterator[list[str]]:
    results = []
    for name, frame, classes in tables:
        n_units, *means = np.mean([one_split(frame, classes, side, s) for s in seeds], axis=0)
        results.append(means)
        yield [name, f"{n_units:.0f}", *(f"{mean:.3f}" for mean in means)]
    means = np.mean(results, axis=0)
    yield ["Mean", "", *(f"{mean:.3f}" for mean in means)]
    yield ["Times fastersom", "", *(f"{mean / means[0]:.2f}" for mean in means)]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--side", type=int, help="side x side units; by default, near our default")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--tables", choices=list(TABLES), help="use the tables with known groups")
    args = parser.parse_args()
    common.print_setup("fastersom")
    # The defaults were chosen on splits with seeds below 100.
    seeds = range(100, 100 + args.splits)
    sets = [main_tables(args.data), other_tables(args.data)]
    for tables in [group_tables(args.data, args.tables)] if args.tables else sets:
        common.print_table(["Table", "Units", *MAPS], rows(tables, args.side, seeds))


if __name__ == "__main__":
    main()
