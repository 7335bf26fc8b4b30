import os
import subprocess
import sys
import threading
import time
from typing import Annotated

from typer import Option

from mixatlas_server.cli.api import DEFAULT_PORT, Port
from mixatlas_server.cli.login_link import make_link


def serve(
    port: Port = DEFAULT_PORT,
    browser: Annotated[bool, Option(help="Open the app, signed in.")] = True,
) -> None:
    """Run everything on this machine, and open it in the browser."""
    os.environ.setdefault("MIXATLAS_LOG_LEVEL", "WARNING")  # Keep the link in sight.
    import webbrowser

    from mixatlas_server.database.migrate import upgrade_schema
    from mixatlas_server.jobs.broker import reset_embedded_broker
    from mixatlas_server.secret_key import keep_a_key
    from mixatlas_server.web.server import listen, note_origin, run_api

    listener = listen("127.0.0.1", port)
    origin = note_origin(listener)
    upgrade_schema()
    keep_a_key()
    reset_embedded_broker()
    threading.Thread(target=_keep_a_worker, daemon=True).start()

    link = make_link(origin)
    print(f"Mixatlas is at {origin}. Press Ctrl+C to stop. This link signs you in, once:")
    print(link, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    run_api(listener)


def _keep_a_worker() -> None:
    """Restart the worker whenever it dies. It stops when its input closes: when we are gone."""
    command = [sys.executable, "-P", "-m", "mixatlas_worker", "--attached"]
    while True:
        with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
            worker.wait()
        time.sleep(1)
