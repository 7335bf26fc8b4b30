"""Mixatlas, run through its own commands."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx

from tests.live.processes import free_port, kill_tree, spawn, wait_until

MIXATLAS = (sys.executable, "-m", "mixatlas_server.cli")


class Client(httpx.Client):
    """A client whose paths lie under /api/v1."""

    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {"X-Requested-With": "test"}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False)

    def ok(self, method, path, **options):
        """Send a request that must succeed, and return its JSON."""
        response = self.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def wait(self, job_id, seconds=300):
        """Return the job once it has ended, however it ended."""

        def ended():
            job = self.ok("GET", f"/jobs/{job_id}")
            return job["state"] not in ("queued", "running") and job

        return wait_until(ended, seconds)

    def finish(self, path, **options):
        """POST work, wait until its job has succeeded, and return the id of what it made."""
        accepted = self.ok("POST", path, **options)
        job = self.wait(accepted["job_id"])
        assert job["state"] == "succeeded", job
        return accepted["id"]

    def cancel_evaluations(self):
        """End the tests on unseen rows that follow each map, and would take the cores."""
        unfinished = self.get("/jobs", params={"state": ["queued", "running"]})
        for job in unfinished.json().get("items", []):  # A test may have signed the user out.
            if job["kind"] == "evaluate":
                self.post(f"/jobs/{job['id']}/cancel")
                self.wait(job["id"])

    def upload(self, file, filename="table.csv", **params):
        """Upload a Path or bytes, wait until it is read, and return the dataset's id."""
        if isinstance(file, Path):
            file, filename = file.read_bytes(), file.name
        return self.finish("/datasets", content=file, params={"filename": filename, **params})


class Server:
    """A running installation, as a context manager. ``client`` acts as its first owner.

    With no ``database_url`` it is `mixatlas serve`. With that and a ``broker_url`` it is `migrate`,
    `api` and ``workers`` times `worker`. Other keywords are settings, such as ``lease_seconds=2``.
    """

    def __init__(self, folder, *, workers=1, command=MIXATLAS, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.command = command
        self.embedded = "database_url" not in settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        key = {} if self.embedded else {"secret_key": "a key for tests alone"}
        settings = {"data_dir": self.folder / "data", **key, **settings}
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("MIXATLAS_") or name == "MIXATLAS_THREADS"
        }
        self.env = inherited | {f"MIXATLAS_{k.upper()}": str(v) for k, v in settings.items()}
        self.workers = []
        self._n_workers = workers
        self._processes = []
        self._clients = []

    def __enter__(self):
        try:
            if not self.embedded:
                self.run("migrate")
                for _ in range(self._n_workers):
                    self.start_worker()
            self.start_api()
            self.token = self.run("token")
            self.client = self.new_client(self.token)
            self.wait_for("/health" if self._n_workers else "/health/api")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        for client in self._clients:
            client.close()
        for process in self._processes:
            kill_tree(process)

    def run(self, *arguments):
        """Run a `mixatlas` command to its end, and return what it printed."""
        command = [*self.command, *arguments]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def spawn(self, *command):
        """Start a process with this server's settings and log. It ends with the server."""
        self._processes.append(spawn(command, self.log, env=self.env))
        return self._processes[-1]

    def start_api(self):
        words = ["serve", "--no-browser"] if self.embedded else ["api"]
        self.api = self.spawn(*self.command, *words, "--port", self.port)

    def start_worker(self):
        self.workers.append(self.spawn(*self.command, "worker"))
        return self.workers[-1]

    def wait_for(self, path="/health"):
        def answers():
            assert self.api.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return self.client.get(path).is_success

        wait_until(answers, 120)

    def new_client(self, token=None):
        """Without a token it acts as a browser, and keeps cookies."""
        self._clients.append(Client(self.url, token))
        return self._clients[-1]

    def login_link(self):
        return self.run("login-link")

    def new_user(self, **invitation):
        """Invite someone, and return their signed-in browser, with the account as ``user``."""
        invitation = {"email": f"{uuid4().hex[:8]}@example.org", "name": "Colleague", **invitation}
        link = self.client.ok("POST", "/users", json=invitation)["link"]
        browser = self.new_client()
        browser.user = browser.ok("POST", "/auth/link", json={"token": link.partition("#")[2]})
        return browser

    @contextmanager
    def passing_user(self):
        """A new user, whose maps' tests on unseen rows do not go on to slow later tests."""
        user = self.new_user()
        yield user
        user.cancel_evaluations()
