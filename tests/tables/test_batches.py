"""A file read in tiny batches gives the table that it gives when read whole."""

import gzip
import io
import zipfile
from datetime import time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mixatlas import Table, read_table
from mixatlas.errors import LimitError, MixatlasError
from mixatlas.options.reading import Limits
from mixatlas.tables.reader import batches, input_file
from mixatlas.tables.reader.columns import excerpts, labels

N = 500
FEW_CELLS = Limits(loaded_cells=1300)
"""Enough for a batch, and too few for a file to be loaded whole."""


@pytest.fixture(autouse=True)
def long_files(monkeypatch, tiny_batches):
    monkeypatch.setattr(input_file, "KEPT_BYTES", 1000)
    monkeypatch.setattr(input_file, "_CHUNK", 1000)
    monkeypatch.setattr(excerpts, "MOST_NUMBERS", 30)


@pytest.fixture
def both(tmp_path):
    """Read a file both ways, check that the outcomes are equal, and return one."""

    def outcome(data, **options):
        try:
            return read_table(io.BytesIO(data), **options)
        except MixatlasError as error:
            return f"{type(error).__name__}: {error} {getattr(error, 'changes', '')}"

    def both(content, streams=True, **options):
        data = content.encode() if isinstance(content, str) else content
        path, limits = tmp_path / "table.parquet", FEW_CELLS if streams else Limits()
        whole = outcome(data, **options)
        streamed = outcome(data, into=path, limits=limits, **options)
        if isinstance(whole, str) or isinstance(streamed, str):
            assert streamed == whole
            return whole
        streamed = Table.load(path)
        assert streamed.findings == whole.findings
        assert streamed.reading == whole.reading
        pd.testing.assert_frame_equal(streamed.frame, whole.frame)
        pd.testing.assert_frame_equal(streamed.as_written(), whole.as_written())
        return whole

    return both


@pytest.fixture
def passes(monkeypatch):
    """Lists a 1 for each pass over a long file."""
    made, real = [], batches._LongTyping.batches
    monkeypatch.setattr(batches._LongTyping, "batches", lambda self: made.append(1) or real(self))
    return made


def cycle(*cells):
    return [cells[at % len(cells)] for at in range(N)]


def late(cells, *last):
    """Put some cells near the end of a column."""
    return [*cells[: -len(last) - 7], *last, *cells[-7:]]


def lines(separator=",", **columns):
    rng = np.random.default_rng(0)
    plain = {"city": cycle("Oslo", "Rome", "Bern"), "age": rng.integers(20, 70, N)}
    columns = plain | {"size": rng.normal(50, 9, N).round(2)} | columns
    return pd.DataFrame(columns).to_csv(index=False, sep=separator).splitlines()


def text(rows, ending="\n"):
    return ending.join(rows) + ending


def inserted(rows, **at_lines):
    for place, line in at_lines.items():
        rows.insert(int(place.removeprefix("at")), line)
    return rows


WHOLE = [str(at * 37 % 1009) for at in range(N)]
FRACTIONS = [f"{at * 37 % 1009 / 7:.2f}" for at in range(N)]
OPEN_DATES = [f"{at % 12 + 1:02}/{at % 11 + 1:02}/20{at % 23:02}" for at in range(N)]
LATE = {
    "words in numbers": ("numeric", late(FRACTIONS, "oops", "n/a", "oops", "90+")),
    "a fraction": ("numeric", late(WHOLE, "2.5")),
    "an empty cell": ("numeric", late(WHOLE, "")),
    "a stand-in": ("numeric", late(FRACTIONS, *["-999"] * 6)),
    "refusal codes": ("numeric", late(cycle(*"12345"), "98", "99", "99")),
    "a decimal comma": ("numeric", late([f"{at % 9 + 1},{at + 100}" for at in range(N)], "1,5")),
    "a unit": ("numeric", late(WHOLE, "5 kg", "7 kg", "3 lb")),
    "percentages": ("numeric", late([str(at % 90 + 2) for at in range(N)], "95%")),
    "a leading zero": ("categorical", late(cycle("1100", "2200"), "0330")),
    "mostly words": ("categorical", [*cycle("1", "2")[:150], *cycle("a", "b")[150:]]),
    "categories": ("categorical", late(cycle("red", "green"), "blue", "NULL", "amber")),
    "a commoner spelling": (
        "categorical",
        [*cycle("RED", "tan")[:120], *cycle("Red", "tan")[120:]],
    ),
    "a third truth": ("categorical", late(cycle("yes", "no"), "Y", "maybe")),
    "the end of a scale": ("ordered", late(cycle("Agree", "Disagree"), "Neutral", "Don't know")),
    "first values": ("numeric", late(cycle(""), "1.5", "2.5", "7")),
    "the day first": ("date", late(OPEN_DATES, "31/01/2020")),
    "the month first": ("date", late(OPEN_DATES, "01/31/2020", "31/02/2020", "9999-12-31")),
    "minutes": ("ordered", late([f"{at % 24:02}:00" for at in range(N)], "09:15")),
    "an option": ("text", late(cycle("a;b", "b;c", "c;a", "a"), "d;a", "b;d", "e")),
    "repeats": ("categorical", [f"k{at % 110}" for at in range(N)]),
    "no repeats": ("identifier", [f"k{at * 7919}" for at in range(N)]),
    "a counter": ("numeric", list(map(str, range(N)))),
}


@pytest.mark.parametrize("case", LATE)
def test_later_rows_correct_what_the_first_suggest(both, case):
    kind, cells = LATE[case]
    assert both(text(lines(";", x=cells))).kinds["x"] == kind


def test_a_stand_in_is_exported_in_plain_form(both):
    cells = [cell.replace(".", ",") for cell in late(FRACTIONS, *["-999,0"] * 6)]
    table = both(text(lines(";", x=cells, y=cells)))
    assert table.frame["x"].isna().sum() == 6
    assert table.as_written()["x"].iloc[-8] == "-999"


def test_a_file_whose_first_rows_tell_all_is_read_once(both, passes):
    table = both(text(lines(row=range(N), x=late(cycle("b", "c"), "a"))))
    assert (table.kinds["row"], len(passes)) == ("identifier", 1)
    both(text(lines(x=late(WHOLE, "2.5"))))
    assert len(passes) == 3


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (OPEN_DATES, {}, "no other cell settles it"),
        (late(OPEN_DATES, "31/01/2020", "01/31/2020"), {}, "'31/01/2020' on line 493"),
        (late(cycle("S", "M"), "L"), {"orders": {"x": ["S", "M"]}}, "no place for 'L'"),
    ],
)
def test_questions_wait_for_the_last_row(both, cells, options, message):
    assert message in both(text(lines(x=cells)), **options)


def test_options_and_stored_rules_hold_in_every_batch(both):
    first = both(text(lines(x=WHOLE)), kinds={"x": "categorical"}, missing=["Bern", "37"])
    assert len(first.frame["x"].cat.categories) == N - 1
    like = read_table(io.BytesIO(text(lines(x=WHOLE)).encode())).reading
    assert both(text(lines(x=["-"] * 120 + ["oops"] * 50 + WHOLE[170:])), like=like).n_rows == N
    assert "held numbers before" in both(text(lines(x=WHOLE[:300] + ["oops"] * 200)), like=like)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_quoted_line_breaks_cross_the_seams(both, ending):
    notes = cycle("one\n\ntwo,\nthree", 'a 5" pipe', '"\n"', "plain\n")
    rows = lines(note=notes, x=late(FRACTIONS, "oops"))
    table = both(text(rows, ending))
    assert table.n_rows == N
    assert any("'oops' on line 1,109" in note for note in table.notes)


def test_titles_footers_and_interruptions(both):
    rows = lines()
    rows = inserted(rows, at400="# checked", at300=rows[0], at205="", at104=",,", at103="")
    table = both(text(["sep=,", "Sales by city", "", *rows, "", "Total,1,2", "Source: us"]))
    assert table.n_rows == N
    assert (table.reading.options.skip_rows, table.reading.options.skip_footer) == (2, 2)


def test_a_last_row_of_sums_is_pointed_out(both):
    frame = pd.DataFrame({name: np.arange(N) % 77 + 1.5 for name in "abcd"})
    frame.loc[N] = frame.sum()
    assert "sums of the rows above" in both(frame.to_csv(index=False)).notes[0]


@pytest.mark.parametrize("ragged", [None, "pad", "skip"])
def test_uneven_lines(both, ragged):
    rows = inserted(lines(x=WHOLE), at450="Oslo,1,2,3,4", at250="Rome,30")
    outcome = both(text(rows), ragged=ragged)
    if ragged is None:
        assert "Line 251 has 2 cells where the table has 4, and 1 more" in outcome
    else:
        assert outcome.frame.shape == ((N + 2, 5) if ragged == "pad" else (N, 4))


def test_an_open_quote_is_refused_with_its_line(both):
    assert "line 301 is not closed" in both(text(inserted(lines(x=WHOLE), at300='"Oslo,1,2,3')))


@pytest.mark.parametrize("layout", ["second table", "subtotals", "empty end"])
def test_what_needs_all_rows_is_loaded_whole_within_the_limit(both, tmp_path, layout):
    rows = lines(x=WHOLE)
    if layout == "subtotals":
        rows = ["city,a,b,c", *cycle("Oslo,101,5,1", "Rome,202,6,2", "Total,303,11,3")[:-2]]
    rows += {
        "second table": ["", "shop,staff,area,y", *rows[1:9]],
        "empty end": [",,,"] * 3000,
    }.get(layout, [])
    both(text(rows), streams=False)
    with pytest.raises(LimitError, match="must be loaded whole"):
        read_table(
            io.BytesIO(text(rows).encode()), into=tmp_path / "t", limits=Limits(loaded_bytes=2000)
        )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_that_show_late(both, encoding):
    names = late(cycle("Meier", "Huber"), *["Müller", "Größe", "Käse für alle"] * 9)
    table = both(text(lines(name=names)).encode(encoding))
    assert "Müller" in table.frame["name"].cat.categories


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Екатеринбург"), ("cp1253", "Θεσσαλονίκη")]
)
def test_a_code_page_is_judged_by_letters_far_down(both, encoding, name):
    names = late(cycle("Meier", "Huber"), *[name] * 27)
    table = both(text(lines(name=names, filler=cycle("x" * 60))).encode(encoding))
    assert name in table.frame["name"].cat.categories


def test_padding_with_nul_does_not_hide_a_late_accent(both):
    names = late(cycle("Meier\0\0", "Huber\0\0"), *["Müller", "Größe", "Käse für alle"] * 9)
    rows = [f"{at},{name},{'x' * 4000}" for at, name in enumerate(names)]
    table = both(text(["n,name,filler", *rows]).encode("cp1252"))
    assert "Müller" in table.frame["name"].cat.categories


def test_json_on_one_long_line_is_read_but_delimited_text_is_not(both, monkeypatch, tmp_path):
    monkeypatch.setattr(input_file, "LONGEST_LINE", 5000)
    records = pd.DataFrame({"city": cycle("Oslo", "Rome"), "n": WHOLE}).to_json(orient="records")
    assert both(records, streams=False).n_rows == N
    data = text(lines(note=late(cycle("a", "b"), "c" * 50_000))).encode()
    with pytest.raises(LimitError, match="a line past the limit"):
        read_table(io.BytesIO(data), into=tmp_path / "table.parquet")


def test_packed_files(both):
    data = text(lines(x=late(WHOLE, "oops"))).encode()
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv.gz", gzip.compress(data))
    assert both(gzip.compress(data)).n_rows == both(zipped.getvalue()).n_rows == N
    assert "damaged" in both(gzip.compress(data)[:-20])


@pytest.mark.parametrize("group_rows", [40, N])
def test_parquet(both, passes, group_rows):
    rng = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + rng.integers(400, size=N).astype("timedelta64[D]")
    columns = {
        "n": late(list(range(5, 5 + 3 * N, 3)), None),
        "customer": rng.permutation(N) * 7,
        "x": pa.array(late(rng.normal(size=N).tolist(), np.inf, *[-999.0] * 5), pa.float32()),
        "day": late(days.tolist(), np.datetime64("9999-12-31").tolist()),
        "word": late(cycle("a", "b"), "A", None, "n/a"),
        "coded": pa.array(late(cycle("z", "y"), "w")).dictionary_encode(),
        "flag": late(cycle(True), False, None),
        "nested": [{"a": at % 3, "b": f"id{at}"} for at in range(N)],
    }
    pq.write_table(pa.table(columns), file := io.BytesIO(), row_group_size=group_rows)
    assert both(file.getvalue(), streams=False).kinds["customer"] == "identifier"
    assert passes


def test_the_types_of_a_query_and_of_pandas(both, passes):
    steps = np.arange(N) * 37 % 1009
    columns = {
        "price": [Decimal(int(step)) / 100 for step in steps],
        "serial": late(steps.tolist(), 2**60 + 1),
        "seen": pd.Timestamp("2024-01-01", tz="Europe/Oslo") + pd.to_timedelta(steps, "h"),
        "wait": pd.to_timedelta(steps, "s"),
        "opens": [time(step % 24, 30) for step in steps],
        "tags": cycle(["a", "b"], ["b", "c"], ["c", "a"], []),
        "grade": pd.Categorical(late(cycle(3, 1), 2), ordered=True),
        "nothing": None,
    }
    frame = pd.DataFrame(columns, index=[f"r{at}" for at in range(N)])
    assert both(frame.to_parquet(), streams=False).n_rows == N
    assert passes


def test_a_table_too_wide_for_a_parquet_column_each(both, monkeypatch):
    monkeypatch.setattr("mixatlas.tables.packs._PACK", 3)
    grown = {"a": late(cycle("x", "y"), "w", "n/a"), "b": cycle("x", "y"), "c": WHOLE}
    assert both(text(lines(**grown)), kinds={"c": "categorical"}).n_rows == N


def test_a_failed_reading_leaves_the_earlier_table(tmp_path):
    path = tmp_path / "table.parquet"
    read_table(io.BytesIO(text(lines()).encode()), into=path)
    with pytest.raises(LimitError, match="499 rows"):
        read_table(io.BytesIO(text(lines()).encode()), into=path, limits=Limits(rows=N - 1))
    assert Table.open(path).n_rows == N
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("kinds", "kind"), [({}, "identifier"), ({"a": "categorical"}, None)])
def test_categories_that_outgrow_the_limit_stop_being_listed(both, monkeypatch, kinds, kind):
    for module in (batches, excerpts, labels):
        monkeypatch.setattr(module, "MOST_CATEGORIES", 50)
    listed, real = [], batches._take_categories
    monkeypatch.setattr(
        batches, "_take_categories", lambda *two: listed.append(two[1].rule.values) or real(*two)
    )
    table = both("a,b\n" + "".join(f"w{at // 3},{at % 7}\n" for at in range(N)), kinds=kinds)
    assert table.kinds["a"] == (kind or "categorical")
    if kind:
        assert 50 < max(map(len, listed)) < 100
    else:
        assert len(table.frame["a"].cat.categories) == 167
