"""One of everything that a route can name. A new kind of resource adds its id here."""

from tests.live import closed_port

SECRET = "Quetzal"
"""Part of every name and column, so that a leak can be recognised."""

TABLE = f"{SECRET},size,colour,class\n".encode() + b"".join(
    f"{row % 7 + row % 2 * 9},{row * 37 % 101 / 4},{'rgb'[row % 3]},{'ab'[row % 2]}\n".encode()
    for row in range(120)
)


def furnish(server, owner=None):
    owner = owner or server.client
    project = owner.ok("POST", "/projects", json={"name": SECRET})["id"]
    member = server.new_user()
    joining = {"email": member.user["email"], "role": "viewer"}
    owner.ok("POST", f"/projects/{project}/members", json=joining)
    dataset = owner.upload(TABLE, f"{SECRET}.csv", project_id=project)
    version = owner.ok("GET", f"/datasets/{dataset}")["latest"]
    analysis = owner.finish("/analyses", json={"dataset_id": dataset, "target": "class"})
    owner.wait(owner.ok("GET", f"/analyses/{analysis}")["evaluation_job"]["id"])
    schedule = owner.ok("POST", "/schedules", json={"analysis_id": analysis})["id"]
    file = {"content": TABLE, "params": {"filename": f"{SECRET}.csv"}}
    nowhere = {"name": SECRET, "url": f"postgresql://{SECRET}@127.0.0.1:{closed_port()}/{SECRET}"}
    connection = server.client.ok("POST", "/connections", json=nowhere)  # Only an admin may.
    server.client.ok("PUT", f"/connections/{connection['id']}/grants/{project}")
    preparation = {"inputs": {"t": dataset}, "sql": "FROM t"}
    return {
        "preview_id": owner.finish("/previews", json=preparation),
        "connection_id": connection["id"],
        "project_id": project,
        "user_id": member.user["id"],
        "token_id": owner.ok("POST", "/tokens", json={"name": SECRET})["id"],
        "dataset_id": dataset,
        "version_id": version["id"],
        "part_id": owner.ok("GET", f"/datasets/{dataset}/parts")["items"][0]["id"],
        "job_id": version["job"]["id"],
        "analysis_id": analysis,
        "schedule_id": schedule,
        "run_id": owner.finish(f"/schedules/{schedule}/run"),
        "scoring_id": owner.finish(f"/analyses/{analysis}/scorings", **file),
    }
