"""Two users do anything in any order, and a plain list of rows says what the table must hold."""

from dataclasses import dataclass
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from mixatlas_worker import leases
from tests.server.versions.desk import Dataset, User, ids, run

who = st.integers(0, 1)
pick = st.integers(0, 50)
sorts = st.sampled_from(["plain", "plain", "asks", "fails"])
# Mostly the worker keeps up. Otherwise requests pile up behind one another.
at_once = st.sampled_from([True, True, False])


@dataclass(frozen=True)
class File:
    serial: int
    sort: str

    @property
    def rows(self):
        """Each row's name and amount. A line that is too short makes the reader ask."""
        amounts = {"plain": ["0.5", "1.5", "2.5"], "asks": ["0.5", None, "2.5"], "fails": "xyz"}
        return list(zip(ids(f"f{self.serial}r", 3), amounts[self.sort], strict=True))

    @property
    def text(self):
        lines = [("id", "day", "amount"), *((name, "2024-01-15", n) for name, n in self.rows)]
        return "".join(f"{','.join(filter(None, line))}\n" for line in lines)


@dataclass
class Request:
    """What a job was asked to do, and how it ended."""

    action: str
    subject: object
    state: str = "queued"


class History(RuleBasedStateMachine):
    def __init__(self, users, project):
        super().__init__()
        self.users, self.project, self.serials = users, project, count()
        self.files = []  # The oracle: the table is their rows, one after another.
        self.missing = set()  # The amounts that were marked as missing.
        self.requests, self.snapshots = {}, {}
        self.owed = []  # Appended files that have neither arrived nor been discarded.

    @initialize()
    def upload(self):
        file = File(next(self.serials), "plain")
        self.dataset = Dataset.upload(self.users[0], file.text, wait=False, project_id=self.project)
        self.requests[self.dataset.job["id"]] = Request("replace", file)
        self.work()

    def ask(self, user, method, path, action, subject, at_once, **request):
        """Send a request, which may be refused only as a conflict."""
        response = self.users[user].request(method, self.dataset.path + path, **request)
        assert response.status_code in (202, 409), response.text
        # The same answer again gives the earlier job.
        if response.is_success and (job := response.json()["job_id"]) not in self.requests:
            self.requests[job] = Request(action, subject)
            if action == "append" and subject not in self.owed:
                self.owed.append(subject)
        while at_once and self.work():
            pass

    def send(self, user, file, mode, at_once):
        params = {"filename": f"{file.serial}.csv", "mode": mode}
        self.ask(user, "POST", "/versions", mode, file, at_once, content=file.text, params=params)

    def job_ids(self, *states):
        return [job for job, request in self.requests.items() if request.state in states]

    def versions(self, **wanted):
        items = self.dataset.get("/versions", limit=100)["items"]
        return [each for each in items if wanted.items() <= (each | each["job"]).items()]

    @rule(user=who, sort=sorts, at_once=at_once)
    def append(self, user, sort, at_once):
        self.send(user, File(next(self.serials), sort), "append", at_once)

    @rule(user=who, sort=sorts, at_once=at_once)
    def replace(self, user, sort, at_once):
        self.send(user, File(next(self.serials), sort), "replace", at_once)

    @rule(user=who, at=pick, at_once=at_once)
    def resend(self, user, at, at_once):
        files = [each.subject for each in self.requests.values() if each.action == "append"]
        self.send(user, (files or self.files)[at % len(files or self.files)], "append", at_once)

    @rule(user=who, at=pick, at_once=at_once)
    def append_around_a_question(self, user, at, at_once):
        """These steps are rules of their own too, but seldom come together by chance."""
        self.append(user, "asks", True)
        self.append(1 - user, "plain", at_once)
        self.answer(user, at, at_once)

    @precondition(lambda self: self.job_ids("failed"))
    @rule(user=who, at=pick, at_once=at_once)
    def answer(self, user, at, at_once):
        """The question may be on a page that is out of date."""
        if asked := [version for version in self.versions() if version["choices"]]:
            version = asked[at % len(asked)]
            request = self.requests[version["job"]["id"]]
            body = {"version": version["number"], "options": {"ragged": "pad"}}
            self.ask(user, "POST", "/readings", request.action, request.subject, at_once, json=body)

    @rule(user=who, at=pick, amount=st.sampled_from(["0.5", "2.5"]), at_once=at_once)
    def correct(self, user, at, amount, at_once):
        page = list(self.snapshots)[at % len(self.snapshots)]
        body = {"version": page, "options": {"markers": {"amount": [amount]}}}
        self.ask(user, "POST", "/readings", "correct", {amount}, at_once, json=body)

    @rule(user=who, at=pick, at_once=at_once)
    def restore(self, user, at, at_once):
        number = list(self.snapshots)[at % len(self.snapshots)]
        self.ask(user, "POST", "/readings", "restore", number, at_once, json={"version": number})

    @precondition(lambda self: len(self.files) > 1)
    @rule(user=who, at=pick, at_once=at_once)
    def remove(self, user, at, at_once):
        part = self.dataset.get("/parts")["items"][at % len(self.files)]["id"]
        self.ask(
            user, "DELETE", f"/parts/{part}", "remove", self.files[at % len(self.files)], at_once
        )

    @precondition(lambda self: self.job_ids("queued"))
    @rule(user=who, at=pick, is_running=st.booleans())
    def cancel(self, user, at, is_running):
        queued = self.job_ids("queued")
        lease = leases.claim("quick") if is_running else None
        job = str(lease.job_id) if lease else queued[at % len(queued)]
        self.requests[job].state = self.users[user].ok("POST", f"/jobs/{job}/cancel")["state"]
        if lease:
            run(lease)  # It must publish nothing.

    @precondition(lambda self: self.job_ids("failed", "cancelled"))
    @rule(user=who, at=pick, at_once=at_once)
    def retry(self, user, at, at_once):
        stopped = self.job_ids("failed", "cancelled")
        job = stopped[at % len(stopped)]
        response = self.users[user].post(f"/jobs/{job}/retry")
        assert response.status_code in (202, 404, 409), response.text
        if response.is_success:
            self.requests[job].state = "queued"
        while at_once and self.work():
            pass

    @precondition(lambda self: self.job_ids("failed", "cancelled"))
    @rule(user=who, at=pick)
    def discard(self, user, at):
        waiting = self.dataset.get()["waiting"]
        if stopped := [each for each in waiting if each["job"]["state"] != "queued"]:
            version = stopped[at % len(stopped)]
            self.users[user].ok("DELETE", f"{self.dataset.path}/versions/{version['number']}")
            file = self.requests[version["job"]["id"]].subject
            self.owed = [other for other in self.owed if other != file]

    @precondition(lambda self: self.job_ids("queued"))
    @rule()
    def run_one_job(self):
        assert self.work()

    def work(self):
        if not (lease := leases.claim("quick")):
            return False
        run(lease)
        job = self.users[0].ok("GET", f"/jobs/{lease.job_id}")
        request = self.requests[job["id"]]
        request.state = job["state"]
        if job["state"] == "succeeded":
            self.apply(request.action, request.subject)
            self.snapshots[self.dataset.get()["current"]["number"]] = (self.files, self.missing)
        else:
            excuses = ["was sent to replace", "no longer", "is the only file"]
            sort = getattr(request.subject, "sort", "plain")
            assert sort != "plain" or any(each in job["error"] for each in excuses), job["error"]
        return True

    def apply(self, action, subject):
        if action == "replace":
            assert subject.sort != "fails"
            assert all(file.serial < subject.serial for file in self.files)
            self.files = [subject]
        elif action == "append":
            assert subject.sort != "fails"
            self.files = self.files + [subject] * (subject not in self.files)
            self.owed = [file for file in self.owed if file != subject]
        elif action == "remove":
            self.files = [file for file in self.files if file != subject]
        elif action == "correct":
            self.missing = subject
        else:
            self.files, self.missing = self.snapshots[subject]

    def assert_holds(self, files, missing, **version):
        expected = [[name, None if n in missing else n] for file in files for name, n in file.rows]
        rows = self.dataset.get("/preview", limit=1000, **version)["rows"]
        assert [[row[0], row[2]] for row in rows] == expected

    @invariant()
    def no_row_is_lost_or_doubled(self):
        self.assert_holds(self.files, self.missing)
        in_view = {*self.dataset.waiting(), *(f"{file.serial}.csv" for file in self.files)}
        assert {f"{file.serial}.csv" for file in self.owed} <= in_view

    def teardown(self):
        for job in self.job_ids("queued"):
            self.users[0].post(f"/jobs/{job}/cancel")
        for number, snapshot in self.snapshots.items():
            self.assert_holds(*snapshot, version=number)


def test_no_history_loses_or_doubles_a_row(app, db, user):
    project = user.ok("POST", "/projects", json={"name": "Sales"})["id"]
    with User(app, db, "bo") as colleague:
        member = {"email": colleague.account.email, "role": "editor"}
        user.ok("POST", f"/projects/{project}/members", json=member)
        run_state_machine_as_test(
            lambda: History([user, colleague], project),
            settings=settings(
                max_examples=8,
                stateful_step_count=25,
                phases=[Phase.generate],  # Shrinking a failure takes minutes.
                suppress_health_check=list(HealthCheck),
            ),
        )
