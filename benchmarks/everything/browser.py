"""The features as clicks in Chromium, each timed until its result is on screen.

Memory is the server's. Playwright's own waits back off by up to half a second, so none is used.
"""

import re

from playwright.sync_api import Locator, Page

from benchmarks.everything.measuring import TARGET, Cost, Files, Meter
from benchmarks.everything.rest import warm_server
from benchmarks.jobs import NEVER, until, wait_until_idle
from tests.browser.driver import chromium, open_page
from tests.browser.steps import view_links
from tests.live import Client

_PATIENCE = 240  # In seconds.

_TABS = {
    "Side by side": "Side by side",
    "Pockets": "Pockets",
    "Planes": "Planes",
    "Unusual rows": "Unusual rows",
    "Votes": "Columns",
    "Hierarchies": "Hierarchies",
    "Plots": "Plots",
}
_FILES = {
    "Report": "Report",
    "Slides": "Slides",
    "rows.csv": "Rows as CSV",
    "rows.xlsx": "Rows for Excel",
}

_COUNT_REQUESTS = """
window.pending = 0;
const send = window.fetch;
window.fetch = (...request) => (pending++, send(...request).finally(() => pending--));
"""
# Resolves after two frames in which nothing was loading and no figure was waiting to be drawn.
_SETTLED = """async () => {
  for (let quiet = 0; quiet < 2; ) {
    await new Promise(requestAnimationFrame);
    const signs = '.mantine-Skeleton-root, .plot:empty, button[data-loading]';
    const busy = pending || document.querySelector(signs);
    quiet = busy ? 0 : quiet + 1;
  }
}"""


def run(files: Files) -> dict[str, Cost]:
    with (
        warm_server(files, "embedded") as (server, client, timed),
        chromium() as browser,
        open_page(browser, server.url, client, animated=True) as page,
    ):
        page.set_default_timeout(600_000)
        page.add_init_script(_COUNT_REQUESTS)
        page.goto("/", wait_until="networkidle")
        user = _User(page)
        _map(user, client, files, timed)
        _explore(user, files, timed)
        _hand_on(user, files, timed)
        _keep_current(user, client, files, timed)
    return timed.costs


class _User:
    def __init__(self, page: Page) -> None:
        self.page, self.role = page, page.get_by_role

    def sees(self, *awaited: Locator) -> None:
        for locator in awaited:
            until(locator.first.is_visible, _PATIENCE)
        self.page.evaluate(_SETTLED)

    def clicks(self, role: str, name: str) -> None:
        control = self.role(role, name=name).first
        until(control.is_visible, _PATIENCE)
        control.evaluate("control => control.click()")

    def opens(self, tab: str) -> None:
        for link in view_links(self.page, tab):
            link.evaluate("link => link.click()")
        self.sees(link.and_(self.page.locator("[aria-current=page]")))

    def downloads(self, role: str, name: str) -> None:
        with self.page.expect_download() as download:
            self.clicks(role, name)
        download.value.path()
        download.value.delete()


def _map(user: _User, client: Client, files: Files, timed: Meter) -> None:
    page, target = user.page, user.role("combobox", name="Target")
    with timed("Read"):
        page.get_by_label("Table to upload").set_input_files(files.table)
        user.sees(target)
    target.click()
    target.fill(TARGET)
    user.role("option", name=TARGET, exact=True).click()
    with timed("Map"):
        user.clicks("button", "Make the map")
        user.sees(page.locator(".js-fill"))
    with timed("Test on unseen rows"):
        wait_until_idle(client)
    page.wait_for_timeout(1500)  # The page learns that the test has ended.


def _explore(user: _User, files: Files, timed: Meter) -> None:
    with timed("Profile"):
        user.role("application").press("ArrowRight")
        user.sees(user.role("heading", name=re.compile(r"^Unit \d+$")))
    user.role("application").press("Escape")
    with timed("Segments"):
        user.opens("Segments")
    with timed("Recut"):
        user.role("slider").press("ArrowRight")
        user.sees(user.role("button", name="Save for the team"))
    for feature, tab in _TABS.items():
        if files.has_categories or feature != "Hierarchies":
            with timed(feature):
                user.opens(tab)


def _hand_on(user: _User, files: Files, timed: Meter) -> None:
    for feature, item in _FILES.items():
        if files.fits_a_sheet or feature != "rows.xlsx":
            user.role("button", name="Share").click()
            with timed(feature):
                user.downloads("menuitem", item)
            user.page.wait_for_timeout(300)  # The menu closes.
    user.opens("Score")
    with timed("Score a file"):
        user.page.get_by_label("File to score").set_input_files(files.table)
        user.downloads("link", "Download")
    user.opens("Tree")
    with timed("Finish a tree"):
        user.clicks("button", "Finish this branch")
        user.sees()


def _keep_current(user: _User, client: Client, files: Files, timed: Meter) -> None:
    page, path = user.page, re.search("/analyses/[^/?]+", user.page.url)[0]
    analysis = client.ok("GET", path)
    if client.ok("GET", f"{path}/hierarchies?limit=1")["total"]:
        user.opens("Metrics")
        with timed("Compare methods"):
            user.clicks("button", "Compare methods")
            user.sees(user.role("row", name="Held-out information"))
            wait_until_idle(client)

    page.goto(f"/datasets/{analysis['dataset_id']}", wait_until="networkidle")
    user.clicks("button", "New version")
    user.role("radio", name="More rows").click()
    user.role("dialog").locator("input[type=file]").set_input_files(files.more)
    with timed("Append"):
        user.clicks("button", "Upload")
        until(user.role("dialog").is_hidden, _PATIENCE)
        wait_until_idle(client)
        user.sees(user.role("combobox", name="Target"))

    yearly = {"analysis_id": analysis["id"], "cron": NEVER}
    page.goto(f"/schedules/{client.ok('POST', '/schedules', json=yearly)['id']}")
    user.sees(user.role("button", name="Run now"))
    with timed("Retrain"):
        user.clicks("button", "Run now")
        user.sees(page.get_by_text(re.compile("^(Promoted|Refused|Held)$")))
