"""Repair the options that were stored unchecked, and broke every list that held their map."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ANALYSES = sa.table("analyses", sa.column("id"), sa.column("options", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    for analysis_id, options in connection.execute(sa.select(_ANALYSES)).all():
        repaired = dict(options)
        if options.get("shape") and options.get("spread_factor"):  # From "Compare methods".
            repaired["spread_factor"] = None
        if options.get("max_units") == 1:  # From MIXATLAS_MAX_UNITS=1.
            repaired["max_units"] = 2
        if repaired != options:
            change = _ANALYSES.update().where(_ANALYSES.c.id == analysis_id)
            connection.execute(change.values(options=repaired))
