"""Measure how often the explorer finds groups that are there, and claims what is not."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.common import parser, print_setup, print_table
from mixatlas import Explorer, analyze, examples

SEEDS = range(10)
DRINKS = range(40)
SIZES = (200, 2000)


def _blobs(n_groups: int, n_columns: int) -> Callable[[Generator, int], np.ndarray]:
    def draw(rng: Generator, n: int) -> np.ndarray:
        centres = 4 * rng.normal(size=(n_groups, n_columns))
        return centres[rng.integers(n_groups, size=n)] + rng.normal(size=(n, n_columns))

    return draw


# Each with its true number of groups.
TABLES: dict[str, tuple[int, Callable[[Generator, int], np.ndarray]]] = {
    "One normal cloud, 5 columns": (1, lambda rng, n: rng.normal(size=(n, 5))),
    "A uniform square": (1, lambda rng, n: rng.random((n, 2))),
    "Correlated": (1, lambda rng, n: rng.normal(size=(n, 6)) @ rng.normal(size=(6, 6))),
    "Log-normal": (1, lambda rng, n: rng.lognormal(size=(n, 4))),
    "Independent categories": (1, lambda rng, n: rng.choice([*"abcd"], (n, 5))),
    "2 groups, 5 columns": (2, _blobs(2, 5)),
    "5 groups, 6 columns": (5, _blobs(5, 6)),
    "8 groups, 10 columns": (8, _blobs(8, 10)),
}


def explore(frame: pd.DataFrame, **options: object) -> Explorer:
    return Explorer(analyze(frame, **options), frame)


def groupings() -> Iterator[tuple[str, ...]]:
    for name, (n_groups, draw) in TABLES.items():
        frames = (pd.DataFrame(draw(np.random.default_rng(s), n)) for s in SEEDS for n in SIZES)
        found = [explore(frame).digest.grouping for frame in frames]
        right = sum(grouping.suggested == n_groups for grouping in found)
        clear = sum(grouping.clear for grouping in found)
        yield name, str(len(found)), str(clear), str(right) if n_groups > 1 else ""


def finds_drinks_classes(seed: int) -> bool:
    frame = examples.drink(seed)
    explorer = explore(frame.drop(columns="Class"), random_state=seed)
    segments = np.array(explorer.segmentation.units)[explorer.analysis.units]
    return len({*segments}) == len({*zip(segments, frame["Class"], strict=True)}) == 4


def main() -> None:
    parser(__doc__, data=False).parse_args()
    print_setup()
    print_table(("Table", "Draws", "Clear groups", "Right count"), groupings())
    exact = sum(map(finds_drinks_classes, DRINKS))
    print(f"Drink: the segments are exactly the classes in {exact} of {len(DRINKS)} draws.")


if __name__ == "__main__":
    main()
