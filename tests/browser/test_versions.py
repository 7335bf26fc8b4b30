"""Appending, answering and correcting on the dataset screen, while a colleague works too."""

from playwright.sync_api import expect

from tests.browser.driver import assert_accessible
from tests.browser.steps import press
from tests.server.versions.desk import Dataset, ids, month, workbook


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_waiting_files_stay_in_view_until_they_are_settled(page, user):
    sales = Dataset.upload(user, month("a"))
    sales.send(month("b", day="01/02/2024"))
    sales.send(month("c").replace(",", "~"), "mar.csv")
    sales.send(workbook(Cover="x,y\n1,2\n3,4", Rows=month("d")), "apr.xlsx", sheet="Cover")
    sales.send("x\n1\n", "junk.csv")
    sales.send(month("e"), "may.csv")
    page.goto(sales.path)
    expect(page.get_by_text("20 rows · 3 columns")).to_be_visible()
    expect(page.get_by_text("One question about feb.csv")).to_be_visible()
    assert_accessible(page)

    press(page, "The day is first")
    expect(page.get_by_text("30 rows · 3 columns")).to_be_visible()
    press(page.get_by_role("region", name="mar.csv"), "Read it another way")
    page.get_by_label("Or type a separator").fill("~")
    press(page, "Read again")
    expect(page.get_by_text("40 rows · 3 columns")).to_be_visible()
    press(page.get_by_role("region", name="apr.xlsx"), "Read it another way")
    choose(page, "Sheet or file", "Rows")
    press(page, "Read again")
    expect(page.get_by_text("50 rows · 3 columns")).to_be_visible()
    press(page, "Discard the file")
    expect(page.get_by_text("junk.csv")).to_have_count(0)

    page.get_by_role("tab", name="Files").click()
    press(page.get_by_role("row").filter(has_text="may.csv"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_text("Took away the 10 rows of 'may.csv'")).to_be_visible()
    assert sales.column() == ids("a") + ids("b") + ids("c") + ids("d")
    page.get_by_role("tab", name="Versions").click()
    first = page.get_by_role("row").filter(has_text="Uploaded jan.csv")
    press(first, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(first).to_have_count(0)


def test_cancel_stops_an_upload(page, user):
    sales = Dataset.upload(user, month("a"))
    page.goto(sales.path)
    press(page, "New version")
    file = {"name": "all.csv", "mimeType": "text/csv", "buffer": month("b", 20_000).encode()}
    page.locator("input[type=file]").set_input_files(file)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    ended = []
    for event in ("requestfailed", "requestfinished"):
        page.on(event, lambda request: request.method == "POST" and ended.append(request))
    with page.expect_request(lambda request: request.method == "POST"):
        press(page, "Upload")
    press(page, "Cancel")
    while not ended:
        page.wait_for_timeout(20)
    assert sales.get()["latest"]["number"] == 1


def test_the_corrected_table_is_mapped_with_a_colleagues_rows(page, user):
    sales = Dataset.upload(user, month("a", 40, amount={3: 999}))
    older = user.finish("/analyses", json={"dataset_id": sales.id})
    page.goto(sales.path)
    expect(page.get_by_role("button", name="Read as missing")).to_be_visible()
    sales.send(month("b"))

    def mapped():
        with page.expect_request(lambda request: request.url.endswith("/analyses")) as sent:
            press(page, "Make the map")
        analysis = user.ok("GET", f"/analyses/{sent.value.response().json()['id']}")
        return analysis["version"], analysis["n_rows"]

    press(page, "Read as missing")
    assert mapped() == (3, 50)
    page.goto(f"/analyses/{older}")
    press(page, "Change options")
    assert mapped() == (3, 50)
