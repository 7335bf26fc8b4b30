"""Finding the table among titles, notes and totals."""

import io

import pandas as pd
import pytest

from mixatlas.errors import ReadError
from mixatlas.tables import AmbiguityError

HEADER = "city,size,weight,price\n"
ROWS = "Oslo,1,2.5,10\nRome,2,3.5,20\nOslo,3,4.25,35\nLima,4,5.5,41\nRome,5,6.5,58\nLima,7,1.5,9\n"
CLEAN = HEADER + ROWS


@pytest.mark.parametrize(
    "text",
    [
        "Sales by city\n\n" + CLEAN,
        "Sales by city,,,\n,,,\n" + CLEAN,
        "Sales, by city\nExported:,2024-01-31\nRows,6\n\n" + CLEAN,
        "# made by a script, on Monday, at noon, quickly\n# version 2\n" + CLEAN,
        "".join(f"# setting {n}: {n * 3}\n" for n in range(120)) + CLEAN,
        "sep=,\n" + CLEAN,
        "# " + CLEAN,
        "# made by a script on Monday\n# " + CLEAN.replace(",", " "),
        "!Series_title,A study\n!Sample_title,a,b,c\n!Sample_count,1,1,1\n!table_begin\n"
        + CLEAN
        + "!table_end\n",
        HEADER + "TS,Deg C,hPa,mm\n" + ROWS,
        "```csv\n" + CLEAN + "```\n",
        ",Parcel,,Money\n" + CLEAN,
        "X1,X2,X3,X4\n" + CLEAN,
        HEADER + ",cm,kg,EUR\n" + ROWS,
        HEADER + "-,[cm],[kg],[€]\n" + ROWS,
        HEADER + "----,----,------,-----\n" + ROWS,
        CLEAN + "\nSource: the census, 2024\n",
        CLEAN + "Figures are provisional,,,\n",
        CLEAN + "Total,22,23.75,173\n",
        CLEAN + ",,,\nTotal,22,23.75,173\nAverage,3.7,4,28.8\n\n* provisional\n",
        CLEAN + "(6 rows)\n",
        CLEAN + ",,,\n,,,\n\n",
        CLEAN + "\x1a",
        CLEAN.replace("Lima,4", "\n   \n,,,\nLima,4"),
        CLEAN.replace("Lima,4", "# checked\nLima,4"),
        CLEAN.replace("Lima,4", HEADER + "Lima,4"),
        CLEAN.replace("\n", ",,\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        CLEAN.replace(",", ",,", 1)
        .replace("o,", "o,,")
        .replace("me,", "me,,")
        .replace("a,", "a,,"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("Oslo,", '="Oslo",').replace(",2.5", ', "2.5"'),
    ],
)
def test_surroundings_leave_the_table_as_it_is(read, text):
    pd.testing.assert_frame_equal(read(text).frame, read(CLEAN).frame)


def test_rows_that_are_left_out_are_reported_and_can_be_kept(read):
    table = read("Sales\n" + CLEAN + "Total,22,23.75,173\n")
    above, below = (finding for finding in table.findings if "Left out" in finding.text)
    assert "'Sales' on line 1" in above.text
    assert "on line 9" in below.text
    kept = read("Sales\n" + CLEAN + "Total,22,23.75,173\n", **below.changes[0].options)
    assert kept.frame["city"].iloc[-1] == "Total"


@pytest.mark.parametrize(
    ("text", "n_rows"),
    [
        (CLEAN + "Oslo,,,\n", 7),
        (CLEAN + ",8,,\n", 7),
        (CLEAN + "Note 10,8,,3\n", 7),
        (CLEAN + "New York,,,\n", 7),
        ("id,size,age,remark\nA,1,30,\nB,2,40,fine\nC,3,50,\n,,,no answers from this one\n", 4),
        (HEADER + "Oslo,,,\n" + ROWS, 7),
        (HEADER + ",cm,kg,EUR\nBern,,,\n" + ROWS, 7),
        (HEADER + ROWS.replace("Rome,2,3.5,20", "Bern,,,"), 6),
        (HEADER + "Bern,n/a,n/a,n/a\n" + ROWS, 7),
        (HEADER + "Bern,pending,,\n" + ROWS, 7),
        (HEADER + "Oslo,pending,pending,pending\n" + ROWS, 7),
        (HEADER + "Bern,absent,absent,absent\n" + ROWS, 7),
        ("firm,land,size\nShell,UK,3\nEni,Italy,2\nTotal,France,4\n", 3),
        ("kind,size\nTotal,3\nPartial,2\nTotal,4\n", 3),
        ("name,size\nAnn,pending\nBob,2\nCy,4\nDee,5\nEd,6\nFay,8\n", 6),
        ("name,size\nAnn,1\nBob,2\nCy,4\nDee,5\nMary Jo,\n", 5),
        ("#,size\n1,1.5\n2,2.5\n3,4\n", 3),
        ("colour,size\n#fff,1\n#000,2\n#f00,4\n", 3),
    ],
)
def test_thin_or_odd_rows_are_still_data(read, text, n_rows):
    assert len(read(text).frame) == n_rows


def test_totals_with_no_label_are_pointed_out(read):
    table = read(CLEAN + ",22,23.75,173\n")
    assert table.findings[0].changes[0].options == {"skip_footer": 1}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,,a (2)\n1,2,3,4\n5,6,7,9\n", ["a", "a (3)", "Column 3", "a (2)"]),
        ("land,2019,2020\nPeru,5,6\nChad,7,9\nMali,1,3\n", ["land", "2019", "2020"]),
        ("0,1,2\n0.5,1.5,0.25\n4.5,2.5,7.5\n", ["0", "1", "2"]),
        ("land,2024-01,2024-02\nPeru,5,6\nChad,7,9\n", ["land", "2024-01", "2024-02"]),
        (
            "gene,101,205,317,420\nA1,0.5,1.5,2.5,3.1\nB2,4.5,2.5,1.5,0.2\n",
            ["gene", "101", "205", "317", "420"],
        ),
        (
            "id,Q1,,Q2,\n,in,out,in,out\n7,1,2,3,4\n8,5,6,7,9\n",
            ["id", "Q1 in", "Q1 out", "Q2 in", "Q2 out"],
        ),
        (
            ",Q1,,Q2,\nid,buy,sell,buy,sell\n7,1,2,3,4\n8,5,6,7,9\n",
            ["id", "Q1 buy", "Q1 sell", "Q2 buy", "Q2 sell"],
        ),
        ('"net\nweight",b\n1,2\n3,5\n', ["net weight", "b"]),
        ("Report\nAuthor,Jo\nRows,3\n\nname,size\nAnn,1\nBob,2\nCy,4\n", ["name", "size"]),
        ("Animals\n\nname,home\ncat,house\ncow,farm\ndog,house\n", ["name", "home"]),
        ("milk,eggs\nmilk,\n,eggs\nmilk,eggs \n,eggs\n", ["milk", "eggs"]),
        ("x,y\n1,2\n", ["x", "y"]),
        ("m,s,kg\n1,2,3\n4,5,7\n", ["m", "s", "kg"]),
    ],
)
def test_names(read, text, names):
    assert list(read(text).frame) == names


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "1,2,3\n4,5,6\n7,8,9\n",
        "p,x,s\ne,x,y\np,b,s\ne,b,y\n",
        "Ann,1.5\nBob,2.5\nCy,3\n",
        "5\n7\n6\n",
        "low,more\nhigh,2\nlow,4\nhigh,more\nlow,2\nlow,more\nhigh,4\nlow,2\n",
        "1,2,3,4\n1,5,3,2\n4,2,1,4\n2,2,5,1\n",
    ],
)
def test_a_file_without_a_header_loses_no_row(read, text):
    table = read(text)
    assert len(table.frame) == text.count("\n")
    assert table.frame.columns[0] == "Column 1"


@pytest.mark.parametrize(
    "text",
    [
        '"","x"\n"1",2.5\n"2",3.5\n"5",4.5\n',
        "x\ty\nA\t1\t2\nB\t3\t4\n",
        '"x" "y"\n"1" 5 "a b"\n"2" 7 "c"\n',
    ],
)
def test_row_names_from_r_are_identifiers(read, text):
    assert list(read(text).kinds.items())[:2] == [("Column 1", "identifier"), ("x", "numeric")]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("price\n1,5\n2,25\n3\n", [1.5, 2.25, 3]),
        ("price\n1,234.5\n2,000\n", [1234.5, 2000]),
        ("full name\nAnn Lee\nBo Chan\n", ["Ann Lee", "Bo Chan"]),
        ('name\n"Lee, Ann"\n"Chan, Bo"\n', ["Lee, Ann", "Chan, Bo"]),
        ("day\n3 Jan 2024\n4 Jan 2024\n", [pd.Timestamp("2024-01-03"), pd.Timestamp("2024-01-04")]),
        ("town\nRome\nOslo\nRio de Janeiro\n", ["Rome", "Oslo", "Rio de Janeiro"]),
    ],
)
def test_one_column(read, text, values):
    assert read(text).frame.to_numpy(object).T.tolist() == [values]


def test_names_that_are_all_numbers_are_pointed_out(read):
    text = "12,7,1,5\n" + "0.5,1.5,2.5,3.5\n" * 12
    assert len(read(text, **read(text).findings[0].changes[0].options).frame) == 13


def test_a_long_comment_above_spaced_numbers_is_no_header(read):
    assert read("# made by a script on Monday\n1.5 2 3\n4 5.5 6\n7 8 2\n").frame.shape == (3, 3)


def test_spaces_separate_words_if_every_row_has_as_many(read):
    table = read("p1 p2 p3 p4 p5\n" + "a c g t t\ng g a c a\n" * 5)
    assert table.frame["p5"].tolist() == ["t", "a"] * 5


@pytest.mark.parametrize("row", ["Lima,4,5.5", "Lima,Peru,4,5.5,41", "Lima"])
def test_a_ragged_row_is_named_and_can_be_settled(read, row):
    text = CLEAN.replace("Oslo,1", '"Os\nlo",1').replace("Lima,4,5.5,41", row)
    with pytest.raises(AmbiguityError, match=r"Line 6 has .* set ragged") as caught:
        read(text)
    pad, skip = (read(text, **change.options) for change in caught.value.changes)
    assert (len(pad.frame), len(skip.frame)) == (6, 5)
    assert any("line 6" in note for note in skip.notes)


def test_a_file_cut_short_is_not_taken_for_one_with_a_note(read):
    with pytest.raises(AmbiguityError, match="Line 8 has 2 cells"):
        read(CLEAN + "Oslo,8")


def test_a_long_row_far_down_is_found(read):
    with pytest.raises(AmbiguityError, match="Line 1,202 has 5 cells"):
        read(HEADER + ROWS * 200 + "Lima,Peru,4,5.5,41\n" + ROWS)


def test_quotes(read):
    assert read('a,b\n1,"x\r\ny, ""z"""\n2,5" nail\n').frame["b"].tolist() == [
        'x\ny, "z"',
        '5" nail',
    ]
    assert read('a,b\n1,"say \\"hi\\", Jo"\n2,x\n').frame["b"][0] == 'say "hi", Jo'
    assert read('a\tb\n1\t"Big" Joe\n2\tx\n').frame["b"][0] == '"Big" Joe'


@pytest.mark.parametrize("later", ["3,c\n4,d\n", '3,"c"\n4,d\n'])
def test_an_open_quote_swallows_no_rows(read, later):
    with pytest.raises(ReadError, match="quote on line 3"):
        read('n,text\n1,a\n2,"b\n' + later)


def test_options_place_the_header(read):
    table = read(CLEAN, skip_rows=2, header_rows=0, skip_footer=1)
    assert table.frame["Column 2"].tolist() == [2, 3, 4, 5]


def test_transposing_makes_genes_columns(read):
    table = read("gene,s1,s2,s3\nTP53,1.5,2.5,3\nMYC,4,NA,6\nclass,ill,well,ill\n", transpose=True)
    assert table.kinds == {
        "Name": "identifier",
        "TP53": "numeric",
        "MYC": "numeric",
        "class": "categorical",
    }
    assert table.frame.iloc[2].tolist() == ["s3", 3, 6, "ill"]


def test_a_class_row_on_top_survives_transposing(read):
    table = read("gene,s1,s2,s3\nclass,ill,well,ill\nTP53,1.5,2.5,3\nMYC,4,5,6\n", transpose=True)
    assert table.frame["class"].tolist() == ["ill", "well", "ill"]


SALES = pd.DataFrame(
    {
        "region": ["North"] * 3 + ["South"] * 3,
        "year": [2021, 2022, 2023] * 2,
        "units": [4, 7, 12, 30, 21, 9],
        "price": [1500.5, 2.25, 3.5, 8.75, 6.5, 1.25],
    }
)


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "{} Ergebnis", "Total: {}", ""])
@pytest.mark.parametrize("is_above", [False, True])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_subtotals_are_left_out_and_can_be_kept(read, label, is_above, style):
    parts = []
    for region, rows in SALES.groupby("region"):
        total = rows[["units", "price"]].sum().to_frame().T.assign(region=label.format(region))
        parts += [total, rows] if is_above else [rows, total]
    text = pd.concat(parts)[list(SALES)].to_csv(index=False, **style)
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(SALES.to_csv(index=False)).frame)
    assert len(read(text, skip_footer=0).frame) == 8


def test_subtotals_far_apart_and_the_total_of_totals_are_found(read):
    group = "Oslo,2\n" * 3000 + "Oslo Total,6000\n"
    table = read("city,n\n" + (group * 2 + "Norway Total,12000\n") * 2)
    assert table.frame["n"].tolist() == [2] * 12_000


@pytest.mark.parametrize(
    "rows",
    [
        "A,1\nB,2\nTotal Wine,4\nC,5\n",
        "A,0\nB,0\n,0\nC,0\nD,0\n,0\n",
        "A,500\n,500\nB,700\n,700\n",
        "A,1\nB,2\nAll,3\n",
    ],
)
def test_rows_that_only_look_like_subtotals_are_kept(read, rows):
    assert len(read("firm,n\n" + rows).frame) == rows.count("\n")


def test_subtotals_that_are_not_sums_are_pointed_out(read):
    table = read("a,b,n\nN,x,1\nN,y,4\nN Average,,2.5\nS,x,3\nS,y,9\nS Average,,6\nW,x,2\n")
    assert "line 4 look like totals" in table.notes[0]


def as_workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), engine="xlsxwriter")
    return buffer.getvalue()


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, as_workbook])
@pytest.mark.parametrize(
    "frame",
    [
        SALES.groupby("region")[["units", "price"]].agg(["mean", "max"]),
        SALES.groupby(["region", "year"])[["units", "price"]].agg(["min", "max"]),
        SALES.pivot_table(index="region", columns="year", values=["units", "price"]),
    ],
)
def test_two_levels_of_names_from_pandas(read, write, frame):
    flat = frame.set_axis([f"{a} {b}" for a, b in frame.columns], axis="columns")
    table = read(write(frame))
    pd.testing.assert_frame_equal(table.frame, read(flat.to_csv()).frame)
    pd.testing.assert_frame_equal(read(write(frame), like=table.reading).frame, table.frame)


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_wide_file_is_split_as_a_narrow_one_is(read, quote):
    frame = pd.DataFrame([range(600), range(1, 601)]).add_prefix("g").assign(last=["x", None])
    text = f"{quote}Title{quote}\r\n\r\n" + frame.to_csv(index=False, lineterminator="\r\n")
    pd.testing.assert_frame_equal(read(text).frame, frame.astype({"last": "category"}))
    with pytest.raises(AmbiguityError, match="Line 5 has 600 cells"):
        read(text.replace("\r\n1,2,", "\r\n2,"))


@pytest.mark.parametrize("title", ["", "Pets,,,\n"])
def test_a_second_table_is_asked_about(read, title):
    second = "name,age,legs,home\nAnn,3,4,Oslo\nBob,5,2,Rome\n"
    text = f"{CLEAN}\n{title}{second}"
    with pytest.raises(AmbiguityError, match="second table seems to start on line") as caught:
        read(text)
    first, other, both = (read(text, **change.options).frame for change in caught.value.changes)
    assert first.equals(read(CLEAN).frame)
    assert other.equals(read(second).frame)
    assert len(both) == 9 + bool(title)


def test_a_first_respondent_with_no_answers_is_a_row(read):
    text = "ID,Q1,Q2\nRespondent,How old are you?,Hours a week\nR_1,,\nR_2,22,2\nR_3,23,3\n"
    assert read(text).frame.iloc[:, 0].tolist() == ["R_1", "R_2", "R_3"]
