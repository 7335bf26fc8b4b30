from playwright.sync_api import expect

from mixatlas.examples import subscribers
from tests.browser.driver import assert_accessible


def test_score_schedule_drift_and_roll_back(page, user):
    rows = subscribers()
    dataset = user.upload(rows[:1500].to_csv(index=False).encode())
    request = {"dataset_id": dataset, "target": "left", "columns": ["plan", "hours a week"]}
    analysis = user.finish("/analyses", json={**request, "name": "First"})

    page.goto(f"/analyses/{analysis}/score")
    page.get_by_label("hours a week", exact=True).first.fill("900")
    expect(page.get_by_role("status", name="Score")).to_contain_text("1.000")
    page.get_by_label("plan", exact=True).first.fill("<b>Student</b>")
    expect(page.get_by_text("Never seen")).to_be_visible()
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": rows[-30:].to_csv().encode()}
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

    rows["hours a week"] += 15
    more = rows[1500:2000].to_csv(index=False)
    query = {"filename": "more.csv", "mode": "append"}
    user.finish(f"/datasets/{dataset}/versions", content=more, params=query)
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_role("row").filter(has_text="On the map").first).to_contain_text("Shifted")
    expect(page.get_by_role("img", name="Quality across runs")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Mixatlas home").click()
    expect(page.get_by_role("alert")).to_contain_text("“hours a week”")
    page.get_by_role("link", name="See the run").click()
    page.get_by_role("button", name="Roll back to version 1").click()
    expect(page.get_by_role("link", name="First", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Make it current")).to_be_visible()
