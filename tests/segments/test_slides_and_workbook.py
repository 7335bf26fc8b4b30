"""The slides and the workbook, read back and recounted from the rows."""

import html
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from lxml import etree
from pptx import Presentation
from python_calamine import CalamineWorkbook

from mixatlas import Explorer, write_slides, write_workbook
from mixatlas.reports import report_html
from mixatlas.reports.briefing import Briefing
from mixatlas.reports.export import rows_frame
from mixatlas.reports.text_fit import fit, height_of

FORMULAS = ["=1+1", "{=SUM(1)}", "<r><t>rich</t></r>", "http://example.invalid"]


def written(write, explorer, **options):
    file = io.BytesIO()
    write(explorer, file, **options)
    file.seek(0)
    return file


def slides_of(explorer, **options):
    return list(Presentation(written(write_slides, explorer, **options)).slides)


def sheets_of(file):
    workbook = CalamineWorkbook.from_filelike(file)
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def text_of(slide):
    return "\n".join(slide.element.xpath(".//a:t/text()"))


def charts_of(slide):
    """Each chart's values, by series and label."""
    plots = [shape.chart.plots[0] for shape in slide.shapes if shape.has_chart]
    return [
        pd.DataFrame({each.name: each.values for each in plot.series}, list(plot.categories))
        for plot in plots
    ]


def parts_of(file):
    """Every XML part of an Office file and of the workbooks in it. Each must be well formed."""
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.endswith(".xlsx"):
                yield from parts_of(io.BytesIO(archive.read(name)))
            elif name.endswith((".xml", ".rels")):
                yield name, etree.fromstring(archive.read(name))


@pytest.fixture(scope="module")
def survey(explore):
    """Weighted answers of 60 people, whose names could pass for categories."""
    rng = np.random.default_rng(0)
    person = rng.integers(60, size=900)
    group = rng.integers(3, size=900)
    frame = pd.DataFrame(
        {
            "person": [f"Person {each}" for each in person],
            "plan": np.array(["basic", "plus", "max"])[group],
            "q7": (group * 20 + rng.integers(15, size=900)).astype(float),
            "region": np.where(rng.random(900) < 0.2 + 0.3 * group, "north", "south"),
            "w": rng.uniform(0.2, 3, 900),
            "left": np.where(rng.random(900) < np.array([0.05, 0.1, 0.8])[group], "yes", "no"),
        }
    )
    frame.loc[::9, ["q7", "region"]] = None
    options = {"columns": ["plan", "q7"], "row_weights": "w", "key": "person", "n_segments": 3}
    explorer = explore(frame, target="left", **options)
    return explorer.edited(explorer.segmentation.model_copy(update={"labels": {"q7": "Hours"}}))


@pytest.fixture(scope="module")
def unruly(explore):
    """Formulas, markup, control characters and endless text, wherever a user can put them."""
    rng = np.random.default_rng(0)
    group = rng.integers(4, size=240)
    frame = pd.DataFrame(
        {
            "<r>kind</r>": np.array(FORMULAS)[group],
            "=A1\x07 & \uffff": group * 5 + rng.normal(size=240),
            "Why " * 500: np.where(group == 1, "bell\x07" + "y" * 300, "]]>"),
        }
    )
    explorer = explore(frame, columns=list(frame), n_segments=4)
    named = explorer.segmentation.rename(1, "=HYPERLINK(1)").rename(2, "W" * 119 + "\x01")
    return explorer.edited(named.annotate(1, "@SUM(1)\x0b\n<b>" + "note " * 700))


def test_all_three_open_with_the_segment_that_the_held_out_rows_put_first(survey):
    rows = rows_frame(survey).query("held_out")
    cases = rows["w"] * (rows["left"] == "yes")
    rates = cases.groupby(rows["segment"]).sum() / rows.groupby("segment")["w"].sum()
    top = survey.segmentation.segment(rates.idxmax())
    overall = cases.sum() / rows["w"].sum()
    answer = f"left is “yes” for {rates.max():.0%} of “{top.name}”, against {overall:.0%} overall"

    first = slides_of(survey)[0]
    assert first.shapes.title.text == answer
    (chart,) = charts_of(first)
    assert chart["Figure"].tolist() == pytest.approx([*sorted(rates, reverse=True), overall])
    share = cases[rows["segment"] == top.id].sum() / cases.sum()
    assert f"{share:.0%} of all “yes” cases" in text_of(first)
    assert sheets_of(written(write_workbook, survey))["Summary"][1][0] == answer
    opening = html.unescape(report_html(survey)).partition("<main>")[2].partition("<table")[0]
    assert answer in opening


def test_a_segments_charts_recount_from_the_rows(survey):
    rows, slides = rows_frame(survey), slides_of(survey)
    assert len(slides) == 4 + 3
    assert all("weighted by “w”" in text_of(slide) for slide in slides)

    def meets(label):
        if label in {*rows["plan"], *rows["region"]}:
            column = rows["plan" if label in {*rows["plan"]} else "region"]
            return column == label, column.notna()
        ends = [*map(int, re.findall(r"\d+", label))]
        low, high = -np.inf if "less" in label else ends[0], np.inf if "more" in label else ends[-1]
        return rows["q7"].between(low, high), rows["q7"].notna()

    for segment, slide in zip(survey.segments(), slides[-3:], strict=True):
        assert slide.shapes.title.text == segment.name
        charts, inside = charts_of(slide), rows["segment"] == segment.id
        assert charts
        for chart in charts:
            assert chart.sum().tolist() == pytest.approx([1, 1])
            for label, drawn in chart.iterrows():
                met, known = meets(label)
                sides = [known & inside, known & ~inside]
                shares = [np.average(met[side], weights=rows["w"][side]) for side in sides]
                assert drawn.tolist() == pytest.approx(shares)


def test_slides_and_report_have_the_table_and_pockets_with_labels_and_name_nobody(survey):
    slides, page = slides_of(survey), html.unescape(report_html(survey)).partition("<footer")[0]
    for text in (text_of(slides[2]), page):
        assert all(part in text for part in ("Hours, mean", "region: ", "▲"))
    pockets = survey.pockets()
    assert pockets
    for text in (text_of(slides[3]), page):
        assert all(pocket.interval_text in text for pocket in pockets)
    shapes = {shape.name for group in slides[1].shapes for shape in getattr(group, "shapes", ())}
    assert {"Segment 1", "Segment 2", "Segment 3"} <= shapes
    assert "Person " in " ".join(survey.crosstab()["value"].dropna())
    for _, part in parts_of(written(write_slides, survey)):
        assert not re.search(r"Person \d|q7", "".join(part.itertext()))


def test_the_workbook_recounts_from_its_own_rows(survey):
    sheets = sheets_of(written(write_workbook, survey))
    assert [*sheets] == ["Summary", "Side by side", "Index", "Bases", "p-values", "Pockets", "Rows"]
    rows = pd.DataFrame(sheets["Rows"][1:], columns=sheets["Rows"][0]).query("q7 != ''")
    groups = [rows, *(own for _, own in rows.groupby("segment"))]
    means = np.array([np.average(own["q7"], weights=own["w"]) for own in groups])

    def line(sheet):
        return next(row[2:] for row in sheets[sheet] if row[:2] == ["Hours", "Mean"])

    assert line("Side by side") == pytest.approx(means)
    assert line("Index") == pytest.approx(100 * means / means[0])
    assert line("Bases") == [len(own) for own in groups]
    listed = [(row[2], row[5]) for row in sheets["Pockets"] if isinstance(row[0], float)]
    assert listed == [(pocket.rows, pytest.approx(pocket.rate)) for pocket in survey.pockets()]


@pytest.mark.parametrize(
    ("limit", "most", "reason"),
    [
        ("MAX_ROWS", 899, "holds 899 rows"),
        ("MAX_COLUMNS", 7, "and 7 columns"),
    ],
)
def test_rows_that_no_sheet_holds_are_left_out_with_a_word(
    survey, monkeypatch, limit, most, reason
):
    monkeypatch.setattr(f"mixatlas.reports.export.workbook.{limit}", most)
    sheets = sheets_of(written(write_workbook, survey))
    assert "Rows" not in sheets
    assert any(reason in str(row[0]) for row in sheets["Summary"])


def test_rows_with_text_that_no_cell_holds_are_left_out_with_a_word(survey):
    frame = survey.table.frame.assign(essay=["a", "b"] * 449 + ["a", "x" * 32_768])
    explorer = Explorer(survey.analysis, frame, digest=survey.digest)
    sheets = sheets_of(written(write_workbook, explorer))
    assert "Rows" not in sheets
    assert any("“essay” has longer text" in str(row[0]) for row in sheets["Summary"])


def test_users_text_stays_text(unruly):
    title = "=1+1\x00<i>" * 60
    for write in (write_slides, write_workbook):
        parts = list(parts_of(written(write, unruly, title=title)))
        sheets = [part for name, part in parts if "worksheets/sheet" in name]
        assert len(sheets) > 4
        assert not any(part.xpath("//*[name()='f' or name()='hyperlink']") for part in sheets)
    sheets = sheets_of(written(write_workbook, unruly))
    assert sheets["Rows"][0][0] == "<r>kind</r>"
    assert {row[1] for row in sheets["Side by side"] if row[0] == "<r>kind</r>"} == {*FORMULAS}

    slides = slides_of(unruly)
    own = next(slide for slide in slides if slide.shapes.title.text == "=HYPERLINK(1)")
    assert own.notes_slide.notes_text_frame.text.count("note") == 700
    labels = set()
    for chart in (shape.chart for shape in own.shapes if shape.has_chart):
        data = sheets_of(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]
        assert [row[0] for row in data[1:]] == list(chart.plots[0].categories)
        assert [row[1] for row in data[1:]] == pytest.approx(chart.plots[0].series[0].values)
        labels |= {*chart.plots[0].categories}
    assert {*FORMULAS[:3]} <= labels


@pytest.mark.parametrize("count", [1, 14])
def test_any_number_of_segments_stays_on_the_slides(subscribers, count):
    deck = Presentation(written(write_slides, explorer := subscribers.recut(count)))
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left < shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top < shape.top + shape.height <= deck.slide_height
    tables = "\n".join(text for text in map(text_of, deck.slides) if "Side by side" in text)
    assert all(re.search(f"^{s.id} · ", tables, re.M) for s in explorer.segmentation.segments)


def test_a_shuffled_target_gives_no_finding(explore, survey):
    shuffled = np.random.default_rng(1).permutation(survey.table.frame["left"].to_numpy())
    frame = survey.table.frame[["plan", "q7"]].assign(left=shuffled)
    explorer = explore(frame, target="left", n_segments=3)
    assert Briefing(explorer, None, "").headline == "No segment clearly stands out in left: yes"
    assert not any("Pockets" in text_of(slide) for slide in slides_of(explorer))


def test_text_shrinks_and_then_loses_its_middle():
    assert fit(["Two words"], 200, 20, 14, 9) == (["Two words"], 14)
    (text,), size = fit([question := f"Q7 {'how so ' * 40}price"], 200, 24, 14, 9)
    assert (size, text[:2], text[-5:], "…" in text) == (9, "Q7", "price", True)
    assert height_of([text], 200, size) <= 24 < height_of([question], 200, size)
