"""From the start panel's few questions to the answer."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import assert_accessible
from tests.browser.steps import open_tab, pick, press, wait_for_map


def survey():
    rng = np.random.default_rng(0)
    keen = rng.random(400) < 0.4
    items = {f"item {n}": (rng.normal(size=400) + 3 * keen).round(1) for n in range(3)}
    return pd.DataFrame(
        {
            "respondent": [f"R{n:04}" for n in range(400)],
            **items,
            "<b>age</b>": rng.integers(18, 60, 400) + 20 * keen,
            "region": rng.choice(["north", "south"], 400),
            "survey_weight": rng.lognormal(0, 0.3, 400).round(3),
            "buys": np.where(rng.random(400) < 0.1 + 0.7 * keen, "yes", "no"),
        }
    )


def open_dataset(page, user, frame):
    page.goto(f"/datasets/{user.upload(frame.to_csv(index=False).encode())}")
    return [page.get_by_role("group", name=name) for name in ("Shape the", "Only describe")]


def test_the_start_panel_sets_the_options_and_the_map_opens_on_the_answer(page, user):
    shaping, describing = open_dataset(page, user, survey())
    make = page.get_by_role("button", name="Make the map")
    page.get_by_role("radio", name="Explain a column").check()
    expect(make).to_be_disabled()
    shaping.get_by_role("button", name="Move all").click()
    pick(page, "Target", "buys")
    expect(make).to_be_disabled()
    page.get_by_label("Find columns to move").fill("ITEM")
    describing.get_by_role("button", name="Move the 3 found").click()
    page.get_by_label("Find columns to move").clear()
    expect(describing.get_by_role("button")).to_have_text(["Move all", "<b>age</b>", "region"])
    describing.get_by_role("button", name="region").click()
    press(page, "Use it as weights")
    pick(page, "Subjects are named by", "respondent")
    page.get_by_label("Number of segments").fill("0")
    make.click()
    expect(page.get_by_role("alert")).to_contain_text("Number of segments")
    assert_accessible(page)
    page.get_by_label("Number of segments").fill("3")
    make.click()

    wait_for_map(page)
    path = re.search("/analyses/[^/?]+", page.url)[0]
    asked = {"target": "buys", "excluded": ["<b>age</b>"], "n_segments": 3}
    asked |= {"row_weights": "survey_weight", "key": "respondent"}
    assert asked.items() <= user.ok("GET", path)["options"].items()
    segments = user.ok("GET", f"{path}/segments")["segments"]
    segments.sort(key=lambda segment: -segment["target"]["headline"]["value"])
    finding = page.get_by_label("The finding").get_by_role("heading")
    expect(finding).to_contain_text(f"for {segments[0]['target']['headline']['text']} of")
    expect(finding).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("application")).to_be_in_viewport(ratio=0.99)
    glance = page.get_by_label("At a glance")
    expect(glance.get_by_role("button")).to_contain_text([each["name"] for each in segments])
    colours = glance.locator(".mantine-ColorSwatch-colorOverlay").evaluate_all(
        "all => all.map(swatch => swatch.style.backgroundColor)"
    )
    fills = page.locator(".js-fill").evaluate_all("all => all.map(path => path.style.fill)")
    assert len(set(colours) & set(fills)) == 3

    glance.get_by_role("link", name="distance hierarchies").click()
    views = page.get_by_role("navigation", name="Views")
    expect(views.locator("[aria-current]")).to_have_text("Hierarchies")
    open_tab(page, "Unusual rows")
    expect(page).to_have_url(re.compile("/unusual$"))
    page.goto(f"{path}/tree?segment=1")
    tabs = page.get_by_role("navigation", name="Tabs")
    expect(tabs.locator("[aria-current]")).to_have_text("Predict")
    open_tab(page, "Map")
    expect(page).to_have_url(re.compile(f"{path}/?\\?segment=1$"))


def test_a_wide_table_shows_few_columns_and_moves_them_by_name(page, user):
    values = np.random.default_rng(0).normal(size=(20, 1200)).round(2)
    shaping, describing = open_dataset(page, user, pd.DataFrame(values).add_prefix("gene "))
    expect(shaping.get_by_role("button").last).to_have_text("1,180 more")
    page.get_by_label("Find columns to move").fill("gene 1")
    shaping.get_by_role("button", name="Move the 311 found").click()
    expect(describing).to_contain_text("Only describe them 311")
    press(page, "More options")
    press(page, "Choosing columns")
    expect(page.get_by_label("Excluded")).to_have_value("gene 1, gene 10, gene 11 and 308 more")
