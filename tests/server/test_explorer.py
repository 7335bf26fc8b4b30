"""The explorer over REST, on running servers."""

import html
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from python_calamine import CalamineWorkbook

from mixatlas import examples
from mixatlas.scoring.model import Model

OURS = ["unit", "segment", "segment_name", "anomaly"]


def analyse(client, table, **options):
    file = table.to_csv(index=False).encode() if isinstance(table, pd.DataFrame) else table
    body = {"dataset_id": client.upload(file), **options}
    return f"/analyses/{client.finish('/analyses', json=body)}"


def download(client, path, **params):
    response = client.get(f"{path}/rows.csv", params=params)
    assert response.status_code == 200, response.text
    return pd.read_csv(io.BytesIO(response.content))


@pytest.fixture(scope="module")
def telco(embedded_server, data):
    file = data / "as-found" / "Telco-Customer-Churn.csv"
    return analyse(embedded_server.client, file, target="Churn")


@pytest.fixture
def client(embedded_server):
    return embedded_server.client


def test_the_segments_of_drink_are_its_classes(client):
    frame = examples.drink()
    rows = download(client, analyse(client, frame.drop(columns="Class")))
    counts = pd.crosstab(rows["segment"], frame["Class"]).to_numpy()
    assert sorted(counts.flat) == [0] * 12 + [400] * 4


def test_from_the_segment_with_most_churn_to_its_customers(client, telco):
    answer = client.ok("GET", f"{telco}/segments")
    top = next(s for s in answer["segments"] if s["id"] == answer["target"]["top_segment"])
    assert top["target"]["headline"]["low"] > 0.3
    assert min(top["rule"]["precision"], top["rule"]["coverage"]) > 0.65

    everyone, theirs = download(client, telco), download(client, telco, segment=top["id"])
    assert theirs.equals(everyone[everyone["segment"] == top["id"]].reset_index(drop=True))
    page = client.ok("GET", f"{telco}/rows", params={"segment": top["id"], "offset": 5, "limit": 9})
    assert page["total"] == top["rows"] == len(theirs)
    assert [row["values"][0] for row in page["items"]] == theirs["customerID"][5:14].tolist()

    report = client.get(f"{telco}/report.html")
    assert "sandbox" in report.headers["Content-Security-Policy"]
    assert top["target"]["sentence"] in report.text


def test_slides_and_workbook_follow_the_cut_and_only_the_rows_name_customers(client, telco):
    rows = download(client, telco, count=7)
    answer = client.get(f"{telco}/report.pptx", params={"count": 7})
    assert "presentationml" in answer.headers["Content-Type"]
    slides = list(Presentation(io.BytesIO(answer.content)).slides)
    assert {slide.shapes.title.text for slide in slides[-7:]} == {*rows["segment_name"]}
    text = " ".join(word for slide in slides for word in slide.element.xpath(".//a:t/text()"))
    assert not any(customer in text for customer in rows["customerID"])

    def sheets(**params):
        file = io.BytesIO(client.get(f"{telco}/report.xlsx", params=params).content)
        return pd.read_excel(file, None, engine="calamine")

    placed = ["customerID", "segment"]
    assert sheets(count=7)["Rows"][placed].to_numpy().tolist() == rows[placed].to_numpy().tolist()
    assert [*sheets(rows=False)][-1] == "Pockets"


def test_a_lasso_a_search_and_the_map_agree_with_rows_csv(client, telco):
    rows, geometry = download(client, telco), client.ok("GET", f"{telco}/map")
    assert geometry["hits"] == np.bincount(rows["unit"], minlength=len(geometry["hits"])).tolist()
    profile = client.ok("GET", f"{telco}/profile", params={"units": "3,10-14"})
    assert profile["rows"] == rows["unit"].isin([3, *range(10, 15)]).sum()
    (found,) = client.ok("GET", f"{telco}/rows", params={"search": "7590-vhveg"})["items"]
    assert (found["number"], found["unit"]) == (1, rows["unit"][0])
    unusual = client.ok("GET", f"{telco}/rows", params={"order": "unusual"})["items"]
    assert unusual[0]["anomaly"] == rows["anomaly"].max()
    for layer in geometry["layers"]:
        figure = client.ok("GET", f"{telco}/map/figure", params={"layer": layer["name"]})
        assert len(figure["data"][-1]["customdata"]) == len(geometry["hits"])
    planes = client.ok("GET", f"{telco}/map/planes", params={"search": "charges"})
    assert sorted(p["column"] for p in planes["items"]) == ["MonthlyCharges", "TotalCharges"]


def test_scores_and_the_model_file_agree_with_rows_csv(client, telco, data):
    expected = download(client, telco)[OURS].to_numpy().tolist()
    typed = pd.read_csv(data / "as-found" / "Telco-Customer-Churn.csv", dtype=str)
    scored = client.ok("POST", f"{telco}/score", json={"rows": typed.to_dict("records")})["rows"]
    assert [[row[name] for name in OURS] for row in scored] == expected
    model = Model.load(io.BytesIO(client.get(f"{telco}/model").content))
    assert model.score(typed)[OURS].to_numpy().tolist() == expected

    refusal = client.post(f"{telco}/score", json={"rows": [{"tenure": 1}]})
    assert refusal.status_code == 422
    assert "'Contract'" in refusal.json()["detail"]


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("profile?units=0-999999", "no unit"),
        ("profile?units=x", "units"),
        ("rows?segment=99", "no segment 99"),
        ("segments?count=5000", "can be cut into"),
        ("map/figure?layer=plane&column=customerID", "customerID"),
        ("segments/figure?value=Maybe", "no class 'Maybe'"),
    ],
)
def test_a_bad_request_is_told_the_cause(client, telco, route, cause):
    response = client.get(f"{telco}/{route}")
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_edits_are_saved_in_turn_and_can_be_undone(server):
    client, table = server.client, examples.drink().head(300)
    path = analyse(client, table, columns=["Dept", "N1", "N2"])

    def edit(revision, action, **fields):
        body = {"revision": revision, "action": action, **fields}
        return client.patch(f"{path}/segments", json=body)

    suggested = client.ok("GET", f"{path}/segments")
    preview = client.ok("GET", f"{path}/segments", params={"count": 6})
    assert (len(preview["segments"]), client.ok("GET", f"{path}/segments")) == (6, suggested)
    assert edit(0, "recut", count=6).json() == preview | {"revision": 1}

    with ThreadPoolExecutor(4) as pool:
        rivals = list(pool.map(lambda name: edit(1, "rename", segment=1, name=name), "abcd"))
    assert sorted(answer.status_code for answer in rivals) == [200, 409, 409, 409]
    winner = "abcd"[[answer.status_code for answer in rivals].index(200)]
    rows = download(client, path)
    assert {*rows["segment_name"][rows["segment"] == 1]} == {winner}
    scored = client.ok("POST", f"{path}/score", json={"rows": table.to_dict("records")})["rows"]
    assert [row["segment_name"] for row in scored] == rows["segment_name"].tolist()

    assert edit(2, "annotate", segment=2, note="Why?").json()["segments"][1]["note"] == "Why?"
    assert len(edit(3, "merge", segments=[1, 2]).json()["segments"]) == 5
    assert edit(4, "restore", to=0).json() == suggested | {"revision": 5}
    assert edit(5, "split", units=[0]).json()["units"][0] == 7
    history = client.ok("GET", f"{path}/segments/revisions")["items"]
    assert [entry["revision"] for entry in history] == [6, 5, 4, 3, 2, 1]
    assert history[2]["change"] == "merged segments 1 and 2"
    client.ok("DELETE", path)
    assert client.get(f"{path}/segments").status_code == 404


def test_markup_and_formulas_stay_text_in_every_download(client):
    group = np.arange(120) % 2
    values = np.array(["=cmd|x", "<img src=x>"])
    frame = pd.DataFrame({"@kind": values[group], "<b>n</b>": -1.5 - group - np.arange(120) / 800})
    path = analyse(client, frame)
    rename = {"revision": 0, "action": "rename", "segment": 1, "name": "=<i>mine</i>"}
    client.ok("PATCH", f"{path}/segments", json=rename)

    rows = download(client, path)
    assert {*rows["'@kind"]} == {"'=cmd|x", "<img src=x>"}
    assert "'=<i>mine</i>" in {*rows["segment_name"]}
    assert rows["<b>n</b>"].equals(frame["<b>n</b>"])
    file = io.BytesIO(client.get(f"{path}/rows.xlsx").content)
    workbook = CalamineWorkbook.from_filelike(file)
    assert workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:2] == [
        "=cmd|x",
        -1.5,
    ]
    report = client.get(f"{path}/report.html").text.partition("<footer")[0]
    assert "&lt;i&gt;mine" in report
    assert not any(markup in report for markup in ("<img", "<i>mine", "<b>n<"))


def test_cns_with_shuffled_labels_has_no_finding(client, data):
    frame = pd.read_csv(data / "papers" / "cns.csv.gz")
    frame["class"] = np.random.default_rng(1).permutation(frame["class"].to_numpy())
    path = analyse(client, frame, target="class")
    for params in ({}, {"count": 2}, {"count": 6}):
        answer = client.ok("GET", f"{path}/segments", params=params)
        assert not answer["target"]["found"]
        assert not any(f"clearly {way}" in str(answer) for way in ("higher", "lower"))
    assert "No segment differs from the rest" in client.get(f"{path}/report.html").text


def test_the_class_of_interest_is_changed_for_every_answer_without_a_job(client):
    path = analyse(client, examples.subscribers().head(900), target="left", positive="No")

    def about():
        answer = client.ok("GET", f"{path}/segments")
        assert answer["target"]["sentence"] in html.unescape(client.get(f"{path}/report.html").text)
        title = client.ok("GET", f"{path}/map/figure?layer=target")["layout"]["meta"]["title"]
        labels = {segment["target"]["headline"]["label"] for segment in answer["segments"]}
        return {client.ok("GET", path)["positive"], title.split(" = ")[1], *labels}

    assert about() == {"No"}
    client.ok("PUT", f"{path}/positive", json={"positive": "Yes"})
    assert about() == {"Yes"}
    assert client.ok("GET", path)["request"]["positive"] == "Yes"
    refusal = client.put(f"{path}/positive", json={"positive": "yes"})
    assert "it has 'No' and 'Yes'" in refusal.json()["detail"]
    assert about() == {"Yes"}
