"""How often retraining reports drift, promotes and stops, under changes whose nature is known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import paper_table, parser, print_setup, print_table
from mixatlas import Explorer, Table, analyze, read_table
from mixatlas.retraining import UnusableTable, retrain


class Draw(NamedTuple):
    old: pd.DataFrame
    new: pd.DataFrame
    """As many other rows of the same table."""
    target: str | None
    number: str
    """The map's column with the most values."""
    category: str | None
    """Its categorical column whose second commonest value has the most rows."""

    def plus(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([self.old, rows[: len(self.old) // 5]])


def _shifted(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame.assign(**{name: frame[name] + frame[name].std()})


def _shuffled(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return frame.assign(**{name: frame[name].array[rng.permutation(len(frame))] for name in names})


def _without_a_value(draw: Draw) -> pd.DataFrame:
    rows = pd.concat([draw.old, draw.new])
    return rows[rows[draw.category] != rows[draw.category].value_counts().index[1]]


def _blanked(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame.assign(**{name: np.nan})


RESELECT = "Sound: 20% more rows, `reselect`"
CHANGES: dict[str, Callable[[Draw], pd.DataFrame]] = {
    "Sound: 20% more rows": lambda draw: draw.plus(draw.new),
    RESELECT: lambda draw: draw.plus(draw.new),
    "Sound: a window moves on by 20%": lambda draw: draw.plus(draw.new)[len(draw.old) // 5 :],
    "Sound: other rows alike": lambda draw: draw.new,
    "Drift: 20% more, a column 1 sd up": lambda draw: draw.plus(_shifted(draw.new, draw.number)),
    "Only 150 other rows": lambda draw: draw.new[:150],
    "A category left out": _without_a_value,
    "20% more, a column blank": lambda draw: draw.plus(_blanked(draw.new, draw.number)),
    "One column shuffled": lambda draw: _shuffled(draw.new, [draw.number]),
    "Each column shuffled": lambda draw: _shuffled(draw.new, list(draw.new)),
    "Target shuffled": lambda draw: _shuffled(draw.new, [draw.target]),
    "20% more, target shuffled": lambda draw: draw.plus(_shuffled(draw.new, [draw.target])),
}


def named_map(table: Table, target: str | None, seed: int) -> Explorer:
    """Map a table with the default options, and name every segment, as a team would."""
    explorer = Explorer(analyze(table, target=target, random_state=seed), table)
    segmentation = explorer.segmentation
    for segment in segmentation.segments:
        segmentation = segmentation.rename(segment.id, f"Named {segment.id}")
    return explorer.using(segmentation)


def runs(pool: Table, n_rows: int, target: str | None, seed: int) -> Iterator[tuple]:
    """Yield each change, its verdict, whether it drifted, and the share that kept its segment."""
    n_rows = min(n_rows, len(pool.frame) // 2)
    rows = pool.frame.sample(2 * n_rows, random_state=seed, ignore_index=True)
    old, new = rows[:n_rows], rows[n_rows:]
    current = named_map(Table(old, pool.kinds), target, seed)
    mapped = old[current.som.columns_]
    number = mapped.select_dtypes("number").nunique().idxmax()
    categories = [name for name in mapped if pool.kinds[name] in ("categorical", "ordered")]
    category = max(categories, key=lambda name: old[name].value_counts().iloc[1], default=None)
    draw = Draw(old, new, target, number, category)
    for change, make in CHANGES.items():
        if (not target and "target" in change.lower()) or (not category and "category" in change):
            continue
        table = Table(make(draw).reset_index(drop=True), pool.kinds)
        try:
            report = retrain(current, table, reselect=change == RESELECT).report
            yield change, report.gate.verdict, report.drift.drifting, report.moves.kept
        except UnusableTable:
            yield change, "held", False, np.nan


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=5)
    given = arguments.parse_args()
    found = given.data / "as-found"
    tables = [
        (read_table(found / "Telco-Customer-Churn.csv"), 1000, "Churn"),
        (read_table(found / "bank-additional.csv"), 1000, "y"),
        (read_table(found / "SeoulBikeData.csv"), 1000, "Rented Bike Count"),
        (Table.from_frame(paper_table(given.data, "cmc")), 700, "class"),
        (Table.from_frame(paper_table(given.data, "adult")), 5000, "class"),
    ]
    print_setup()
    for has_target in (True, False):
        counts, kept = defaultdict(Counter), defaultdict(list)
        for pool, n_rows, target in tables:
            for seed in range(given.repeats):
                for change, verdict, drifts, share in runs(
                    pool, n_rows, target if has_target else None, seed
                ):
                    counts[change].update([verdict, *["drift"] * drifts])
                    kept[change].append(share)
        print(f"With{'' if has_target else 'out'} a target, {len(tables) * given.repeats} runs:\n")
        keys = ("drift", "passed", "undecided", "held", "refused")
        print_table(
            ["Next version", *map(str.capitalize, keys), "Median kept", "Least kept"],
            (
                [change, *(seen[key] for key in keys)]
                + [f"{figure(kept[change]):.0%}" for figure in (np.nanmedian, np.nanmin)]
                for change, seen in counts.items()
            ),
        )


if __name__ == "__main__":
    main()
