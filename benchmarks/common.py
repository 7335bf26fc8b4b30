"""What benchmarks share: arguments, the public tables, synthetic tables, timing and printing."""

import argparse
import platform
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from mixatlas._core.compute import n_threads

# The publishers store these categories as integers, so the files alone cannot tell.
_INTEGER_CODED: dict[str, Callable[[str], bool]] = {
    "australian": lambda name: name in {"A1", "A4", "A5", "A6", "A8", "A9", "A11", "A12"},
    "cmc": lambda name: name not in {"wife_age", "number_of_children"},
    "lung-cancer": lambda name: True,
    "arrhythmia": lambda name: name == "sex" or name.endswith("Exists"),
}


def parser(description: str | None, *, data: bool = True) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    if data:
        arguments.add_argument(
            "--data", type=Path, required=True, help="the folder that holds papers/ and as-found/"
        )
    return arguments


def paper_table(data: Path, name: str) -> pd.DataFrame:
    """Load one of the papers' tables with its published kinds. The target is ``class``."""
    frame = pd.read_csv(next((data / "papers").glob(f"{name}.csv*")))
    coded = _INTEGER_CODED.get(name, lambda name: False)
    categorical = [
        column
        for column, dtype in frame.dtypes.items()
        if column == "class" or dtype.kind not in "if" or coded(column)
    ]
    return frame.astype(dict.fromkeys(categorical, "category"))


def mixed_table(
    n_rows: int,
    n_numeric: int,
    n_categorical: int,
    *,
    n_values: int = 12,
    missing: float = 0.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Draw rows from eight overlapping groups, which decide a noisy two-valued ``class``."""
    rng = np.random.default_rng(seed)
    group = rng.integers(8, size=n_rows)
    columns = {}
    for index in range(n_numeric):
        numbers = (rng.normal(size=8)[group] + rng.normal(size=n_rows)).round(4)
        columns[f"n{index}"] = np.where(rng.random(n_rows) < missing, np.nan, numbers)
    values = [f"v{value}" for value in range(n_values)]
    for index in range(n_categorical):
        usual = rng.integers(n_values, size=8)[group]
        codes = np.where(rng.random(n_rows) < 0.5, usual, rng.integers(n_values, size=n_rows))
        codes[rng.random(n_rows) < missing] = -1
        columns[f"c{index}"] = pd.Categorical.from_codes(codes, values)
    positive = rng.random(n_rows) < np.linspace(0.05, 0.9, 8)[group]
    columns["class"] = pd.Categorical.from_codes(positive.astype(int), ["no", "yes"])
    return pd.DataFrame(columns)


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_setup(*packages: str) -> None:
    versions = ", ".join(f"{name} {version(name)}" for name in ("mixatlas", *packages))
    print(f"{platform.machine()}, {n_threads()} threads, Python {platform.python_version()}")
    print(versions, end="\n\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
