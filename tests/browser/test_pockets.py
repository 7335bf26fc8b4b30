"""Pockets, gains and the tree of a rare class, as they appear on screen."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import assert_accessible
from tests.browser.steps import analyse, press


def customers():
    rng = np.random.default_rng(0)
    months, plan = rng.integers(60, size=3000), rng.choice(["<b>basic</b>", "plus"], 3000)
    risk = np.where((months < 12) & (plan != "plus"), 0.35, 0.015)
    left = np.where(rng.random(3000) < risk, "yes", "no")
    return pd.DataFrame({"months": months, "plan": plan, "left": left})


def test_a_pocket_leads_to_its_rows_and_the_tree_gives_chances(page, user):
    path = analyse(user, customers(), target="left", columns=["months", "plan"], shape=[6, 6])
    page.goto(f"{path}/pockets")
    first = page.locator("[data-table] tbody tr").first
    expect(first).to_contain_text("plan is <b>basic</b>")
    with page.expect_download() as download:
        page.get_by_label("Download the rows of pocket 1").click()
    assert "pocket" in download.value.suggested_filename
    rows = pd.read_csv(download.value.path())
    assert len(rows) == len(customers().query("months < 12 and plan != 'plus'"))
    expect(first).to_contain_text(f"{(rows.left[rows.held_out] == 'yes').mean():.0%}")
    assert user.ok("GET", f"{path}/pockets")["pockets"][0]["rows"] == len(rows)
    assert user.get(f"{path}/rows.csv?pocket=9").status_code == 422

    page.get_by_label("Show only pocket 1 on the map").click()
    expect(page.get_by_role("heading", name="Pocket 1 on the map")).to_be_visible()
    expect(page.get_by_text("of all “yes” cases. The ROC area is")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("img", name="Calibration plot").locator(".point").first).to_be_visible()
    assert_accessible(page)

    page.get_by_role("combobox", name="Class of interest").click()
    page.get_by_role("option", name="no").click()
    expect(page.get_by_text("of all “no” cases. The ROC area is")).to_be_visible()
    expect(page.get_by_text("plan is <b>basic</b>")).to_have_count(0)

    page.goto(f"{path}/tree")
    press(page, "Finish this branch")
    headline = page.get_by_role("status", name="Accuracy")
    expect(page.get_by_role("group", name="Rules").locator("tbody tr")).to_have_count(3)
    expect(headline).to_contain_text("ROC area for “no”")
    expect(headline).not_to_contain_text("right")
    page.goto(f"{path}/score")
    expect(page.get_by_role("status", name="Score")).to_contain_text("chance of “no”")
