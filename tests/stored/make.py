"""Store what this release writes, for later ones to open: ``python -m tests.stored.make``."""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from mixatlas import examples
from tests.live import Postgres, Server

ROWS = examples.subscribers().head(400)
SECRET_KEY = "the key of the stored releases"


def furnish(client, url):
    """Make one of everything that is stored, and return the path of the first analysis."""
    dataset = client.upload(ROWS[:200].to_csv(index=False).encode(), "subscribers.csv")
    analysis = client.finish("/analyses", json={"dataset_id": dataset, "target": "left"})
    path = f"/analyses/{analysis}"
    client.wait(client.ok("GET", path)["evaluation_job"]["id"])
    rename = {"revision": 0, "action": "rename", "segment": 1, "name": "Loyal"}
    client.ok("PATCH", f"{path}/segments", json=rename)
    client.ok("PATCH", f"{path}/tree", json={"revision": 0, "action": "finish", "node": 1})
    more = {"content": ROWS[200:].to_csv(index=False), "params": {"filename": "more.csv"}}
    client.finish(f"{path}/scorings", **more)
    more["params"]["mode"] = "append"
    client.finish(f"/datasets/{dataset}/versions", **more)
    shop = {
        "connection_id": client.ok("POST", "/connections", json={"name": "Shop", "url": url})["id"]
    }
    plan = {"key": "subscriber id", "destination": shop | {"table": "segments"}}
    schedule = client.ok("POST", "/schedules", json={"analysis_id": analysis} | plan)["id"]
    client.finish(f"/schedules/{schedule}/run")
    source = shop | {"name": "fetched", "query": "SELECT * FROM segments"}
    inputs = {"scored": client.finish("/datasets/from-source", json=source)}
    steps = [{"kind": "roll_up", "key": "segment", "measures": [{"what": "count"}]}]
    client.finish("/datasets/derived", json={"name": "prepared", "inputs": inputs, "steps": steps})
    for job in client.ok("GET", "/jobs")["items"]:
        client.wait(job["id"])
    return path


def main():
    folder = Path(__file__).parent / version("mixatlas")
    folder.mkdir()  # A release's files are never rewritten.
    with (
        tempfile.TemporaryDirectory() as scratch,
        Postgres() as postgres,
        Server(scratch, secret_key=SECRET_KEY) as server,
    ):
        client = server.client
        path = furnish(client, postgres.new_database())
        (folder / "model.mixatlas").write_bytes(client.get(f"{path}/model").content)
        (folder / "rows.csv").write_bytes(client.get(f"{path}/rows.csv").content)
        (folder / "analysis.json").write_text(json.dumps(client.ok("GET", path), indent=1) + "\n")
        with closing(sqlite3.connect(Path(scratch) / "data/mixatlas.db")) as database:
            database.execute("DELETE FROM credentials")
            database.commit()
            database.execute("VACUUM INTO ?", [f"{scratch}/copy.db"])
        (folder / "mixatlas.db.xz").write_bytes(
            lzma.compress(Path(scratch, "copy.db").read_bytes())
        )


if __name__ == "__main__":
    main()
