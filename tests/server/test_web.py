import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.live import wait_until
from tests.server.furnish import TABLE

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def get(embedded_server):
    stranger = embedded_server.new_client()
    return lambda path, **options: stranger.get(embedded_server.url + path, **options)


def test_any_path_outside_the_api_gives_the_app(get):
    index = get("/")
    assert index.headers["content-type"].startswith("text/html")
    assert "default-src 'self'" in index.headers["content-security-policy"]
    for path in ("/datasets/1/columns", "/sign-in", "/%2e%2e/%2e%2e/pyproject.toml"):
        assert get(path).text == index.text
    assert get("/assets/gone.js").status_code == 404
    assert get("/api/v1/gone").json()["status"] == 404


def test_plotly_is_cached_and_compressed_for_other_machines(get):
    assert "content-encoding" not in get("/assets/plotly-cartesian.min.js").headers
    plotly = get("/assets/plotly-cartesian.min.js", headers={"X-Forwarded-For": "192.0.2.1"})
    assert "plotly_afterplot" in plotly.text
    assert plotly.headers["content-encoding"] == "gzip"
    again = get(
        "/assets/plotly-cartesian.min.js", headers={"If-None-Match": plotly.headers["etag"]}
    )
    assert again.status_code == 304


def test_the_docs_load_nothing_from_elsewhere(get):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', get("/docs").text)
    assert len(addresses) == 3
    for address in addresses:
        assert address.startswith("/docs/")
        assert get(address).status_code == 200


@pytest.mark.parametrize("body", [b'{"name": NaN}', b"{", b"\xff", b'{"name": "\\ud800"}', b"[]"])
def test_a_bad_body_gets_a_problem_document(server, body):
    answer = server.client.post("/projects", content=body, headers=JSON)
    assert answer.status_code in (400, 422)
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json().keys() - {"errors"} == {"type", "title", "status", "detail"}


def test_refused_fields_are_listed_in_plain_words(embedded_server):
    client = embedded_server.client
    refusal = client.post("/users", json={"email": "ann", "name": " "}).json()
    assert refusal["detail"] == (
        "email must be an address, such as ann@example.org; name must not be empty."
    )
    refusal = client.post("/analyses", json={"shape": [4, 0], "holdout": "a third"}).json()
    assert refusal["errors"] == [
        {"path": ["shape", 1], "message": "must be at least 1"},
        {"path": ["holdout"], "message": "must be a number"},
        {"path": ["dataset_id"], "message": "is needed"},
    ]


def test_both_databases_store_the_same_odd_text_and_times(colleague):
    made = colleague.ok("POST", "/projects", json={"name": "a\0'; -- <b>\N{SNOWMAN}"})
    read = colleague.ok("GET", f"/projects/{made['id']}")
    assert read["name"] == "a\ufffd'; -- <b>\N{SNOWMAN}"
    assert read["created_at"] == made["created_at"]
    assert read["created_at"].endswith("Z")


def status_of_headers_alone(server, path, length):
    """Announce a body and send none of it: a server that waits for it does not answer."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=20)) as connection:
        connection.request("POST", f"/api/v1{path}", headers={**JSON, "Content-Length": length})
        return connection.getresponse().status


def test_a_stranger_is_refused_before_their_body_is_read(embedded_server):
    assert status_of_headers_alone(embedded_server, "/analyses", 100) == 401
    assert status_of_headers_alone(embedded_server, "/datasets?filename=t.csv", 100) == 401
    assert status_of_headers_alone(embedded_server, "/auth/sign-in", 2**20) == 413
    unannounced = iter([b" " * 2**15] * 4)
    answer = embedded_server.new_client().post("/auth/link", content=unannounced, headers=JSON)
    assert answer.status_code == 413


def test_clients_that_stall_in_their_bodies_hold_nobody_up(embedded_server):
    headers = {**JSON, "Content-Length": 100, "Authorization": f"Bearer {embedded_server.token}"}
    with ExitStack() as stack:
        for _ in range(50):
            stalled = stack.enter_context(
                closing(HTTPConnection("127.0.0.1", embedded_server.port))
            )
            stalled.request("POST", "/api/v1/projects", b"{", headers)
        assert embedded_server.client.get("/projects").status_code == 200


def test_curls_other_ways_to_send_a_body_are_told_the_right_one(embedded_server):
    client = embedded_server.new_user()
    form = client.post("/datasets?filename=t.csv", files={"file": b"a,b\n1,2\n"})
    assert (form.status_code, client.ok("GET", "/datasets")["total"]) == (415, 0)
    assert "--data-binary" in form.json()["detail"]
    unmarked = client.post("/projects", content=b'{"name": "Churn"}')
    assert "Content-Type: application/json" in unmarked.json()["detail"]


def test_a_misspelt_parameter_of_a_write_is_refused(embedded_server):
    client = embedded_server.new_user()
    dataset = f"/datasets/{client.upload(TABLE)}"
    answer = client.post(f"{dataset}/versions?filename=t.csv&mod=append", content=TABLE)
    assert answer.status_code == 422
    assert re.search("no query parameter 'mod'.* mode,", answer.json()["detail"])
    assert client.ok("GET", dataset)["latest"]["number"] == 1


def test_an_empty_upload_is_refused(colleague):
    answer = colleague.post("/datasets?filename=none.csv", content=b"")
    assert (answer.status_code, answer.json()["detail"]) == (422, "“none.csv” is empty.")
    assert colleague.ok("GET", "/datasets")["total"] == 0


def test_a_crowd_larger_than_every_pool_is_served(server):
    with ThreadPoolExecutor(80) as pool:
        answers = pool.map(lambda _: server.client.get("/projects").status_code, range(160))
    assert set(answers) == {200}


def test_health_and_metrics(server, furnished):
    assert server.new_client().ok("GET", "/health") == {"status": "ok", "workers": 1}
    metrics = server.client.get("/metrics").text
    assert "\nmixatlas_workers 1.0" in metrics
    assert 'mixatlas_jobs{kind="read",state="succeeded"}' in metrics
    assert 'mixatlas_request_seconds_count{route="upload_dataset",status="202"}' in metrics


def test_logs_are_json_and_hold_no_secret_or_query(team_server):
    answer = team_server.client.get("/me?private=words")
    request_id = answer.headers["x-request-id"]
    wait_until(lambda: request_id in team_server.log.read_text())
    log = team_server.log.read_text()
    line = json.loads(next(line for line in log.splitlines() if request_id in line))
    assert (line["path"], line["status"], line["user_id"]) == (
        "/api/v1/me",
        200,
        answer.json()["id"],
    )
    assert "words" not in log
    assert team_server.token not in log
