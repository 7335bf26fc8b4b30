"""A survey's export, from the upload through the dataset screen to its scores."""

import io
import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from typer.testing import CliRunner

from mixatlas_server.cli import app

QUESTIONS = {
    "ResponseId": "Response ID",
    "IPAddress": "IP Address",
    "Q1": "Our <b>staff</b> are kind",
    "Q2": "How do you reach us? - Selected Choice",
    "Q3": "Which rooms did you use?",
}


def export(options, seed):
    rng = np.random.default_rng(seed)
    answers = {
        "ResponseId": [f"R_{seed}{n:03}" for n in range(90)],
        "IPAddress": "192.0.2.1",
        "Q1": rng.choice(["Agree", "Disagree", "Neutral", "Don't know"], 90),
        "Q2": [",".join(np.array(options)[rng.random(len(options)) < 0.5]) for _ in range(90)],
        "Q3": rng.choice(["gym", "pool", "gym+pool"], 90),
    }
    header = pd.DataFrame([QUESTIONS, {name: json.dumps({"ImportId": name}) for name in QUESTIONS}])
    return pd.concat([header, pd.DataFrame(answers)]).to_csv(index=False).encode()


def test_a_survey_is_shown_extended_and_scored(page, user, tmp_path):
    first = export(["Chat", "Mail", "Phone"], 0)
    dataset = user.upload(first)
    page.goto(f"/datasets/{dataset}")
    rows = page.get_by_role("table", name="Columns").get_by_role("row")
    expect(rows.filter(has_text="Our <b>staff</b> are kind")).to_contain_text("Disagree to Agree")
    expect(rows.filter(has_text="IPAddress")).to_contain_text("Kept off the map")
    page.get_by_role("button", name="Edit Q3", exact=True).click()
    page.get_by_label("Separator of multiple choices").fill("+")
    page.get_by_role("button", name="Apply").click()
    expect(rows.filter(has_text="Q3: pool")).to_contain_text("Which rooms did you use? - pool")
    page.get_by_role("searchbox", name="Find a column").fill("reach")
    expect(rows).to_have_count(5)

    later, path = export(["Chat", "Mail", "Phone", "Post"], 1), f"/datasets/{dataset}"
    user.finish(f"{path}/versions", content=later, params={"filename": "b.csv", "mode": "append"})
    (post,) = user.ok("GET", f"{path}/columns", params={"search": "post"})["items"]
    assert (post["name"], post["missing"], post["distinct"]) == ("Q2: Post", 0, 2)

    request = {"dataset_id": dataset, "columns": ["Q1", "Q2: Mail", "Q2: Post", "Q3: gym"]}
    path = f"/analyses/{user.finish('/analyses', json=request)}"
    units = pd.read_csv(io.BytesIO(user.get(f"{path}/rows.csv").content))["unit"].tolist()
    scoring = user.finish(f"{path}/scorings", content=first, params={"filename": "a.csv"})
    scored = user.get(f"/scorings/{scoring}/rows.csv").content
    assert pd.read_csv(io.BytesIO(scored))["unit"].tolist() == units[:90]
    records = pd.read_csv(io.BytesIO(first), skiprows=[1, 2]).to_json(orient="records")
    answer = user.ok("POST", f"{path}/score", json={"rows": json.loads(records)})
    assert [row["unit"] for row in answer["rows"]] == units[:90]

    model, file = tmp_path / "model.mixatlas", tmp_path / "a.csv"
    model.write_bytes(user.get(f"{path}/model").content)
    file.write_bytes(first)
    assert CliRunner().invoke(app, ["score", str(model), str(file)]).stdout_bytes == scored
    printed = CliRunner().invoke(app, ["inspect", str(file), "--json"]).stdout
    assert json.loads(printed)["columns"][2]["label"] == QUESTIONS["Q1"]
