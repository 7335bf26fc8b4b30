"""`mixatlas analyze` with a URL."""

import pandas as pd
from typer.testing import CliRunner

from mixatlas.options.reading import ReadOptions
from mixatlas_server.cli import app
from mixatlas_server.cli.fetching import Fetch
from tests.live import closed_port


def test_a_query_is_mapped(postgres, tmp_path):
    def analyze(url, *flags):
        return CliRunner().invoke(app, ["analyze", url, "--out", str(tmp_path), *flags])

    url = postgres.new_database().replace("@", ":hunter2@")
    query = "SELECT n % 7 AS a, sin(n) AS b, '00' || n % 3 AS zip FROM generate_series(1, 90) n"
    result = analyze(url, "--query", query)
    assert result.exit_code == 0, result.output
    rows = pd.read_csv(tmp_path / "rows.csv", dtype=str)
    assert (len(rows), set(rows["zip"])) == (90, {"000", "001", "002"})
    assert "hunter2" not in result.output + (tmp_path / "report.html").read_text(encoding="utf-8")
    for arguments, cause in {
        (url,): "takes --query",
        (url, "--query", f"{query} LIMIT 0"): "no rows",
        (f"mysql://u:hunter2@127.0.0.1:{closed_port()}/x", "--query", query): "refused",
        (f"sqlite:///{tmp_path}/none.db", "--query", query): "no file",
        (__file__, "--query", query): "need a URL",
    }.items():
        refused = analyze(*arguments)
        assert (refused.exit_code, cause in refused.stderr) == (1, True), refused.output
        assert "hunter2" not in refused.output


def test_objects_are_joined(minio):
    bucket = minio.new_bucket()
    minio.put(bucket, "a.csv", b"n,zip\n1.5,007\n2,007\n")
    minio.put(bucket, "b.csv", b"n,zip\n3,100\n")
    table = Fetch(bucket, None, "*.csv").read(ReadOptions(), lambda *_: None)
    assert table.frame.to_dict("list") == {"n": [1.5, 2, 3], "zip": ["007", "007", "100"]}
