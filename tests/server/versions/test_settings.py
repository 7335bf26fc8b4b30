"""What values mean is set for the dataset, and a layout for one sheet of one file."""

import pytest

from tests.server.versions.desk import Dataset, ids, month, workbook

pytestmark = pytest.mark.parametrize("db", ["sqlite"], indirect=True)


def test_settings_outlast_a_change_of_encoding(user):
    text = "id,Größe,n\n" + "".join(f"r{at},{at % 3},{at or 999}\n" for at in range(9))
    dataset = Dataset.upload(user, text.encode(), encoding="cp1252")
    dataset.reread({"markers": {"n": ["999"]}})
    dataset.reread({"kinds": {"GrÃ¶ÃŸe": "categorical"}})
    dataset.reread({"encoding": "utf-8"})
    assert (dataset.kinds()["Größe"], dataset.column(2)[0]) == ("categorical", None)


def test_day_first_is_set_for_every_file(user):
    dataset = Dataset.upload(user, month("a", day="01/02/2024"), day_first=False)
    dataset.send(month("b", day="03/04/2024"))
    dataset.reread({"day_first": True})
    assert dataset.column(1) == 10 * ["2024-02-01"] + 10 * ["2024-04-03"]


def test_an_order_that_is_sent_with_a_file_turns_no_other(user):
    dataset = Dataset.upload(user, month("a", day="01/02/2024"), day_first=True)
    assert "day first before" in dataset.send(month("b", day="03/25/2024"))["error"]
    dataset.reread({"day_first": False})
    assert dataset.column(1) == 10 * ["2024-02-01"] + 10 * ["2024-03-25"]


def test_rows_below_belong_to_one_sheet_of_one_file(user):
    book = workbook(Jan=month("a") + "all,,50\n", Feb=month("b"))
    dataset = Dataset.upload(user, book, skip_footer=1)
    dataset.reread({"sheet": "Feb"})
    assert dataset.column() == ids("b")
    dataset.reread({"skip_footer": 1})
    assert "gave 10 rows, and now gives 9" in dataset.get()["current"]["changes"][0]
    dataset.send(month("c") + "c10,,7\n")
    assert dataset.column() == ids("b", 9) + ids("c", 11)
    first = dataset.get("/parts")["items"][0]["id"]
    assert dataset.get("/reading", part=first)["settled"]["skip_footer"] == 1
    dataset.reread({"skip_footer": None}, part=first)
    assert dataset.column() == ids("b") + ids("c", 11)


def test_a_workbook_with_two_months_asks_which(user):
    dataset = Dataset.upload(user, workbook(Jan=month("a")))
    book = workbook(Jan=month("a"), Feb=month("b"), Notes="Made by Ann")
    assert dataset.send(book)["state"] == "failed"
    choices = [choice["options"] for choice in dataset.get()["latest"]["choices"]]
    assert choices == [{"sheet": "Jan"}, {"sheet": "Feb"}]
    dataset.reread(choices[1])
    dataset.send(book, sheet="Feb")
    dataset.send(workbook(Feb="Made by Ann", Mar=month("c")))
    dataset.reread({"kinds": {"id": "text"}})
    assert dataset.column() == ids("a") + ids("b") + ids("c")


def test_an_appended_file_gets_hints_and_earlier_ones_stay(user):
    def towns(*names):
        return "town;n;m\n" + "".join(f"{name};{at}.5;1.5\n" for at, name in enumerate(names * 4))

    first = towns("Köln", "München", "Düsseldorf").replace(";1.5\n", ";?\n", 1)
    dataset = Dataset.upload(user, first.encode("cp1252"))
    earlier = dataset.get()["current"]["notes"]
    second = towns("Москва", "Новосибирск", "Екатеринбург").replace(";0.5;", ";-999;")
    dataset.send(second.encode("cp1251"))
    notes = dataset.get()["current"]["notes"]
    assert dataset.column()[-1] == "Екатеринбург"
    assert any("cp1251" in note and "feb.csv" in note for note in notes)
    assert all(any(note.startswith(old[:-1]) for note in notes) for old in earlier)
    assert len(earlier) == 2
    (hint,) = (each for each in dataset.get("/reading")["findings"] if "-999" in each["text"])
    dataset.reread(hint["changes"][0]["options"])
    assert dataset.column(1)[12] is None


def test_a_few_rows_do_not_make_a_scales_top_missing(user):
    def answers(values):
        return "a,b,c\n" + "".join(f"{value},{value},{value}\n" for value in values)

    dataset = Dataset.upload(user, answers([*range(1, 11)] * 4))
    dataset.send(answers([1, 2, 3, 4, 5] * 8 + [8, 9] * 2))
    assert None not in dataset.column()


def test_a_file_that_fails_names_its_sheets(sales):
    sales.send(workbook(Cover="x,y\n1,2", Other="z\n3"), mode="append")
    assert sales.get()["latest"]["sheets"] == ["Cover", "Other"]


def test_an_order_makes_room_for_a_later_category(user):
    dataset = Dataset.upload(user, "size,n\nS,1\nL,2\nS,3\n", orders='{"size": ["S", "L"]}')
    dataset.send("size,n\nXL,4\n")
    assert dataset.reread({"kinds": {"n": "text"}})["state"] == "succeeded"
    assert dataset.get("/columns")["items"][0]["values"] == ["S", "L", "XL"]


def test_a_marker_can_be_taken_back_after_a_replace(user):
    dataset = Dataset.upload(user, month("a"), missing=["0.5"])
    dataset.send(month("b"), mode="replace")
    assert dataset.column(2)[0] is None
    dataset.reread({"missing": None})
    assert dataset.column(2)[0] == "0.5"
    assert "'cost', not in" in dataset.reread({"kinds": {"cost": "text"}})["error"]
