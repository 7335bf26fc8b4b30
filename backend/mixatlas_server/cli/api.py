from typing import Annotated

from typer import Option

DEFAULT_PORT = 8000
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]


def api(host: Host = "127.0.0.1", port: Port = DEFAULT_PORT) -> None:
    """Run the API and the web app, without a worker."""
    from mixatlas_server.database.migrate import ensure_schema
    from mixatlas_server.web.server import listen, note_origin, run_api

    listener = listen(host, port)
    ensure_schema()
    note_origin(listener)
    run_api(listener)
