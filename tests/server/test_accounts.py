import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live import wait_until

PASSWORD = "correct horse battery"


def secret_of(link):
    return link.partition("#")[2]


def sign_in(server, email, password=PASSWORD):
    browser = server.new_client()
    return browser, browser.post("/auth/sign-in", json={"email": email, "password": password})


@pytest.fixture
def email(colleague):
    """The colleague's address, once they have set their password."""
    colleague.ok("PUT", "/me/password", json={"password": PASSWORD})
    return colleague.user["email"]


def test_a_link_works_once_even_when_raced(server, colleague):
    link = server.client.ok("POST", f"/users/{colleague.user['id']}/reset")["link"]
    assert link.startswith(f"{server.url}/sign-in#")
    browsers = [server.new_client() for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        body = {"token": secret_of(link)}
        answers = list(pool.map(lambda browser: browser.post("/auth/link", json=body), browsers))
    assert sorted(answer.status_code for answer in answers) == [200, 401, 401, 401]
    cookie = next(answer for answer in answers if answer.is_success).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie


def test_each_kind_of_secret_works_only_as_that_kind(server, colleague):
    session = colleague.cookies["mixatlas_session"]
    assert server.new_client(session).get("/me").status_code == 401
    assert server.new_client().post("/auth/link", json={"token": server.token}).status_code == 401


def test_sign_in_and_out(server, email):
    assert sign_in(server, email, "not the password")[1].status_code == 401
    browser, answer = sign_in(server, f" {email.upper()}")
    assert answer.json()["email"] == email
    stolen = dict(browser.cookies)
    browser.ok("POST", "/auth/sign-out")
    browser.cookies.update(stolen)
    assert browser.get("/me").status_code == 401


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(server, colleague, email):
    other, _ = sign_in(server, email)
    change = {"password": "another long one"}
    assert colleague.put("/me/password", json=change).status_code == 403
    colleague.ok("PUT", "/me/password", json=change | {"current_password": PASSWORD})
    assert (colleague.get("/me").status_code, other.get("/me").status_code) == (200, 401)


def test_a_short_password_is_refused_without_being_echoed(colleague):
    answer = colleague.put("/me/password", json={"password": "hunter2"})
    assert answer.status_code == 422
    assert "at least 10" in answer.text
    assert "hunter2" not in answer.text


def test_guessing_is_limited(server, email):
    assert {sign_in(server, email, f"guess {n}")[1].status_code for n in range(10)} == {401}
    _, answer = sign_in(server, email)
    assert answer.status_code == 429
    assert "15 min" in answer.json()["detail"]


@pytest.mark.parametrize("by", ["admin", "command line"])
def test_a_reset_ends_every_way_in(server, colleague, email, by):
    script = server.new_client(colleague.ok("POST", "/tokens", json={"name": "Nightly"})["token"])
    if by == "admin":
        link = server.client.ok("POST", f"/users/{colleague.user['id']}/reset")["link"]
    else:
        link = server.run("login-link", "--email", email, "--reset")
    assert colleague.get("/me").status_code == 401
    assert script.put("/me/password", json={"password": PASSWORD}).status_code == 401
    assert sign_in(server, email)[1].status_code == 401
    assert not colleague.ok("POST", "/auth/link", json={"token": secret_of(link)})["has_password"]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/tokens", {"name": "Late"}),
        ("PUT", "/me/password", {"current_password": PASSWORD, "password": "another long one"}),
    ],
)
def test_a_slow_request_makes_no_secret_after_a_reset(server, colleague, email, method, path, body):
    script = server.new_client(colleague.ok("POST", "/tokens", json={"name": "Nightly"})["token"])

    def slow_body():
        yield b" "
        wait_until(lambda: colleague.ok("GET", "/tokens")["items"][0]["last_used_at"])
        server.client.ok("POST", f"/users/{colleague.user['id']}/reset")
        yield json.dumps(body).encode()

    headers = {"Content-Type": "application/json"}
    assert script.request(method, path, content=slow_body(), headers=headers).status_code == 401


def test_a_token_is_shown_once_and_can_be_revoked(server, colleague):
    made = colleague.ok("POST", "/tokens", json={"name": "Nightly", "days": 7})
    script = server.new_client(made["token"])
    assert script.ok("GET", "/me")["id"] == colleague.user["id"]
    (listed,) = colleague.ok("GET", "/tokens")["items"]
    assert listed["last_used_at"] < listed["expires_at"]
    assert made["token"] not in str(listed)
    colleague.ok("DELETE", f"/tokens/{made['id']}")
    assert script.get("/me").status_code == 401


def test_deactivating_ends_every_way_in(server, colleague, email):
    script = server.new_client(colleague.ok("POST", "/tokens", json={"name": "Nightly"})["token"])
    path = f"/users/{colleague.user['id']}"
    server.client.ok("PATCH", path, json={"is_active": False})
    refused = [colleague.get("/me"), script.get("/me"), sign_in(server, email)[1]]
    assert [answer.status_code for answer in refused] == [401, 401, 401]
    server.client.ok("PATCH", path, json={"is_active": True})
    assert (sign_in(server, email)[1].status_code, script.get("/me").status_code) == (200, 401)


def test_an_admin_cannot_lock_themselves_out(server):
    me = server.client.ok("GET", "/me")
    assert server.client.patch(f"/users/{me['id']}", json={"is_admin": False}).status_code == 409


def test_an_address_has_one_account(server, colleague):
    taken = {"email": "Owner@localhost", "name": "Twin"}
    assert server.client.post("/users", json=taken).status_code == 409
    assert colleague.patch("/me", json=taken).status_code == 409
