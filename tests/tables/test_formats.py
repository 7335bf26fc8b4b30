"""Each format and container, and files that are no table."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import struct
import zipfile
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mixatlas import read_table
from mixatlas.errors import LimitError, ReadError

CSV = b"city,size\nOslo,1.5\nRome,2\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at + 1, 1, row)
            if name == "Errors":
                sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
    return buffer.getvalue()


def values(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress(CSV),
        bz2.compress(CSV),
        lzma.compress(CSV),
        zipped(
            {
                "data/": b"",
                "__MACOSX/data/._a.csv": b"\0" * 999,
                ".DS_Store": b"\0" * 999,
                "data/a.csv": CSV,
            }
        ),
        zipped({"README.md": b"words " * 99, "a.csv.gz": gzip.compress(CSV)}),
        zipped({"a.xlsx": workbook({"A": [["city", "size"], ["Oslo", 1.5], ["Rome", 2]]})}),
    ],
    ids=["gz", "bz2", "xz", "mac", "readme", "workbook"],
)
def test_archives(read, packed):
    assert values(read(packed)) == values(read(CSV))


def test_a_file_of_an_archive_can_be_chosen(read):
    packed = zipped({"small.csv": b"a,b\n1,2\n", "large.csv": CSV})
    table = read(packed)
    assert list(table.kinds) == ["city", "size"]
    assert list(read(packed, **table.findings[0].changes[0].options).kinds) == ["a", "b"]


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        *[
            (unicode, "Zürich 東京")
            for unicode in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
        ],
        ("cp1252", "Zürich Köln Düsseldorf"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1251", "Москва Казань Самара"),
        ("cp932", "東京 大阪 名古屋"),
        ("gbk", "北京 上海 广州"),
        ("cp949", "서울 부산 인천"),
    ],
)
def test_encodings(read, encoding, cities):
    cities = cities.split() * 8
    text = "city,size\r\n" + "".join(f"{city},{at}\r\n" for at, city in enumerate(cities))
    assert values(read(text.encode(encoding)))["city"] == cities


def test_a_guessed_encoding_can_be_changed(read):
    data = "city,size\n台北,1\n高雄,2\n".encode("big5")
    assert "encoding was guessed" in read(data).notes[0]
    assert values(read(data, encoding="big5"))["city"] == ["台北", "高雄"]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(ReadError, match=f"{wrong}.*Set the encoding"):
            read(data, encoding=wrong)


def test_an_accent_far_down_is_read(read):
    assert (
        read(CSV + b"Oslo,3\n" * 50_000 + "Tromsø,4\n".encode()).frame["city"].iloc[-1] == "Tromsø"
    )


def test_workbook(read):
    day = datetime.date(2024, 1, 2)
    data = workbook(
        {
            "Cover": [["Sales report"], ["by Jo"]],
            "Data": [
                ["zip", "n", "t", "day", "ok"],
                ["02100", 1.234, "1,5", day, True],
                ["10115", 2, "2,5", "3 Jan 2024", False],
            ],
            "Errors": [["a", "b"], [0, 1], [2.5, 3]],
        }
    )
    table = read(data)
    assert values(table) == {
        "zip": ["02100", "10115"],
        "n": [1.234, 2],
        "t": [1.5, 2.5],
        "day": [pd.Timestamp(day), pd.Timestamp("2024-01-03")],
        "ok": ["True", "False"],
    }
    assert table.reading.sheets == ("Cover", "Data", "Errors")
    errors = read(data, sheet="Errors")
    assert values(errors)["a"] == [None, 2.5]
    assert any("#DIV/0!" in note for note in errors.notes)
    with pytest.raises(ReadError, match=r"no sheet 'Other'\. It has 'Cover', 'Data' and 'Errors'"):
        read(data, sheet="Other")


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_workbooks_that_libreoffice_saved(suffix):
    found = values(read_table(Path(__file__).parent / "files" / f"shops.{suffix}"))
    assert (found["region"][2], found["zip"]) == ("Zürich", ["02100", "10115", "02100"])
    assert (found["sales"], found["opened"][2]) == ([1.234, 2, None], pd.Timestamp("2020-02-29"))


def binary_workbook(rows):
    """Write an xlsb file, given {row: {column: text or number}}."""

    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(body)])
            + body
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    width = max(max(cells) for cells in rows.values())
    sheet = record(129) + record(148, struct.pack("<4I", 0, max(rows), 0, width)) + record(145)
    for row, cells in rows.items():
        sheet += record(0, struct.pack("<I13x", row))
        for column, cell in cells.items():
            kind, body = (6, text(cell)) if isinstance(cell, str) else (5, struct.pack("<d", cell))
            sheet += record(kind, struct.pack("<I4x", column) + body)
    listing = record(156, struct.pack("<2I", 0, 1) + text("r1") + text("Shops"))
    link = '<Relationship Id="r1" Type="worksheet" Target="worksheets/sheet1.bin"/>'
    return zipped(
        {
            "xl/workbook.bin": record(131) + listing + record(144) + record(157) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )


def test_xlsb(read):
    rows = {0: {0: "city", 1: "size"}, 1: {0: "Oslo", 1: 1.5}, 2: {0: "Rome", 1: 2}}
    assert values(read(binary_workbook(rows))) == values(read(CSV))
    with pytest.raises(LimitError, match="500,000,000 cells"):
        read(binary_workbook(rows | {1_000_000: {16_000: 1}}))


def test_an_ods_sheet_is_measured_before_it_is_loaded(read):
    with zipfile.ZipFile(Path(__file__).parent / "files/shops.ods") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    far = (
        b'<table:table-row table:number-rows-repeated="99999"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="699"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    end = b"</table:table-row>"
    parts["content.xml"] = parts["content.xml"].replace(end, end + far, 1)
    with pytest.raises(LimitError, match="row 100,006 and column 700"):
        read(zipped(parts))


@pytest.mark.parametrize(
    "text",
    [
        "| city | size |\n|:-----|-----:|\n| Oslo | 1.5 |\n| **Rome** | 2 |\n",
        "# Sizes\n\nAs asked, Jo:\n\ncity | size\n--- | ---\nOslo | 1.5\nRome | 2\n\nBye, now\n",
        " city | size\n------+-----\n Oslo |  1.5\n Rome |    2\n(2 rows)\n",
        "+----+----+\n|city|size|\n+----+----+\n|Oslo| 1.5|\n|Rome|   2|\n+----+----+\n",
    ],
)
def test_markdown_and_the_tables_of_database_shells(read, text):
    assert values(read(text)) == values(read(CSV))


def test_bars_and_dashes_may_be_cells(read):
    assert values(read("|a|b|\n|-|--|\n|x\\|y|1|\n")) == {"a": ["x|y"], "b": [1]}
    assert values(read("a|b\n1|2\n--|--\n3|4\n"))["a"] == [1, None, 3]
    assert read('n,text\n1,"See:\n|a|b|\n|--|--|\n|1|2|"\n2,none\n').frame["n"].tolist() == [1, 2]


def test_parquet(read):
    columns = {
        "long": [2**53 + 1, None],
        "x": [0.1 + 0.2, float("inf")],
        "money": [Decimal("1.250"), Decimal("2.500")],
        "when": pa.array([0, 86_400 * 10**9], pa.timestamp("ns", "Asia/Tokyo")),
        "size": pa.DictionaryArray.from_arrays([1, 0], ["small", "large"], ordered=True),
        "tags": [["a"], None],
        "at": [{"x": 1}, {"x": 2}],
    }
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    table = read(buffer.getvalue())
    assert values(table) == {
        "long": ["9007199254740993", None],
        "x": [0.1 + 0.2, None],
        "money": [1.25, 2.5],
        "when": [pd.Timestamp("1970-01-01"), pd.Timestamp("1970-01-02")],
        "size": ["large", "small"],
        "tags": ['["a"]', None],
        "at.x": [1, 2],
    }
    assert table.frame["size"].cat.codes.tolist() == [1, 0]


@pytest.mark.parametrize("form", ["{}\n\n{}\n", "[\n{},\n{}\n]"])
def test_json(read, form):
    first, second = (
        '{"a": 1.234, "b": {"c": "02100"}, "n": 9007199254740993}',
        '{"ok": true, "a": null}',
    )
    assert values(read(form.format(first, second))) == {
        "a": [1.234, None],
        "b.c": ["02100", None],
        "n": ["9007199254740993", None],
        "ok": [None, "True"],
    }


@pytest.mark.parametrize("indent", [None, 2])
def test_a_table_in_one_json_value(read, indent):
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]})
    texts = [frame.to_json(orient=how, indent=indent) for how in ("columns", "index", "split")]
    answer = {"count": 2, "results": frame.to_dict("records")}
    texts += [json.dumps(value, indent=indent) for value in (answer, frame.to_dict("list"))]
    for text in texts:
        assert values(read(text)) == frame.to_dict("list")


def test_one_json_record_is_one_row(read):
    record = '{"a": 1, "items": [{"n": 2}]}\n'
    table = read(record * 2)
    assert values(read(record, like=table.reading)) == {"a": [1], "items": ['[{"n": 2}]']}
    assert values(read('{"home": {"x": 1}, "work": {"x": 2}}')) == {"home.x": [1], "work.x": [2]}


@pytest.mark.parametrize(("pattern", "month"), [("dd/MM/yyyy", 2), ('"MM/dd/yyyy"', 1)])
def test_arff_declares_the_day_order(read, pattern, month):
    table = read(f"@relation r\n@attribute d date {pattern}\n@data\n01/02/2024\n")
    assert table.frame["d"][0].month == month


ARFF = """% A comment
@RELATION weather
@attribute 'wind speed' REAL
@attribute sky {clear, 'rain, heavy', "it\\'s odd"}
@attribute day date "yyyy-MM-dd"
@attribute Class{no,yes}
@data
"""


def test_arff(read):
    table = read(
        ARFF
        + "1.5, 'rain, heavy', 2024-01-02, yes\n% more\n"
        + "?,'it\\'s odd',?,?, {2}\n{2 '2024-01-03', 3 yes}\n"
    )
    assert values(table) == {
        "wind speed": [1.5, None, 0],
        "sky": ["rain, heavy", "it's odd", "clear"],
        "day": [pd.Timestamp("2024-01-02"), None, pd.Timestamp("2024-01-03")],
        "Class": ["yes", None, "yes"],
    }
    assert table.target == "Class"


def test_orange(read):
    table = read(
        "size\tcode\tnote\ty\nc\td\ts\tno\\ way yes\n\t\tmeta\tclass\n"
        "1.5\t1\tx\tno way\n?\t2\ty\tyes\n"
    )
    assert table.kinds == {
        "size": "numeric",
        "code": "categorical",
        "note": "text",
        "y": "categorical",
    }
    assert (table.target, values(table)["size"]) == ("y", [1.5, None])


def test_sompak(read):
    table = read("2 hexa 1 1 bubble\n#n height weight\n1.5 x old oak\n2 3\n")
    assert values(table) == {"height": [1.5, 2], "weight": [None, 3], "Label": ["old oak", None]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "an image"),
        (b"%PDF-1.7\n" + bytes(range(256)), "not a table"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (gzip.compress(CSV)[:-9], "cut short"),
        (zipped({"a.csv": CSV})[:-30], "damaged"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "another archive"),
        (zipped({"xl/workbook.xml": b"<"}), "workbook"),
        (b"PAR1\x15\0\0", "Parquet file is damaged"),
        (b'{"a": 1}\n{"a": \n', "Line 2 is not valid JSON"),
        (b'{"\\ud800": 1}', "broken characters"),
        (b'{"a": 1}\n[1]\n', "not a JSON object"),
        (ARFF.encode() + b"1,clear\n", "Line 8 has 2 values"),
        (ARFF.encode() + b"{9 1}\n", "attribute 9"),
        (b"3\n1 2 3\n1 2\n", "Line 3 has 2 of the 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_gets_a_clear_error(read, content, message):
    with pytest.raises(ReadError, match=message):
        read(content)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(ReadError, match=r"Cannot open .*gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_rows_that_are_merged_whole_count_once(read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, record in enumerate([("name", "size"), ("a", 1.5), ("b", 2.5), ("c", 4.0)]):
            for column, cell in enumerate(record):
                sheet.merge_range(2 * at, column, 2 * at + 1, column, cell)
    assert values(read(file.getvalue())) == {"name": ["a", "b", "c"], "size": [1.5, 2.5, 4.0]}


def test_a_name_merged_over_two_header_rows_stands_once(read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 1, 0, "shop")
        for first, quarter in ((1, "Q1"), (3, "Q2")):
            sheet.merge_range(0, first, 0, first + 1, quarter)
            sheet.write_row(1, first, ["sales", "cost"])
        for at, shop in enumerate("abc", 2):
            sheet.write_row(at, 0, [shop, at, 1.5, 2.5, at / 4])
    frame = read(file.getvalue()).frame
    assert list(frame) == ["shop", "Q1 sales", "Q1 cost", "Q2 sales", "Q2 cost"]
    assert len(frame) == 3


def test_wrapped_json_says_which_list_was_read(read):
    table = read('{"data": [{"a": 1}], "errors": [{"m": "x"}, {"m": "y"}]}')
    assert values(table) == {"a": [1]}
    assert "left out 'errors'" in table.notes[0]


def test_underlined_names_do_not_make_delimited_text_markdown(read):
    assert values(read('a|b\n---|---\n"x|y"|1\n\nz|2\n')) == {"a": ["x|y", "z"], "b": [1, 2]}
