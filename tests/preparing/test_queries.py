"""Hand-written SQL keeps what columns mean, repeats its result, and obeys the limits."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixatlas import MixatlasError, Table, prepare, read_table
from mixatlas.errors import LimitError
from mixatlas.options.reading import Limits
from mixatlas.preparing import Criterion, Filter, Join, Measure, RollUp, repeating, running
from mixatlas.tables.stored import Part, StoredTable
from mixatlas.tables.table_file import TableFile


@pytest.fixture(scope="module")
def inputs():
    grade = pa.DictionaryArray.from_arrays([2, 0, 1], ["poor", "fine", "best"], ordered=True)
    rows = pa.table({"k": [1, 2, 3], "grade": grade, "code": ["007", "NA", "007"]})
    labelled = rows.schema.set(1, rows.schema[1].with_metadata({"label": "How was it?"}))
    other = pd.DataFrame({"k": [1, 2, 3], "grade": [5.5, 6, 7]})
    return {"a": read_table(rows.cast(labelled), kinds={"code": "identifier"}), "b": other}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT grade AS g, code FROM a",
        "FROM (SELECT * EXCLUDE (k) RENAME (GRADE AS g) FROM A) -- note",
        "WITH t(g, code) AS (SELECT grade, code FROM a) SELECT t.* FROM t;",
        "SELECT x.grade AS g, code FROM b JOIN a AS x USING (k)",
        "SELECT any_value(grade) AS g, min(code) AS code FROM a GROUP BY k",
        "SELECT grade AS g, code FROM a WHERE k < 2 UNION SELECT grade, code FROM a",
        "SELECT COLUMNS('^(g|code)$') FROM (SELECT *, grade AS g FROM a)",
    ],
)
def test_a_column_that_passes_through_keeps_its_meaning(inputs, sql):
    table = prepare(inputs, sql)
    assert table.kinds == {"g": "ordered", "code": "identifier"}
    assert table.frame.g.cat.categories.tolist() == ["poor", "fine", "best"]
    assert table.reading.labels == {"g": "How was it?"}
    assert sorted(table.frame.code) == ["007", "007", "NA"]
    assert table.notes == []


@pytest.mark.parametrize("is_stored", [False, True])
def test_booleans_are_booleans_in_sql_and_in_steps(is_stored, tmp_path, monkeypatch):
    table = read_table(pa.table({"k": [1, 1, 2, 2], "back": [True, False, None, True]}))
    expected = table.frame
    if is_stored:
        table.save(tmp_path / "t.parquet")
        table = Table.open(tmp_path / "t.parquet")
        monkeypatch.setattr(StoredTable, "is_long", True)
    inputs = {"t": table, "words": pd.DataFrame({"back": ["True", "False", "?!"], "n": [7, 8, 9]})}

    sql = "SELECT sum(back::INT), count(*) FILTER (back = 'true'), bool_and(back)::INT FROM t"
    assert prepare(inputs, f"{sql} GROUP BY k").frame.to_numpy().tolist() == [[1, 1, 0], [1, 1, 1]]
    pd.testing.assert_frame_equal(prepare(inputs, "FROM t").frame, expected)
    for test in ("is", "contains"):
        only = Filter(conditions=[Criterion(column="back", test=test, values=["True"])])
        assert prepare(inputs, [only]).frame.k.tolist() == [1, 2]
    shares = RollUp(key="k", measures=[Measure(what="shares", column="back")])
    assert prepare(inputs, [shares]).frame["back share: True"].tolist() == [0.5, 1]
    joined = prepare(inputs, [Join(input="words", key="back", unmatched="drop")])
    assert joined.frame.n.tolist() == [7, 8, 7]


def test_a_column_that_only_shares_a_name_does_not(inputs):
    assert prepare(inputs, "SELECT b.grade FROM a JOIN b USING (k)").kinds == {"grade": "numeric"}
    assert prepare(inputs, "SELECT upper(grade) AS grade FROM a").reading.labels == {}
    counted = prepare(inputs, "SELECT code, count(*) AS order_id FROM a GROUP BY 1")
    assert counted.kinds["order_id"] == "numeric"
    both = prepare(inputs, "SELECT * FROM a JOIN b ON a.k = b.k")
    assert [both.kinds[name] for name in ("grade", "grade (2)")] == ["ordered", "numeric"]


def test_units_pass_through_and_intervals_become_durations(read):
    rows = (f"{n}%,€{n}.50,{n % 24:02}:30,2025-01-{n % 28 + 1:02}" for n in range(40))
    table = read("share,price,at,day", *rows)
    copy = prepare({"t": table}, "SELECT *, day - TIMESTAMP '2024-12-31 23:59' AS wait FROM t")
    pd.testing.assert_frame_equal(copy.frame.drop(columns="wait"), table.frame)
    assert copy.reading.only(table.kinds).columns == table.reading.columns
    assert copy.frame.wait[:2].tolist() == [60, 86_460]


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    rng, n = np.random.default_rng(1), 400_000
    amounts = rng.choice([-19.99, 19.99, 0.1, 0.2, -0.3], n)
    path = tmp_path_factory.mktemp("long") / "table.parquet"
    read_table(pd.DataFrame({"k": rng.integers(0, 50_000, n), "x": amounts})).save(path)
    return Table.open(path)


@pytest.mark.parametrize(
    ("sql", "is_parallel"),
    [
        ("SELECT sum(x) AS s, avg(x), k FROM t GROUP BY ALL", True),
        ("SELECT k, count(*) AS n FROM t GROUP BY k ORDER BY n DESC", True),
        ("SELECT k, sum(x) AS s FROM t GROUP BY k ORDER BY s", False),
        ("SELECT k, first(x) FROM t GROUP BY k", False),
        ("SELECT k, max(x) FROM t WHERE random() < 0.5 GROUP BY k", False),
    ],
)
def test_the_number_of_threads_does_not_show(long_table, monkeypatch, sql, is_parallel):
    alone, asked = prepare({"t": long_table}, sql), []
    monkeypatch.setattr(repeating, "LONG_ROWS", 0)
    monkeypatch.setattr(running, "n_threads", lambda: asked.append(1) or 4)
    pd.testing.assert_frame_equal(
        prepare({"t": long_table}, sql).frame, alone.frame, check_exact=True
    )
    assert bool(asked) == is_parallel


def test_long_parts_are_read_as_the_table_has_them(tiny_batches, tmp_path):
    first = read_table(pd.DataFrame({"x": range(150), "c": ["a", "b"] * 75}))
    for later in ({"x": [0.5, None], "c": ["c", "a"]}, {"x": [1], "c": ["a"], "C": ["new"]}):
        parts = []
        for at, table in enumerate([first, read_table(pd.DataFrame(later), like=first.reading)]):
            table.save(path := tmp_path / f"{len(later)} {at}.parquet")
            parts.append(Part(TableFile.of(path), 0, table.n_rows))
        stored = StoredTable(parts, [])
        whole = stored.take(slice(None)).frame
        pd.testing.assert_frame_equal(prepare({"t": stored}, "FROM t").frame, whole)
        assert prepare({"t": stored}, "SELECT count(c) AS n FROM t").frame.n[0] == len(whole)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("FROM a WHERE k > 5", "^The result has no rows.$"),
        ("SELECT k\nFORM a b", "cannot be read on line 2: syntax error"),
        ("SELECT k,\ngrde FROM a", 'failed: Referenced column "grde" .*"grade"'),
        ("FROM a JOIN b ON a.code = b.k", "'NA'.*identifiers are text"),
        ("SELECT if(range < 300000, 1, error('late')) FROM range(400000)", "failed: late"),
        ("FROM a WHERE code > 5", "identifiers are text"),
        pytest.param(f"SELECT {' + '.join('k' * 900)} FROM a", "too deeply", id="deep"),
        ("SELECT $1", "The SQL failed"),
        ("", "one SELECT"),
    ],
)
def test_a_query_that_fails_gives_the_cause(inputs, sql, message):
    with pytest.raises(MixatlasError, match=message):
        prepare(inputs, sql)


def test_an_endless_result_stops_at_the_limit(inputs):
    with pytest.raises(LimitError, match="limit of 1,000 rows"):
        prepare(inputs, "FROM range(1000000000000000)", limits=Limits(rows=1000))
    with pytest.raises(LimitError, match="limit of 2 columns"):
        prepare(inputs, "FROM a", limits=Limits(columns=2))
    with pytest.raises(LimitError, match="more memory"):
        prepare(inputs, "SELECT len(list(range)) FROM range(100000000)", memory_bytes=2**25)
