"""Keep the result of scoring a long file in parts, which several workers can store."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    scoring = sa.ForeignKey("scorings.id", name="fk_scoring_parts_scoring_id", ondelete="CASCADE")
    file = sa.ForeignKey("blobs.id", name="fk_scoring_parts_file_id")
    op.create_table(
        "scoring_parts",
        sa.Column("scoring_id", sa.Uuid(), scoring, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Uuid(), file, nullable=False),
        sa.PrimaryKeyConstraint("scoring_id", "number", name="pk_scoring_parts"),
    )
    op.create_index("ix_scoring_parts_file_id", "scoring_parts", ["file_id"])
