"""The model file, the exports and the report."""

import csv
import io
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from mixatlas import MixatlasError, read_table
from mixatlas.reports import write_report
from mixatlas.reports.export import beside, rows_frame, write_csv, write_rows_csv, write_xlsx
from mixatlas.scoring.model import Model
from tests.browser.driver import chromium

SCORES = ["share_No", "share_Yes", "reason_1", "reason_2", "reason_3"]
OURS = ["unit", "segment", "segment_name", "anomaly"]


def through_csv(frame):
    write_csv(frame, file := io.BytesIO())
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


def through_xlsx(frame):
    write_xlsx(frame, file := io.BytesIO())
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    file.seek(0)
    return (
        CalamineWorkbook.from_filelike(file)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )


@pytest.fixture(scope="module")
def model(subscribers, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.mixatlas"
    Model.of(subscribers).save(path)
    return Model.load(path)


@pytest.fixture
def row(subscribers):
    return subscribers.table.frame.dropna().iloc[0].to_dict()


def test_a_training_row_scores_as_in_rows_csv_alone_or_in_a_batch(subscribers, model, tmp_path):
    write_rows_csv(subscribers, tmp_path / "rows.csv")
    exported = pd.read_csv(tmp_path / "rows.csv")
    assert list(exported) == [*subscribers.table.frame, *OURS, *SCORES, "held_out"]
    scores = model.score(subscribers.table.frame)
    assert scores[OURS].to_numpy().tolist() == exported[OURS].to_numpy().tolist()
    pd.testing.assert_frame_equal(scores[SCORES], exported[SCORES])
    np.testing.assert_allclose(scores["share_Yes"] + scores["share_No"], 1)
    for record in exported.astype(object).where(exported.notna(), None)[:40].to_dict("records"):
        (alone,) = model.score_records([record])
        assert [getattr(alone, name) for name in OURS] == [record[name] for name in OURS]
        assert alone.shares["Yes"] == pytest.approx(record["share_Yes"], rel=1e-12)
        assert [reason.text for reason in alone.reasons] == [record[name] for name in SCORES[2:]]


def test_a_missing_column_is_named_but_a_missing_value_is_fine(model, row):
    assert len(model.score([row | {"age": None, "plan": None}])) == 1
    without = {name: value for name, value in row.items() if name != "age"}
    with pytest.raises(MixatlasError, match="Row 2 lacks 'age'"):
        model.score([row, without])
    with pytest.raises(MixatlasError, match="The table lacks 'age'"):
        model.score(pd.DataFrame([without]))
    assert model.score([]).empty


def test_a_name_may_be_spaced_as_in_the_file(model, row):
    spaced = {f" {name.replace(' ', chr(10))} ": value for name, value in row.items()}
    assert model.score_records([spaced]) == model.score_records([row])
    assert model.score(pd.DataFrame([spaced])).equals(model.score([row]))


def test_every_unseen_value_is_reported_on_its_row(model, row):
    scored = model.score_records([row, *(row | {"plan": f"new {n}"} for n in range(300))])
    assert [each.unseen for each in scored] == [{}, *({"plan": f"new {n}"} for n in range(300))]


def test_a_row_beyond_all_training_rows_has_anomaly_one(model, row):
    assert model.score_records([row | {"monthly fee": 1e6}])[0].anomaly == 1


def test_the_model_file_holds_no_rows(model):
    model.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        assert b"S-0" not in archive.read("model.json")
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if ".npy" in name]
    assert all(1500 not in array.shape for array in arrays)


def test_another_file_is_not_taken_for_a_model(subscribers):
    subscribers.analysis.save(file := io.BytesIO())
    with pytest.raises(MixatlasError, match="does not hold a model"):
        Model.load(file)


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-cmd|' /C calc'!A0"]
ORDINARY = ["02100", "7590-VHVEG", "-5", "+44 20 7946 0958", "-", "<=50K", 'a "b",\nc', "é 雪"]


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_csv_defuses_formulas_and_leaves_the_rest_as_typed(dtype):
    texts = pd.Series([*FORMULAS, *ORDINARY, None], dtype=dtype)
    header, *rows = through_csv(pd.DataFrame({"=name": texts, "number": -1.5}))
    assert header == ["'=name", "number"]
    assert [row[0] for row in rows] == [*(f"'{text}" for text in FORMULAS), *ORDINARY, ""]
    assert {row[1] for row in rows} == {"-1.5"}


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_xlsx_keeps_all_text_exactly(dtype):
    texts = [*FORMULAS, *ORDINARY, "<b>&amp;", "bell\x07", "_x0041_"]
    header, *rows = through_xlsx(pd.DataFrame({"=name": pd.Series(texts, dtype=dtype)}))
    assert [header, *rows] == [[text] for text in ("=name", *texts)]


def test_numbers_and_dates_keep_their_type_and_value():
    frame = pd.DataFrame(
        {
            "number": [-0.1, np.nan],
            "long": [-7, 12345678901234567],
            "day": pd.to_datetime(["2024-02-29", "1850-01-02"]),
            "moment": pd.to_datetime(["2024-02-29 06:00:00", None]),
        }
    )
    assert through_xlsx(frame)[1:] == [
        [-0.1, -7, date(2024, 2, 29), datetime(2024, 2, 29, 6)],
        ["", "12345678901234567", "1850-01-02", ""],
    ]
    assert through_csv(frame)[1:] == [
        ["-0.1", "-7", "2024-02-29", "2024-02-29 06:00:00"],
        ["", "12345678901234567", "1850-01-02", ""],
    ]


@pytest.mark.parametrize("read_back", [through_csv, through_xlsx])
def test_rows_stay_in_order_across_batches(monkeypatch, read_back):
    monkeypatch.setattr("mixatlas.reports.export.columns._BATCH_CELLS", 1)
    frame = pd.DataFrame({"id": [f"r{n}" for n in range(700)]})
    assert [row[0] for row in read_back(frame)] == ["id", *frame["id"]]
    assert read_back(frame[:0]) == [["id"]]


@pytest.mark.parametrize("frame", [{"a": np.zeros(2**20)}, {"a": ["x" * 40_000]}])
def test_what_no_sheet_can_hold_is_refused(frame):
    with pytest.raises(MixatlasError, match="Use CSV"):
        write_xlsx(pd.DataFrame(frame), io.BytesIO())


def test_on_a_clash_our_column_gains_a_prefix():
    theirs = pd.DataFrame({"Unit": [1], "SEGMENT": [2], "mixatlas_segment": [3]})
    joined = beside(theirs, pd.DataFrame({"unit": [4], "segment": [5], "anomaly": [6]}))
    assert list(joined)[3:] == ["mixatlas_unit", "mixatlas_mixatlas_segment", "anomaly"]


def test_scores_go_beside_a_table_that_was_read_from_a_file():
    table = read_table(io.BytesIO(b"plan,fee\nBasic,5\nPlus,9\n"))
    joined = beside(table, pd.DataFrame({"segment": [2, 1]}))
    assert joined.to_dict("list") == {"plan": ["Basic", "Plus"], "fee": [5, 9], "segment": [2, 1]}


def test_chosen_rows_are_exported_with_their_own_places(subscribers):
    rows = np.array([9, 2, 700])
    pd.testing.assert_frame_equal(rows_frame(subscribers, rows), rows_frame(subscribers).iloc[rows])


def test_the_report_draws_offline_and_shows_users_text_as_text(hostile, tmp_path):
    write_report(
        hostile, path := tmp_path / "report.html", title="<h5>{{ 7*7 }}</h5>", identifiers=True
    )
    with chromium() as browser:
        page = browser.new_page(offline=True)
        events = []
        for name in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(name, lambda event: events.append(event))
        page.goto(path.as_uri())
        n_charts, n_drawn = page.locator(".chart").count(), page.locator(".plot-container").count()
        injected = page.locator("img, u, s, sup, em, hr, h5, a[href=x], svg a").count()
        text, labels = page.inner_text("main"), page.locator("svg text").all_text_contents()
    assert (events, injected) == ([], 0)
    assert n_drawn == n_charts >= 5
    for typed in ("<h5>{{ 7*7 }}</h5>", "+<em>mine</em>", "<hr>", "=1+1 {{ 7*7 }}<br>", "</u>"):
        assert typed in text
    assert {"<sup>yes</sup>", "</script><b>$x$ %{y}", "@no'\"&amp;"} <= {*labels}
