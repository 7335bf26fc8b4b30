import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live import wait_until
from tests.server.furnish import TABLE, furnish


@pytest.fixture
def project(colleague):
    return f"/projects/{colleague.ok('POST', '/projects', json={'name': 'Churn'})['id']}"


def join(owner, project, user, role):
    owner.ok("POST", f"{project}/members", json={"email": user.user["email"], "role": role})
    return f"{project}/members/{user.user['id']}"


def test_an_upload_that_names_no_project_goes_to_ones_own(colleague, project):
    dataset = colleague.ok("GET", f"/datasets/{colleague.upload(TABLE)}")
    own, _ = colleague.ok("GET", "/projects")["items"]
    assert (own["home_of"], own["id"]) == (colleague.user["id"], dataset["project_id"])
    assert colleague.delete(f"/projects/{own['id']}").status_code == 409


def test_access_follows_the_role_at_once(server, colleague, project):
    other = server.new_user()
    upload = {"content": TABLE, "params": {"filename": "t.csv", "project_id": project[-36:]}}
    member = join(colleague, project, other, "viewer")
    assert other.post("/datasets", **upload).status_code == 403
    colleague.ok("PATCH", member, json={"role": "editor"})
    dataset = other.finish("/datasets", **upload)
    other.ok("DELETE", member)
    assert other.get(f"/datasets/{dataset}").status_code == 404
    assert colleague.get(f"/datasets/{dataset}").status_code == 200


def test_of_two_owners_leaving_at_once_one_stays(server, colleague, project):
    other = server.new_user()
    join(colleague, project, other, "owner")
    with ThreadPoolExecutor() as pool:
        leave = pool.map(
            lambda c: c.delete(f"{project}/members/{c.user['id']}"), [colleague, other]
        )
    assert sorted(answer.status_code for answer in leave) == [204, 409]


def deactivate(server, user):
    server.client.ok("PATCH", f"/users/{user.user['id']}", json={"is_active": False})


def test_the_editors_inherit_from_a_deactivated_last_owner(server, colleague, project):
    editor, viewer = server.new_user(), server.new_user()
    home = f"/projects/{colleague.ok('GET', '/projects')['items'][0]['id']}"
    for each in (project, home):
        join(colleague, each, editor, "editor")
        join(colleague, each, viewer, "viewer")
    deactivate(server, colleague)
    for each in (project, home):
        assert [user.ok("GET", each)["role"] for user in (editor, viewer)] == ["owner", "viewer"]
        assert server.client.get(each).status_code == 404
    latest = viewer.ok("GET", "/activity", params={"project_id": project[-36:]})["items"][0]
    assert latest["action"].startswith(f"made {editor.user['email']} an owner")


def test_without_editors_the_admin_inherits_but_no_private_project(server, colleague, project):
    home = f"/projects/{colleague.ok('GET', '/projects')['items'][0]['id']}"
    deactivate(server, colleague)
    assert server.client.get(home).status_code == 404
    server.client.ok("DELETE", project)


def test_a_deactivated_owner_does_not_count_as_an_owner(server, colleague, project):
    other, editor = server.new_user(), server.new_user()
    member = join(colleague, project, other, "owner")
    join(colleague, project, editor, "editor")
    deactivate(server, colleague)
    assert editor.ok("GET", project)["role"] == "editor"
    assert other.delete(member).status_code == 409


def test_of_edits_at_once_one_wins_and_the_rest_are_told(colleague, project):
    def rename(name):
        return colleague.patch(project, json={"name": name, "revision": 1})

    with ThreadPoolExecutor() as pool:
        winner, *losers = sorted(pool.map(rename, "ABCD"), key=lambda answer: answer.status_code)
    assert [answer.status_code for answer in losers] == [409, 409, 409]
    assert colleague.ok("GET", project) == winner.json()
    assert winner.json()["revision"] == 2


def test_activity_says_who_did_what(server, colleague, project):
    other = server.new_user(name="Other")
    join(colleague, project, other, "owner")
    other.ok("PATCH", project, json={"name": "Retention", "revision": 1})
    page = colleague.ok("GET", "/activity", params={"project_id": project[-36:]})
    assert [(item["user"]["name"], item["action"]) for item in page["items"]] == [
        ("Other", "renamed the project “Churn” to “Retention”"),
        ("Colleague", f"added {other.user['email']} as owner"),
        ("Colleague", "created the project “Churn”"),
    ]


def stored_bytes(server):
    metrics = server.client.get("/metrics").text
    return float(metrics.partition("\nmixatlas_stored_bytes ")[2].split()[0])


def test_deleting_says_what_goes_and_frees_that_much(server, colleague):
    ids = furnish(server, colleague)
    wait_until(
        lambda: not re.search('state="(queued|running)"', server.client.get("/metrics").text)
    )
    sweep = "from mixatlas_server.blobs.sweep import sweep_blobs; sweep_blobs()"
    assert server.spawn(sys.executable, "-c", sweep).wait() == 0  # Jobs have just let go of files.
    project = f"/projects/{ids['project_id']}"
    preview, before = colleague.ok("GET", f"{project}/deletion"), stored_bytes(server)
    assert {"1 dataset", "1 analysis"} <= set(preview["also"])
    colleague.ok("DELETE", project)
    assert before - stored_bytes(server) == preview["bytes"] > len(TABLE)
    assert colleague.get(f"/analyses/{ids['analysis_id']}").status_code == 404
    assert colleague.ok("GET", "/activity")["items"][0]["action"] == "deleted the project “Quetzal”"


def test_a_job_stays_on_record_as_long_as_what_it_made(colleague):
    dataset = colleague.upload(TABLE)
    analysis = colleague.finish("/analyses", json={"dataset_id": dataset})
    assert [job["kind"] for job in colleague.ok("GET", "/jobs")["items"]] == ["analyze", "read"]
    colleague.ok("DELETE", f"/analyses/{analysis}")
    assert [job["kind"] for job in colleague.ok("GET", "/jobs")["items"]] == ["read"]


def test_lists_are_paged(colleague):
    for name in "CAB":
        colleague.ok("POST", "/projects", json={"name": name})
    page = colleague.ok("GET", "/projects", params={"limit": 2, "offset": 1})
    assert ([item["name"] for item in page["items"]], page["total"]) == (["A", "B"], 4)
    page = colleague.ok("GET", "/activity", params={"limit": 1, "offset": 1})
    assert [item["action"] for item in page["items"]] == ["created the project “A”"]
    for limit, offset in ((1, 0), (50, 0), (50, 2), (50, 99)):
        assert colleague.ok("GET", f"/activity?limit={limit}&offset={offset}")["total"] == 5
