"""The class of interest, and the doubt that goes with each figure, as they appear on screen."""

import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import assert_accessible
from tests.browser.steps import analyse, open_tab, wait_for_map


def customers():
    rng = np.random.default_rng(0)
    contract = rng.choice(["monthly", "new", "long"], 900, p=[0.35, 0.15, 0.5])
    usual = pd.Series(contract).map({"monthly": "Churned", "new": "Joined", "long": "Stayed"})
    status = usual.where(rng.random(900) < 0.8, "Stayed")
    return pd.DataFrame({"contract": contract, "bill": rng.normal(size=900), "status": status})


def test_every_screen_follows_the_class_of_interest(page, user):
    path = analyse(user, customers(), target="status", categories="onehot", n_segments=3)
    page.goto(path)
    wait_for_map(page)
    picker = page.get_by_role("combobox", name="Class of interest")
    expect(picker).to_have_value("Churned")
    expect(page.get_by_label("The finding")).to_contain_text("status is “Churned” for")
    open_tab(page, "Planes")
    expect(page.get_by_text("Share with status = Churned")).to_be_visible()

    picker.click()
    page.get_by_role("option", name="Joined").click()
    expect(page.get_by_text("Share with status = Joined")).to_be_visible()
    open_tab(page, "Segments")
    expect(page.locator(".xtitle")).to_have_text("Share with status = Joined")
    highest = page.locator("section").filter(has=page.get_by_text("Highest", exact=True))
    expect(highest).to_contain_text(re.compile("“status” is “Joined” .* clearly higher"))
    with page.expect_download() as download:
        highest.get_by_text("Its rows").click()
    rows = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    joined = rows.status == "Joined"
    expect(highest).to_contain_text(f"{len(rows)} labelled rows here, {joined.sum()} (")
    expect(highest).to_contain_text(f"rows here ({joined[rows.held_out].sum()} rows;")
    assert_accessible(page)

    open_tab(page, "Hierarchies")
    expect(page.get_by_text("This map uses 1-of-k coding")).to_be_visible()
    open_tab(page, "Metrics")
    basis = re.compile("^Plausibly .* 900 rows, each held out in turn")
    expect(page.get_by_text(basis).first).to_be_visible()

    page.get_by_role("button", name="Change options").click()
    drawer = page.get_by_role("dialog")
    expect(drawer.get_by_label("Class of interest")).to_have_value("Joined")
    drawer.get_by_label("Class of interest").click()
    page.get_by_role("option", name="Stayed").click()
    drawer.get_by_role("button", name="Make the map").click()
    expect(drawer).to_be_hidden()
    expect(picker).to_have_value("Stayed")


def test_a_figure_from_noise_says_that_it_may_be_chance(page, user):
    frame = customers().head(200)
    frame["status"] = np.random.default_rng(0).permutation(frame["status"].to_numpy())
    path = analyse(user, frame, target="status", columns=["contract", "bill"])
    page.goto(f"{path}/metrics")
    doubt = "from 200 rows, each held out in turn; may be chance."
    expect(page.get_by_text(doubt)).to_have_count(2)
    page.get_by_role("button", name="Compare methods").click()
    figures = page.get_by_role("row", name="Held-out information")
    expect(figures.get_by_text("may be chance")).to_have_count(4)
    weights = figures.locator("td").evaluate_all("all => all.map(td => td.style.fontWeight)")
    assert set(weights) == {""}
    page.goto(f"/datasets/{user.ok('GET', path)['dataset_id']}")
    expect(page.get_by_text("200 rows · may be chance")).to_have_count(5)
