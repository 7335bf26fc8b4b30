import pandas as pd
from typer.testing import CliRunner

from mixatlas import Model
from mixatlas_server.cli import app


def test_pbc_is_mapped_without_its_outcome_and_then_tested(data, tmp_path):
    def analyze(*flags):
        file = data / "benchmarks" / "tune" / "pbc.arff.gz"
        return CliRunner().invoke(app, ["analyze", str(file), "--out", str(tmp_path), *flags])

    assert "Name one of" in analyze("--survival", "class", "Z17").stderr
    assert not (tmp_path / "rows.csv").exists()

    result = analyze("--survival", "class", "D", "--n-segments", "3")
    assert result.exit_code == 0, result.output
    assert "The segments clearly differ" in result.stdout
    assert not {"class", "D"} & {*Model.load(tmp_path / "model.mixatlas").som.space_.columns}
    rows, table, curves = (
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("rows", "crosstab", "survival")
    )
    deaths = table.query("column == 'D' and value == 1").set_index("segment").estimate
    pd.testing.assert_series_equal(deaths, rows.groupby("segment").D.mean(), check_names=False)
    assert curves.groupby("segment").time.max().equals(rows.groupby("segment")["class"].max())
