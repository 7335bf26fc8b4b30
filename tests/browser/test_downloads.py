"""Downloads, searches and a finished tree that wait for a job."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import open_page
from tests.live import Server
from tests.server.furnish import TABLE


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("downloads"), short_table_cells=0) as running:
        yield running


def test_a_jobs_progress_shows_until_its_file_or_tree_arrives(browser, server):
    user = server.new_user()
    request = {"dataset_id": user.upload(TABLE), "target": "class", "sample_size": 100}
    analysis = user.finish("/analyses", json=request)
    (worker,) = server.api.children()
    with open_page(browser, server.url, user) as page:
        page.goto(f"/analyses/{analysis}/tree")
        progress = page.get_by_role("progressbar", name="Write the rows of table")

        def ask_for_rows():
            page.get_by_role("button", name="Share").click()
            page.get_by_role("menuitem", name="Rows as CSV").click()

        worker.suspend()
        ask_for_rows()
        page.get_by_role("alert").get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        with page.expect_download(timeout=120_000) as download:
            ask_for_rows()
            expect(progress).to_be_visible()
            worker.resume()
        assert download.value.suggested_filename == "table-csv-rows.csv"
        assert len(download.value.path().read_text().splitlines()) == len(TABLE.splitlines())
        expect(progress).to_have_count(0)

        page.get_by_role("button", name="Finish this branch").click()
        expect(page.get_by_role("button", name="Remove split")).to_be_visible(timeout=60_000)

        page.goto(f"/analyses/{analysis}/unusual")
        search = page.get_by_placeholder("Find a row by its identifier")
        searches = page.get_by_role("progressbar", name="Find rows of table")
        worker.suspend()
        search.fill("1")
        expect(searches).to_be_visible()
        with page.expect_response("**/jobs/*/cancel") as typed_over:
            search.fill("117")
        assert typed_over.value.ok
        worker.resume()
        expect(page.get_by_role("row")).to_have_count(2)
        expect(page.get_by_role("row").last.get_by_role("cell").first).to_have_text("117")
        expect(page.get_by_role("alert")).to_have_count(0)
