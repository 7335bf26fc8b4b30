"""What is on screen is what is saved, shared and linked, also while a colleague edits."""

import io
import re
from codecs import BOM_UTF8

import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation

from mixatlas import Model, examples
from tests.browser.driver import assert_accessible, settle
from tests.browser.steps import analyse, drag, open_tab, press, wait_for_map

SUBSCRIBERS = examples.subscribers().head(600)
COLUMNS = ["plan", "region", "months subscribed", "hours a week", "support tickets"]


@pytest.fixture
def path(user):
    path = analyse(user, SUBSCRIBERS, target="left", columns=COLUMNS, shape=[6, 6])
    edit(user, f"{path}/segments", "recut", count=4)
    return path


def edit(client, route, action, **fields):
    """Edit the latest revision, as a colleague would."""
    body = {"revision": client.ok("GET", route)["revision"], "action": action, **fields}
    return client.ok("PATCH", route, json=body)


def write(page, segment, item, text):
    settle(page)  # A figure that arrives late moves the card, and its open menu with it.
    press(page, f"Edit segment {segment}", exact=True)
    page.get_by_role("menuitem", name=item).click()
    page.get_by_role("dialog").get_by_role("textbox").fill(text)


def card_of(page, segment):
    menu = page.get_by_role("button", name=f"Edit segment {segment}", exact=True)
    return page.locator("section", has=menu)


def choose(page, field, option):
    page.get_by_role("combobox", name=field, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def saved_file(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def shared(page, item):
    press(page, "Share", exact=True)
    return saved_file(page, page.get_by_role("menuitem", name=item))[1]


def test_a_preview_is_shared_and_linked_but_never_saved_by_the_way(page, user, path):
    route = f"{path}/segments"
    by_hand = edit(user, route, "split", units=[0, 35])
    page.goto(route)
    expect(page.get_by_role("heading", name="5 segments")).to_be_visible()
    for count in (6, 7):
        page.get_by_role("slider").press("ArrowRight")
        expect(page).to_have_url(re.compile(f"count={count}"))
    preview = user.ok("GET", route, params={"count": 7})
    kept = next(s["id"] for s in preview["segments"] if s["id"] in by_hand["units"])
    newest = preview["segments"][-1]
    expect(page.get_by_role("button", name="Edit segment")).to_have_count(7)

    write(page, kept, "Add a note", "Call them.")
    press(page, "Save", exact=True)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("Call them.")).to_be_visible()
    expect(page.get_by_role("heading", name="7 segments")).to_be_visible()
    saved = user.ok("GET", route)
    assert saved["units"] == by_hand["units"]
    assert [s["id"] for s in saved["segments"] if s["note"]] == [kept]

    card_of(page, newest["id"]).get_by_role("link", name="Explore").click()
    expect(page.get_by_text("You are trying a cut into 7 segments")).to_be_visible()
    edit(user, route, "split", units=[17])
    page.reload()
    expect(page.get_by_text("You see them as they were")).to_be_visible()
    expect(page.get_by_role("status").filter(has_text=f"{newest['rows']} rows,")).to_be_visible()
    assert_accessible(page)

    rows = pd.read_csv(io.BytesIO(shared(page, "Rows as CSV")))
    assert rows["segment"].tolist() == [preview["units"][unit] for unit in rows["unit"]]
    assert Model.load(io.BytesIO(shared(page, "Model"))).segmentation.units == preview["units"]
    assert b"7 segments" in shared(page, "Report")
    slides = Presentation(io.BytesIO(shared(page, "Slides"))).slides
    assert "7 segments" in slides[1].shapes.title.text
    sheet = pd.read_excel(io.BytesIO(shared(page, "Workbook")), "Rows", engine="calamine")
    assert sheet["segment"].tolist() == rows["segment"].tolist()


def test_a_draft_survives_colleagues_and_a_double_click_is_one_edit(page, user, path):
    route = f"{path}/segments"
    first, second, third, fourth = (s["id"] for s in user.ok("GET", route)["segments"])
    page.goto(route)
    dialog = page.get_by_role("dialog")
    write(page, first, "Add a note", "Mine")
    edit(user, route, "rename", segment=second, name="Loyal")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(dialog).to_have_count(0)
    expect(page.get_by_role("heading", name="Loyal")).to_be_visible()
    saved = user.ok("GET", route)
    assert (saved["revision"], saved["segments"][0]["note"]) == (3, "Mine")
    expect(page.get_by_role("alert")).to_have_count(0)

    write(page, first, "Edit the note", "Mine, at length")
    edit(user, route, "annotate", segment=first, note="Theirs")
    press(page, "Save", exact=True)
    expect(dialog.get_by_role("alert")).to_contain_text("changed the note")
    expect(dialog.get_by_role("note")).to_contain_text("Theirs")
    press(page, "Save mine instead")
    expect(dialog).to_have_count(0)
    assert user.ok("GET", route)["segments"][0]["note"] == "Mine, at length"

    write(page, fourth, "Rename", "Few")
    edit(user, route, "merge", segments=[third, fourth])
    press(page, "Save", exact=True)
    expect(dialog.get_by_role("alert")).to_contain_text(f"removed segment {fourth}")
    expect(page.get_by_role("heading", name="3 segments")).to_be_visible()
    expect(dialog.get_by_role("textbox")).to_have_value("Few")

    for number in range(50):
        edit(user, route, "annotate", segment=third, note=str(number))
    page.reload()
    press(page, "History", exact=True)
    page.get_by_role("menuitem", name="Show older edits").click()
    page.get_by_role("menuitem", name="cut the map into 4").click()
    expect(page.get_by_role("heading", name="4 segments")).to_be_visible()

    page.goto(f"/datasets/{user.ok('GET', path)['dataset_id']}")
    # Two presses before the page can redraw, as on a slow phone.
    page.get_by_role("button", name="Make the map").evaluate("b => { b.click(); b.click(); }")
    wait_for_map(page)
    assert user.ok("GET", "/analyses")["total"] == 2
    page.get_by_role("button", name="More for").click()
    page.get_by_role("menuitem", name="Rename").click()
    dialog.get_by_role("textbox").fill("Mine")
    user.ok(
        "PATCH", re.search("/analyses/[^?]+", page.url)[0], json={"name": "Bo’s", "revision": 1}
    )
    press(page, "Rename", exact=True)
    expect(dialog.get_by_role("alert")).to_contain_text("Bo’s")
    press(page, "Rename", exact=True)
    expect(page.get_by_role("heading", level=1)).to_have_text("Mine")


def test_a_tree_takes_numbers_as_typed_and_keeps_a_draft(page, user):
    frame = SUBSCRIBERS.assign(spend=SUBSCRIBERS["months subscribed"] * 1000)
    path = analyse(user, frame, target="left", columns=["spend", "hours a week"], shape=[4, 4])
    route, field = f"{path}/tree", page.get_by_label("Is under")
    effect = page.get_by_role("status", name="Effect of the split")

    def splits():
        return {n["id"]: n["split"]["under"] for n in user.ok("GET", route)["nodes"] if n["split"]}

    def draft(column, typed):
        choose(page, "Column to split", column)
        field.clear()
        field.press_sequentially(typed)

    def their_split(node, under):
        split = {"type": "threshold", "column": "hours a week", "under": under}
        edit(user, route, "split", node=node, split=split)

    page.goto(route)
    draft("spend", "1,5")
    field.blur()
    expect(page.get_by_text("Write a number")).to_be_visible()
    expect(page.get_by_role("button", name="Apply split")).to_be_disabled()
    draft("spend", "10,000")
    expect(effect).to_contain_text("under 10,000")
    page.get_by_role("button", name="Apply split").dblclick()
    expect(page.get_by_role("heading", name=re.compile("Node [23]"))).to_be_visible()

    page.goto(f"{route}?node=3")
    draft("hours a week", "1e1")
    their_split(2, 4)
    press(page, "Apply split")
    expect(page.get_by_role("heading", name=re.compile("Node [67]"))).to_be_visible()
    assert splits() == {1: 10_000, 2: 4, 3: 10}

    page.goto(f"{route}?node=2")
    draft("hours a week", "6")
    their_split(2, 5)
    press(page, "Replace split")
    expect(page.get_by_role("alert")).to_contain_text("changed the split of node 2")
    expect(page.get_by_role("group", name="Nodes")).to_contain_text("under 5")
    expect(field).to_have_value("6")
    press(page, "Replace split")
    expect(page.get_by_role("group", name="Nodes")).to_contain_text("under 6")

    undo = page.get_by_role("button", name="Undo")
    undo.click()
    expect(page.get_by_role("group", name="Nodes")).to_contain_text("under 5")
    expect(undo).to_be_enabled()
    page.mouse.down(click_count=2)  # The second half of a double click, after a quick answer.
    page.mouse.up(click_count=2)

    open_tab(page, "Plots")
    assert splits()[2] == 5
    press(page, "Show all rows")
    expect(page.get_by_role("button", name="Show all rows")).to_have_count(0)
    drag(page, " against ", (0.2, 0.9), (0.45, 0.7))
    status = page.get_by_role("status").filter(has_text="picked")
    picked = status.inner_text()
    open_tab(page, "Map")
    open_tab(page, "Plots")
    expect(status).to_have_text(picked)
    page.reload()
    expect(status).to_have_text(picked)
    expect(page.locator(".stretch").first).to_be_visible()


def test_regrouping_keeps_names_votes_and_the_tree(page, user):
    def cell(level, value):
        return page.get_by_role("combobox", name=f"{level} of {value}", exact=True)

    def regroup():
        card = page.locator(".panel", has=page.get_by_role("heading", name="region"))
        card.get_by_role("button", name="Regroup").click()

    path = analyse(user, SUBSCRIBERS, target="left", pinned=["region"], shape=[4, 4])
    split = {"type": "values", "column": "region", "values": ["North"]}
    tree = edit(user, f"{path}/tree", "split", node=1, split=split)
    page.goto(f"{path}/hierarchies")
    regroup()
    groups = {
        "North": ("Far", "Cold"),
        "South": ("Far but warm", "Warm"),
        "East": ("Sides", ""),
        "West": ("Sides", ""),
    }
    for value, (group, supergroup) in groups.items():
        cell("Group", value).fill("")
        cell("Supergroup", value).fill(supergroup)
        cell("Group", value).press_sequentially(group)
    page.get_by_role("dialog").get_by_role("heading").click()
    press(page, "Train a new map")
    expect(page.get_by_text("Grouped by an expert")).to_be_visible()

    new = re.search("/analyses/[^/?]+", page.url)[0]
    assert (
        user.ok("GET", f"{new}/selection")["report"]
        == user.ok("GET", f"{path}/selection")["report"]
    )
    assert user.ok("GET", f"{new}/tree")["rules"] == tree["rules"]
    views = user.ok("GET", f"{new}/hierarchies")["items"]
    (region,) = [v["hierarchy"] for v in views if v["hierarchy"]["column"] == "region"]
    assert min(region["joins"]) == pytest.approx(1 / 3)
    regroup()
    for value, (group, supergroup) in groups.items():
        expect(cell("Group", value)).to_have_value(group)
        expect(cell("Supergroup", value)).to_have_value(supergroup)

    page.goto(new)
    press(page, "Change options")
    press(page, "Choosing columns")
    page.get_by_label("Most columns").fill("2")
    press(page, "Make the map")
    expect(page.get_by_text("600 rows · 2 columns")).to_be_visible()


def test_forms_and_downloads_speak_plainly(page, user):
    days = pd.date_range("2024-01-01", periods=600).astype(str)
    remarks = [f"Remark {row} " + "é " * (17_000 if row == 0 else 1) for row in range(600)]
    frame = SUBSCRIBERS.assign(joined=days, remarks=remarks)
    path = analyse(user, frame, target="left", columns=COLUMNS, shape=[4, 4])
    edit(user, f"{path}/segments", "rename", segment=1, name="Loyal")

    page.goto(f"{path}/segments")
    name, file = saved_file(page, card_of(page, 1).get_by_role("link", name="Its rows"))
    assert (name, file[:3]) == ("table-csv-segment-1-Loyal-rows.csv", BOM_UTF8)
    open_tab(page, "Unusual rows")
    name, file = saved_file(page, page.get_by_role("link", name="CSV", exact=True))
    assert name == "table-csv-unusual-rows.csv"
    assert pd.read_csv(io.BytesIO(file))["anomaly"].is_monotonic_decreasing
    page.get_by_role("link", name="Excel").click()
    expect(page.get_by_role("alert")).to_contain_text("Use CSV instead")

    press(page, "Change options")
    drawer = page.get_by_role("dialog")
    drawer.get_by_role("combobox", name="Target", exact=True).click()
    expect(page.get_by_role("option", name="plan")).to_be_visible()
    expect(page.get_by_role("option", name="joined")).to_have_count(0)
    drawer.get_by_role("heading", name="Map options").click()
    press(page, "The map", exact=True)
    page.get_by_label("Columns of units").fill("0")
    page.get_by_label("Epochs").fill("many")
    press(page, "Make the map")
    expect(drawer.get_by_role("alert")).to_contain_text(
        "Fixed shape must be at least 1. Epochs must be a whole number."
    )
    expect(drawer.get_by_role("button", name="Make the map")).to_be_in_viewport()

    page.goto(f"/datasets/{user.ok('GET', path)['dataset_id']}")
    press(page, "Change", exact=True)
    page.get_by_label("Rows below").press_sequentially("2.5")
    expect(page.get_by_role("button", name="Read again")).to_be_disabled()
    page.get_by_label("Rows below").fill("1e1")
    press(page, "Read again")
    expect(page.get_by_text("590 rows").first).to_be_visible()

    page.goto("/account")
    settle(page)
    page.get_by_label("Email").fill("nobody")
    press(page, "Save", exact=True)
    expect(page.get_by_role("alert")).to_contain_text("Email must be an address, such as")


def test_a_schedules_dialog_keeps_a_colleagues_change(page, user, path):
    made = user.ok("POST", "/schedules", json={"analysis_id": path.rpartition("/")[2]})
    route = f"/schedules/{made['id']}"
    page.goto(route)
    press(page, "More for")
    page.get_by_role("menuitem", name="Change when and how").click()
    page.get_by_label("Tolerance").fill("1e1")
    user.ok("PATCH", route, json={"revision": 1, "reselect": True})
    press(page, "Save", exact=True)
    expect(page.get_by_role("dialog")).to_have_count(0)
    saved = user.ok("GET", route)
    assert (saved["tolerance"], saved["reselect"]) == (0.1, True)
