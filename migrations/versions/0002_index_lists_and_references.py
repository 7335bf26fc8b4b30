"""Index lists in their order, and the foreign keys that deleting and sweeping follow."""

from alembic import op

revision = "0002"
down_revision = "0001"

_IN_PROJECTS = [
    "activity",
    "analyses",
    "dataset_versions",
    "datasets",
    "jobs",
    "runs",
    "schedules",
    "scorings",
    "segmentation_revisions",
    "tree_revisions",
]
_REFERENCES = {
    "analyses": [
        "digest_id",
        "evaluation_job_id",
        "job_id",
        "result_id",
        "start_from_id",
        "version_id",
    ],
    "dataset_versions": ["file_id", "job_id", "table_id"],
    "runs": ["analysis_id", "base_id", "job_id", "version_id"],
    "schedules": ["analysis_id", "dataset_id", "yardstick_id"],
    "scorings": ["file_id", "job_id"],
}


def _index(table: str, *columns: str) -> None:
    op.create_index(op.f("_".join(["ix", table, *columns])), table, columns)


def upgrade() -> None:
    for table in _IN_PROJECTS:
        op.drop_index(op.f(f"ix_{table}_project_id"), table)
        _index(table, "project_id", "created_at", "id")
    for table, columns in _REFERENCES.items():
        for column in columns:
            _index(table, column)
    op.drop_index(op.f("ix_jobs_state"), "jobs")
    _index("jobs", "state", "kind")
    _index("runs", "schedule_id", "created_at")
