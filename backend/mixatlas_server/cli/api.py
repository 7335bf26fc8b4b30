from typing import Annotated

from typer import Option

from mixatlas.errors import MixatlasError

DEFAULT_PORT = 8000
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]
Processes = Annotated[
    int, Option(min=1, envvar="MIXATLAS_API_PROCESSES", help="How many processes share the port.")
]


def api(host: Host = "127.0.0.1", port: Port = DEFAULT_PORT, processes: Processes = 1) -> None:
    """Run the API and the web app, without a worker."""
    from mixatlas_server.database.migrate import ensure_schema
    from mixatlas_server.settings import settings
    from mixatlas_server.web.server import listen, note_origin, run_api

    if processes > 1 and not settings().uses_redis:
        raise MixatlasError(
            "Several processes need Redis (MIXATLAS_BROKER_URL), where they count wrong passwords "
            "together."
        )
    listener = listen(host, port)
    ensure_schema()
    note_origin(listener)
    run_api(listener, processes)
