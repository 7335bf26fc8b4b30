import pytest
from playwright.sync_api import expect

from mixatlas.examples import subscribers
from tests.browser.driver import assert_accessible, open_page
from tests.browser.steps import analyse

ROWS = subscribers()


@pytest.fixture
def path(user):
    return analyse(user, ROWS[:1500], target="left", columns=["plan", "hours a week"], name="First")


def append_drifted_rows(user, path):
    more = ROWS[1500:2000].assign(**{"hours a week": ROWS["hours a week"] + 15})
    versions = f"/datasets/{user.ok('GET', path)['dataset_id']}/versions"
    query = {"filename": "more.csv", "mode": "append"}
    user.finish(versions, content=more.to_csv(index=False), params=query)


def test_the_screens_are_accessible(page, user, path):
    plan = {"analysis_id": path.rpartition("/")[2], "cron": "0 3 1 1 *"}
    schedule = f"/schedules/{user.ok('POST', '/schedules', json=plan)['id']}"
    append_drifted_rows(user, path)
    user.finish(f"{schedule}/run")
    for screen in (schedule, "/schedules", f"{path}/score"):
        page.goto(screen)
        assert_accessible(page)


def test_score_schedule_drift_and_roll_back(page, user, path):
    page.goto(f"{path}/score")
    page.get_by_label("hours a week", exact=True).first.fill("900")
    expect(page.get_by_role("status", name="Score")).to_contain_text("1.000")
    page.get_by_label("plan", exact=True).first.fill("<b>Student</b>")
    expect(page.get_by_text("Never seen")).to_be_visible()
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": ROWS[-30:].to_csv().encode()}
    page.get_by_label("File to score").set_input_files(file)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert len(download.value.path().read_text().splitlines()) == 31

    page.get_by_role("button", name="Schedule").first.click()
    page.get_by_role("combobox", name="When").click()
    page.get_by_role("option", name="Mondays").click()
    expect(page.get_by_role("dialog").get_by_text("Mon,")).to_have_count(3)
    page.get_by_role("button", name="Create schedule").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()

    append_drifted_rows(user, path)
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_role("row").filter(has_text="On the map").first).to_contain_text("Shifted")
    expect(page.get_by_role("img", name="Quality across runs")).to_be_visible()

    page.get_by_role("link", name="Mixatlas home").click()
    expect(page.get_by_role("alert")).to_contain_text("“hours a week”")
    page.get_by_role("link", name="See the run").click()
    page.get_by_role("button", name="Roll back to version 1").click()
    expect(page.get_by_role("link", name="First", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Make it current")).to_be_visible()


def test_a_held_run_warns_from_any_project_and_its_maps_are_safe(browser, embedded_server, user):
    project = user.ok("POST", "/projects", json={"name": "Zurich"})["id"]
    dataset = user.upload(ROWS[:1200].to_csv(index=False).encode(), project_id=project)
    request = {"dataset_id": dataset, "columns": ["plan", "hours a week"], "name": "First"}
    path = f"/analyses/{user.finish('/analyses', json=request)}"
    with open_page(browser, embedded_server.url, user, timezone_id="Asia/Calcutta") as page:
        page.goto(path)
        page.get_by_role("button", name="Schedule").click()
        expect(page.get_by_label("Earlier maps to keep")).to_have_value("12")
        page.get_by_label("Earlier maps to keep").fill("")
        page.get_by_role("button", name="Create schedule").click()
        expect(page.get_by_text("keeps every map")).to_be_visible()

        query = {"filename": "few.csv", "mode": "replace"}
        few = ROWS[1200:1290].to_csv(index=False)
        user.finish(f"/datasets/{dataset}/versions", content=few, params=query)
        page.evaluate("localStorage.removeItem('project')")
        page.goto("/")
        warning = page.get_by_role("alert")
        expect(warning).to_contain_text("90 rows where there were 1,200: did you mean to append?")
        expect(warning).to_contain_text("in the project “Zurich”")

        page.get_by_role("link", name="See the run").click()
        expect(page.get_by_role("button", name="Make it current")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Make it current").click()
        expect(page.get_by_role("button", name="Roll back to version 1")).to_be_visible()
        page.get_by_role("link", name="Mixatlas home").click()
        expect(page.get_by_label("Table to upload")).to_be_attached()
        expect(warning).to_have_count(0)

        page.goto(f"/datasets/{dataset}")
        expect(page.get_by_role("link", name="Current in")).to_be_visible()
        page.goto(path)
        expect(page.get_by_role("link", name="Previous in")).to_be_visible()
        page.get_by_role("button", name="More for First").click()
        page.get_by_role("menuitem", name="Delete").click()
        expect(page.get_by_role("dialog")).to_contain_text("needs “First” to roll back")
        expect(page.get_by_role("dialog").get_by_role("button", name="Delete")).to_have_count(0)
