"""Run the app under uvicorn."""

import gc
import os
import socket
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from mixatlas.errors import MixatlasError
from mixatlas_server.logs import configure_logs
from mixatlas_server.settings import settings
from mixatlas_server.startup import exit_with_parent, loading_libraries


def listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a second copy stops before it has disturbed anything."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise MixatlasError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
        ) from None
    # Accepted connections inherit this option.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def note_origin(listener: socket.socket) -> str:
    """Return the server's address on this machine, and leave it where `login-link` looks."""
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with suppress(OSError):  # A team's API needs no folder that it can write to.
        settings().data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings().origin_file.write_text(origin)
    return origin


def run_api(listener: socket.socket, processes: int = 1) -> None:
    """Serve until a signal comes. Processes share the port, and one that dies is replaced."""
    configure_logs()
    config = uvicorn.Config(
        f"{__name__}:{load_app.__name__}",
        factory=True,
        workers=processes,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=65,
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,  # On a busy machine, loading the libraries takes long.
    )
    if processes == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="mixatlas-metrics-") as folder:
        # Each process keeps its metrics in a file in this folder.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        Multiprocess(config, [listener]).run()


def load_app() -> ASGIApp:
    """Prepare this process for serving."""
    configure_logs()
    exit_with_parent()
    with loading_libraries():  # Slow; `serve` starts its worker meanwhile.
        from mixatlas.figures.theme import make_figure
        from mixatlas_server.caching import keep_within_budget
        from mixatlas_server.web.app import create_app

        app = create_app()

    keep_within_budget()
    # At Python's default, a full collection stops every request for 35 ms about once a second.
    gc.set_threshold(20_000)
    # Plotly loads most of itself on first use, which should not be a user's first map.
    threading.Timer(1, lambda: make_figure([]).to_json()).start()
    return app
