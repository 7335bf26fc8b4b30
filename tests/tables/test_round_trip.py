"""Seeded tables, written in many forms at once, read back as their clean form."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixatlas import MixatlasError, Table
from mixatlas.tables.reader.columns.traits import BLANK, CODE, MARKER, scan, scan_alike
from mixatlas.tables.reader.grid import TEXT

KINDS = {
    "customer": "identifier",
    "city": "categorical",
    "zip": "categorical",
    "country": "categorical",
    "amount": "numeric",
    "share": "numeric",
    "visits": "numeric",
    "joined": "date",
}
CITIES = ["Zürich", "Köln", "Düsseldorf", "München"]


def clean_table(seed, n_rows):
    rng = np.random.default_rng(seed)

    def spread(values):
        return rng.permutation(np.resize(values, n_rows))

    amounts = (rng.normal(size=n_rows) * 10.0 ** rng.integers(0, 7, n_rows)).round(2)
    amounts[rng.integers(n_rows, size=2)] = np.nan
    days = pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(2000, size=n_rows), "D")
    columns = {
        "customer": [f"Lee, {n:04}" for n in rng.permutation(n_rows)],
        "city": spread(CITIES),
        "zip": spread(["02100", "10115", "80331"]),
        "country": spread(["NA", "DE", "US"]),
        "amount": amounts,
        "share": rng.integers(1, 1000, n_rows) / 1000,
        "visits": rng.integers(0, 5000, n_rows),
        "joined": [*days[1:], pd.Timestamp("2020-03-25")],
    }
    dtypes = {"city": "category", "zip": "category", "country": "category", "joined": "M8[us]"}
    return pd.DataFrame(columns).astype(dtypes)


forms = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "marks": st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0")]),
        "money": st.sampled_from(["{}", "${}", "{} €", " £ {} "]),
        "negative": st.sampled_from(["-{}", "({})", "{}-"]),
        "percent": st.booleans(),
        "marker": st.sampled_from(["", "?", "NA", "n/a", "#N/A", " ", "NULL"]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b %d, %Y"]),
        "shout": st.booleans(),
        "padding": st.sampled_from(["", " "]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "above": st.sampled_from(
            [[], [["Customers"], []], [["Exported", "2024-01-31"]], [["# v2"]]]
        ),
        "below": st.sampled_from(
            [[], [[], ["Source: our own records"]], [["Total", "", "", "", "1"]]]
        ),
        "filled_out": st.booleans(),
        "header": st.sampled_from([1, 1, 0, 2]),
        "gap": st.booleans(),
        "trailing": st.integers(0, 2),
        "sep_line": st.booleans(),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "gzip": st.booleans(),
    }
)


def written_rows(frame, form):
    decimal, thousands = form["marks"]

    def number(value, places):
        return f"{value:,.{places}f}".translate({ord(","): thousands, ord("."): decimal})

    def money(value):
        text = form["money"].format(number(abs(value), 2))
        return form["negative"].format(text) if value < 0 else text

    rows = [
        [
            row.customer,
            row.city.upper() if form["shout"] and at == 3 else row.city,
            row.zip,
            row.country,
            form["marker"] if np.isnan(row.amount) else money(row.amount),
            f"{number(100 * row.share, 1)}%" if form["percent"] else number(row.share, 3),
            number(row.visits, 0),
            row.joined.strftime(form["date"]),
        ]
        for at, row in enumerate(frame.itertuples())
    ]
    return [[f"{form['padding']}{cell}{form['padding']}" for cell in row] for row in rows]


def written(frame, form):
    rows = written_rows(frame, form)
    if form["gap"]:
        rows.insert(5, [])
    header = [[f"X{n}" for n in range(len(KINDS))], list(KINDS)][2 - form["header"] :]
    table = [row and row + [""] * form["trailing"] for row in header + rows]
    rows = form["above"] + table + form["below"]
    if form["filled_out"]:
        rows = [row + [""] * (len(table[0]) - len(row)) for row in rows]
    text = io.StringIO()
    if form["sep_line"]:
        text.write(f"sep={form['separator']}{form['line_end']}")
    style = {"delimiter": form["separator"], "lineterminator": form["line_end"]}
    csv.writer(text, quoting=form["quoting"], **style).writerows(rows)
    data = text.getvalue().encode(form["encoding"])
    return gzip.compress(data) if form["gzip"] else data


@settings(max_examples=100)
@given(st.integers(0, 999), st.integers(12, 60), forms)
def test_every_form_of_delimited_text_gives_the_clean_table(read, seed, n_rows, form):
    clean = clean_table(seed, n_rows)
    table = read(written(clean, form))
    assert list(table.kinds.values()) == list(KINDS.values())
    frame = table.frame if form["header"] else table.frame.set_axis(list(KINDS), axis="columns")
    pd.testing.assert_frame_equal(frame, clean, check_exact=True)


@given(st.integers(0, 999), forms, forms)
def test_the_next_version_may_be_saved_in_another_form(read, seed, first, second):
    clean = clean_table(seed, 20)
    reading = read(written(clean, first | {"header": 1})).reading
    second |= {key: first[key] for key in ("date", "money")} | {"header": 1}
    table = read(written(clean, second), like=reading)
    pd.testing.assert_frame_equal(table.frame, clean, check_exact=True)


def as_arff(frame):
    types = {"numeric": "numeric", "date": "date", "identifier": "string"}
    lines = [
        f"@attribute {name} {types.get(kind) or '{' + ','.join(frame[name].cat.categories) + '}'}"
        for name, kind in KINDS.items()
    ]
    rows = frame.to_csv(header=False, index=False, na_rep="?", quotechar="'")
    return "\n".join(["@relation r", *lines, "@data", rows])


def as_workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False, startrow=2, startcol=1, engine="xlsxwriter")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        as_arff,
        as_workbook,
        pd.DataFrame.to_parquet,
        lambda frame: frame.to_json(orient="records", lines=True, date_format="iso"),
    ],
)
@settings(max_examples=6)
@given(st.integers(0, 999), st.integers(12, 60))
def test_every_format_gives_the_clean_table(read, write, seed, n_rows):
    clean = clean_table(seed, n_rows)
    pd.testing.assert_frame_equal(read(write(clean)).frame, clean)


def test_a_tall_file_is_read_as_a_short_one_is(read):
    """Tall columns take quicker paths, each of which a late cell can rule out."""
    rng, n_rows = np.random.default_rng(0), 140_000
    whole, fractions = rng.integers(10**6, size=n_rows), rng.normal(size=n_rows).round(4)
    columns = {
        "bare": (fractions, "inf"),
        "dirty": (fractions, "oops"),
        "count": (whole, ""),
        "code": (whole, "007"),
        "id": (np.char.add("C", np.arange(n_rows).astype(str)), "12"),
        "twice": (np.char.add("C", (np.arange(n_rows) // 3).astype(str)), "C1"),
        "when": (whole.astype("M8[s]"), "2 Jan 1970"),
        "then": (whole.astype("M8[s]"), "1970-01-02"),
        "city": (rng.choice(["Rome", " Oslo"], n_rows), "ROME"),
    }
    cells = {name: [*map(str, values.tolist()), last] for name, (values, last) in columns.items()}
    lines = list(map(",".join, [cells, *zip(*cells.values(), strict=True)]))
    table = read("\n".join(["Title", *lines[:999], "", *lines[999:], "", "Source: us"]))
    assert list(table.kinds.values())[:3] == ["numeric"] * 3
    for name in ("bare", "dirty", "count"):
        np.testing.assert_array_equal(table.frame[name], [*columns[name][0], np.nan])
    for name in ("code", "id", "twice"):
        assert table.frame[name].tolist() == cells[name]
    assert (table.kinds["id"], table.kinds["twice"]) == ("identifier", "categorical")
    for name in ("when", "then"):
        np.testing.assert_array_equal(table.frame[name], np.r_[whole, 86_400].astype("M8[s]"))
    assert table.frame["city"].tolist() == [city.strip().title() for city in cells["city"]]
    assert any("'oops' on line 140,004" in note for note in table.notes)


@given(
    st.sampled_from([["1.5", "2"], ["1", "2"], ["1", "NA"]]),
    st.lists(st.sampled_from(["", "NA", "nan", "0", "07", "0x1", "-3", "1e3", "1,5", "9" * 17])),
)
def test_the_quick_scan_agrees_with_the_full_one(sample, rest):
    cells = pa.array(sample + rest, TEXT)
    quick, full = scan_alike(cells, cells[:2]), scan(cells)
    if quick:
        np.testing.assert_array_equal(quick.point, full.point)
        telling = BLANK | MARKER | (0 if "1.5" in sample else CODE)
        np.testing.assert_array_equal(quick.traits & telling, full.traits & telling)


SCRAPS = st.sampled_from(
    [
        *',,,;\t\n\n\n""# ',
        "1",
        "2.5",
        "1,234",
        "a",
        "Total",
        "NA",
        "01/02/2024",
        "é",
        "\r",
        "-",
        "5%",
    ]
)


@settings(max_examples=150)
@given(st.lists(SCRAPS, max_size=40).map("".join), st.booleans())
def test_any_text_gives_a_table_that_can_be_stored_or_a_clear_error(read, text, transpose):
    try:
        table = read(text, transpose=transpose, ragged="pad")
    except MixatlasError:
        return
    table.save(file := io.BytesIO())
    pd.testing.assert_frame_equal(Table.load(file).frame, table.frame)
    assert [column.name for column in table.summary()] == list(table.kinds)
