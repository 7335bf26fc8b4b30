"""What cells mean: numbers, dates, categories, identifiers and missing values."""

import numpy as np
import pandas as pd
import pytest

from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.tables import AmbiguityError

MEASURES = ["1.5", "2.25", "3", "4.5", "5.75", "6", "7.5", "8.25", "9"]


def said(table, words):
    return next(finding for finding in table.findings if words in finding.text)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["1\u00a0234,5", "2\u202f000", "1’000"], [1234.5, 2000, 1000]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["$1,200", "$3,450"], [1200, 3450]),
        (["1,200", "56", "3,451"], [1200, 56, 3451]),
        ([" $(1,200.50)", "($3.00)", "-$4", "$-5", " $-   "], [-1200.5, -3, -4, -5, 0]),
        (["12,50 €", "-3,00 €", "€ 4"], [12.5, -3, 4]),
        (["7.1%", "-25 %", "100%"], [0.071, -0.25, 1]),
        (["5-", "−6", "+7", "１２", "1E+03", ".5", "2."], [-5, -6, 7, 12, 1000, 0.5, 2]),
        (["5%", "7", "12%"], [0.05, 0.07, 0.12]),
        (["5%", "0.07", "12%"], [0.05, 0.07, 0.12]),
        (["1 year", "3 years"], [1, 3]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["01.5", "02"], [1.5, 2]),
        (["1", "?", "NA", "n/a", "#N/A", " ", "#DIV/0!", "-", "inf", "1e999"], [1] + [None] * 9),
    ],
)
def test_numbers(column, cells, numbers):
    values, table = column(cells)
    assert (values, table.kinds["x"]) == (numbers, "numeric")


@pytest.mark.parametrize(
    "cells",
    [
        ["02100", "10115", "02100"],
        ["9007199254740993", "9007199254740992", "12"],
        ["1234567890123456789", "1234567890123456788", "1.23457E+18"],
        ["SET-01", "SET-02", "OUT-03"],
        ["+4915112345678", "+4915112345679"],
        ["0", "1", "2", "3+", "0", "1", "2", "0", "1", "0"],
        ["$5", "€6", "$7", "€8"],
        ["1.2.3", "1.2.10", "2.0.1"],
        ["10²", "10³"],
        ["2011-12", "2012-13", "2013-14"],
        ["10-14", "15-19"],
        ["<18", "18-64", "65+"],
        ["0x10", "0x1F"],
        ["AA", "Aa", "aa", "AA"],
        ["mW", "MW", "MW"],
        ["a", "A", "b", "B"],
        ["US", "NA", "DE", "US"],
        ["None", "Low", "High", "unknown", "-"],
        ["=SUM(A1)", "<b>x</b>", "a\\nb"],
    ],
)
def test_cells_that_are_kept_as_typed(column, cells):
    assert column(cells)[0] == cells


def test_a_comma_before_three_digits_is_settled_by_neighbours_or_the_user(read):
    assert read("a;b\n1,234;0,5\n2,345;1,5\n").frame["a"].tolist() == [1.234, 2.345]
    assert read("a;b\n1,234;0.5\n2,345;1.5\n").frame["a"].tolist() == [1234, 2345]
    assert read("a;b\n1.234;0,5\n2.345;1,5\n").frame["a"].tolist() == [1234, 2345]
    with pytest.raises(AmbiguityError, match=r"'a'.*'1,234' on line 2.*Set decimal") as caught:
        read("a;b\n1,234;x\n2,345;y\n")
    settled = [read("a;b\n1,234;x\n2,345;y\n", **c.options) for c in caught.value.changes]
    assert [table.frame["a"][0] for table in settled] == [1234, 1.234]


def test_blanked_cells_are_reported(column):
    values, table = column([*MEASURES, "n/a", "about 7"])
    assert values[-2:] == [None, None]
    assert "1 cell" in said(table, "'n/a' read as missing").text
    stray = said(table, "'about 7' on line 12")
    assert stray.level == "hint"
    assert column([*MEASURES, "n/a", "about 7"], **stray.changes[1].options)[0][-1] == "about 7"


@pytest.mark.parametrize(
    ("cell", "number"),
    [("90+", 90), ("<0.01", 0.01), (">= 1,200.5", 1200.5), ("85 or older", 85), ("4.4 p", 4.4)],
)
def test_a_bound_or_a_flag_leaves_its_number(column, cell, number):
    values, table = column([*MEASURES, *[cell] * 12, ": c"])
    assert values[-2:] == [number, None]
    assert "12 cells" in said(table, "only the number was kept").text


def test_a_bound_is_read_by_the_columns_mark_and_unit(column):
    assert column(["1,5 €", "2 €", "3 €", "4 €", "5 €", ">1.000 €", ">$9"])[0][-2:] == [1000, None]


def test_mostly_numbers_can_be_read_as_numbers_in_one_click(column):
    cells = [*MEASURES, "low", "high", "lost", "trace"]
    values, table = column(cells)
    assert values == cells
    assert column(cells, **said(table, "mostly numbers").changes[0].options)[0][-5:] == [
        9,
        *[None] * 4,
    ]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.01.24"],
        *["31-01-2024", "31 Jan 2024", "31-JAN-24", "31JAN2024", "January 31st, 2024"],
        *["Wed, 31 January 2024", "Jan. 31 2024", "2024年1月31日", "2024-Jan-31"],
        *["31. Jänner 2024", "31 janv. 2024", "31 de enero de 2024", "31-gen-24"],
        *["2024-01-31T00:00:00Z", "2024-01-31 01:30:00+01:30", "1/31/2024 12:00:00 AM"],
        *["2024/01/31 1:00:00 AM GMT+1", "2024/01/31 12:00:00 AM EST"],
    ],
)
def test_spellings_of_a_date(column, cell):
    values, table = column([cell, "2023-05-06 13:14:15.5", "n/a"])
    assert values == [pd.Timestamp("2024-01-31"), pd.Timestamp("2023-05-06 13:14:15.5"), None]
    assert table.kinds["x"] == "date"


@pytest.mark.parametrize("cell", ["20240131", "45322", "1706659200"])
def test_numbers_are_dates_only_under_a_name_that_says_so(column, cell):
    assert column([cell, cell], name="Order date")[0][0] == pd.Timestamp("2024-01-31")
    assert column([cell, cell], name="updates")[0][0] == int(cell)


def test_a_spreadsheets_months_are_dates(column):
    assert column(["Dec-99", "Jan-24"])[0] == [pd.Timestamp("1999-12"), pd.Timestamp("2024-01")]


def test_a_databases_never_is_missing_and_reversible(column):
    cells = ["2024-01-31", "9999-12-31", "0001-01-01", "0000-00-00"]
    values, table = column(cells)
    assert values == [pd.Timestamp("2024-01-31"), None, None, None]
    assert column(cells, **said(table, "9999-12-31").changes[0].options)[0][1].year == 9999


def test_an_impossible_date_is_reported(column):
    values, table = column([*[f"2023-02-2{day}" for day in range(9)], "2023-02-30"])
    assert values[-1] is None
    assert said(table, "'2023-02-30' on line 11").level == "hint"


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("d,e\n01/02/2024,1\n13/02/2024,2\n", "day first"),
        ("d,e\n02/01/2024,1\n02/13/2024,2\n", "month first"),
        ("d,e\n01/02/2024,25/02/2024\n03/04/2024,26/04/2024\n", "day first"),
        ("d,Month\n02/01/2024,February\n04/03/2024,April\n", "month first"),
        ("d,e\n01.02.2024,1\n03.04.2024,2\n", "day first"),
        ("d;e\n01/02/2024;1,5\n03/04/2024;2,5\n", "day first"),
        ("d,e\n2/1/2024,1\n3/1/2024,2\n4/1/2025,4\n", "month first"),
    ],
)
def test_day_or_month_first_is_settled_and_said(read, text, order):
    table = read(text)
    assert table.frame["d"][0] == pd.Timestamp("2024-02-01")
    assert "d" in said(table, order).columns


@pytest.mark.parametrize("rest", ["03/04/2024,2\n", "13/04/2024,2\n04/13/2024,3\n"])
def test_dates_that_stay_ambiguous_are_refused(read, rest):
    with pytest.raises(AmbiguityError, match=r"'d'.*'01/02/2024' on line 2.*Set day_first"):
        read("d,e\n01/02/2024,1\n" + rest)
    assert read("d,e\n01/02/2024,1\n" + rest, day_first=False).frame["d"][0].month == 1


def test_one_category_in_several_spellings_keeps_the_commonest(column):
    cells = [
        "PARIS",
        "Paris",
        " Paris ",
        "paris",
        "New  York",
        "New York",
        "New York",
        "Cafe\u0301",
        "Café",
        "Café",
    ]
    values, table = column(cells)
    assert values == ["Paris"] * 4 + ["New York"] * 3 + ["Café"] * 3
    assert column(cells, **said(table, "'PARIS'").changes[0].options)[0][0] == "PARIS"
    assert column(["Y", "y", "Y", "n", "N", "N"])[0] == list("YYYNNN")
    assert column(["TRUE", "true", "TRUE", "FALSE"])[0] == ["TRUE"] * 3 + ["FALSE"]


@pytest.mark.parametrize("marker", ["?", "NA", "#N/A", "NULL"])
def test_markers_among_categories_are_missing_and_reversible(column, marker):
    values, table = column(["male", marker, "female"])
    assert values == ["male", None, "female"]
    assert (
        column(["male", marker, "female"], **said(table, marker).changes[0].options)[0][1] == marker
    )


def test_identifiers_and_text_stay_off_the_map_as_typed(read):
    rows = [
        f"{n},{1000 + 7 * n},{n % 3},AB{n:03},Call {n} said that it came  LATE again,{n},{n * n}"
        for n in range(30)
    ]
    table = read("\n".join(["row,customer_id,StoreID,code,remark,age,paid", *rows]))
    assert list(table.kinds.values()) == [
        *["identifier", "identifier", "categorical", "identifier", "text", "numeric", "numeric"]
    ]
    assert table.frame["remark"][0] == "Call 0 said that it came  LATE again"
    assert said(table, "rises by one").columns == ("age",)


def test_a_name_alone_makes_no_phone_number(column):
    assert column(range(0, 90, 3), name="calls by phone")[1].kinds["calls by phone"] == "numeric"
    assert column(range(5551000, 5551090, 3), name="phone")[1].kinds["phone"] == "identifier"


def sensors(stand_in, n_columns):
    frame = pd.DataFrame(
        np.random.default_rng(0).uniform(5, 30, (60, 4)).round(1), columns=[*"abcd"]
    )
    frame.iloc[::10, :n_columns] = stand_in
    return frame.to_csv(index=False)


@pytest.mark.parametrize("stand_in", [-200, -9999, 999])
def test_an_unmistakable_stand_in_is_missing_and_reversible(read, stand_in):
    text = sensors(stand_in, 3)
    table = read(text)
    assert table.frame.isna().sum().tolist() == [6, 6, 6, 0]
    undo = said(table, f"{stand_in} lies far outside").changes[0].options
    assert read(text, **undo).frame["a"][0] == read(text, stand_ins=False).frame["a"][0] == stand_in


@pytest.mark.parametrize(("stand_in", "n_columns"), [(999, 1), (-200, 1), (-1, 4)])
def test_a_doubtful_stand_in_is_kept_with_a_hint(read, stand_in, n_columns):
    table = read(sensors(stand_in, n_columns))
    assert table.frame["a"][0] == stand_in
    change = said(table, "may stand for missing").changes[0].options
    assert read(sensors(stand_in, n_columns), **change).frame["a"].isna().sum() == 6


def test_counts_that_peak_at_99_by_chance_are_kept(read):
    counts = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (30, 200))).add_prefix("g")
    counts.iloc[5, :3] = 99
    assert read(counts.to_csv(index=False)).frame.equals(counts)


def test_a_scale_gets_its_hint_once_its_stand_in_is_missing(read):
    table = read("a,b,c\n" + "1,2,3\n5,4,1\n99,99,99\n" * 9)
    assert said(table, "may be codes").columns == ("a", "b", "c")


def test_integer_codes_get_a_hint(column):
    cells = ["1", "2", "10", "2.0"] * 10
    table = column(cells)[1]
    assert table.kinds["x"] == "numeric"
    ordered = column(cells, **said(table, "may be codes").changes[1].options)[1].frame["x"]
    assert ordered.cat.ordered
    assert list(ordered.cat.categories) == ["1", "2", "10"]


def test_the_user_sets_markers_and_orders(column):
    assert column(["1,5", "-1,0", "tbd"], missing=["-1", "tbd"])[0] == [1.5, None, None]
    table = column(["high", "LOW", "mid"], orders={"x": ["low", "mid", "high"]})[1]
    assert table.frame["x"].cat.codes.tolist() == [2, 0, 1]
    with pytest.raises(ColumnError, match="no place for 'mid'"):
        column(["high", "low", "mid"], orders={"x": ["low", "high"]})


def test_bad_options_are_named(column):
    with pytest.raises(ColumnError, match="kinds names 'y'"):
        column(["1"], kinds={"y": "text"})
    with pytest.raises(MixatlasError, match="colour"):
        column(["1"], colour="red")
    with pytest.raises(ColumnError, match="'x' cannot be read as numbers"):
        column(["a", "b"], kinds={"x": "numeric"})


def test_notes_stay_short_in_a_wide_table(read):
    cells = [[f"c{n}" for n in range(600)], *[[value] * 600 for value in MEASURES]]
    table = read("\n".join(map(",".join, [*cells, [f"word{n}" for n in range(599)] + ["1"]])))
    assert len(table.notes) <= 201
    assert len({name for finding in table.findings for name in finding.columns}) == 599


@pytest.mark.parametrize(
    "names",
    [
        "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "gen feb mar apr mag giu lug ago set ott nov dic",
    ],
)
@pytest.mark.parametrize("form", ["1 {} 2024", "{}-24"])
def test_months_in_other_languages(column, names, form):
    days = column([form.format(name) for name in names.split()])[0]
    assert days == list(pd.date_range("2024-01", periods=12, freq="MS"))


def test_a_few_large_fractions_do_not_turn_the_others_into_percentages(read):
    table = read("rate\n45%\n0.07\n0.5\n1.3\n")
    assert table.frame["rate"].tolist() == [0.45, 0.07, 0.5, 1.3]
    assert "'1.3' on line 5 were read as fractions" in " ".join(table.notes)
