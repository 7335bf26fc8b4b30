"""A long file is scored in batches, with the result that scoring it whole would give."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from mixatlas import Explorer, Model, analyze, read_table
from mixatlas.boosting.scorer import _cell_texts
from mixatlas.data.coding import label_of
from mixatlas.reports.export import workbook
from mixatlas_server.cli import app
from mixatlas_server.scoring import files
from tests.long_tables import shrink_batches


@pytest.fixture
def score(model, tmp_path, monkeypatch):
    """Run the command on some bytes, whole and then in tiny batches. Return the latter run."""
    model.save(tmp_path / "model.mixatlas")

    def run(content, *flags, name="new.csv", model="model.mixatlas"):
        (tmp_path / name).write_bytes(content)
        command = ["score", str(tmp_path / model), str(tmp_path / name), *flags]
        whole, sizes, write = CliRunner().invoke(app, command), [], files.write_batch

        def watched(model, batch, *others, **options):
            sizes.append(len(batch.cells))
            return write(model, batch, *others, **options)

        with monkeypatch.context() as patch:
            shrink_batches(patch.setattr)
            patch.setattr(files, "write_batch", watched)
            streamed = CliRunner().invoke(app, command)
        assert 0 < max(sizes) < 300
        assert (streamed.exit_code, streamed.stdout) == (whole.exit_code, whole.stdout)
        assert streamed.exit_code or streamed.stderr.split("Scored")[-1] in whole.stderr
        return streamed

    return run


def as_csv(rows, **options):
    return rows.to_csv(index=False, **options).encode()


def test_every_row_of_an_untidy_file_comes_back_as_written(score, rows):
    rows = rows.assign(remark=range(len(rows)), note="x").astype(object)
    rows.loc[400:, "remark"] = "words, where there were numbers"
    rows.loc[250, "note"], rows.loc[330, "plan"] = 'two\n"lines" é', "Student"
    rows.loc[450] = None
    scored = score(gzip.compress(as_csv(rows)), name="new.csv.gz")
    sent, back = (
        pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
        for content in (as_csv(rows), scored.stdout_bytes)
    )
    pd.testing.assert_frame_equal(back[sent.columns], sent)
    assert back.loc[330, "unseen"] == "plan: Student"


def test_parquet_is_scored_in_batches(score, rows):
    content = rows.to_parquet(row_group_size=70)
    assert len(score(content, name="new.parquet").stdout.splitlines()) == 601


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_a_workbook_has_every_row_or_is_refused_before_the_file_is_loaded(
    model, rows, name, tmp_path, tiny_batches, monkeypatch
):
    model.save(tmp_path / "model")
    (tmp_path / name).write_bytes(as_csv(rows) if name == "new.csv" else rows.to_parquet())
    command = ["score", f"{tmp_path}/model", f"{tmp_path}/{name}", "--out", f"{tmp_path}/a.xlsx"]
    monkeypatch.setattr(workbook, "MAX_ROWS", len(rows))
    assert CliRunner().invoke(app, command).exit_code == 0
    sheet = pd.read_excel(tmp_path / "a.xlsx", engine="calamine")
    assert sheet["unit"].tolist() == model.score(rows)["unit"].tolist()

    monkeypatch.setattr(workbook, "MAX_ROWS", len(rows) - 1)
    monkeypatch.setattr(files, "score_batch", None)
    refusal = CliRunner().invoke(app, command).stderr
    assert "A sheet holds 599 rows, and this file has more" in refusal


def test_a_late_cell_under_no_name_starts_the_result_again(score, rows):
    lines = [line + b"," for line in as_csv(rows).splitlines()]
    lines[500] += b"late"
    assert '"late"' in score(b"\n".join(lines)).stdout.splitlines()[500]


def test_a_late_row_settles_the_decimal_mark_of_the_first(score, tmp_path):
    sizes = np.random.default_rng(0).integers(1001, 9000, 600)
    training = "size;kind\n" + "".join(f"{n // 1000},{n % 1000:03};{'ab'[n % 2]}\n" for n in sizes)
    table = read_table(io.BytesIO(training.encode()), decimal=",")
    analysis = analyze(table, columns=["size", "kind"], guided=False)
    Model.of(Explorer(analysis, table)).save(tmp_path / "commas.mixatlas")
    scored = score((training.replace(",", ".") + "2.5;a\n").encode(), model="commas.mixatlas")
    units = pd.read_csv(io.BytesIO(scored.stdout_bytes))["unit"]
    assert units[:600].tolist() == analysis.units.tolist()


def test_a_fault_far_down_leaves_an_earlier_result_as_it_was(score, rows, tmp_path):
    rows = rows.astype({"age": object})
    rows.loc[300:, "age"] = "old"
    (out := tmp_path / "scored.csv").write_text("earlier")
    assert "'age'" in score(as_csv(rows), "--out", str(out)).stderr
    assert out.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 3


def test_reasons_write_numbers_as_python_does():
    numbers = [0.0, -0.0, 3.0, -2.5, 1e-4, 2e-5, 1234.56, 9999999999.0, 1e10, 1.5e22]
    texts = _cell_texts(pd.Series([*numbers, np.nan, 1 / 3])).to_pylist()
    assert texts == [*map(label_of, numbers), "missing", "0.333333"]


def test_the_command_imports_nothing_that_only_training_or_serving_needs(model, rows, tmp_path):
    model.save(tmp_path / "model")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    command = [sys.executable, "-X", "importtime", "-m", "mixatlas_server.cli", "score"]
    done = subprocess.run(
        [*command, "model", "rows.csv"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    loaded = {".".join(line.split()[-1].split(".")[:2]) for line in done.stderr.splitlines()}
    assert "mixatlas.scoring" in loaded
    slow = {"scipy.stats", "scipy.optimize", "scipy.sparse", "scipy.spatial"}
    assert not loaded & {*slow, "sklearn", "plotly", "sqlalchemy", "fastapi"}
