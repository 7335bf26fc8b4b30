"""Visual mining in the browser."""

import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from mixatlas import examples
from tests.browser.driver import assert_accessible, settle
from tests.browser.steps import analyse, drag, open_tab, press, wait_for_map
from tests.mining.rules import classes_by_rules


@pytest.fixture
def drink(user):
    columns = ["Drink", "N1", "N2"]
    return analyse(user, examples.drink(), target="Class", columns=columns, shape=[6, 6])


def nodes(page):
    return page.get_by_role("group", name="Nodes").get_by_role("button")


def rules_shown(page):
    rows = page.get_by_role("group", name="Rules").locator("tbody tr").all()
    return [
        (r.locator("div").all_text_contents(), r.locator("td").nth(1).inner_text().split()[-1])
        for r in rows
    ]


def test_a_tree_built_by_hand_scores_as_its_rules_read(page, user, data):
    sonar = data / "papers" / "sonar.csv"
    path = analyse(user, sonar, target="class")
    page.goto(f"{path}/tree")
    drag(page, " against ", (0.15, 0.2), (0.55, 0.85))
    effect = page.get_by_role("status", name="Effect of the split")
    expect(effect).to_contain_text("×")
    drawn = effect.locator("b").inner_text()
    press(page, "Improve my line")
    expect(effect.locator("b")).not_to_have_text(drawn)
    assert float(effect.locator("b").inner_text()[:-1]) > float(drawn[:-1])
    press(page, "Apply split")
    expect(page.get_by_role("heading", name=re.compile("Node [23]"))).to_be_visible()

    press(page, "Suggest a split")
    page.get_by_role("group", name="Suggestions").get_by_role("button").first.click()
    press(page, "Apply split")
    expect(nodes(page)).to_have_count(5)
    built = rules_shown(page)
    page.reload()
    expect(nodes(page)).to_have_count(5)
    assert rules_shown(page) == built
    assert "×" in built[0][0][0]

    frame = pd.read_csv(sonar)
    rows = frame.to_dict("records")
    scored = user.ok("POST", f"{path}/score", json={"rows": rows})["rows"]
    assert [row["tree_class"] for row in scored] == classes_by_rules(built, frame)
    assert {row["tree_class"] for row in scored} == {"M", "R"}


def test_a_branch_of_the_hierarchy_a_typed_threshold_finishing_and_undo(page, user, drink):
    def choose(field, option):
        page.get_by_role("combobox", name=field).click()
        page.get_by_role("option", name=option).last.click()

    page.goto(f"{drink}/tree")
    choose("Column to split", "Drink")
    choose("Branch of the hierarchy", re.compile(r"^(\w+Tea(, )?){4}$"))
    expect(page.get_by_role("status", name="Effect of the split")).to_contain_text("100% “S”")
    press(page, "Apply split")
    expect(page.get_by_role("heading", name="Node 3")).to_be_visible()
    expect(page.get_by_role("group", name="Colours").get_by_role("button")).to_have_count(3)

    choose("Column to split", "N2")
    page.get_by_label("Is under").clear()
    page.get_by_label("Is under").press_sequentially("400.05")
    page.get_by_role("radiogroup", name="Missing values").get_by_text("Yes").click()
    press(page, "Apply split")
    expect(nodes(page).nth(3)).to_contain_text("N2 is under 400.05")
    expect(nodes(page).nth(3)).not_to_contain_text("missing")  # The column has no gaps.
    assert user.ok("GET", f"{drink}/tree")["nodes"][2]["split"]["missing"] == "yes"
    press(page, "Finish this branch")
    expect(nodes(page)).to_have_count(7)
    expect(page.get_by_role("status", name="Accuracy")).to_contain_text("100.0%")
    for count in (5, 3, 1):
        press(page, "Undo")
        expect(nodes(page)).to_have_count(count)


def test_brushing_is_shared_with_the_map(page, user, drink):
    def selected():
        return parse_qs(urlsplit(page.url).query)["units"][0]

    page.goto(f"{drink}/plots?x=N1&y=N2")
    wait_for_map(page)
    status = page.get_by_role("status").filter(has_text="picked")
    drag(page, "N2 against N1", (0.02, 0.97), (0.32, 0.72))  # Around the class S.
    expect(status).to_be_visible()
    lit = user.ok("GET", f"{drink}/rows", params={"units": selected(), "limit": 500})
    assert [row["values"][lit["columns"].index("Class")] for row in lit["items"]] == ["S"] * 400

    page.get_by_role("application").press("ArrowRight")
    expect(status).to_contain_text(re.compile(r"in (1 unit|0 units)$"))
    expect(page.locator(".stretch")).to_have_count(0)
    picked = user.ok("POST", f"{drink}/plots/pick", json={"units": [int(selected())]})
    expect(status).to_contain_text(f"{picked['rows']} row")

    press(page, "Clear")
    drag(page, "Parallel coordinates", (0.5, 0.1), (0.5, 0.5))
    expect(status).to_be_visible()
    units = selected()
    open_tab(page, "Map")
    assert selected() == units


def test_the_tabs_are_accessible(page, user, drink):
    user.ok("PATCH", f"{drink}/tree", json={"action": "finish", "node": 1, "revision": 0})
    for tab in ("plots", "tree"):
        page.goto(f"{drink}/{tab}")
        settle(page)
        assert_accessible(page)
