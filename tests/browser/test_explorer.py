"""Selecting, editing segments, retraining and comparing, on one shared map."""

import re

import pytest
from playwright.sync_api import expect

from mixatlas import examples
from tests.browser.driver import assert_accessible, settle
from tests.browser.steps import analyse, lasso, open_tab, wait_for_map

SUBSCRIBERS = examples.subscribers().head(800)
TABS = ["Segments", "Planes", "Unusual rows", "Columns", "Hierarchies", "Metrics"]
MIDDLE = [(0.4, 0.3), (0.6, 0.3), (0.6, 0.7), (0.4, 0.7)]


@pytest.fixture
def path(page, user):
    path = analyse(user, SUBSCRIBERS, target="left")
    page.goto(path)
    wait_for_map(page)
    return path


def selected(page):
    return re.search(r"units=([^&]+)", page.url)[1].replace("%2C", ",")


def test_a_lasso_gives_a_profile_and_rows_and_a_link_restores_it(page, user, path):
    page.get_by_role("radiogroup", name="Layer").get_by_text("Anomaly").click()
    lasso(page, page.get_by_role("application"), MIDDLE)
    heading = page.get_by_role("heading", name=re.compile(r"^\d+ units$"))
    expect(heading).to_be_visible()
    n_rows = user.ok("GET", f"{path}/rows", params={"units": selected(page)})["total"]
    assert 0 < n_rows < len(SUBSCRIBERS)

    page.reload()
    expect(page.get_by_role("status").filter(has_text=f"{n_rows} rows,")).to_be_visible()
    expect(page.get_by_role("radio", name="Anomaly")).to_be_checked()
    page.get_by_role("button", name=re.compile("a segment$")).click()
    expect(page).to_have_url(re.compile("segment="))
    assert user.ok("GET", f"{path}/segments")["segments"][-1]["rows"] == n_rows


def test_selection_by_keyboard_click_search_and_plane(page, user, path):
    plot = page.get_by_role("application")
    plot.press("ArrowRight")
    expect(page.get_by_role("heading", name=re.compile(r"^Unit \d+$"))).to_be_visible()
    for key in ("ArrowLeft", "ArrowRight"):  # One of them has a neighbour, even on the rim.
        plot.press(f"Shift+{key}")
    expect(page.get_by_role("heading", name=re.compile("^[23] units$"))).to_be_visible()
    plot.press("Escape")
    expect(page.get_by_label("At a glance")).to_be_visible()
    plot.locator(".nsewdrag").hover(force=True)
    expect(plot.locator(".hovertext")).to_be_visible()
    plot.locator(".nsewdrag").click(force=True)
    expect(page.get_by_role("heading", name=re.compile(r"^Unit \d+$"))).to_be_visible()

    page.get_by_label("Find a row").fill("S-00123")
    expect(page.get_by_role("link", name="Show unit")).to_have_count(1)
    page.get_by_role("link", name="Show unit").click()
    (row,) = user.ok("GET", f"{path}/rows", params={"search": "S-00123"})["items"]
    expect(page.get_by_role("heading", name=f"Unit {row['unit']}")).to_be_visible()

    open_tab(page, "Planes")
    planes = user.ok("GET", f"{path}/map/planes")["items"]
    page.get_by_role("img", name="Plane of plan", exact=True).click(force=True)
    expect(page).not_to_have_url(re.compile(f"units={row['unit']}$"))
    for plane in planes[:3]:
        card = page.locator(
            "section", has=page.get_by_role("link", name=plane["column"], exact=True)
        )
        expect(card).to_contain_text(plane["labels"][int(selected(page))] or "No rows")


def test_while_moving_a_drag_pans_and_a_click_selects(page, path):
    plot = page.get_by_role("application")
    plot.get_by_role("button", name="Move").click()
    lasso(page, plot, [(0.5, 0.5), (0.55, 0.55)])
    expect(page).to_have_url(re.compile("zoom="))
    assert "units=" not in page.url
    plot.locator(".nsewdrag").click(force=True)
    expect(page.get_by_role("heading", name=re.compile(r"^Unit \d+$"))).to_be_visible()


def test_a_map_without_a_target_opens_in_place_of_its_tree(page, user):
    path = analyse(user, SUBSCRIBERS)
    page.goto(f"{path}/tree")
    wait_for_map(page)
    open_tab(page, "Score")
    expect(page.get_by_role("link", name="Tree", exact=True)).to_have_count(0)


def test_segments_are_recut_renamed_annotated_merged_and_restored(page, user, path):
    def edit(*item):
        page.get_by_role("button", name="Edit segment 1", exact=True).click()
        page.get_by_role("menuitem", name=re.compile(*item) if item else None).last.click()

    suggested = len(user.ok("GET", f"{path}/segments")["segments"])
    open_tab(page, "Segments")
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_role("button", name="Save for the team").click()
    expect(page.get_by_role("button", name="History")).to_be_visible()
    for item, label, text in (("Rename", "Name", "Loyal"), ("note", "Note", "Call them.")):
        edit(item)
        page.get_by_role("dialog").get_by_label(label).fill(text)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.get_by_text(text).first).to_be_visible()
    segments = user.ok("GET", f"{path}/segments")["segments"]
    assert len(segments) == suggested + 1
    assert (segments[0]["name"], segments[0]["note"]) == ("Loyal", "Call them.")

    edit()
    expect(page.get_by_role("heading", name=f"{suggested} segments")).to_be_visible()
    page.get_by_role("button", name="History").click()
    page.get_by_role("menuitem").last.click()
    expect(page.get_by_text("Call them.")).to_have_count(0)


def test_columns_groups_and_options_each_make_a_new_map(page, user, path):
    def newest():
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.get_by_role("navigation", name="Tabs")).to_be_visible()
        return user.ok("GET", re.search("/analyses/[^/?]+", page.url)[0])

    open_tab(page, "Columns")
    expect(page.get_by_role("heading", name="How well these columns predict")).to_be_in_viewport()
    page.get_by_role("checkbox", name="support tickets").uncheck()
    page.get_by_role("combobox", name="Add a column").click()
    page.get_by_role("option", name="age", exact=True).click()
    page.get_by_role("button", name="Map this set").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Map of")
    assert {"age", "support tickets"} & set(newest()["columns"]) == {"age"}

    open_tab(page, "Hierarchies")
    card = page.locator(".panel", has=page.get_by_role("heading", name="region"))
    card.get_by_role("button", name="Regroup").click()
    for value in ("North", "South"):
        page.get_by_role("combobox", name=f"Group of {value}", exact=True).fill("Poles")
    page.get_by_role("dialog").get_by_role("heading").click()
    page.get_by_role("button", name="Train a new map").click()
    expect(card).to_contain_text("Grouped by an expert")

    page.get_by_role("button", name="Change options").click()
    page.get_by_role("button", name="The map", exact=True).click()
    page.get_by_label("Rows of units").fill("4")
    page.get_by_label("Columns of units").fill("6")
    page.get_by_label("Final radius").fill("0.9")
    page.get_by_role("combobox", name="Lattice").click()
    page.get_by_role("option", name="Rectangular").click()
    page.get_by_role("dialog").get_by_role("button", name="Make the map").click()
    analysis = newest()
    assert analysis["n_units"] == 24
    assert (analysis["options"]["lattice"], analysis["options"]["radius"]) == ("rect", 0.9)

    open_tab(page, "Metrics")
    page.get_by_role("button", name="Compare methods").click()
    expect(page.get_by_role("row", name="Entropy")).to_contain_text("Yes")
    expect(page.get_by_role("row", name="MSE")).to_contain_text("No")
    expect(page.locator(".plot:not(:empty)")).to_have_count(4)


def test_a_figure_downloads_as_svg_and_png(page, path):
    for name, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        page.get_by_role("application").get_by_role("button", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name=name).click()
        assert download.value.path().read_bytes().startswith(start)


def test_markup_in_names_and_values_stays_text(page, user):
    column, value, target = '<b>plan</b> "x"', "<img src=x onerror=alert(1)>", "=1+1 %{x} $a$"
    frame = SUBSCRIBERS.replace({"Free": value, "Yes": "<i>Yes</i>"})
    frame = frame.rename(columns={"plan": column, "left": target, "channel": "long" * 40})
    page.goto(f"{analyse(user, frame, target=target)}?layer=overview")
    wait_for_map(page)
    expect(page.locator(".plot")).to_contain_text(target)
    expect(page.locator(".plot")).to_contain_text("<i>Yes</i>")
    for tab in TABS:
        open_tab(page, tab)
        expect(page.locator("main :is(img, b, i)")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if tab == "Columns":
            expect(page.get_by_role("img", name="Votes")).to_contain_text(column)
        if tab == "Hierarchies":
            expect(page.get_by_role("img", name=f"Hierarchy of {column}")).to_contain_text(value)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, path, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{path}?segment=1")
    assert_accessible(page)
    for tab in TABS:
        open_tab(page, tab)
        assert_accessible(page)
    page.get_by_role("button", name="Change options").click()
    assert_accessible(page)
    page.goto("/")
    settle(page)
    assert_accessible(page)


def test_a_columns_label_reaches_the_names_and_the_table(page, user, path):
    open_tab(page, "Segments")
    page.get_by_role("button", name="Label columns").click()
    page.get_by_role("dialog").get_by_label("support tickets").fill("<b>calls</b>")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("heading", name="<b>calls</b>").first).to_be_visible()
    assert user.ok("GET", f"{path}/segments")["labels"] == {"support tickets": "<b>calls</b>"}
    open_tab(page, "Side by side")
    expect(page.get_by_role("table").get_by_text("<b>calls</b>", exact=True)).to_be_visible()
