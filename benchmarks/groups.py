"""Segments without a target against hidden classes, beside k-means and other mixed-type methods.

Every method is given the true count and fitted to several 90% samples, each with its own seed, and
then labels all rows. ARI is the mean adjusted Rand index against the class, and stability the mean
index between the fits.
"""

import time
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks import common, group_peers
from benchmarks.unusual import load
from mixatlas import Explorer, analyze

TABLES = {
    "tune": "anneal colic ecoli heart.c lymph mushroom optdigits segment soybean vote zoo",
    "check": "audiology breast.w credit.a dermatology heart.h hepatitis pendigits splice wine",
}

Method = Callable[[pd.DataFrame, np.ndarray, int, int], np.ndarray]
"""From the table, the rows to fit, the count and a seed to every row's cluster."""


def _segments(explorer: Explorer, frame: pd.DataFrame) -> np.ndarray:
    return np.array(explorer.segmentation.units)[explorer.som.predict(frame)]


def _explore(frame: pd.DataFrame, **options: int) -> Explorer:
    return Explorer(analyze(frame, **options), frame)


def given(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return _segments(_explore(frame.iloc[rows], n_segments=count, random_state=seed), frame)


def recut(frame: pd.DataFrame, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return _segments(_explore(frame.iloc[rows], random_state=seed).recut(count), frame)


def suggested(frame: pd.DataFrame, rows: np.ndarray, _: int, seed: int) -> np.ndarray:
    return _segments(_explore(frame.iloc[rows], random_state=seed), frame)


METHODS: dict[str, Method] = {
    "n_segments": given,
    "recut": recut,
    "Suggested count": suggested,
    "k-means, standardised": group_peers.k_means_standardised,
    "k-means, by range": group_peers.k_means_by_range,
}
PEERS: dict[str, Method] = {
    "k-prototypes": group_peers.k_prototypes,
    "Gower with PAM": group_peers.gower_pam,
    "StepMix": group_peers.step_mix,
}


def measure(method: Method, frame: pd.DataFrame, classes: np.ndarray, n_fits: int) -> list[float]:
    """Return the ARI and the stability."""
    fits = []
    for seed in range(n_fits):
        rows = np.random.default_rng(seed).permutation(len(frame))[: int(0.9 * len(frame))]
        fits.append(method(frame, np.sort(rows), int(classes.max()) + 1, seed))
    return [
        np.mean([adjusted_rand_score(classes, fit) for fit in fits]),
        np.mean([adjusted_rand_score(*pair) for pair in combinations(fits, 2)]),
    ]


def accuracy(data: Path, folder: str, methods: list[Method], n_fits: int) -> Iterator[list[str]]:
    def cells(figures: np.ndarray) -> list[str]:
        return [f"{ari:.3f} / {stability:.2f}" for ari, stability in figures]

    results = []
    for name in TABLES[folder].split():
        frame, labels = load(data / "benchmarks" / folder / f"{name}.arff.gz")
        classes = pd.factorize(labels)[0]
        results.append([measure(method, frame, classes, n_fits) for method in methods])
        yield [name, *cells(np.array(results[-1]))]
    yield ["Mean", *cells(np.mean(results, axis=0))]


def seconds(method: Method, frame: pd.DataFrame) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    method(frame, np.arange(len(frame)), 8, 0)
    return f"{time.perf_counter() - wall:.2f} ({time.process_time() - cpu:.2f})"


def speed(data: Path) -> None:
    print("Seconds (CPU seconds) to fit eight segments and label every row.\n")
    methods = {
        "Mixatlas": given,
        "k-prototypes": PEERS["k-prototypes"],
        "StepMix": PEERS["StepMix"],
    }
    long = {
        "Adult": common.paper_table(data, "adult").drop(columns="class"),
        "Synthetic, 50,000 x 14": common.mixed_table(50_000, 7, 7).drop(columns="class"),
    }
    for frame in long.values():
        seconds(given, frame.head(500))  # Loads the kernels.
    rows = ([name, *(seconds(m, frame) for m in methods.values())] for name, frame in long.items())
    common.print_table(["Table", *methods], rows)

    def all_mapped(frame: pd.DataFrame, *_: object) -> np.ndarray:
        return _segments(Explorer(analyze(frame, columns=list(frame)), frame), frame)

    wide = (common.mixed_table(200, n, 0).drop(columns="class") for n in (1000, 2000, 6830))
    rows = ([f"{f.shape[1]:,}", seconds(given, f), seconds(all_mapped, f)] for f in wide)
    common.print_table(["Columns of 200 rows", "By default", "With every column mapped"], rows)


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--tables", choices=list(TABLES), default="check")
    parser.add_argument("--fits", type=int, default=5)
    parser.add_argument("--peers", action="store_true", help="add the slow mixed-type methods")
    parser.add_argument("--speed", action="store_true", help="measure time instead")
    args = parser.parse_args()
    common.print_setup(
        "scikit-learn", *["kmodes", "kmedoids", "stepmix"] * (args.peers | args.speed)
    )
    if args.speed:
        speed(args.data)
        return
    methods = METHODS | (PEERS if args.peers else {})
    rows = accuracy(args.data, args.tables, list(methods.values()), args.fits)
    common.print_table(["ARI / stability", *methods], rows)


if __name__ == "__main__":
    main()
