import runpy


def worker() -> None:
    """Run a worker. Start as many as you like, on any host."""
    from mixatlas_server.database.migrate import ensure_schema

    ensure_schema()
    runpy.run_module("mixatlas_worker", run_name="__main__")
