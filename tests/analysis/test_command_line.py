import pandas as pd
import pytest
from pptx import Presentation
from typer.testing import CliRunner

from mixatlas import Model, examples
from mixatlas_server.cli import app


@pytest.fixture
def analyze(tmp_path):
    file = tmp_path / "drink.csv"
    examples.drink().head(400).to_csv(file, index=False)

    def run(*flags, file=file):
        return CliRunner().invoke(app, ["analyze", str(file), "--out", str(tmp_path), *flags])

    return run


def test_it_writes_a_report_rows_and_a_model_that_agree(analyze, tmp_path):
    result = analyze("--target", "Class", "--compare-methods")
    assert result.exit_code == 0, result.output
    assert all(word in result.stdout for word in ("MSE", "Entropy", "COFC", "Held-out"))
    assert "100%" in result.stderr
    assert "drink.csv" in (tmp_path / "report.html").read_text(encoding="utf-8")
    rows = pd.read_csv(tmp_path / "rows.csv")
    scores = Model.load(tmp_path / "model.mixatlas").score(rows)
    assert len(rows) == 400
    assert scores["unit"].tolist() == rows["unit"].tolist()
    titles = {slide.shapes.title.text for slide in Presentation(tmp_path / "report.pptx").slides}
    assert {*rows["segment_name"]} <= titles
    sheet = pd.read_excel(tmp_path / "report.xlsx", "Rows", engine="calamine")
    assert sheet["segment"].tolist() == rows["segment"].tolist()


def test_flags_reach_the_reader_and_the_map(analyze, tmp_path):
    groups = tmp_path / "groups.csv"
    groups.write_text("value,group\nCoke,cola\nPepsi,cola\n")
    result = analyze(
        *("--shape", "4", "5", "--lattice", "rect", "--weights", "N1=0"),
        *("--kinds", "Class=text", "--excluded", "Dept", "--hierarchies", f"Drink={groups}"),
    )
    assert result.exit_code == 0, result.output
    som = Model.load(tmp_path / "model.mixatlas").som
    assert (som.n_units_, som.lattice_.kind, sorted(som.columns_)) == (20, "rect", ["Drink", "N2"])
    assert som.hierarchies_["Drink"].method == "expert"

    again = analyze("--lattice", "rect", "--start-from", str(tmp_path / "model.mixatlas"))
    assert again.exit_code == 0, again.output
    assert Model.load(tmp_path / "model.mixatlas").som.n_units_ == 20


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "Klass"], "Did you mean 'Class'"),
        (["--max-units", "1"], "--max-units"),
        (["--weights", "N1"], "COLUMN=VALUE"),
        (["--hierarchies", "Drink=absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_gets_one_line_and_no_files(analyze, tmp_path, flags, cause):
    result = analyze(*flags)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not (tmp_path / "rows.csv").exists()


def test_it_never_overwrites_its_input(analyze, tmp_path):
    file = (tmp_path / "drink.csv").rename(tmp_path / "rows.csv")
    before = file.read_bytes()
    assert "overwrite" in analyze(file=file).stderr
    assert file.read_bytes() == before


def test_a_tab_can_be_named_and_scores_written_as_a_workbook(analyze, tmp_path):
    examples.drink().head(400).to_csv(file := tmp_path / "drink.txt", sep="\t", index=False)
    assert analyze("--separator", "tab", file=file).exit_code == 0
    words = "score", tmp_path / "model.mixatlas", file, "--out", tmp_path / "scored.xlsx"
    assert CliRunner().invoke(app, [*map(str, words)]).exit_code == 0
    assert pd.read_excel(tmp_path / "scored.xlsx", engine="calamine")["unit"].count() == 400
