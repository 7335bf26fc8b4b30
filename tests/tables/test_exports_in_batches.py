"""A file that is written in batches equals one that is written at once."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from mixatlas import Explorer, analyze, read_table
from mixatlas.reports.export import (
    rows_frame,
    write_csv,
    write_rows_csv,
    write_rows_xlsx,
    write_xlsx,
)
from mixatlas.reports.export.gathering import gather
from tests.long_tables import stored

N_ROWS = 330


@pytest.fixture(scope="module")
def explorer():
    """Only the last row shows that `seen` has times, `total` long numbers and `age` a word."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=N_ROWS)
    frame = pd.DataFrame(
        {
            "size": (group * 5 + rng.normal(size=N_ROWS)).round(2),
            "seen": [f"2024-01-{1 + n % 28:02} 00:00:00" for n in range(N_ROWS - 1)]
            + ["2024-02-01 10:30:00"],
            "total": ["", *rng.integers(100, size=N_ROWS - 2), 120_000_000_000],
            "age": [*rng.integers(18, 80, size=N_ROWS - 1), "90+"],
            "left": np.where(rng.random(N_ROWS) < 0.1 + 0.8 * group, "yes", "no"),
        }
    )
    table = read_table(io.BytesIO(frame.to_csv(index=False).encode()), filename="table.csv")
    return Explorer(analyze(table, target="left", columns=["size"]), table)


def written(write, what, *rows):
    write(what, file := io.BytesIO(), *rows)
    file.seek(0)
    return file


def csv_cells(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False).to_dict("split")


def sheet_cells(file):
    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize(
    "rows", [None, np.arange(1, N_ROWS, 2), np.random.default_rng(0).permutation(N_ROWS)]
)
def test_a_stored_table_gives_the_same_cells(explorer, rows, request):
    frame = rows_frame(explorer, rows)
    as_csv, as_sheet = csv_cells(written(write_csv, frame)), sheet_cells(written(write_xlsx, frame))
    request.getfixturevalue("tiny_batches")
    long = Explorer(explorer.analysis, stored(explorer.table), digest=explorer.digest)
    assert csv_cells(written(write_rows_csv, long, rows)) == as_csv
    assert sheet_cells(written(write_rows_xlsx, long, rows)) == as_sheet


def test_no_rows_leave_the_header(explorer):
    header, none = list(rows_frame(explorer).columns), np.array([], int)
    assert csv_cells(written(write_rows_csv, explorer, none))["columns"] == header
    assert sheet_cells(written(write_rows_xlsx, explorer, none)) == [header]


def test_rows_in_any_order_are_fetched_in_one_pass():
    rows, fetched, done = np.random.default_rng(0).permutation(95), [], []

    def fetch(some):
        fetched.extend(some)
        return pd.DataFrame({"row": some})

    frames = list(gather(fetch, rows, 10, done.append))
    assert pd.concat(frames)["row"].tolist() == rows.tolist()
    assert (fetched, max(map(len, frames))) == (list(range(95)), 10)
    assert (done, done[-1]) == (sorted(done), 1)


@pytest.mark.parametrize(("n_characters", "needs_zip64"), [(10, False), (2000, True)])
def test_a_sheet_is_zip64_only_if_its_bytes_need_that(monkeypatch, n_characters, needs_zip64):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100_000)
    file = written(write_xlsx, pd.DataFrame({"text": ["x" * n_characters] * 100}))
    sheet = zipfile.ZipFile(file).getinfo("xl/worksheets/sheet1.xml")
    assert (sheet.extract_version >= zipfile.ZIP64_VERSION) == needs_zip64
    assert sheet_cells(file)[1:] == [["x" * n_characters]] * 100


@pytest.mark.parametrize("text", ["_x0041_x0042_", "_x0041_", "<r>_x0041_</r>"])
def test_text_that_looks_like_a_sheets_escapes_comes_back(text):
    assert sheet_cells(written(write_xlsx, pd.DataFrame({text: [text]}))) == [[text], [text]]
    cell = f"{text}_x0041\x07"  # The bell's own escape would complete another.
    assert sheet_cells(written(write_xlsx, pd.DataFrame({"text": [cell]})))[1] == [cell]
