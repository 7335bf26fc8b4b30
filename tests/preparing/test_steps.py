"""Each step gives what pandas gives, and says what it left out."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from mixatlas import MixatlasError, prepare, read_table
from mixatlas.preparing import (
    Compute,
    Criterion,
    Filter,
    Join,
    Measure,
    RollUp,
    recency_frequency_spend,
    write_script,
)


def where(column, test, *values):
    return Filter(conditions=[Criterion(column=column, test=test, values=values)])


def test_a_roll_up_measures_what_pandas_does(purchases):
    measures = [
        Measure(what="count"),
        Measure(what="distinct", column="channel"),
        *(Measure(what=w, column="amount") for w in ("count", "sum", "mean", "median", "max")),
        Measure(what="days_since_first"),
        Measure(what="days_since_last"),
        Measure(what="shares", column="channel", values=["web"]),
        Measure(what="sum", column="amount", days=30),
        Measure(what="count", days=30),
    ]
    table = prepare({"p": purchases}, [RollUp(key="customer_id", date="day", measures=measures)])

    rows = purchases.frame
    ago = (rows.day.max().normalize() - rows.day.dt.normalize()).dt.days
    by = lambda values: values.groupby(rows.customer_id.astype("str"))  # noqa: E731
    expected = {
        "rows": by(ago).size(),
        "channel count": by(rows.channel).nunique(),
        "rows with amount": by(rows.amount).count(),
        "total amount": by(rows.amount).sum(min_count=1),
        "mean amount": by(rows.amount).mean(),
        "median amount": by(rows.amount).median(),
        "highest amount": by(rows.amount).max(),
        "days since first day": by(ago).max(),
        "days since last day": by(ago).min(),
        "channel share: web": by(
            (rows.channel == "web").astype(float)[rows.channel.notna()]
        ).mean(),
        "total amount, last 30 days": by(rows.amount.where(ago < 30)).sum(),
        "rows, last 30 days": by(ago < 30).sum(),
    }
    assert list(table.kinds) == ["customer_id", *expected]
    assert table.frame.customer_id.tolist() == expected["rows"].index.tolist()
    for name, values in expected.items():
        assert table.kinds[name] == "numeric"
        np.testing.assert_allclose(table.frame[name], values, rtol=1e-11, err_msg=name)
    assert table.notes == ["The roll-up left out 3 rows with no 'customer_id'."]


def test_a_window_counts_back_from_a_day_and_ignores_later_rows(read):
    days = ["a,2025-03-01 00:00", "a,2025-03-10 23:00", "b,2025-02-28 23:59", "a,2025-03-11 00:00"]
    measures = [Measure(what="count"), Measure(what="days_since_last")]
    step = RollUp(key="who", date="day", as_of=date(2025, 3, 10), days=10, measures=measures)
    assert prepare({"t": read("who,day", *days)}, [step]).preview(slice(9), slice(9)) == [
        ["a", "2", "0"]
    ]


def test_a_join_keeps_the_rows_in_order_and_reports_what_did_not_match(read):
    orders = read("zip,size", "02100,L", "00100,S", ",M", "99999,S", "02100,M")
    towns = read("zip,town,size", "00100,Helsinki,9", "02100,Espoo,3", "33100,Tampere,2")
    inputs = {"orders": orders, "towns": towns}
    table = prepare(inputs, [Join(input="towns", key="zip")])
    assert list(table.kinds) == ["zip", "size", "town", "size (towns)"]
    assert [row[0::2] for row in table.preview(slice(9), slice(9))] == [
        *(["02100", "Espoo"], ["00100", "Helsinki"], [None, None], ["99999", None]),
        ["02100", "Espoo"],
    ]
    assert table.notes == [
        "2 of 5 rows found no match in 'towns', such as '99999'. Their added cells are missing.",
        "1 row of 'towns' went unused.",
    ]
    step = Join(input="towns", key="zip", columns=["size"], unmatched="drop")
    assert prepare(inputs, [step]).frame["size (towns)"].tolist() == [3, 9, 3]


def test_a_join_is_refused_only_if_it_would_multiply_rows(read):
    step, many = Join(input="b", key="k"), read("k,y", "p,1", "q,2", "q,3", ",4", ",5")
    assert prepare({"a": read("k,x", "p,1", ",2"), "b": many}, [step]).n_rows == 2
    with pytest.raises(
        MixatlasError, match=r"multiply rows: in 'b', 2 rows have the 'k' 'q'. Roll"
    ):
        prepare({"a": read("k,x", "p,1", "q,2"), "b": many}, [step])


def test_keys_of_different_types_match_or_say_why_not(read):
    numbers, codes = read("n,x", "7,1", "12,2"), read("id,y", "007,5", "012,6", "n-a,7")
    joined = prepare({"a": numbers, "b": codes}, [Join(input="b", key="n", other_key="id")])
    assert joined.frame.y.tolist() == [5, 6]

    inputs = {"a": read("id,x", "7,1", "12,2"), "b": codes}
    with pytest.raises(MixatlasError, match=r"such as '12'.*'007'. 2 would match if case and lead"):
        prepare(inputs, [Join(input="b", key="id")])
    assert prepare(inputs, [Join(input="b", key="id", loose=True)]).frame.y.tolist() == [5, 6]

    with pytest.raises(MixatlasError, match="Step 1: The keys cannot match: 'n' holds numbers"):
        prepare({"a": numbers, "b": read("n,y", "2025-01-01,1")}, [Join(input="b", key="n")])


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        (where("size", "at_least", "medium"), [2, 3]),
        (where("size", "below", "medium"), [1]),
        (where("size", "is_not", "small", "large"), [3, 4]),
        (where("x", "is", "0.30000000000000004", "7"), [1, 2]),
        (where("x", "above", "-1"), [1, 2]),
        (where("x", "missing"), [4]),
        (where("at", "at_most", "2025-01-31"), [1, 2]),
        (where("at", "above", "2025-01-31 13:00+02:00"), [2, 3]),
        (where("at", "last_days", "2"), [2, 3]),
        (where("note", "contains", "%A"), [2]),
    ],
)
def test_filters(step, kept):
    frame = pd.DataFrame(
        {
            "n": [1, 2, 3, 4],
            "size": pd.Categorical.from_codes([0, 2, 1, -1], ["small", "medium", "large"], True),
            "x": [0.1 + 0.2, 7, -1, None],
            "at": pd.to_datetime(
                ["2025-01-01 00:00", "2025-01-31 12:00", "2025-02-01 00:00", None]
            ),
            "note": ["a", "5%a", "b", None],
        }
    )
    assert prepare({"t": frame}, [step]).frame.n.tolist() == kept


def test_computed_columns_leave_undefined_cells_missing(read):
    steps = [
        Compute(name="ratio", column="a", operation="divide", other="b"),
        Compute(name="more", column="ratio", operation="subtract", other=-1),
        Compute(name="log", column="b", operation="log"),
        Compute(name="wait", column="to", operation="subtract", other="from"),
        Compute(name="weekday", column="to", operation="weekday"),
    ]
    table = read("a,b,from,to", "1,1,2025-01-01,2025-01-05", "3,0,2025-01-01,")
    assert prepare({"t": table}, steps).preview(slice(2), slice(4, 9)) == [
        ["1", "2", "0", "4", "7"],
        [None] * 5,
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (where("amount", "above", "1; DROP"), "needs a number, such as 1250.5, not '1; DROP'"),
        (where("day", "above", "1/2/25"), "needs a date"),
        (where("gone", "missing"), "no column 'gone'"),
        (Compute(name="AMOUNT", column="amount", operation="log"), "already"),
        (Compute(name="y", column="channel", operation="log"), "holds text, and this needs numb"),
        (RollUp(key="channel", measures=[Measure(what="count", days=5)]), "column of dates"),
    ],
)
def test_a_step_that_does_not_fit_is_named(purchases, step, message):
    with pytest.raises(MixatlasError, match=f"^Step 2: .*{message}"):
        write_script({"p": purchases.reading.columns}, [where("amount", "present"), step])


def test_any_name_or_value_stays_text():
    key, value, other = 'a"; --\n', "it's \\ \0 ?$1", "row order"
    left = pd.DataFrame(
        {key: [value, "b", value], "x": [1, 2, 3], "X": [4, 5, 6], other: [3, 2, 1]}
    )
    right = pd.DataFrame({key: ["b", value], "x": [7, 8], "n\0l": [9, 10]})
    inputs = {"joined": left, 'o"ther': right}
    steps = [Join(input='o"ther', key=key), where(key, "is", value)]
    assert prepare(inputs, steps).frame.to_dict("list") == {
        **{key: [value] * 2, "x": [1, 3], "X": [4, 6], other: [3, 1]},
        **{'x (o"ther)': [8, 8], "n\ufffdl": [10, 10]},
    }
    measures = [Measure(what="sum", column="X"), Measure(what="shares", column=key, values=[value])]
    rolled = prepare(inputs, [*steps, RollUp(key=key, measures=measures)])
    assert rolled.frame.to_numpy().tolist() == [[value, 10, 1]]


def test_a_gene_table_gets_its_annotations():
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 1500))).add_prefix("g")
    genes = genes.rename(columns={"g1": "Mar1", "g2": "MAR1"}).assign(sample=list("fedcba"))
    notes = pd.DataFrame({"sample": list("abcdef"), "tissue": ["gut"] * 5 + ["skin"]})
    table = prepare({"genes": genes, "notes": notes}, [Join(input="notes", key="sample")])
    pd.testing.assert_frame_equal(table.frame.iloc[:, :1500], genes.iloc[:, :1500])
    assert table.frame.tissue.tolist() == ["skin"] + ["gut"] * 5


def test_order_lines_become_recency_frequency_and_spend(read, purchases):
    lines = read(
        "InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID",
        *("1,2,2025-01-01,1.5,17", "1,1,2025-01-01,4,17", "2,1,2025-01-08,2,17"),
        "3,10,2025-01-10,0.1,18",
    )

    def offered(table):
        return recency_frequency_spend(table.reading.columns, table.n_rows, table.summary)

    customers = prepare({"t": lines}, offered(lines))
    assert customers.frame.to_dict("list") == {
        "CustomerID": ["17", "18"],
        "days since last purchase": [2, 0],
        "frequency": [2, 1],
        "spend": [9, 1],
    }
    assert offered(purchases)[0].measures[1].what == "count"
    one_each = purchases.frame.drop_duplicates("customer_id")
    assert offered(read_table(pd.concat([one_each, one_each[:2]]))) == []
    assert offered(read_table(purchases.frame.drop(columns="day"))) == []
