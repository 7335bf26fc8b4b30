"""An admin connects a database and a bucket, and an analyst fetches from them."""

from playwright.sync_api import expect
from sqlalchemy import make_url

from tests.browser.driver import assert_accessible, open_page
from tests.browser.steps import press
from tests.live import run_sql


def add_connection(page, name, type_, fields):
    press(page, "Add a connection")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Type").select_option(type_)
    for field, value in {"name": name, **fields}.items():
        dialog.locator(f"[name={field}]").fill(str(value))
    assert_accessible(page)
    press(dialog, "Add", exact=True)
    row = page.get_by_role("group", name=name)
    expect(row.get_by_role("status")).to_contain_text("Connected")
    return row


def test_from_a_connection_to_a_refreshed_dataset(
    page, user, browser, embedded_server, mariadb, minio
):
    url, bucket = mariadb.new_database(), minio.new_bucket()
    run_sql(url, "CREATE TABLE orders AS SELECT seq AS n, seq % 4 / 2 AS price FROM seq_1_to_30")
    minio.put(bucket, "exports/jan.csv", b"a,b\n1,x\n2,y\n3,x\n")
    page.goto("/")
    page.get_by_role("link", name="From a database").click()
    expect(page.get_by_text("Ask an admin for one.")).to_be_visible()

    with open_page(browser, embedded_server.url, embedded_server.new_user(is_admin=True)) as admin:
        admin.goto("/connections")
        shop = make_url(url)
        account = {"user": shop.username, "password": shop.password}
        where = {"host": shop.host, "port": shop.port, "path": shop.database}
        keys = {"user": minio.KEY, "password": minio.SECRET, "endpoint": minio.endpoint}
        for row in (
            add_connection(admin, "A shop", "mysql", account | where),
            add_connection(admin, "A store", "s3", keys | {"host": make_url(bucket).host}),
        ):
            press(row, "Projects")
            admin.get_by_label("Find a project").fill(user.user["email"])
            box = admin.get_by_role("dialog").get_by_role("checkbox")
            expect(box).to_have_count(1)
            box.click()
            expect(box).to_be_checked()
            admin.keyboard.press("Escape")
            expect(admin.get_by_label("Find a project")).to_have_count(0)
        assert "hunter2" not in admin.content()

        row, dialog = admin.get_by_role("group", name="A shop"), admin.get_by_role("dialog")
        for password, outcome in (("mistyped", "Access denied"), (shop.password, "Connected")):
            press(row, "Edit")
            dialog.get_by_label("Change the address or the secret").check()
            dialog.locator("[name=password]").fill(password)  # The rest is filled in.
            dialog.get_by_label("Encrypt the traffic").select_option("prefer")
            press(dialog, "Save")
            expect(dialog).to_have_count(0)
            expect(row.get_by_role("status")).to_contain_text(outcome)
        with admin.expect_response("**/test") as tested:
            press(row, "Test")
        assert "Connected" in tested.value.json()["message"]
        expect(row.get_by_role("status")).to_contain_text("Connected")

    page.reload()
    press(page, "orders")
    expect(page.get_by_text("Showing 20 rows")).to_be_visible()
    query = page.get_by_label("Query")
    query.fill("SELECT nothing FROM orders")
    press(page, "Preview")
    expect(page.get_by_text("Unknown column 'nothing'")).to_be_visible()
    query.fill("SELECT * FROM orders WHERE n > 10")
    press(page, "orders")
    expect(query).to_have_value("SELECT * FROM orders WHERE n > 10")
    page.get_by_label("Append new rows").check()
    page.get_by_role("combobox", name="Watermark").click()
    page.get_by_role("option", name="n", exact=True).click()
    assert_accessible(page)
    press(page, "Fetch the rows")
    expect(page.get_by_text("20 rows · 2 columns")).to_be_visible()

    run_sql(url, "INSERT INTO orders VALUES (31, 1)")
    press(page, "Refresh")
    expect(page.get_by_text("21 rows · 2 columns")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Edit the query").click()
    query.fill("SELECT * FROM gone")
    press(page, "Save and fetch")
    expect(page.get_by_text("This version could not be made")).to_be_visible()
    page.get_by_role("link", name="Edit the query").click()
    expect(query).to_have_value("SELECT * FROM gone")
    query.fill("SELECT * FROM orders")
    page.get_by_label("Keep the 21 rows").uncheck()
    press(page, "Save and fetch")
    expect(page.get_by_text("31 rows · 2 columns")).to_be_visible()

    page.goto("/fetch")
    page.get_by_role("combobox", name="Connection").click()
    page.get_by_role("option", name="A store").click()
    press(page, "exports")
    page.get_by_role("button", name="jan.csv").click()
    expect(page.get_by_text("1 object found.")).to_be_visible()
    press(page, "Fetch the rows")
    expect(page.get_by_text("3 rows · 2 columns")).to_be_visible()
