from pathlib import PurePath
from typing import Annotated
from uuid import UUID

from fastapi import Query

from mixatlas._core.wording import shorten
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.database.revisions import revise
from mixatlas_server.datasets import contents, refreshing
from mixatlas_server.datasets.endpoints import DatasetAccess, Version, accepted
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.datasets.schemas import VersionAccepted
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.prepared import service
from mixatlas_server.prepared.following import without_refreshing_inputs
from mixatlas_server.prepared.graph import graph_of, refuse_a_cycle
from mixatlas_server.prepared.models import Preview
from mixatlas_server.prepared.previews import start_preview
from mixatlas_server.prepared.schemas import (
    OfferedSteps,
    Preparation,
    PreparationRead,
    PreparedCreate,
    PreparedUpdate,
    PreviewRead,
    ScriptRead,
)
from mixatlas_server.projects.access import access
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(tags=["prepared datasets"])


@router.post("/datasets/derived", status_code=202)
def add_prepared_dataset(
    body: PreparedCreate,
    db: Db,
    user: CurrentUser,
    project_id: Annotated[UUID | None, Query(description="It must be the inputs' project.")] = None,
) -> VersionAccepted:
    """Make a dataset from others, in their project. It gets a new version whenever they do."""
    inputs = service.require_inputs(db, user, body, project_id)
    origin, first = service.checked_origin(body, inputs), next(iter(inputs.values()))
    name = (
        body.name
        or f"{shorten(first.name.removesuffix(PurePath(first.name).suffix), 180)}, prepared"
    )
    version = without_refreshing_inputs(refreshing.create(db, user, first.project, name, origin))
    db.commit()
    return accepted(version)


@router.get("/datasets/{dataset_id}/preparation")
def get_preparation(db: Db, version: Version) -> PreparationRead:
    """The inputs and SQL that gave a version, and the datasets that are made from this one."""
    return service.describe(db, version)


@router.put("/datasets/{dataset_id}/preparation", status_code=202)
def update_preparation(
    body: PreparedUpdate, db: Db, user: CurrentUser, dataset: DatasetAccess
) -> VersionAccepted:
    """Run other steps or SQL. If that succeeds, they become the dataset's own."""
    if not isinstance(dataset.origin, PreparedOrigin):
        raise Conflict(f"“{dataset.name}” is not a prepared dataset.")
    inputs = service.require_inputs(db, user, body, dataset.project_id)
    origin = service.checked_origin(body, inputs)
    refuse_a_cycle(graph_of(db, dataset.project_id), dataset, origin)
    revise(db, dataset, body.revision)
    version = without_refreshing_inputs(refreshing.refresh(db, user, dataset, origin))
    db.commit()
    return accepted(version)


@router.get("/datasets/{dataset_id}/roll-up")
def offer_roll_up(version: Version) -> OfferedSteps:
    """If the rows are purchases, the steps that give customers' recency, frequency and spend."""
    from mixatlas.preparing import recency_frequency_spend

    table = contents.load_table(version)
    steps = recency_frequency_spend(service.rules_of(version), table.n_rows, table.summary)
    return OfferedSteps(steps=steps)


@router.post("/preparations/script")
def write_steps_as_sql(body: Preparation, db: Db, user: CurrentUser) -> ScriptRead:
    """The SQL of some steps, and the columns after each. Nothing is run or saved."""
    return service.script_of(service.require_inputs(db, user, body), body.steps or [])


@router.post("/previews", status_code=202)
def add_preview(body: Preparation, db: Db, user: CurrentUser) -> Accepted:
    """Try a preparation on all the rows of its inputs, without saving it."""
    inputs = service.require_inputs(db, user, body)
    origin = service.checked_origin(body, inputs)
    preview = start_preview(db, user, next(iter(inputs.values())), origin)
    db.commit()
    return Accepted(id=preview.id, job_id=preview.job_id)


@router.get("/previews/{preview_id}")
def get_preview(preview: Annotated[Preview, access(Preview)]) -> PreviewRead:
    """It is kept for an hour."""
    return PreviewRead.model_validate(preview)
