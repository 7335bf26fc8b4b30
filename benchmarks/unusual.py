"""Measure how well the anomaly finds planted rows, beside two detectors from scikit-learn.

Rows are planted in two ways. One class is thinned to 2.5% of the rows, and its column removed. Or
2.5% of the rows have 30% of their cells replaced by other rows'. Each figure is a ROC area.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale, scale

from benchmarks.common import parser, print_setup, print_table
from mixatlas import Explorer, analyze, read_table
from mixatlas.data.kinds import MAPPABLE

PLANTED_SHARE = 0.025
SWAPPED_SHARE = 0.3
FEWEST_PLANTED = 3
MOST_ROWS = 4000

Planted = tuple[pd.DataFrame, np.ndarray]
"""Rows, and a mask of those that should be found."""


def load(path: Path) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return a table's usable columns, and its classes unless its target is a number."""
    table = read_table(path)
    target = table.frame.columns[0 if path.name.startswith("wine") else -1]
    names = [name for name, kind in table.kinds.items() if kind in MAPPABLE and name != target]
    frame = table.frame[names].drop(columns=["Instance_name", "animal"], errors="ignore")
    return frame, None if table.kinds[target] == "numeric" else table.frame[target]


def thinned(frame: pd.DataFrame, classes: pd.Series, draw: int, rng: Generator) -> Planted:
    """Thin a class. Draws take the classes in turn, from the second largest, down and round."""
    counts = classes.value_counts()
    # A class must have enough rows to plant, and leave enough others for them to stand out from.
    usable = counts[(counts >= FEWEST_PLANTED) & (counts <= 0.75 * len(classes))]
    is_odd = (classes == usable.index[(draw + 1) % len(usable)]).to_numpy()
    others = rng.permutation(np.flatnonzero(~is_odd))[:MOST_ROWS]
    n_odd = max(FEWEST_PLANTED, round(len(others) * PLANTED_SHARE / (1 - PLANTED_SHARE)))
    rows = rng.permutation(np.append(others, rng.permutation(np.flatnonzero(is_odd))[:n_odd]))
    return frame.take(rows).reset_index(drop=True), is_odd[rows]


def swapped(frame: pd.DataFrame, rng: Generator) -> Planted:
    frame = frame.take(rng.permutation(len(frame))[:MOST_ROWS])
    n_rows, n_columns = frame.shape
    is_odd = rng.permutation(n_rows) < max(FEWEST_PLANTED, round(PLANTED_SHARE * n_rows))
    is_swapped = rng.random(frame.shape).argsort(axis=1) < round(SWAPPED_SHARE * n_columns)
    donors = rng.integers(n_rows, size=frame.shape)
    sources = np.where(is_swapped & is_odd[:, None], donors, np.arange(n_rows)[:, None])
    cells = {name: frame[name].array.take(sources[:, at]) for at, name in enumerate(frame)}
    return pd.DataFrame(cells), is_odd


def as_matrix(frame: pd.DataFrame, scaling: Callable[[pd.DataFrame], np.ndarray]) -> np.ndarray:
    """Scale the numbers, with medians in their gaps, and code the categories 1-of-k."""
    numbers = frame.select_dtypes("number").dropna(axis=1, how="all")
    parts = [scaling(numbers.fillna(numbers.median()))] if numbers.shape[1] else []
    parts += [
        pd.get_dummies(frame[n], dummy_na=True) for n in frame.select_dtypes(exclude="number")
    ]
    return np.hstack(parts, dtype=float)


def neighbour_distance(matrix: np.ndarray) -> np.ndarray:
    return NearestNeighbors(n_neighbors=20, algorithm="brute").fit(matrix).kneighbors()[0].mean(1)


def areas(frame: pd.DataFrame, is_odd: np.ndarray) -> dict[str, float]:
    standard = as_matrix(frame, scale)
    forest = IsolationForest(random_state=0).fit(standard)
    scores = {
        "Mixatlas": Explorer(analyze(frame), frame).anomalies(),
        "20 neighbours, standard": neighbour_distance(standard),
        "20 neighbours, range": neighbour_distance(as_matrix(frame, minmax_scale)),
        "Isolation forest": -forest.score_samples(standard),
    }
    return {name: roc_auc_score(is_odd, score) for name, score in scores.items()}


def trials(folder: Path, n_draws: int) -> Iterator[dict[str, object]]:
    for path in sorted(folder.glob("*.arff.gz")):
        frame, classes = load(path)
        name = path.name.removesuffix(".arff.gz")
        for draw in range(n_draws):
            rng = np.random.default_rng(draw)
            yield {"kind": "Swapped cells", "table": name, **areas(*swapped(frame, rng))}
            if classes is not None:
                planted = thinned(frame, classes, draw, rng)
                yield {"kind": "A thinned class", "table": name, **areas(*planted)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", choices=("tune", "check"), default="check")
    arguments.add_argument("--draws", type=int, default=6, help="of each kind, for each table")
    given = arguments.parse_args()
    print_setup("scikit-learn")
    results = pd.DataFrame(trials(given.data / "benchmarks" / given.tables, given.draws))
    for kind, some in results.groupby("kind"):
        means = some.drop(columns="kind").groupby("table").mean()
        rival = means.filter(like="neighbours").mean().idxmax()
        leads = means["Mixatlas"] - means[rival]
        means.loc["Mean"] = means.mean()
        rows = ([name, *map("{:.3f}".format, row)] for name, row in means.iterrows())
        print_table([str(kind), *means], rows)
        print(
            f"Against {rival}, the better scaling: {leads.mean():+.3f} (standard error "
            f"{leads.sem():.3f}), and ahead on {(leads > 0).sum()} of {len(leads)} tables.\n"
        )


if __name__ == "__main__":
    main()
