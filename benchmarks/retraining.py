"""How often retraining reports drift, promotes and refuses, under changes whose nature is known."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.common import mixed_table, paper_table, parser, print_setup, print_table
from mixatlas import Explorer, analyze
from mixatlas.retraining import retrain

Change = Callable[[pd.DataFrame, pd.DataFrame, list[str]], pd.DataFrame]
"""From the old rows, as many others, and the map's columns, to the next version."""


def _append(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([old, new[: len(old) // 10]], ignore_index=True)


def _shifted(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    name = max(frame[columns].select_dtypes("number"), key=lambda name: frame[name].nunique())
    return frame.assign(**{name: frame[name] + frame[name].std()})


def _shuffled(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return frame.assign(
        **{name: frame[name].array[rng.permutation(len(frame))] for name in columns}
    )


CHANGES: dict[str, Change] = {
    "10% more rows": lambda old, new, _: _append(old, new),
    "Other rows alike": lambda old, new, _: new,
    "10% more, a column 1 sd up": lambda old, new, on: _append(old, _shifted(new, on)),
    "Each column shuffled": lambda old, new, on: _shuffled(new, on),
    "Target shuffled": lambda old, new, _: _shuffled(new, ["class"]),
    "Only 150 other rows": lambda old, new, _: new[:150],
}


def trials(name: str, pool: pd.DataFrame, n_rows: int, repeats: int) -> Iterator[list[object]]:
    """Draw rows from ``pool``. If it has a ``date``, they arrive in order of that."""
    counts = {change: Counter[str]() for change in CHANGES}
    kept = dict.fromkeys(CHANGES, 1.0)
    columns = list(pool.columns.drop("class"))
    for seed in range(repeats):
        rows = pool.sample(2 * n_rows, random_state=seed, ignore_index=True)
        rows = rows.sort_values("date", ignore_index=True) if "date" in rows else rows
        old, new = rows[:n_rows], rows[n_rows:]
        current = Explorer(analyze(old, target="class", columns=columns, random_state=seed), old)
        for change, make in CHANGES.items():
            report = retrain(current, make(old, new, columns)).report
            counts[change].update([report.gate.verdict, *["drift"] * report.drift.drifting])
            kept[change] = min(kept[change], report.moves.kept)
    for change, seen in counts.items():
        figures = [seen[key] for key in ("drift", "passed", "undecided", "refused")]
        yield [f"{name}, {n_rows:,}", change, *figures, f"{kept[change]:.1%}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=10)
    given = arguments.parse_args()
    adult = paper_table(given.data, "adult")
    dated = mixed_table(20_000, 6, 4).assign(date=pd.date_range("2020", periods=20_000, freq="h"))
    tables = [
        ("cmc", paper_table(given.data, "cmc"), 700),
        ("Adult", adult, 2000),
        ("Adult", adult, 24_000),
        ("Synthetic with a date on the map", dated, 2000),
        ("Synthetic", mixed_table(200_000, 6, 4), 100_000),
    ]
    print_setup()
    print(f"Out of {given.repeats} random draws of the rows:\n")
    print_table(
        ["Table, rows", "Next version", "Drift", "Passed", "Undecided", "Refused", "Least kept"],
        (row for table in tables for row in trials(*table, given.repeats)),
    )


if __name__ == "__main__":
    main()
