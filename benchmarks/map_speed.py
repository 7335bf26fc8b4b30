"""Time a warm fit against other SOM libraries, on one grid and in one distance.

Mixatlas starts from the DataFrame; the others are handed their ready matrix.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from numba import njit

from benchmarks import common, map_peers
from mixatlas import GMixSOM
from mixatlas._core.compute import n_threads, thread_map
from mixatlas.data.tally import Rows
from mixatlas.som.search import Codebook
from mixatlas.som.simd import LANES, add, add_product, load, place_of_lowest, splat

REPEATS = 5


def compare(frame: pd.DataFrame, side: int, epochs: int, peers: list[str]) -> Iterator[list]:
    matrix = map_peers.ready_matrix(frame)
    som = GMixSOM(shape=(side, side), lattice="rect", categories="onehot", scaling="standard")
    som.fit(frame)
    ours = common.median_seconds(partial(som.fit, frame), REPEATS)
    nearest = map_peers.two_nearest(som.embed(frame).astype(np.float32), som.prototypes_)
    yield ["Mixatlas", f"{ours:.3f}", "", *judge(matrix, nearest, side)]

    for name in peers:
        train = partial(map_peers.PEERS[name], side=side, epochs=epochs)
        train(matrix[:1000])
        times = []
        while len(times) < REPEATS and sum(times) < 10:
            start = time.perf_counter()
            prototypes = train(matrix)
            times.append(time.perf_counter() - start)
        seconds, nearest = np.median(times), map_peers.two_nearest(matrix, prototypes)
        yield [name, f"{seconds:.3f}", f"{seconds / ours:.1f}", *judge(matrix, nearest, side)]


def judge(matrix: np.ndarray, nearest: np.ndarray, side: int) -> list[str]:
    figures = (
        map_peers.within_unit_error(matrix, nearest[:, 0]),
        map_peers.topographic_error(nearest, side, diagonals=False),
        map_peers.topographic_error(nearest, side, diagonals=True),
    )
    return [f"{figure:.3f}" for figure in figures]


@njit(nogil=True)
def multiply_and_add(start: np.ndarray, n_rounds: int) -> int:
    """Do nothing but multiply-adds in registers: no matrix product can be faster."""
    step, x = load(start, 0), start[0]
    a, b, c, d, e, f = splat(1), splat(2), splat(3), splat(4), splat(5), splat(6)
    for _ in range(n_rounds):
        a, b, c = add_product(step, x, a), add_product(step, x, b), add_product(step, x, c)
        d, e, f = add_product(step, x, d), add_product(step, x, e), add_product(step, x, f)
    return place_of_lowest(add(add(add(a, b), add(c, d)), add(e, f)), step)


def best_rate(operations: float, work: Callable[[], object]) -> float:
    return operations / min(common.median_seconds(work, 1) for _ in range(REPEATS)) / 1e9


def kernel_share(n_rows: int = 1_000_000, n_columns: int = 20, n_units: int = 900) -> list[str]:
    """Compare one whole search, errors included, with what the cores can do at best."""
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((n_rows, n_columns), np.float32)
    rows = Rows(numbers, np.zeros((n_rows, 0), np.int16), np.zeros(1, np.int64))
    no_values = np.zeros((0, n_units), np.float32)
    codebook = Codebook(numbers[:n_units], no_values.T, no_values, np.ones(n_columns, np.float32))
    search = best_rate(2 * n_rows * n_columns * n_units, partial(codebook.search, rows))

    square = rng.standard_normal((3072, 3072), np.float32)
    blas = best_rate(2 * len(square) ** 3, lambda: square @ square)
    n_rounds = 50_000_000
    spin = partial(multiply_and_add, np.full(LANES, 0.5, np.float32))
    peak = best_rate(
        2 * 6 * LANES * n_rounds * n_threads(), lambda: thread_map(spin, [n_rounds] * n_threads())
    )
    return [f"{search:.0f}", f"{blas:.0f}", f"{peak:.0f}", f"{search / max(blas, peak):.0%}"]


def main() -> None:
    cases = ["adult", "million", "small", "kernel"]
    parser = common.parser(__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--peers", nargs="*", choices=map_peers.PEERS, default=[*map_peers.PEERS])
    args = parser.parse_args()
    common.print_setup("numba", *args.peers)
    header = ["Library", "Seconds", "Times ours", "Within-unit error", "TE, 4", "TE, 8"]
    adult = common.paper_table(args.data, "adult").drop(columns="class")
    if "adult" in args.cases:
        print("Adult, 20 x 20\n")
        common.print_table(header, compare(adult, 20, 20, args.peers))
    if "million" in args.cases:
        print("1,000,000 x 20 numbers, 30 x 30\n")
        numbers = common.mixed_table(1_000_000, 20, 0).drop(columns="class")
        common.print_table(header, compare(numbers, 30, 10, args.peers))
    if "small" in args.cases:
        fits = {n: partial(GMixSOM().fit, adult.head(n)) for n in (1000, 10_000, len(adult))}
        rows = ([f"{n:,}", f"{common.median_seconds(f, REPEATS):.3f}"] for n, f in fits.items())
        common.print_table(["Rows of Adult", "Seconds for a default fit"], rows)
    if "kernel" in args.cases:
        header = ["Search, GFLOP/s", "NumPy's matrix product", "Peak", "Share of peak"]
        common.print_table(header, [kernel_share()])


if __name__ == "__main__":
    main()
