"""From a shop's database and back, with no upload: connect, prepare, map, schedule, deliver."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import assert_accessible, open_page
from tests.browser.steps import pick, press, wait_for_map
from tests.live import run_sql


def connect(admin, user, name, type_, url):
    press(admin, "Add a connection")
    dialog = admin.get_by_role("dialog")
    dialog.get_by_label("Type").select_option(type_)
    dialog.locator("[name=name]").fill(name)
    dialog.locator("[name=url]").fill(url)
    press(dialog, "Add", exact=True)
    press(admin.get_by_role("group", name=name), "Projects")
    admin.get_by_label("Find a project").fill(user.user["email"])
    expect(box := dialog.get_by_role("checkbox")).to_have_count(1)
    box.click()
    expect(box).to_be_checked()
    admin.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def choose(page, field, option):
    page.get_by_role("combobox", name=field).press("ArrowDown")
    page.get_by_role("option", name=option).click()


def test_customers_go_from_a_database_to_a_map_and_back(
    page, user, browser, embedded_server, shop_url, webhook
):
    with open_page(browser, embedded_server.url, embedded_server.new_user(is_admin=True)) as admin:
        admin.goto("/connections")
        connect(admin, user, "Corner shop", "url", shop_url)
        connect(admin, user, "Chat room", "notice", f"http://{webhook.host}/hunter2")

    for table in ("customers", "purchases"):
        page.goto("/fetch")
        press(page, table)
        press(page, "Fetch the rows")
        expect(page.get_by_text("rows · 3 columns")).to_be_visible()
    page.get_by_role("link", name="Prepare", exact=True).click()
    press(page, "Recency, frequency and spend")
    press(page, "Add columns")
    pick(page, "From the dataset", "customers")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("6 columns")
    press(page, "Save")
    press(page, "Make the map")
    wait_for_map(page)

    press(page, "Schedule")
    expect(page.get_by_role("combobox", name="Key")).to_have_value("customer_id")
    choose(page, "Write the scored rows to", "Corner shop")
    choose(page, "Send notices to", "Chat room")
    page.get_by_label("Table").fill("customers")
    press(page, "Create schedule")
    expect(page.get_by_role("dialog")).to_contain_text("Mixatlas did not make it")
    assert_accessible(page)
    page.get_by_label("Table").fill("segments")
    press(page, "Create schedule")
    press(page, "Send a test")
    expect(page.get_by_text("A test was sent to “Chat room”.")).to_be_visible()

    run_sql(shop_url, "CALL trade_for_a_month()")
    press(page, "Run now")
    expect(page.get_by_text("which went to “segments”")).to_be_visible()
    expect(page.get_by_role("img", name="Segment sizes over time")).to_be_visible()
    assert_accessible(page)
    written = dict(run_sql(shop_url, "SELECT customer_id, segment FROM segments"))
    assert written.keys() == {
        id for (id,) in run_sql(shop_url, "SELECT customer_id FROM purchases")
    }
    cell = page.get_by_role("group", name="Who moved").get_by_role("link").first
    size = int(cell.inner_text())
    with page.expect_download() as download:
        cell.click()
    moves = pd.read_csv(download.value.path())
    assert moves["customer_id"].map(written).tolist() == [moves["to_segment"][0]] * size

    run_sql(shop_url, "ALTER TABLE purchases RENAME TO sales")
    press(page, "Run now")
    expect(page.get_by_role("alert")).to_contain_text('"purchases" does not exist')
    expect(page.get_by_text("A notice was sent to “Chat room”.")).to_be_visible()
    assert any('"purchases" does not exist' in notice["message"] for notice in webhook.received)
    assert dict(run_sql(shop_url, "SELECT customer_id, segment FROM segments")) == written
    assert "hunter2" not in page.content()
