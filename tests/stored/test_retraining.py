"""A schedule that an earlier release stored goes on running."""

import lzma
from pathlib import Path

from mixatlas.examples import subscribers
from tests.live import Server
from tests.live.processes import wait_until


def test_a_stored_map_is_retrained_with_its_named_segment_and_gains_reasons(tmp_path):
    (tmp_path / "data").mkdir()
    stored = Path(__file__).with_name("0.2.0") / "mixatlas.db.xz"
    (tmp_path / "data/mixatlas.db").write_bytes(lzma.decompress(stored.read_bytes()))
    rows = subscribers()[400:1000]
    with Server(tmp_path) as server:
        client = server.client
        (schedule,) = client.ok("GET", "/schedules")["items"]
        assert schedule["keep_maps"] is None
        path, query = f"/schedules/{schedule['id']}", {"filename": "more.csv", "mode": "append"}
        versions = f"/datasets/{schedule['dataset_id']}/versions"
        client.finish(versions, content=rows.to_csv(index=False), params=query)

        def ended():
            run = client.ok("GET", path)["last_run"]
            return run["version"] == 3 and run["state"] not in ("queued", "running") and run

        assert wait_until(ended, 120)["state"] == "promoted"
        body = {"rows": rows.dropna().to_dict("records")}
        scores = client.ok("POST", f"{path}/score", json=body)["rows"]
        assert "Loyal" in {row["segment_name"] for row in scores}
        assert all(row["reasons"] for row in scores)
