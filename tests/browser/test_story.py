"""The main job, as an analyst does it."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import open_page, settle
from tests.browser.steps import map_file, open_tab, wait_for_map


def test_adult_from_a_sign_in_link_to_every_result(browser, embedded_server, data):
    with open_page(browser, embedded_server.url) as page:
        page.goto(embedded_server.login_link())
        page.get_by_label("Table to upload").set_input_files(data / "papers/adult.csv.gz")
        expect(page.get_by_label("Kind of workclass: Categor")).to_be_visible()
        page.get_by_role("combobox", name="Target").click()
        page.get_by_role("option", name="class", exact=True).click()
        page.get_by_role("button", name="Make the map").click()
        expect(page.get_by_text("The experts vote")).to_be_visible()

        wait_for_map(page)
        expect(page.get_by_label("The finding")).to_contain_text("class is “>50K” for")
        page.get_by_role("radiogroup", name="Layer").get_by_text("Overview").click()
        expect(page.locator(".plot .legend")).to_contain_text(">50K")
        page.get_by_role("link", name="MSE and entropy").click()
        expect(page.get_by_role("main")).to_contain_text(re.compile(r"Entropy.*MSE\d"))
        open_tab(page, "Columns")
        expect(page.get_by_role("img", name="Votes")).to_contain_text(
            re.compile("Consistency.*KNN")
        )
        open_tab(page, "Hierarchies")
        expect(page.get_by_role("img", name="Hierarchy of occupation")).to_contain_text("Sales")
        open_tab(page, "Planes")
        expect(page.get_by_role("img", name=re.compile("^Plane of"))).to_have_count(15)
        page.reload()
        expect(page.get_by_role("img", name="Plane of fnlwgt")).to_be_visible()


def test_an_example_without_a_target_finds_its_groups(page):
    page.goto("/")
    page.get_by_role("button", name=re.compile("^Drink")).click()
    page.get_by_role("radio", name="Find groups").check()
    page.get_by_role("button", name="Make the map").click()
    wait_for_map(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Map without a target")
    expect(page.get_by_label("The finding")).to_contain_text("fall into 4 segments")
    open_tab(page, "Segments")
    expect(page.get_by_text("400 rows, 25% of the table")).to_have_count(4)
    expect(page.get_by_text("Stable · 100%")).to_have_count(4)
    chart = page.get_by_role("img", name="Stability and separation by count")
    expect(chart).to_contain_text("suggested")
    page.get_by_role("button", name="Typical rows").first.click()
    expect(page.get_by_role("group", name="Rows")).to_contain_text("Confidence")


def test_telco_from_upload_to_the_customers_most_likely_to_leave(page, data):
    file = data / "as-found/Telco-Customer-Churn.csv"
    map_file(page, file, "Churn")
    open_tab(page, "Segments")
    card = page.locator("section", has=page.get_by_text("Highest", exact=True))
    name = card.get_by_role("heading").inner_text().partition(". ")[2]
    expect(card.get_by_role("note", name="Rule")).to_contain_text("precision")

    with page.expect_download() as download:
        card.get_by_role("link", name="Its rows").click()
    rows, everyone = pd.read_csv(download.value.path()), pd.read_csv(file)
    leaving = everyone.set_index("customerID")["Churn"] == "Yes"
    assert leaving[rows["customerID"]].mean() > 1.5 * leaving.mean()

    card.get_by_role("link", name="Explore").click()
    page.get_by_label("Find a row").scroll_into_view_if_needed()
    expect(page.get_by_role("group", name="Rows")).to_contain_text(rows["customerID"][0])
    page.get_by_role("button", name="Share").click()
    page.get_by_role("menuitemcheckbox", name="Show identifiers").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Report").click()
    page.context.set_offline(True)
    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.get_by_role("heading", name=name).first).to_be_visible()
    expect(page.locator(".main-svg").first).to_be_visible()
    expect(page.get_by_role("columnheader", name="customerID").first).to_be_visible()


def test_bad_input_is_explained_on_screen(page):
    def upload(content):
        page.goto("/")
        file = {"name": "table.csv", "mimeType": "text/csv", "buffer": content}
        page.get_by_label("Table to upload").set_input_files(file)

    upload(b"")
    expect(page.get_by_role("alert")).to_contain_text("empty")

    frame = pd.DataFrame({"size": [1.5, 2.5, 4, 8] * 5, "class": "same"})
    frame.to_csv(content := io.BytesIO(), index=False)
    upload(content.getvalue())
    page.get_by_role("combobox", name="Target").click()
    page.get_by_role("option", name="class").click()
    page.get_by_role("button", name="Make the map").click()
    expect(page.get_by_role("alert")).to_contain_text("only one class")

    page.goto("/analyses/00000000-0000-0000-0000-000000000000")
    settle(page)
    expect(page.get_by_text("This page is off the map")).to_be_visible()
