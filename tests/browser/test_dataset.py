"""The dataset screen: see how a file was read, and change it without uploading again."""

from playwright.sync_api import expect

from tests.browser.driver import assert_accessible

HEADER = "code;size;weight;<b>town</b>\n"
PARCELS = HEADER + "".join(
    f"P{n};{n % 3 + 1};{999 if n == 4 else n},0;{'Oslo' if n % 2 else 'Rome'}\n" for n in range(12)
)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def column(page, name):
    return page.get_by_role("table", name="Columns").get_by_role("row").filter(has_text=name)


def test_hints_kinds_and_markers_make_new_versions(page, user):
    page.goto(f"/datasets/{user.upload(PARCELS.encode())}")
    expect(page.get_by_text("Semicolon")).to_be_visible()
    expect(column(page, "<b>town</b>")).to_contain_text("Oslo, Rome")

    click(page, "Read as missing")
    expect(column(page, "weight")).to_contain_text("0 to 11")
    click(page, "Kind of size: Number")
    click(page, "Ordered", "menuitem")
    expect(page.get_by_text("version 3")).to_be_visible()
    expect(column(page, "size")).to_contain_text("Ordered")
    click(page, "Edit size")
    click(page, "Move 3 up")
    click(page, "Apply")
    expect(column(page, "size")).to_contain_text("1 to 2")

    page.get_by_role("searchbox", name="Find a column").fill("WEI")
    expect(page.get_by_role("table", name="Columns").get_by_role("row")).to_have_count(2)
    click(page, "Versions", "tab")
    click(page, "Version 1", "link")
    click(page, "Rows", "tab")
    expect(page.get_by_role("cell", name="999")).to_be_visible()


def test_an_ambiguous_file_is_settled_then_extended_and_transposed(page, user):
    page.goto("/")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"who;amount\nAnn;1,234\nBo;2,345\n"}
    page.get_by_label("Table to upload").set_input_files(file)
    click(page, "It is a decimal comma")
    expect(column(page, "amount")).to_contain_text("1.234 to 2.345")

    click(page, "Change")
    page.get_by_role("switch", name="Transpose").check()
    click(page, "Read again")
    expect(page.get_by_text("1 row · 3 columns")).to_be_visible()
    click(page, "Versions", "tab")
    click(page, "Restore version 2")
    expect(page.get_by_text("2 rows · 2 columns")).to_be_visible()

    click(page, "New version")
    dialog = page.get_by_role("dialog")
    page.locator("input[type=file]").set_input_files(file | {"buffer": b"who;amount\nCy;3,456\n"})
    dialog.get_by_label("More rows").check()
    click(page, "Upload")
    click(page, "Columns", "tab")
    expect(column(page, "amount")).to_contain_text("1.234 to 3.456")


def test_the_screen_is_accessible(page, user):
    page.goto(f"/datasets/{user.upload(PARCELS.encode())}")
    expect(column(page, "weight")).to_be_visible()
    assert_accessible(page)
    click(page, "Rows", "tab")
    expect(page.get_by_role("cell", name="999")).to_be_visible()
    assert_accessible(page)
