"""Stored decisions: saved tables, next versions and rows to score."""

import io

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from mixatlas import Table
from mixatlas.errors import ColumnError, LimitError
from mixatlas.options.reading import Limits
from mixatlas.tables import Reading, append, conform, schema_changes, storage

HEADER = "zip;day;price;count;city;size;note\n"
FIRST = (
    HEADER
    + "02100;13/01/2024;1,5 €;7;Oslo;S;\n"
    + "10115;14/01/2024;-1;8;NA;L;\n02100;15/01/2024;3;9;Rome;S;\n"
)


@pytest.fixture(scope="module")
def first(read):
    return read(FIRST, markers={"price": ["-1"]}, orders={"size": ["S", "L"]})


def row(frame):
    return frame.astype(object).where(frame.notna(), None).iloc[0].tolist()


def test_a_saved_table_keeps_everything(first):
    first.save(file := io.BytesIO())
    loaded = Table.load(file)
    pd.testing.assert_frame_equal(loaded.frame, first.frame)
    assert (loaded.kinds, loaded.findings, loaded.reading) == (
        first.kinds,
        first.findings,
        first.reading,
    )
    assert Table.load(file, ["size", "zip"]).kinds == {"size": "ordered", "zip": "categorical"}


def test_a_code_that_lost_its_zero_is_the_same_category(read):
    table = read("zip,n\n02100,1\n10115,2\n02100,3\n")
    assert read("zip,n\n2100,4\n", like=table.reading).frame["zip"][0] == "02100"
    assert row(conform([{"zip": 2100}], table.reading, ["zip"])) == ["02100"]


def test_bounds_and_never_are_scored_as_they_were_read(read):
    rows = "".join(f"{age},2024-01-{age}\n" for age in range(10, 30))
    table = read(f"age,end\n{rows}90+,9999-12-31\n")
    scored = conform([{"age": "90+", "end": "9999-12-31"}], table.reading, table.kinds)
    assert row(scored) == row(table.frame[-1:]) == [90, None]


def test_a_wide_table_is_saved_and_partly_loaded():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 2001))).add_prefix("g")
    frame = frame.assign(g5=[1, 2, 3], g7=[4, 5, 6], g9=pd.Categorical([*"aba"]), g11=np.nan)
    frame["g13"], frame["g15"] = frame["g9"], pd.Categorical(["b", None, "a"])
    frame["g17"] = pd.Categorical([*"aba"], categories=["b", "a", "c"], ordered=True)
    Table.from_frame(frame).save(file := io.BytesIO())
    pd.testing.assert_frame_equal(Table.load(file).frame, frame)
    some = ["g2000", "g7", "g9"]
    pd.testing.assert_frame_equal(Table.load(file, some).frame, frame[some])


def test_one_row_is_read_by_the_stored_decisions(read, first):
    table = read(HEADER.upper() + "10115;01/02/2024;1,234;1.234;OSLO;L;4\n", like=first.reading)
    assert row(table.frame) == ["10115", pd.Timestamp("2024-02-01"), 1.234, 1234, "Oslo", "L", 4]
    assert row(read("city;price\nNA;-1,0\n", like=first.reading).frame) == [None, None]


def test_typed_or_resaved_numbers_are_not_read_by_an_old_decimal_comma(read, first):
    assert row(read('{"count": 1.234}', like=first.reading).frame) == [1.234]
    assert row(read("price,count\n2.5,1.234\n", like=first.reading).frame) == [2.5, 1.234]


def test_a_version_without_a_header_keeps_its_first_row(read):
    reading = read("1,a\n7,b\n3,a\n").reading
    assert read("4,new\n5,a\n", like=reading).frame["Column 1"].tolist() == [4, 5]


def test_a_short_file_keeps_the_stored_encoding(read):
    reading = read("city,n\n東京,1\n大阪,2\n".encode("cp932"), encoding="cp932").reading
    for encoding in ("cp932", "utf-8"):
        assert row(read("city,n\n東京,1\n".encode(encoding), like=reading).frame) == ["東京", 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day;count\n01/25/2024;1\n", "'day' had the day first before.*line 2"),
        ("day;count\n01/02/2024;many\n", "'count' held numbers before.*'many'"),
        ("price;count\n$4;1\n", "'price' held numbers before"),
    ],
)
def test_a_version_that_breaks_a_decision_is_refused(read, first, text, message):
    with pytest.raises(ColumnError, match=message):
        read(text, like=first.reading)


def test_appending(read, first):
    text = "extra;" + HEADER + "x;99999;01/02/2024;2;;Bern;XL;4\n"
    new = read(text, like=first.reading)
    both = append(first, new)
    assert both.frame["city"].tolist()[2:] == ["Rome", "Bern"]
    assert both.frame["size"].cat.codes.tolist() == [0, 1, 0, 2]
    assert both.frame[["note", "extra"]].isna().sum().tolist() == [3, 3]
    assert (both.kinds["note"], both.frame["note"].dtype) == ("numeric", float)
    changes = schema_changes(first.reading, both.reading)
    assert {"'extra': new.", "'note': empty before, now numeric."} <= set(changes)
    with pytest.raises(LimitError, match="3 rows"):
        append(first, new, Limits(rows=3))
    with pytest.raises(ColumnError, match="lack 'day'"):
        append(first, read("zip;count\n1;2\n", like=first.reading))


@pytest.mark.parametrize("wrap", [list, pd.DataFrame])
@pytest.mark.parametrize(
    "given",
    [
        {"zip": "10115", "day": "2024-02-01", "price": 1.234, "count": None, "city": "Oslo"},
        {"zip": 10115, "day": "01/02/2024", "price": "1,234 €", "count": "n/a", "city": " OSLO"},
    ],
)
def test_rows_may_be_typed_or_written(first, wrap, given):
    frame = conform(wrap([given]), first.reading, given)
    assert row(frame) == ["10115", pd.Timestamp("2024-02-01"), 1.234, None, "Oslo"]


def test_markers_and_mixed_values_in_rows(first):
    assert conform([{"price": -1}], first.reading, ["price"])["price"].isna().all()
    rows = [{"price": 1.234}, {"price": "2,5"}, {"price": float("inf")}]
    np.testing.assert_array_equal(
        conform(rows, first.reading, ["price"])["price"], [1.234, 2.5, np.nan]
    )


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({}, "'price' is absent"),
        ({"price": "cheap"}, "row 10 has 'cheap'"),
        ({"price": [1]}, "row 10"),
    ],
)
def test_a_bad_row_is_named(first, last, message):
    with pytest.raises(ColumnError, match=message):
        conform([{"price": 1}] * 9 + [last], first.reading, ["price"])


def test_summaries(first):
    day, count, size = first.summary(["day", "count", "size"])
    assert (day.low, day.high) == ("2024-01-13", "2024-01-15")
    assert [(bar.label, bar.count) for bar in count.histogram] == [("7", 1), ("8", 1), ("9", 1)]
    assert [(bar.label, bar.count) for bar in size.histogram] == [("S", 2), ("L", 1)]
    assert [column.missing for column in first.summary()] == [0, 0, 1, 0, 1, 0, 3]


def test_a_bare_number_beyond_the_stored_percentages_is_refused(read):
    reading = read("a,rate\nx,5%\ny,250%\n").reading
    for given, value in ((0.05, 0.05), ("5%", 0.05), (2.5, 2.5), ("500%", 5)):
        assert row(conform([{"rate": given}], reading, ["rate"])) == [value]
    for rows in ([{"rate": 5}], [{"rate": "5"}, {"rate": "7%"}], pd.DataFrame({"rate": [5]})):
        with pytest.raises(ColumnError, match="5 could mean 5% or 500%"):
            conform(rows, reading, ["rate"])
    with pytest.raises(ColumnError, match="5 could mean 5% or 500%"):
        read("a,rate\nx,5\n", like=reading)


def test_a_reading_stored_without_its_largest_percentage_refuses_no_number():
    reading = Reading(columns={"rate": {"unit": "%"}})
    assert row(conform([{"rate": 2.5}], reading, ["rate"])) == [2.5]


def test_such_a_reading_rescales_nothing_and_stays_without_a_bound(read):
    table = read("rate\n45%\n1.832\n7\n", like=Reading(columns={"rate": {"unit": "%"}}))
    assert table.frame["rate"].tolist() == [0.45, 1.832, 7]
    assert row(conform([{"rate": 9.5}], table.reading, ["rate"])) == [9.5]


def test_a_saved_table_is_plain_parquet(monkeypatch, read):
    monkeypatch.setattr(storage, "GROUP_ROWS", 2)
    text = "a,a.b,mixatlas 0\n1,,x\n?,,y\n3,L,x\n4,S,X.\n"
    table = read(text, orders={"a.b": ["S", "M", "L"]}, kinds={"a": "numeric"})
    table.save(file := io.BytesIO())
    assert pq.read_table(file, columns=["a"], filters=[("a", ">", 3)]).to_pylist() == [{"a": 4}]
    assert pq.read_metadata(file).row_group(1).column(0).statistics.min == 3
    pd.testing.assert_frame_equal(Table.load(file).frame, table.frame)
    assert Table.load(file, ["a"]).as_written()["a"].tolist() == [1, "?", 3, 4]


def test_a_wide_table_keeps_its_cells_as_written(read):
    cells = np.arange(4 * 1500).reshape(4, -1).astype(str)
    cells[np.arange(1500) % 4, np.arange(1500)] = np.resize(["?", "n/a", "NULL"], 1500)
    table = read(pd.DataFrame(cells).add_prefix("g").to_csv(index=False))
    table.save(file := io.BytesIO())
    pd.testing.assert_frame_equal(Table.load(file).as_written(), table.as_written())
    assert Table.load(file, ["g1202"]).as_written()["g1202"][2] == "NULL"


def test_earlier_rows_did_not_choose_an_option_that_came_later(read):
    old = read("n,uses\n1,a;b\n2,b;a\n3,n/a\n", lists={"uses": ";"})
    both = append(old, read("n,uses\n4,c\n5,a;c\n", like=old.reading))
    assert both.frame["uses: c"].tolist() == ["no", "no", np.nan, "yes", "yes"]
