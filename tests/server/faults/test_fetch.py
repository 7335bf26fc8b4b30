"""kill -9 while rows are arriving from a source."""

import psycopg

from tests.live import wait_until
from tests.server.sources.conftest import Shop


def test_a_killed_fetch_leaves_nothing_half_written(embedded_rig, postgres):
    rig = embedded_rig
    shop = Shop(rig.client, postgres.new_database())
    shop.sql("CREATE TABLE wanted AS SELECT 10 AS n_rows")
    # The long rows fill a batch and its blob several chunks. Then the query waits for the lock.
    dataset = shop.add(
        "SELECT n, repeat(md5(n::text), 6) || CASE WHEN n = 99000 THEN "
        "pg_advisory_lock_shared(1)::text ELSE '' END AS code "
        "FROM generate_series(1, (SELECT n_rows FROM wanted)) n"
    )
    shop.sql("UPDATE wanted SET n_rows = 100000")
    with psycopg.connect(shop.url) as gate:
        gate.execute("SELECT pg_advisory_lock(1)")
        job = rig.client.ok("POST", f"/datasets/{dataset}/refresh")["job_id"]
        wait_until(lambda: rig.client.ok("GET", f"/jobs/{job}")["stage"].startswith("Fetched"))
        assert rig.count(f"blobs WHERE held_by_job = '{job.replace('-', '')}'") == 1
        port = postgres.port
        (fetching,) = (
            process
            for process in rig.api.children(recursive=True)
            if any(link.raddr and link.raddr.port == port for link in process.net_connections())
        )
        fetching.kill()
        wait_until(lambda: rig.client.ok("GET", f"/jobs/{job}")["attempt"] > 1)
        assert shop.dataset(dataset)["current"]["n_rows"] == 10
    rig.assert_ended_once(job, dataset, 100_000)
    rig.wait_until_nothing_is_half_written()

    shop.sql("UPDATE wanted SET n_rows = 400000")
    assert "larger than the limit of 6 MiB" in shop.refresh(dataset)
    rig.wait_until_nothing_is_half_written()
