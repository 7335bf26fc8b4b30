"""A table gives the same rows whether it is in memory or stays in its parts."""

import gc
import io
import sys

import numpy as np
import pandas as pd
import pytest

from mixatlas import Table, read_table
from mixatlas.tables import join, write_batches
from mixatlas.tables.stored import Part, StoredTable
from mixatlas.tables.table_file import TableFile
from tests.long_tables import stored

pytestmark = pytest.mark.usefixtures("tiny_batches")


def same(one, other):
    pd.testing.assert_frame_equal(one.frame, other.frame)
    pd.testing.assert_frame_equal(one.as_written(), other.as_written())
    assert (one.kinds, one.reading) == (other.kinds, other.reading)


def as_part(table, counts_values=False):
    table.save(file := io.BytesIO(), counts_values)
    return Part(TableFile.of(file), 0, table.n_rows)


@pytest.fixture
def parts(read):
    """The second part brings a category, an option, a fraction, a column and a first value."""
    rng = np.random.default_rng(0)

    def rows(n, cities, options, **more):
        columns = {
            "n": rng.integers(50, size=n).astype(object),
            "city": rng.choice(cities, n),
            "via": [";".join(rng.permutation(options)[:2]) for _ in range(n)],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D"),
            "id": [f"c{number}" for number in rng.integers(10**9, size=n)],
            "late": None,
        }
        return pd.DataFrame(columns | more)

    first = read(rows(230, ["Oslo", "Rome", "n/a"], ["Mail", "Chat", "Web"]).to_csv(index=False))
    later = rows(140, ["Bern", "Oslo", "OSLO"], ["Mail", "App", "Web"], late=7, added=3)
    later.loc[5, "n"] = 2.5
    return [first, read(later.to_csv(index=False), like=first.reading)]


@pytest.mark.parametrize("n_parts", [1, 2])
@pytest.mark.parametrize("columns", [None, ["city", "n"], ["via: App"], []])
def test_the_three_ways_in_agree(parts, n_parts, columns):
    whole = join(parts[:n_parts], [])
    columns = columns and [name for name in columns if name in whole.kinds]
    table = StoredTable([as_part(part) for part in parts[:n_parts]], [])
    assert (table.n_rows, table.kinds) == (whole.n_rows, whole.kinds)
    mask = np.arange(whole.n_rows) % 7 == 0
    for rows in ([200, 3, 3, -1], [], [5], mask, slice(95, 240), slice(0), slice(None, None, -50)):
        same(table.take(rows, columns), whole.take(rows, columns))
    same(table.sample(40, columns, seed=3), whole.sample(40, columns, seed=3))
    batches = list(table.batches(columns, 50, 220))
    assert [batch.n_rows for batch in batches] == [50, 100, 20]
    for ours, theirs in zip(batches, whole.batches(columns, 50, 220), strict=True):
        same(ours, theirs)
    with pytest.raises(IndexError):
        table.take([table.n_rows])


def test_parts_may_be_ranges_of_one_large_row_group(parts, monkeypatch):
    whole = join(parts, [])
    with monkeypatch.context() as patch:
        patch.setattr("mixatlas.tables.storage.BATCH_ROWS", 1000)
        patch.setattr("mixatlas.tables.storage.GROUP_ROWS", 1000)
        file = as_part(whole).file
    table = StoredTable([Part(file, 10, 120), Part(file, 230, 140)], [])
    kept = whole.take(np.r_[10:130, 230:370])
    same(join(list(table.batches()), []), kept)
    same(table.take([259, 0, 120]), kept.take([259, 0, 120]))
    assert table.summary(["n", "city"]) == kept.summary(["n", "city"])


def test_only_the_needed_row_groups_are_read():
    class Counting(io.BytesIO):
        n_read = 0

        def read(self, size=-1):
            self.n_read += size
            return super().read(size)

    frame = pd.DataFrame(np.random.default_rng(0).random((3000, 4)), columns=list("abcd"))
    Table.from_frame(frame).save(file := Counting())
    table = Table.open(file)
    file.n_read = 0
    assert table.take([10, 2990], ["b"]).frame["b"].tolist() == frame["b"][[10, 2990]].tolist()
    assert 0 < file.n_read < 2000
    with pytest.raises(AssertionError, match="loads all"):
        table.as_written()


def test_batches_are_saved_as_one_table(parts, tmp_path):
    whole = join(parts, [])
    write_batches(tmp_path / "table.parquet", stored(whole).batches())
    same(Table.load(tmp_path / "table.parquet"), whole)


def test_many_categories_keep_their_order_without_a_reading():
    values = [f"v{number}" for number in range(1500, 0, -1)]
    table = Table.from_frame(pd.DataFrame({"x": pd.Categorical(values[:400], values, True)}))
    same(stored(table).take([399, 0]), table.take([399, 0]))


@pytest.mark.parametrize("counts_values", [False, True])
def test_a_summary_adds_up_over_parts(parts, counts_values):
    table = StoredTable([as_part(part, counts_values) for part in parts], [])
    for ours, theirs in zip(table.summary(), join(parts, []).summary(), strict=True):
        assert ours.model_dump(exclude={"estimated"}) == theirs.model_dump(exclude={"estimated"})


def test_a_summary_of_many_values_is_close_and_reads_no_rows(monkeypatch):
    monkeypatch.setattr("mixatlas.tables.storage.BATCH_ROWS", 10_000)
    monkeypatch.setattr("mixatlas.tables.storage.GROUP_ROWS", 10_000)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60_000), "id": rng.integers(20_000, size=60_000)})
    whole = Table.from_frame(frame.astype({"id": "str"}))
    write_batches(file := io.BytesIO(), whole.batches(), counts_values=True)
    table = Table.open(file)
    file.truncate(0)
    for ours, exact in zip(table.summary(), whole.summary(), strict=True):
        assert ours.estimated
        assert (ours.low, ours.high, ours.missing) == (exact.low, exact.high, exact.missing)
        assert ours.distinct == pytest.approx(exact.distinct, rel=0.06)
    bars = [[bar.count for bar in each.summary(["x"])[0].histogram] for each in (table, whole)]
    assert bars[0] == pytest.approx(bars[1], rel=0.05, abs=10)


def test_reading_keeps_no_more_categories_for_having_read_many_tables(monkeypatch):
    monkeypatch.undo()

    def memory_after(numbers):
        for number in numbers:
            frame = pd.DataFrame({"x": pd.Categorical([f"{number}v{n}" for n in range(20_000)])})
            stored(read_table(frame, kinds={"x": "categorical"})).frame  # noqa: B018
        gc.collect()
        return sys.getallocatedblocks()

    some = memory_after(range(7))
    assert memory_after(range(7, 11)) < some + 20_000
