"""Things that a user does in several tests."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import settle
from tests.live.processes import wait_until


def analyse(user, table, **options):
    """Map a frame or a file over REST, and return the path of the analysis."""
    file = table.to_csv(index=False).encode() if isinstance(table, pd.DataFrame) else table
    request = {"dataset_id": user.upload(file), **options}
    return f"/analyses/{user.finish('/analyses', json=request)}"


def pick(page, field, value):
    page.get_by_role("combobox", name=field).click()
    page.get_by_role("combobox", name=field).fill(value)
    page.get_by_role("option", name=value, exact=True).click()


def map_file(page, file, target):
    page.goto("/")
    page.get_by_label("Table to upload").set_input_files(file)
    pick(page, "Target", target)
    page.get_by_role("button", name="Make the map").click()
    wait_for_map(page)


def wait_for_map(page):
    expect(page.get_by_role("application").locator(".main-svg").first).to_be_visible()
    settle(page)


def view_links(page, name):
    """The links to follow, in order, to reach the tab or the view ``name`` of an analysis."""
    tabs = page.get_by_role("navigation", name="Tabs")
    own_tab = tabs.get_by_role("link", name=name, exact=True)
    tab = own_tab.or_(tabs.get_by_title(re.compile(rf"(^|, ){name}(, |$)")))
    expect(tab).to_be_visible()
    view = page.get_by_role("navigation", name="Views").get_by_role("link", name=name, exact=True)
    if own_tab.count():
        return [tab]
    if view.count():
        return [view]
    return [tab] if tab.get_attribute("title").split(", ")[0] == name else [tab, view]


def open_tab(page, name):
    for link in view_links(page, name):
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
    settle(page)


def drag(page, name, start, end):
    """Drag between two points of a plot, given as shares of its width and height."""
    plot = page.get_by_role("img", name=name)
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    start, end = [
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
    ]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def press(page, name, exact=False):
    page.get_by_role("button", name=name, exact=exact).click()


def lasso(page, plot, corners):
    """Draw around ``corners``, given as shares of the plotting area's width and height."""
    box = wait_until(plot.locator(".nsewdrag").first.bounding_box)  # None during a redraw.
    points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point, steps=2)
    page.mouse.up()
