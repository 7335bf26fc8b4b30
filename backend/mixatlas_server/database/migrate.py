"""Check at the start that the database is fit for use, and bring its schema up to date."""

import sqlite3

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from mixatlas.errors import MixatlasError
from mixatlas_server import bundled
from mixatlas_server.database.engine import engine
from mixatlas_server.database.room import free_reserve_if_short

_OLDEST_SQLITE = (3, 35)  # The first SQLite version with RETURNING.


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def upgrade_schema() -> None:
    free_reserve_if_short()  # On a full disk, SQLite needs its reserve even to open.
    if not _is_current():
        command.upgrade(alembic_config(), "head")
    if engine().dialect.name == "sqlite":
        # A restored backup needs no migration, but has lost WAL mode.
        with _connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def ensure_schema() -> None:
    """Migrate an embedded database. A shared one is migrated only when its operator says so."""
    if engine().dialect.name == "sqlite":
        upgrade_schema()
    elif not _is_current():
        raise MixatlasError("The database is not ready for this release. Run `mixatlas migrate`.")


def _is_current() -> bool:
    scripts = ScriptDirectory.from_config(alembic_config())
    with _connect() as connection:
        _check_is_supported(connection)
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise MixatlasError("A later release of Mixatlas wrote this database. Upgrade to open it.")
    return revision == scripts.get_current_head()


def _check_is_supported(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            needed, found = (
                ".".join(map(str, each)) for each in (_OLDEST_SQLITE, sqlite3.sqlite_version_info)
            )
            raise MixatlasError(
                f"Mixatlas needs SQLite {needed} or later, and this Python has {found}. "
                "Install it with a newer Python, or use Postgres."
            )
    elif (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
        raise MixatlasError(
            f"The database's encoding is {encoding}, and Mixatlas needs UTF8. Make one with "
            "`createdb --encoding=UTF8 --locale=C --template=template0 NAME`, and restore a dump "
            "into it if this one holds data."
        )


def _connect() -> Connection:
    try:
        return engine().connect()
    except OperationalError as error:
        raise MixatlasError(f"Cannot reach the database: {error.orig}") from None
