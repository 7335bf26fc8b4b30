"""Invitations, projects, tokens and jobs, as people meet them."""

from playwright.sync_api import expect

from tests.browser.driver import assert_accessible, open_page
from tests.server.furnish import TABLE

PASSWORD = "correct horse battery"


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def fill(within, **fields):
    for name, value in fields.items():
        within.locator(f"input[name={name}]").fill(value)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_an_invited_viewer_joins_and_is_later_deactivated(browser, embedded_server):
    url, admin = embedded_server.url, embedded_server.new_user(is_admin=True, name="Admin")
    email = f"0-{admin.user['email']}"  # Early in the list of users.
    with open_page(browser, url, admin) as page, open_page(browser, url) as guest:
        dialog = page.get_by_role("dialog")
        page.goto("/team")
        press(page, "New project")
        fill(dialog, name="<b>Churn</b>")
        press(dialog, "Make project")
        expect(page.get_by_role("heading", level=1)).to_have_text("<b>Churn</b>")
        expect(dialog).to_have_count(0)
        press(page, "Invite someone new")
        fill(dialog, name="Guest", email=email)
        dialog.get_by_label("Role").select_option("viewer")
        press(dialog, "Make a link")
        link = dialog.get_by_label("Sign-in link").input_value()

        guest.goto(link)
        fill(guest, password=PASSWORD)
        press(guest, "Set password")
        expect(guest.get_by_text("An editor of this project can add one.")).to_be_visible()
        press(guest, "Account")
        guest.get_by_role("menuitem", name="Sign out").click()
        expect(guest.get_by_role("heading", name="Sign in")).to_be_visible()
        guest.goto(link)
        expect(guest.get_by_text("This link has been used")).to_be_visible()
        fill(guest, email=email, password=PASSWORD)
        press(guest, "Sign in")
        expect(guest.get_by_role("heading", name="Datasets", exact=True)).to_be_visible()

        page.keyboard.press("Escape")
        page.get_by_label("Role of Guest").select_option("editor")
        expect(page.get_by_label("Role of Guest")).to_have_value("editor")
        guest.get_by_role("link", name="Activity").click()
        expect(row(guest, f"Admin changed the role of {email} to editor")).to_be_visible()

        page.goto("/users")
        press(row(page, email), "Deactivate")
        press(dialog, "Deactivate")
        expect(row(page, email)).to_contain_text("Deactivated")
        guest.get_by_role("link", name="Jobs").click()
        expect(guest.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_token_is_made_used_and_revoked(page, embedded_server):
    dialog = page.get_by_role("dialog")
    page.goto("/account")
    press(page, "New token")
    fill(dialog, name="Nightly")
    press(dialog, "Make token")
    script = embedded_server.new_client(dialog.get_by_label("Token", exact=True).input_value())
    assert script.get("/me").status_code == 200
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    press(row(page, "Nightly"), "Revoke")
    press(dialog, "Revoke")
    expect(page.get_by_text("No tokens")).to_be_visible()
    assert script.get("/me").status_code == 401


def test_jobs_are_cancelled_and_retried(page, user):
    user.wait(
        user.ok("POST", "/datasets?filename=photo.png", content=b"\x89PNG\r\n\x1a\n\0")["job_id"]
    )
    slow = {"trainer": "online", "epochs": 1000, "shape": [80, 80]}
    slow["dataset_id"] = user.finish("/datasets/examples/subscribers")
    job_id = user.ok("POST", "/analyses", json=slow)["job_id"]
    page.goto("/jobs")
    expect(row(page, "photo.png")).to_contain_text("image")
    analysis = page.get_by_role("row").nth(1)
    press(analysis, "Cancel")
    expect(analysis).to_contain_text("Cancelled")
    press(analysis, "Retry")
    press(analysis, "Cancel")
    expect(analysis).to_contain_text("Cancelled")
    actions = [item["action"].split()[0] for item in user.ok("GET", "/activity")["items"]]
    assert actions[:3] == ["cancelled", "retried", "cancelled"]
    assert user.ok("GET", f"/jobs/{job_id}")["state"] == "cancelled"
    page.get_by_text("Failed", exact=True).first.click()
    expect(page.get_by_role("row")).to_have_count(2)


def test_the_screens_are_accessible(browser, embedded_server):
    admin = embedded_server.new_user(is_admin=True)
    admin.upload(TABLE)
    with open_page(browser, embedded_server.url, admin) as page:
        for path in ("/team", "/users", "/account", "/activity", "/jobs", "/sign-in"):
            page.goto(path)
            assert_accessible(page)


def test_the_api_reference_renders(page):
    page.goto("/docs")
    expect(page.get_by_text("/api/v1/datasets").first).to_be_visible()
