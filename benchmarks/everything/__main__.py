"""Run each interface on each table, and rank what was measured."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import everything
from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from benchmarks.everything import browser, command_line, library, rest
from benchmarks.everything.measuring import TARGET, Cost, Files, Meter
from benchmarks.jobs import finish, upload
from benchmarks.service import running

TABLES: dict[str, Callable[[Path], pd.DataFrame]] = {
    "tiny": lambda _: mixed_table(1_000, 10, 10),
    "Adult": lambda data: pd.read_csv(data / "papers/adult.csv.gz"),
    "1M": lambda _: mixed_table(1_000_000, 10, 10),
    "10M": lambda _: mixed_table(10_000_000, 10, 10),
    "wide": lambda _: mixed_table(200, 20_000, 0),
    "categorical": lambda _: mixed_table(100_000, 0, 40),
    "distinct": lambda _: mixed_table(100_000, 5, 5, n_values=5_000),
    "missing": lambda _: mixed_table(100_000, 10, 10, missing=0.3),
}
INTERFACES: dict[str, Callable[[Files], dict[str, Cost]]] = {
    "library": library.run,
    "command": command_line.run,
    "REST": rest.run,
    "Postgres": partial(rest.run, mode="team"),
    "browser": browser.run,
}

# What a feature needs: a time that feels instant, and so many passes over the rows. A pass is
# what pyarrow takes to parse the file. The features that are left out need no rows.
INSTANT = 0.2
PASSES = {
    **dict.fromkeys(("Read", "Map", "Test on unseen rows", "Recut", "Unusual rows", "Plots"), 1),
    **dict.fromkeys(("Finish a tree", "Report", "rows.csv", "Append"), 1),
    **dict.fromkeys(("Pockets", "Slides", "Workbook", "Find groups", "Prepare"), 1),
    **dict.fromkeys(("rows.xlsx", "Score a file", "Retrain", "Write back", "Fetch"), 3),
    "Compare methods": 8,
}


def write(frame: pd.DataFrame, file: Path) -> Path:
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, plain)
    return file


def files_of(frame: pd.DataFrame, folder: Path) -> Files:
    rng, some = np.random.default_rng(0), frame[: len(frame) // 10]
    more = pd.DataFrame({name: some[name].array[rng.permutation(len(some))] for name in some})
    return Files(
        write(frame, folder / "table.csv"),
        write(more, folder / "more.csv"),
        write(mixed_table(300, 3, 3, seed=1), folder / "warming.csv"),
        fits_a_sheet=len(frame) < 2**20 and frame.shape[1] < 2**14,
        has_categories=frame.select_dtypes(exclude="number").shape[1] > 1,
    )


def measure(data: Path, tables: list[str], interfaces: list[str]) -> Iterator[dict]:
    for table in tables:
        with tempfile.TemporaryDirectory() as folder:
            files = files_of(TABLES[table](data), Path(folder))
            one_pass = median_seconds(partial(pyarrow.csv.read_csv, files.table), 2)
            for interface in interfaces:
                for feature, cost in INTERFACES[interface](files).items():
                    need = INSTANT + PASSES.get(feature, 0) * one_pass
                    names = {"table": table, "interface": interface, "feature": feature}
                    yield names | asdict(cost) | {"need": need}


def first_map() -> float:
    """Time the first map of an installation that has compiled nothing."""
    with tempfile.TemporaryDirectory() as empty:
        file, timed = write(mixed_table(300, 3, 3), Path(empty) / "table.csv"), Meter([])
        os.environ["NUMBA_CACHE_DIR"] = empty
        with running("embedded") as server, timed("Map"):
            dataset = upload(server.client, file)
            finish(server.client, "/analyses", json={"dataset_id": dataset, "target": TARGET})
        del os.environ["NUMBA_CACHE_DIR"]
    return timed.costs["Map"].seconds


def report(results: pd.DataFrame) -> None:
    for interface, own in results.groupby("interface", sort=False):
        seconds = own.pivot_table("seconds", "feature", "table", sort=False)
        seconds.loc["Peak GB"] = own.groupby("table")["bytes"].max() / 1e9
        print_table([f"{interface}, seconds", *seconds], seconds.map(_brief).itertuples())

    results["gap"] = results["seconds"] / results["need"]
    worst = results.sort_values("gap", ascending=False).drop_duplicates(["feature", "table"])
    _print("Furthest from what the work needs", worst[:10], ["table", "seconds", "need", "gap"])

    if {"1M", "10M"} <= set(results["table"]):
        by_table = results.set_index(["table", "feature", "interface"])[["seconds", "bytes"]]
        growth = (by_table.loc["10M"] / by_table.loc["1M"]).dropna().reset_index()
        growth.columns = ["feature", "interface", "time", "memory"]
        steepest = [growth.nlargest(5, "time"), growth.nlargest(1, "memory")]
        _print("Ten times the rows", pd.concat(steepest), ["time", "memory"])


def _print(title: str, rows: pd.DataFrame, columns: list[str]) -> None:
    cells = rows[["feature", "interface", *columns]].map(_brief)
    print_table([title, *map(str.capitalize, cells.columns[1:])], cells.itertuples(index=False))


def _brief(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return "" if np.isnan(value) else f"{value:.{2 if value < 1 else 1}f}"


def main() -> None:
    arguments = parser(everything.__doc__)
    arguments.add_argument("--tables", nargs="*", choices=TABLES, default=list(TABLES))
    arguments.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    arguments.add_argument("--log", type=Path, help="a file that gains a line of JSON a result")
    given = arguments.parse_args()
    print_setup("numba", "pandas", "pyarrow")

    results = []
    with (given.log or Path(os.devnull)).open("a") as log:
        for result in measure(given.data, given.tables, given.interfaces):
            results.append(result)
            print(json.dumps(result), file=log, flush=True)
    if results:
        report(pd.DataFrame(results))
    if "REST" in given.interfaces:
        print(f"The first map after installing, compilation included: {first_map():.1f} s")


if __name__ == "__main__":
    main()
