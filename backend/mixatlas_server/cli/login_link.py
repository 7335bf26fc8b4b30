from typing import Annotated

from typer import Option

from mixatlas_server.cli.api import DEFAULT_PORT


def login_link(
    email: Annotated[str | None, Option(help="Whose link; the first owner's if left out.")] = None,
    reset: Annotated[
        bool, Option("--reset", help="Also revoke their password, sessions and API tokens.")
    ] = False,
) -> None:
    """Print a link that signs someone in once."""
    from mixatlas_server.database.migrate import ensure_schema

    ensure_schema()
    print(make_link(_local_origin(), email, reset))


def make_link(origin: str, email: str | None = None, reset: bool = False) -> str:
    from mixatlas_server.accounts import credentials, service
    from mixatlas_server.activity.service import record
    from mixatlas_server.database.engine import new_session

    with new_session() as db:
        user = service.active_user(db, email) if email else service.first_owner(db)
        if reset:
            service.reset_password(db, user)
            record(db, None, f"reset the password of {user.email} on the command line", user)
        link = credentials.issue_link(db, user, origin)
        db.commit()
    return link


def _local_origin() -> str:
    """Return where the API last listened, if it has."""
    from mixatlas_server.settings import settings

    noted = settings().origin_file
    return noted.read_text() if noted.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"
