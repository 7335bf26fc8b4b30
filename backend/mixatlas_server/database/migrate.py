"""Bring the database's schema up to date, or check that it is."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from mixatlas.errors import MixatlasError
from mixatlas_server import bundled
from mixatlas_server.database.engine import engine


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def upgrade_schema() -> None:
    if not _is_current():
        command.upgrade(alembic_config(), "head")


def ensure_schema() -> None:
    """Migrate an embedded database. A shared one is migrated only when its operator says so."""
    if engine().dialect.name == "sqlite":
        upgrade_schema()
    elif not _is_current():
        raise MixatlasError("The database is not ready for this release. Run `mixatlas migrate`.")


def _is_current() -> bool:
    scripts = ScriptDirectory.from_config(alembic_config())
    with _connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise MixatlasError("A later release of Mixatlas wrote this database. Upgrade to open it.")
    return revision == scripts.get_current_head()


def _connect() -> Connection:
    try:
        return engine().connect()
    except OperationalError as error:
        raise MixatlasError(f"Cannot reach the database: {error.orig}") from None
