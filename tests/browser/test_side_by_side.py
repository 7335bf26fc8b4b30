"""The table, markers and survival, as they appear on screen."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import assert_accessible
from tests.browser.steps import analyse, press


def members(n_genes=0):
    rng = np.random.default_rng(0)
    plan = np.resize(["basic", "<b>plus</b>"], 400)
    is_basic = plan == "basic"
    lives, followed = rng.exponential(np.where(is_basic, 10, 30)), rng.uniform(0, 50, 400)
    genes = {f"gene {n}": rng.normal(2 * is_basic * (n == 207)) for n in range(n_genes)}
    return pd.DataFrame(
        {
            "plan": plan,
            "gender": np.where(rng.random(400) < np.where(is_basic, 0.49, 0.74), "F", "M"),
            "spend": rng.gamma(4, np.where(is_basic, 10, 40)).round(),
            "months": np.minimum(lives, followed).round(1),
            "status": np.where(lives < followed, "Left", "Stayed"),
            **genes,
        }
    )


def test_the_table_agrees_with_the_rows_and_leads_to_a_test_of_survival(page, user):
    path = analyse(user, members(), columns=["plan", "months"], n_segments=2)
    rows = pd.read_csv(io.BytesIO(user.get(f"{path}/rows.csv").content))
    spend = rows.groupby("segment").spend
    page.goto(f"{path}/table")
    table = page.get_by_role("group", name="Segments side by side")
    expect(table.get_by_role("rowheader", name="<b>plus</b>")).to_be_visible()
    expect(table).to_contain_text(f"of rows, {spend.sum()[1] / rows.spend.sum():.0%} of spend")
    assert_accessible(page)

    page.get_by_text("Index", exact=True).click()
    page.get_by_label("Find a column").fill("SPEN")
    indexes = (100 * spend.mean() / rows.spend.mean()).round().astype(int)
    marked = [f"{index}{'▲' if index > 100 else '▼'}" for index in indexes]
    expect(table.locator(".starts td")).to_have_text(["100", *marked])
    with page.expect_download() as download:
        page.get_by_text("Whole table").click()
    cells = pd.read_csv(download.value.path()).query("column == 'spend'")
    assert np.allclose(cells.estimate, spend.mean())

    page.goto(f"{path}/survival")
    expect(page.get_by_text("“months” shaped the segments")).to_be_visible()
    press(page, "Map again without it")
    expect(page.get_by_text("The segments clearly differ (log-rank")).to_be_visible()
    expect(page.get_by_role("img", name="Kaplan-Meier").locator(".legendtext")).to_have_count(2)
    assert_accessible(page)


def test_a_wide_table_opens_on_its_markers(page, user):
    path = analyse(user, members(220), columns=["plan"], n_segments=2)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{path}/table")
    page.get_by_label("Find a column").fill("gene 20")
    markers = page.locator("[data-table] tbody tr")
    expect(markers).to_have_count(11)
    expect(markers.filter(has_text="▲")).to_contain_text(["gene 207"])
    expect(page.get_by_role("img", name="Markers by segment").locator(".ytick")).to_have_count(11)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.goto(f"{path}/segments")
    expect(page.get_by_text("gender: F")).to_be_visible()
