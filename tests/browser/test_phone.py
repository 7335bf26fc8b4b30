"""The app at the width of a phone, used with a finger."""

import re

from playwright.sync_api import expect

from mixatlas import examples
from tests.browser.driver import assert_accessible, open_page, settle
from tests.browser.steps import analyse, wait_for_map

WIDTH = 390


def touch(page, points):
    """Draw with one finger. Unlike a mouse's drag, the browser may take it for scrolling."""
    session = page.context.new_cdp_session(page)
    steps = [("touchStart", points[:1]), *(("touchMove", [p]) for p in points), ("touchEnd", [])]
    for kind, fingers in steps:
        event = {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in fingers]}
        session.send("Input.dispatchTouchEvent", event)


def test_every_screen_fits_and_a_finger_draws_a_lasso(browser, embedded_server):
    user = embedded_server.new_user(is_admin=True)
    path = analyse(user, examples.subscribers().head(600), target="left", shape=[8, 8])
    user.ok("POST", "/projects", json={"name": "A second project with a long name"})
    phone = {"width": WIDTH, "height": 844, "has_touch": True, "is_mobile": True}
    with open_page(browser, embedded_server.url, user, **phone) as page:

        def visit_all(navigation):
            for link in page.get_by_role("navigation", name=navigation).get_by_role("link").all():
                expect(link).to_be_in_viewport(ratio=0.99)
                link.tap()
                expect(link).to_have_attribute("aria-current", "page")
                assert_fits()
                if navigation == "Tabs":
                    visit_all("Views")

        def assert_fits():
            settle(page)
            assert page.evaluate("document.documentElement.scrollWidth") == WIDTH, page.url

        page.goto(path)
        wait_for_map(page)
        area = page.get_by_role("application").locator(".nsewdrag")
        area.evaluate("area => area.scrollIntoView({block: 'center'})")
        box = area.bounding_box()
        assert box["width"] > 280
        corners = [(0.3, 0.3), (0.3, 0.5), (0.3, 0.7), (0.7, 0.7), (0.7, 0.3)]
        touch(
            page, [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        )
        expect(page.get_by_role("heading", name=re.compile(r"^\d+ units$"))).to_be_visible()
        assert_accessible(page)

        page.evaluate("scrollTo(0, 0)")
        visit_all("Tabs")
        visit_all("Sections")
        for other in (f"/datasets/{user.ok('GET', path)['dataset_id']}", "/account", "/users"):
            page.goto(other)
            assert_fits()
        expect(page.get_by_role("button", name="Deactivate").first).to_be_in_viewport()
