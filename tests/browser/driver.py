"""Drive the system's Chromium, for tests, benchmarks and the manual's screenshots."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live import MissingProgram

# The headless shell is the same engine without a window, which costs 0.6 s for each test.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "chrome"
_AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
_REFUSED_REQUEST = re.compile(r"Failed to load resource: .* status of 4\d\d")

expect.set_options(timeout=60_000)  # The first job may have to wait for compilation.


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if path is None:
        raise MissingProgram("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def open_page(browser, url, user=None, width=1280, height=800, animated=False, **options):
    """Open a page with the cookies of the client ``user``, and fail on any console error.

    Benchmarks wait for animations, as users do. In a test, text that fades in would fail axe.
    """
    options["viewport"] = {"width": width, "height": height}
    options["reduced_motion"] = "no-preference" if animated else "reduce"
    with browser.new_context(base_url=url, **options) as context:
        cookies = user.cookies.items() if user else ()
        context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies])
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
        assert not [error for error in errors if not _REFUSED_REQUEST.match(error)], errors


def settle(page):
    """Wait until nothing is loading and every figure has been drawn."""
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator(".mantine-Skeleton-root, .plot:empty")).to_have_count(0)


def assert_accessible(page):
    """Fail on whatever axe finds serious or critical."""
    if not _AXE.exists():
        pytest.skip("axe-core is not installed: run `npm ci` in frontend/")
    settle(page)
    page.evaluate(_AXE.read_text())
    faults = [
        (fault["id"], [(node["html"][:200], node["failureSummary"]) for node in fault["nodes"][:3]])
        for fault in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert not faults, faults
