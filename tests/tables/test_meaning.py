"""Studies of genes, customer numbers, accounts, the right sheet, durations and times of day."""

import io
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from mixatlas import Explorer, analyze
from mixatlas.tables import conform


def test_genes_in_rows_are_offered_as_columns_with_their_annotations(read):
    genes = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (60, 6)).round(2)).add_prefix("S")
    about = {"probe": [f"{n}_at" for n in range(60)], "symbol": "TP53", "Length": range(900, 960)}
    text = pd.concat([pd.DataFrame(about), genes], axis="columns").to_csv(sep="\t", index=False)
    table = read(text, **read(text).findings[0].changes[0].options)
    assert table.frame["Name"].tolist() == list(genes)
    np.testing.assert_array_equal(table.frame.iloc[:, 1:].T, genes)
    assert table.reading.labels["3_at"] == "TP53, 903"
    assert read(text, like=table.reading).frame.equals(table.frame)
    people = genes.set_axis([f"C{n}" for n in range(60)]).rename_axis("customer").to_csv()
    assert not any("genes" in note for note in read(people).notes)


GEO = """!Series_title\t"A study"

!Sample_title\t"One"\t"Two"\t"Three"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_status\t"Public"\t"Public"\t"Public"
!Sample_characteristics_ch1\t"age: 61"\t"state: well"\t"age: 47"
!Sample_characteristics_ch1\t"state: ill"\t""\t"state: ill"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
{}!series_matrix_table_end
"""


@pytest.mark.parametrize("options", [{}, {"transpose": True}])
@pytest.mark.parametrize("genes", ["", '"1_at"\t1.125\tnull\t3.5\n'])
def test_a_geo_series_gives_samples_with_their_characteristics(read, genes, options):
    frame = read(GEO.format(genes), **options).frame
    assert list(frame) == ["Name", "title", "age", "state", *["1_at"] * bool(genes)]
    assert frame.iloc[0].tolist() == ["GSM1", "One", 61, "ill", *[1.125] * bool(genes)]
    assert (frame["state"][1], frame["age"].isna()[1]) == ("well", True)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[(name, "identifier") for name in ("CLIENTNUM", "custno", "MemberNumber", "Kundennr")],
        *[(name, "numeric") for name in ("amountpaid", "income", "number of views")],
    ],
)
def test_unique_numbers_are_identifiers_under_a_name_that_says_so(column, name, kind):
    numbers = np.random.default_rng(0).permutation(5000)[:50] + 70_000
    assert column(numbers, name=name)[1].kinds[name] == kind
    assert column(numbers % 7, name="cylindernum")[1].kinds["cylindernum"] == "numeric"


def test_row_numbers_stay_identifiers_after_rows_are_deleted(column):
    left = np.delete(np.arange(1, 60), [4, 20, 21])
    assert column(left, name="index")[1].kinds["index"] == "identifier"
    assert column(left * 3, name="index")[1].kinds["index"] == "numeric"


@pytest.mark.parametrize(
    "text",
    [
        "item,who,sum\nIncome,,\nfee,A,150.5\nrent,B,20\nTotal Income,,170.5\n"
        "Costs,,\nfuel,C,7\ntax,D,31\nTotal Costs,,38\n",
        "item,who,sum\nIncome\nfee,A,150.5\nrent,B,20\n\nCosts\nfuel,C,7\ntax,D,31\n",
        ",item,who,sum\nIncome,,,\n,fee,A,150.5\n,rent,B,20\nTotal for Income,,,170.5\n"
        "Costs,,,\n,fuel,C,7\n,tax,D,31\nTotal for Costs,,,38\nTOTAL,,,208.5\n",
        "day,who,sum\nIncome,,\n2024-01-02,A,150.5\n2024-01-03,B,20\n"
        "Costs,,\n2024-01-04,C,7\n2024-01-05,D,31\n",
    ],
)
def test_group_headings_are_left_out_and_can_be_kept(read, text):
    table = read(text)
    assert (table.frame["sum"].tolist(), table.frame.shape[1]) == ([150.5, 20, 7, 31], 3)
    assert any("2 rows of group headings" in note for note in table.notes)
    assert len(read(text, skip_footer=0, ragged="pad").frame) >= 6


def workbook(sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "[h]:mm:ss"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "first",
    [
        [["This workbook holds the figures that we have gathered."]] * 300,
        [[n, "Note", "The figures were gathered by post and checked twice."] for n in range(80)],
    ],
)
def test_the_sheet_that_holds_the_table_is_read(read, first):
    data = workbook({"About": first, "Data": [["a", "b"], *[[n, n / 4] for n in range(25)]]})
    assert read(data).reading.options.sheet == "Data"


def test_a_workbooks_durations_are_seconds(read):
    for hours in (2, 26):
        table = read(
            workbook({"A": [["x", "n"], [timedelta(hours=hours), 1], [timedelta(0, 90), 2]]})
        )
        assert table.frame["x"].tolist() == [3600 * hours, 90]
        assert table.reading.columns["x"].unit == "s"


@pytest.mark.parametrize(
    "cell", ["26:30:00", "1 day, 2:30:00", "1 days 02:30:00", "PT26H30M", "26h 30m"]
)
def test_spellings_of_a_duration(column, cell):
    values, table = column([cell, "0:00:05.5", "n/a"])
    assert values == [95_400, 5.5, None]
    rows = [{"x": cell}, {"x": 95_400}, {"x": timedelta(seconds=95_400)}, {"x": "-1 day, 23:00:00"}]
    assert conform(rows, table.reading, ["x"])["x"].tolist() == [95_400] * 3 + [-3600]


def test_a_name_or_the_user_tells_durations_from_times_of_day(column):
    assert column(["1:30:00", "12:05"], name="call duration")[0] == [5400, 725]
    assert column(["0:01:12", "1:02:00"], name="took")[0] == [72, 3720]
    offer = column(["1:30:00", "0:10:00"])[1].findings[-1].changes[0].options
    assert column(["1:30:00", "0:10:00"], **offer)[0] == [5400, 600]


def test_times_of_day_run_through_midnight(column):
    cells = ["23:50", "12:10 AM", "9:30", "6:00 pm", "18.00.00", "12:00:30"]
    values, table = column(cells)
    assert values == ["23:50", "00:10", "09:30", "18:00", "18:00", "12:00"]
    ranks = table.frame["x"].cat.codes
    assert (ranks[1] - ranks[0], ranks[3] - ranks[5]) == (2, 36)  # In steps of ten minutes.
    assert table.as_written()["x"].tolist() == cells
    order = list(table.frame["x"].cat.categories)
    assert column(cells, orders={"x": order})[0] == values
    later = column(["00:05"], like=table.reading)[1].frame["x"].cat.categories
    assert list(later[::2]) == list(table.frame["x"].cat.categories)


def test_a_group_around_midnight_stays_whole(read):
    rng = np.random.default_rng(0)
    is_night = rng.random(600) < 0.5
    minutes = (np.where(is_night, 0, 13 * 60) + rng.normal(0, 70, 600)).astype(int) % 1440
    times = [f"{minute // 60}:{minute % 60:02}" for minute in minutes]
    frame = pd.DataFrame({"time": times, "basket": rng.normal(30 + 10 * is_night, 5).round(1)})
    table = read(frame.to_csv(index=False))
    explorer = Explorer(analyze(table, n_segments=2), table)
    segments = np.array(explorer.segmentation.units)[explorer.analysis.units]
    assert np.mean((segments == segments[0]) == (is_night == is_night[0])) > 0.97
