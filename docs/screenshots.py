"""Retake the manual's pictures by following the tutorial: ``python -m docs.screenshots``."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

from tests.browser.driver import chromium, open_page, settle
from tests.browser.steps import open_tab, wait_for_map
from tests.live import Server

IMAGES = Path(__file__).parent / "images"


def capture(page: Page, name: str) -> None:
    settle(page)
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)  # Transitions end.
    page.screenshot(path=IMAGES / f"{name}.png")


def follow_tutorial(page: Page) -> None:
    page.get_by_role("button", name=re.compile("^Subscribers")).click()
    expect(page.get_by_label("Kind of plan")).to_be_visible()
    capture(page, "dataset")
    page.get_by_role("button", name="Make the map").click()
    wait_for_map(page)
    capture(page, "map")
    for tab in ("Planes", "Segments", "Columns"):
        open_tab(page, tab)
        expect(page.get_by_role("progressbar")).to_have_count(0)  # The evaluation has ended.
        capture(page, tab.lower())


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder) as server,
        chromium() as browser,
        open_page(browser, server.url, width=1360, height=820) as opened,
    ):
        opened.goto(server.login_link())
        follow_tutorial(opened)
