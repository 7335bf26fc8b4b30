"""Each format and container, and files that are no table."""

import bz2
import datetime
import gzip
import io
import lzma
import zipfile
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mixatlas import read_table
from mixatlas.errors import ReadError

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


def test_json_by_columns(read):
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]})
    assert values(read(frame.to_json())) == frame.to_dict("list")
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
