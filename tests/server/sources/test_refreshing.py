"""Datasets that are fetched, over REST."""

import gzip

import pandas as pd
from sqlalchemy import make_url

ORDERS = "SELECT * FROM orders"


def ids(shop, dataset):
    return sorted(map(int, shop.columns(dataset)["n"]))


def test_types_arrive(either_shop):
    shop = either_shop
    is_mysql = shop.url.startswith("mysql")
    shop.sql(
        "SET time_zone = '+02:00'" if is_mysql else "SET TimeZone = 'Etc/GMT-2'",
        "CREATE TABLE orders (price decimal(8, 3), zip varchar(5), paid boolean, "
        f"at {'timestamp' if is_mysql else 'timestamptz'} NULL)",
        "INSERT INTO orders VALUES (1.234, '00420', true, '2024-01-01 01:30:00'), "
        "(2.5, '00420', false, '2024-01-02 12:00:00'), (2.5, '10115', true, '2024-01-02 12:00:00'),"
        "(NULL, NULL, NULL, NULL)",
    )
    (table,) = shop.client.ok("GET", f"{shop.path}/tables")["items"]
    preview = shop.client.ok("POST", f"{shop.path}/preview", json={"query": table["query"]})
    assert preview["rows"][0][:3] == ["1.234", "00420", "True"]
    assert preview["watermarks"] == ["price", "at"]
    dataset = shop.add(table["query"])
    kinds = shop.client.ok("GET", f"/datasets/{dataset}/kinds")["items"]
    assert [each["kind"] for each in kinds] == ["numeric", "categorical", "categorical", "date"]
    columns = shop.columns(dataset)
    assert columns.pop("at")[0].startswith("2023-12-31 23:30")
    assert columns == {
        "price": ["1.234", "2.5", "2.5", None],
        "zip": ["00420", "00420", "10115", None],
        "paid": ["True", "False", "True", None],
    }


def test_a_refresh_that_fails_leaves_the_last_good_version(shop):
    shop.sql("CREATE TABLE orders (n int, note text)", "INSERT INTO orders VALUES (1, 'a')")
    dataset = shop.add(ORDERS)
    assert shop.refresh(dataset) == "No row is new."
    shop.sql("INSERT INTO orders VALUES (2, 'a')")
    assert shop.refresh(dataset) == "Replaced 1 row with 2."
    for change, cause in [
        ("ALTER TABLE orders ALTER n TYPE text", "'n' held numbers, and now holds text"),
        ("ALTER TABLE orders RENAME n TO m", "it lacks 'n', and it now has 'm'"),
        ("DROP TABLE orders", 'relation "orders" does not exist'),
        ("CREATE TABLE orders (n int, note text)", "The query gave no rows"),
    ]:
        shop.sql(change)
        assert cause in shop.refresh(dataset)
        assert ids(shop, dataset) == [1, 2]
    assert shop.dataset(dataset)["waiting"] == []

    assert "syntax error" in shop.edit(dataset, "SELECT * FROM")
    assert shop.dataset(dataset)["origin"]["query"] == ORDERS
    assert "now categorical" in shop.edit(dataset, "SELECT 'x' AS n, 1.5 AS other")
    assert shop.refresh(dataset) == "No row is new."
    refused = shop.client.post(f"/datasets/{dataset}/versions?filename=a.csv", content=b"n\n1\n")
    assert (refused.status_code, "takes no files" in refused.text) == (409, True)
    uploaded = shop.client.upload(b"a,b\n1,2\n3,4\n")
    assert shop.client.post(f"/datasets/{uploaded}/refresh").status_code == 409


def test_each_row_past_a_watermark_arrives_once(either_shop):
    shop = either_shop
    zoned = "timestamp(6) NULL" if shop.url.startswith("mysql") else "timestamptz"

    def sell(*orders):
        rows = ", ".join(f"({n}, '2024-01-0{day} 10:00:00.25', 'new')" for n, day in orders)
        shop.sql(f"INSERT INTO orders VALUES {rows}")

    shop.sql(f"CREATE TABLE orders (n int, at {zoned}, state text)")
    sell((1, 1), (2, 2))
    dataset = shop.add(ORDERS, watermark="at")
    assert shop.refresh(dataset) == "No row is new."
    sell((3, 2), (2, 2))  # At the mark, and one of them just like a row that is held.
    assert shop.refresh(dataset) == "Added 2 rows."
    shop.sql("UPDATE orders SET state = 'sent'", "DELETE FROM orders WHERE n = 1")
    sell((4, 2), (5, 3))
    together = [shop.client.ok("POST", f"/datasets/{dataset}/refresh") for _ in range(2)]
    assert {shop.client.wait(each["job_id"])["state"] for each in together} == {"succeeded"}
    assert ids(shop, dataset) == [1, 2, 2, 3, 4, 5]

    shop.sql("INSERT INTO orders VALUES (6, NULL, 'new')")
    assert "'at' is NULL in some rows" in shop.refresh(dataset)
    failed = shop.dataset(dataset)["latest"]["job"]["id"]
    shop.sql("UPDATE orders SET at = '2024-01-04' WHERE n = 6")
    assert shop.refresh(dataset) == "Added 1 row."
    shop.client.ok("POST", f"/jobs/{failed}/retry")
    assert shop.client.wait(failed)["state"] == "succeeded"
    assert ids(shop, dataset) == [1, 2, 2, 3, 4, 5, 6]

    shop.client.finish(f"/datasets/{dataset}/readings", json={"version": 1})
    assert shop.refresh(dataset).startswith("Added 5 rows.")
    assert shop.refresh(dataset, replace=True) == "Replaced 7 rows with 6."

    sell((7, 5))
    shop.sql("ALTER TABLE orders ADD COLUMN price int DEFAULT 9")
    assert shop.refresh(dataset) == "Added 1 row. 'price': new."
    assert shop.columns(dataset)["price"] == [None] * 6 + ["9"]


def test_corrections_and_edits_of_a_dataset_that_appends(shop):
    shop.sql("CREATE TABLE orders AS SELECT n, n % 2 AS shop FROM generate_series(1, 4) n")
    assert "must hold numbers" in shop.refusal("SELECT 'a' AS n", watermark="n")
    assert "'m' is not among" in shop.refusal(ORDERS, watermark="m")
    dataset = shop.add(ORDERS, watermark="n", options={"kinds": {"n": "numeric"}})
    correction = {"options": {"markers": {"shop": ["0"]}}}
    shop.client.finish(f"/datasets/{dataset}/readings", json=correction)
    shop.sql("DELETE FROM orders", "INSERT INTO orders VALUES (5, 1), (6, 0), (7, 9)")
    narrower = "SELECT *, 1.5 AS more FROM orders WHERE shop < 9"
    assert shop.edit(dataset, narrower, watermark="n", keep_rows=True).startswith("Added 2 rows.")
    assert shop.columns(dataset)["shop"] == ["1", None] * 3
    # Rows that another query gave are not appended to unasked.
    shop.client.finish(f"/datasets/{dataset}/readings", json={"version": 1})
    assert shop.refresh(dataset).startswith("Replaced 4 rows with 2.")


def test_objects_by_path_and_pattern(bucket, minio):
    folder = make_url(bucket.url).database

    def put(path, content):
        minio.put(bucket.url, f"{folder}/{path}", content)

    put("sales/2024/01.csv", b"n;zip\n1;00420\n2;00420\n")
    put("sales/2024/02.csv.gz", gzip.compress(b"n;zip\n3;10115\n"))
    put("sales/2024/_SUCCESS", b"done")
    put("typed.parquet", pd.DataFrame({"n": [8, 9], "zip": ["007", "007"]}).to_parquet())
    minio.put(bucket.url, "outside.csv", b"n\n1\n")
    listed = bucket.client.ok("GET", f"{bucket.path}/objects")["items"]
    assert [(o["path"], bool(o["size"])) for o in listed] == [("sales", 0), ("typed.parquet", 1)]
    preview = bucket.client.ok("POST", f"{bucket.path}/preview", json={"path": "sales/*/*.csv*"})
    assert (preview["objects"], preview["rows"][0]) == (2, ["1", "00420"])
    assert bucket.columns(bucket.add(path="typed.parquet"))["zip"] == ["007", "007"]
    assert "no object matches “*.csv”" in bucket.refusal(path="*.csv")
    assert "cannot have .." in bucket.refusal(path="../outside.csv")

    whole, growing = bucket.add(path="sales/2024"), bucket.add(path="**/0*", only_new=True)
    assert ids(bucket, whole) == ids(bucket, growing) == [1, 2, 3]
    assert bucket.refresh(whole) == bucket.refresh(growing) == "No row is new."
    put("sales/2024/01.csv", b"n;zip\n1;00420\n")
    put("sales/2024/03.csv", b"n;zip\n3;10115\n")
    assert (bucket.refresh(whole), bucket.refresh(growing)) == (
        "Replaced 3 rows with 3.",
        "Added 1 row.",
    )
    assert (ids(bucket, whole), ids(bucket, growing)) == ([1, 3, 3], [1, 2, 3, 3])
    put("sales/2024/04.csv", b"n;zip;more\n4;10115;x\n")
    assert bucket.refresh(growing) == "Added 1 row. 'more': new."
    put("sales/2024/05.csv", b"n;more\n5;x\n")
    assert "lack 'zip'" in bucket.refresh(growing)
    assert ids(bucket, growing) == [1, 2, 3, 3, 4]


def test_a_question_about_an_object_can_be_answered(bucket, minio):
    path = f"{make_url(bucket.url).database}/days.csv"
    minio.put(bucket.url, path, b"day,n\n01/02/2024,1\n03/04/2024,5\n07/01/2024,2\n")
    body = {"connection_id": bucket.id, "path": "days.csv"}
    accepted = bucket.client.ok("POST", "/datasets/from-source", json=body)
    assert bucket.client.wait(accepted["job_id"])["state"] == "failed"
    dataset = accepted["id"]
    choices = [choice["options"] for choice in bucket.dataset(dataset)["latest"]["choices"]]
    assert {"day_first": True} in choices
    bucket.client.finish(f"/datasets/{dataset}/readings", json={"options": {"day_first": True}})
    minio.put(bucket.url, path, b"day,n\n05/06/2024,1\n")
    assert bucket.refresh(dataset) == "Replaced 3 rows with 1."
    assert bucket.columns(dataset)["day"] == ["2024-06-05"]
