"""Sources that declare their types: Arrow, Parquet, frames, SPSS, Stata, SAS, ARFF and Orange."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from mixatlas import Explorer, GMixSOM, Model, analyze, read_table
from mixatlas.errors import LimitError, ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables import Reading, conform


def values(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


def parquet(table, **options):
    table = table if isinstance(table, pa.Table) else pa.table(table)
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def arrow_file(table, new=pa.ipc.new_file):
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with new(buffer := io.BytesIO(), table.schema, options=options) as writer:
        writer.write(table)
    return buffer.getvalue()


class Stream:
    """What Polars and database drivers offer."""

    def __init__(self, frame):
        self.table = pa.table(frame).replace_schema_metadata()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


def customers(n_rows):
    rng = np.random.default_rng(0)
    is_big = rng.random(n_rows) < 0.4
    options = np.array(["Mail", "Phone", "Chat", "Shop"])
    return pd.DataFrame(
        {
            "custno": rng.permutation(9 * n_rows)[:n_rows] + 1000,
            "spend": [Decimal(f"{x:.2f}") for x in rng.normal(50 + 40 * is_big, 5)],
            "weight": rng.normal(size=n_rows).round(2).astype(np.float32),
            "call": pd.to_timedelta(rng.integers(30, 900, n_rows) + 4000 * is_big, "s"),
            "member": is_big,
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(n_rows) % 90, "D"),
            "city": rng.choice(["Oslo", "Rome", None], n_rows),
            "happy": rng.choice(["Agree", "Disagree", "Neutral"], n_rows),
            "via": [";".join(options[row]) or "Mail" for row in rng.random((n_rows, 4)) < 0.4],
            "at": [datetime.time(hour) for hour in rng.integers(0, 24, n_rows)],
        }
    )


@pytest.mark.parametrize("n_rows", [200, 17_000])
def test_the_same_rows_give_the_same_table_by_any_route(read, n_rows):
    frame = customers(n_rows)
    expected, arrow = read(frame.to_csv(index=False)), pa.table(frame)
    assert list(expected.kinds.values())[:9] == [
        *["identifier", "numeric", "numeric", "numeric", "categorical", "date", "categorical"],
        *["ordered", "text"],
    ]
    assert expected.frame["call"][0] == frame["call"][0].total_seconds()
    files = [parquet(arrow), arrow_file(arrow), arrow_file(arrow, pa.ipc.new_stream)]
    for table in [*map(read, files), *map(read_table, [frame, arrow, Stream(frame)])]:
        pd.testing.assert_frame_equal(table.frame, expected.frame)
        assert (table.kinds, table.reading.columns["call"].unit) == (expected.kinds, "s")


def test_the_same_rows_give_the_same_map_and_scores(read):
    frame = customers(200)
    table = read(frame.to_csv(index=False))
    models = [Model.of(Explorer(analyze(rows), rows)) for rows in (table, frame, Stream(frame))]
    expected = models[0].score(table)
    spelt = [frame.assign(member=frame["member"].map({True: "TRUE", False: "FALSE"}))]
    spelt.append(frame.assign(member=frame["member"].astype(int)))
    for model in models:
        for rows in (frame, Stream(frame), frame.to_dict("records"), table.frame, *spelt):
            pd.testing.assert_frame_equal(model.score(rows), expected, atol=1e-4)
    assert not expected["unseen"].any()


def test_zoned_times_to_score_are_those_of_the_file(read):
    frame = pd.DataFrame({"at": pd.date_range("2025-03-01", periods=3, tz="Asia/Tokyo"), "n": 1})
    table = read(frame.to_csv(index=False))
    assert table.frame["at"][0] == pd.Timestamp("2025-02-28 15:00")
    pd.testing.assert_frame_equal(conform(frame, table.reading, ["at"]), table.frame[["at"]])


def test_an_estimator_takes_decimals_and_durations_as_numbers():
    frame = customers(100)[["spend", "call"]]
    plain = frame.assign(spend=frame["spend"].astype(float), call=frame["call"].dt.total_seconds())
    som = GMixSOM(random_state=0).fit(frame)
    assert not som.hierarchies_
    np.testing.assert_array_equal(
        som.predict(frame), GMixSOM(random_state=0).fit(plain).predict(plain)
    )


def test_declared_text_is_not_guessed_again(read):
    columns = {
        "digits": ["1", "2", "1", "2"],
        "days": ["01/02/2024", "01/02/2024", "03/04/2024", "03/04/2024"],
        "words": ["NA", "null", "Paris", "PARIS"],
    }
    table = read(parquet(columns))
    assert (values(table), set(table.kinds.values())) == (columns, {"categorical"})
    assert values(read(parquet(columns), kinds={"digits": "numeric"}))["digits"] == [1, 2, 1, 2]


def test_refusal_codes_are_missing_by_any_route(read):
    frame = pd.DataFrame(
        {"trust": [*range(11), 77, 88, 99] * 3, "vote": [1, 2, 3, 4, 3, -1, -2] * 6}
    )
    expected = read(frame.to_csv(index=False)).frame
    assert expected.isna().sum().tolist() == [9, 12]
    for table in (read_table(frame), read(frame.to_parquet())):
        pd.testing.assert_frame_equal(table.frame, expected)
    assert read_table(frame, stand_ins=False).frame.equals(frame)


def test_a_typed_stand_in_is_kept_with_a_hint(read):
    data = parquet(dict.fromkeys("abc", [1.5, 2.5, -999, 3.5] * 3))
    table = read(data)
    assert table.frame["a"][2] == -999
    assert values(read(data, **table.findings[0].changes[0].options))["c"][2] is None


def test_parquets_own_types(read):
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "grade": pd.Categorical([10, 2], ordered=True),
            "code": pd.Categorical([7, 8]),
            "home": [{"at": {"x": 1.5}}, None],
            "wait": pd.to_timedelta([1500, None], "ms"),
        }
    )
    table = read(frame.to_parquet())
    assert values(table) == {
        "month": [pd.Timestamp("2024-01"), pd.Timestamp("2024-02")],
        "grade": ["10", "2"],
        "code": ["7", "8"],
        "home.at.x": [1.5, None],
        "wait": [1.5, None],
    }
    assert list(table.kinds.values()) == ["date", "ordered", "categorical", "numeric", "numeric"]
    assert table.frame["grade"].cat.codes.tolist() == [1, 0]


def test_a_duration_that_was_stored_as_a_bare_count_stays_one(read):
    data = parquet({"wait": pa.array([1500], pa.duration("ms"))})
    assert values(read(data, like=Reading(columns={"wait": {}}))) == {"wait": [1500]}


def test_never_in_the_timestamps_of_spark_is_missing(read):
    days = pa.array([datetime.datetime(2024, 1, 2), datetime.datetime(9999, 12, 31)])
    data = parquet({"end": days}, use_deprecated_int96_timestamps=True, store_schema=False)
    table = read(data)
    assert values(table) == {"end": [pd.Timestamp("2024-01-02"), None]}
    assert conform([{"end": "9999-12-31"}], table.reading, ["end"])["end"].isna().all()


def test_an_arrow_field_may_have_a_label():
    schema = pa.schema([pa.field("q1", pa.int8(), metadata={"label": "How old?"})])
    assert read_table(pa.table([[1, 2]], schema=schema)).reading.labels == {"q1": "How old?"}


SURVEY = pd.DataFrame(
    {
        "sex": [2.0, 1, 2, 1],
        "trust": [3.0, 1, 9, 2],
        "age": [34.0, 999, 51, 20],
        "born": [datetime.date(1990, 1, 31), None, *[datetime.date(1950, 6, 1)] * 2],
        "zip": ["02100", "10115", "", "02100"],
    }
)
LABELS = {
    "sex": {1: "Man", 2: "Woman"},
    "trust": {1: "Not at all", 2: "A little", 3: "A lot", 9: "Refused"},
    "age": {999: "No answer"},
}


@pytest.fixture
def saved(tmp_path):
    def saved(kind, frame=SURVEY, **options):
        getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return saved


@pytest.mark.parametrize(
    ("kind", "options"),
    [("sav", {}), ("sav", {"compress": True}), ("dta", {}), ("dta", {"version": 10})],
)
def test_labels_of_spss_and_stata(read, saved, kind, options):
    about = {"column_labels": {"trust": "Do you trust us?"}, "variable_value_labels": LABELS}
    table = read(saved(kind, **about, **options))
    assert values(table) == {
        "sex": ["Woman", "Man", "Woman", "Man"],
        "trust": ["A lot", "Not at all", None, "A little"],
        "age": [34, None, 51, 20],
        "born": [pd.Timestamp("1990-01-31"), None, *[pd.Timestamp("1950-06-01")] * 2],
        "zip": ["02100", "10115", None, "02100"],
    }
    assert table.frame["trust"].cat.codes.tolist() == [2, 0, -1, 1]
    assert (table.kinds["trust"], table.kinds["sex"]) == ("ordered", "categorical")
    assert table.reading.labels == {"trust": "Do you trust us?"}
    # Rows to score may hold the codes.
    coded = conform(SURVEY, table.reading, ["sex", "trust", "age"])
    pd.testing.assert_frame_equal(coded[["sex", "trust", "age"]], table.frame.iloc[:, :3])
    assert values(read(SURVEY.to_csv(index=False), like=table.reading)) == values(table)


def test_spss_declares_missing_values_measures_and_durations(read, saved):
    frame = pd.DataFrame({"a": [1.0, 2, 7], "b": [1.5, -8, -1], "c": [3.0, 1, 2]})
    frame = frame.assign(d=[90_000.0, 60, 0], e=[1, None, 1], f=[1.0, 2, 3])
    data = saved(
        "sav",
        frame,
        variable_value_labels={"a": {1: "Zulu", 2: "Alpha", 7: "Other"}, "e": {1: "Radio"}},
        missing_ranges={"a": [7], "b": [{"lo": -9, "hi": -1}]},
        variable_measure={"a": "ordinal", "c": "nominal", "f": "scale"},
        variable_format={"d": "TIME8"},
    )
    table = read(data)
    assert values(table) == {
        "a": ["Zulu", "Alpha", None],
        "b": [1.5, None, None],
        "c": ["3", "1", "2"],
        "d": [90_000, 60, 0],
        "e": ["yes", "no", "yes"],
        "f": [1, 2, 3],
    }
    assert list(table.frame["a"].cat.categories) == ["Zulu", "Alpha"]
    assert table.kinds["a"] == "ordered"
    assert values(read(data, markers={"a": []}))["a"][2] == "Other"


@pytest.mark.parametrize("kind", ["xport", "por"])
def test_sas_transport_and_spss_portable_files(read, saved, kind):
    table = read(saved(kind, SURVEY.rename(columns=str.upper), column_labels={"AGE": "Years"}))
    assert values(table)["BORN"][:2] == [pd.Timestamp("1990-01-31"), None]
    assert (values(table)["AGE"], table.reading.labels) == ([34, 999, 51, 20], {"AGE": "Years"})


def test_statas_months_and_floats(read):
    frame = pd.DataFrame({"m": pd.to_datetime(["2024-03-01"]), "x": np.float32([0.1])})
    frame.to_stata(file := io.BytesIO(), convert_dates={"m": "tm"}, write_index=False)
    assert values(read(file.getvalue())) == {"m": [pd.Timestamp("2024-03")], "x": [0.1]}


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_statistics_files_are_held_to_the_limits_and_checked(read, saved, kind, monkeypatch):
    data = saved(kind)
    with pytest.raises(ReadError, match="damaged"):
        read(data[:300])
    with pytest.raises(LimitError, match="3 rows"):
        read(data, limits=Limits(rows=3))
    reader, calls = getattr(pyreadstat, f"read_{kind}"), []
    spy = lambda *file, **options: calls.append(options) or reader(*file, **options)  # noqa: E731
    monkeypatch.setattr(pyreadstat, f"read_{kind}", spy)
    with pytest.raises(LimitError, match="4 columns"):
        read(data, limits=Limits(columns=4))
    assert [call.get("metadataonly") for call in calls] == [True]


def test_arrow_is_measured_before_it_is_unpacked(read):
    data = arrow_file(pa.table({"a": np.zeros(10**6)}))
    with pytest.raises(LimitError, match="Unpacked"):
        read(data, limits=Limits(unpacked_bytes=10**6))
    with pytest.raises(ReadError, match="Arrow file is damaged"):
        read(data[:-20])
    batch = pa.record_batch({"a": [1, 2]})
    endless = pa.RecordBatchReader.from_batches(batch.schema, iter(lambda: batch, None))
    with pytest.raises(LimitError, match="9 rows"):
        read_table(endless, limits=Limits(rows=9))


ARFF = """@relation r
@attribute n integer [0,9] % a range
@attribute when date "yy/MM/dd 'at' HH:mm"
@attribute note string
@attribute class {yes no
  '?', '5%'} % values need no commas
@data
"""


def test_arff_as_weka_reads_it(read):
    rows = "1,'24/01/13 at 09:30',007,yes % checked\n2 ? 'a % b'\t'?'\n?,?,?,'5%',{0.5}\n"
    assert values(read(ARFF + rows)) == {
        "n": [1, 2, None],
        "when": [pd.Timestamp("2024-01-13 09:30"), None, None],
        "note": ["007", "a % b", None],
        "class": ["yes", "?", "5%"],
    }


@pytest.mark.parametrize(
    ("row", "cell"), [("1,?,?,maybe", "maybe"), ("one,?,?,no", "one"), ("1,13/45,?,no", "13/45")]
)
def test_arff_refuses_what_was_not_declared(read, row, cell):
    with pytest.raises(ReadError, match=f"Line 9 has '{cell}'"):
        read(f"{ARFF}1,?,?,no\n{row}\n")


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(
    "header",
    [
        "a,b,code,y\nnumeric,n,categorical,d\n,,,class\n",
        "a,b,code,y\ncontinuous,,1 2,no yes\n,,,c\n",
        "A title\n\na,b,code,y,\nc,c,d,d\n\n,,,class\n",
        "C#a,b,D#code,cD#y\n",
    ],
)
def test_orange_as_orange_reads_it(read, header, separator):
    table = read((header + "1.5,~,1,yes\n.,2,~,no\n?,3,2,.\n").replace(",", separator))
    assert values(table) == {
        "a": [1.5, None, None],
        "b": [None, 2, 3],
        "code": ["1", None, "2"],
        "y": ["yes", "no", None],
    }
    assert table.target == "y"


ORANGE = "y\tsize\tcode\nd\tc\td\nclass\t\t\nno\t1.5\t1\nyes\t2\t2\n"


@pytest.mark.parametrize("below", ["", "\nThat is the table.\n"])
def test_orange_ends_at_a_code_fence(read, below):
    table = read(f"```tsv\n{ORANGE}```\n{below}")
    pd.testing.assert_frame_equal(table.frame, read(ORANGE).frame)
    assert any("fence on line 7" in note for note in table.notes)


@pytest.mark.parametrize(
    "text",
    [
        ORANGE.replace("c\td", "c\tcheck"),
        ORANGE.replace("class\t\t", "class\t\tcheck"),
        ORANGE.replace("c\td\nclass", "c\tcheck\n"),
    ],
)
def test_a_stray_word_in_oranges_header_is_refused(read, text):
    with pytest.raises(ReadError, match=r"Lines 2 and 3 .* 'check' in column 'code'") as caught:
        read(text)
    assert list(read(text, **caught.value.changes[0].options).frame) == ["y", "size", "code"]


def test_amounts_that_are_stored_as_text_get_a_hint_and_are_no_key():
    """pandas reads a column so if one cell is a space."""
    charges = [" ", "7.25", *(f"{n}.25" for n in range(198))]
    frame = pd.DataFrame({"charges": charges, "x": np.arange(200) % 7, "y": [*"ab"] * 100})
    table = read_table(frame)
    (hint,) = (finding for finding in table.findings if "stored as text" in finding.text)
    assert (table.kinds["charges"], hint.level) == ("text", "hint")
    assert analyze(frame, target="y").target.key is None
    assert read_table(frame, kinds={"charges": "numeric"}).frame["charges"].count() == 199
