from mixatlas.examples import subscribers

ROWS = subscribers()[:400]
REQUIRED = ["plan", "monthly fee", "age"]
OPTIONAL = sorted(set(ROWS) - {*REQUIRED, "left", "subscriber id"})


def test_optional_columns_are_listed_used_and_reported_when_absent(embedded_server):
    user = embedded_server.new_user()
    dataset = user.upload(ROWS.to_csv(index=False).encode())
    request = {"dataset_id": dataset, "target": "left", "columns": REQUIRED}
    path = f"/analyses/{user.finish('/analyses', json=request)}"
    columns = user.ok("GET", f"{path}/score/columns")["items"]
    assert [each["column"] for each in columns if each["required"]] == REQUIRED
    assert sorted(each["column"] for each in columns if not each["required"]) == OPTIONAL

    whole = {each["column"]: each["example"] for each in columns}
    rows = [whole, whole | {"hours a week": 900}, {name: whole[name] for name in REQUIRED}]
    first, wild, bare = user.ok("POST", f"{path}/score", json={"rows": rows})["rows"]
    assert first["anomaly"] == user.ok("GET", f"{path}/rows")["items"][0]["anomaly"]
    assert (wild["unit"], wild["anomaly"], wild["absent"]) == (first["unit"], 1, [])
    assert (bare["unit"], bare["absent"]) == (first["unit"], OPTIONAL)

    file = {"content": ROWS[REQUIRED].to_csv(index=False), "params": {"filename": "new.csv"}}
    scoring = user.finish(f"{path}/scorings", **file)
    assert user.ok("GET", f"/scorings/{scoring}")["summary"]["absent"] == OPTIONAL
