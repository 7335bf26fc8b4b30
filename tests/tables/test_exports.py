"""What was in a file comes back in its exported rows."""

import csv
import io
import itertools
import re
from datetime import date

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from mixatlas import Table
from mixatlas.reports.export import delimited, write_csv, write_xlsx
from mixatlas.tables import append

HEADER = ["zip", "post", "balance", "age", "weight", "day"]
ROWS = [
    *(
        [f"0{2100 + n}", f"{10**18 + n}", f"{10**12 + n}", f"{n}", f"{n}.5", f"2024-01-{n}"]
        for n in range(10, 30)
    ),
    ["00501", f"{10**20 + 1}", "", "90+", "about 7", "2023-02-30"],
    ["", "", f"{10**14 + 1}", "31", "<0.01", ""],
]
TEXT = "".join(f"{','.join(row)}\n" for row in [HEADER, *ROWS])


def exported(table):
    write_csv(table.as_written(), file := io.BytesIO())
    return list(csv.reader(io.StringIO(file.getvalue().decode())))


@pytest.fixture(scope="module")
def table(read):
    table = read(TEXT)
    assert list(table.kinds.values())[2:] == ["numeric", "numeric", "numeric", "date"]
    return table


def test_csv_gives_every_cell_back(table):
    assert exported(table) == [HEADER, *ROWS]


def test_unread_cells_survive_storing_taking_and_appending(read, table):
    table.save(file := io.BytesIO())
    assert exported(Table.load(file).take([20, 3]))[1:] == [ROWS[20], ROWS[3]]
    assert exported(Table.load(file, ["age"]))[-2] == ["90+"]
    clean = read("\n".join(TEXT.splitlines()[:3]), like=table.reading)
    assert exported(append(clean, table))[1:] == ROWS[:2] + ROWS


def test_a_workbook_keeps_numbers_and_dates_typed_beside_unread_cells(table):
    write_xlsx(table.as_written(), file := io.BytesIO())
    file.seek(0)
    sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
    rows = sheet.to_python()
    assert rows[1] == ["02110", f"{10**18 + 10}", 10**12 + 10, 10, 10.5, date(2024, 1, 10)]
    assert rows[-2] == ROWS[-2]


def test_an_unread_cell_cannot_run_as_a_formula(read):
    assert exported(read(TEXT.replace("about 7", "=A1")))[-2][4] == "'=A1"


def test_text_gains_an_apostrophe_whatever_else_its_column_holds():
    def defused(text):
        runs = re.match(delimited._FORMULA, text) and not re.match(delimited._HARMLESS, text)
        return f"'{text}" if runs else text

    texts = ["".join(letters) for letters in itertools.product("-+=@ \t.1:Aé", repeat=3)]
    usual = ["-1.5", "word"]
    frame = pd.DataFrame({f"c{at}": [*usual, text] for at, text in enumerate(texts)}, dtype="str")
    write_csv(frame, file := io.BytesIO())
    *_, last = csv.reader(io.StringIO(file.getvalue().decode()))
    assert last == [defused(text) for text in texts]
    assert {"'-1A", "'-1-", "' =1", "-.1"} <= set(last)


def test_joined_spellings_and_blanked_numbers_come_back_as_written(read):
    rows = [[town, f"{n}", f"{n}.5"] for n, town in enumerate(["Oslo", "Rome"] * 10)]
    rows += [["OSLO", "-999", "-999"], ["n/a", "?", "-999"]]
    table = read("town,a,b\n" + "".join(f"{','.join(row)}\n" for row in rows))
    assert (table.frame["town"].nunique(), table.frame["b"].isna().sum()) == (2, 2)
    table.save(file := io.BytesIO())
    assert exported(append(Table.load(file), table))[1:] == rows + rows
