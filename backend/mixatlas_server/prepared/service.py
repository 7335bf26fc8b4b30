"""Check a preparation against its inputs, and describe one. Nothing here runs SQL."""

from collections.abc import Mapping
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas.errors import MixatlasError
from mixatlas.preparing.stage import Rules
from mixatlas.preparing.steps import Step
from mixatlas.preparing.writing import StepError, check_aliases, write_script
from mixatlas_server.accounts.models import User
from mixatlas_server.datasets.contents import load_reading
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.errors import Conflict
from mixatlas_server.prepared.graph import users_of
from mixatlas_server.prepared.models import PreparedVersion
from mixatlas_server.prepared.schemas import (
    InputRead,
    LinkedDataset,
    Preparation,
    PreparationRead,
    ScriptRead,
    StepColumn,
    StepFault,
)
from mixatlas_server.projects.access import require

_MOST_VALUES = 1000

Inputs = Mapping[str, Dataset]


def require_inputs(
    db: Session, user: User, request: Preparation, project_id: UUID | None = None
) -> Inputs:
    """Load the inputs, which must lie in one project that the user may edit."""
    inputs = {
        alias: require(db, user, Dataset, one, "editor") for alias, one in request.inputs.items()
    }
    check_aliases(list(inputs))
    project_id = project_id or next(iter(inputs.values())).project_id
    for dataset in inputs.values():
        if dataset.project_id != project_id:
            raise Conflict(
                f"“{dataset.name}” is in another project. A prepared dataset and its inputs must "
                "be in the same one."
            )
    return inputs


def checked_origin(request: Preparation, inputs: Inputs) -> PreparedOrigin:
    """Refuse at once what need not be run to be seen as wrong."""
    if request.steps is None and not (request.sql or "").strip():
        raise MixatlasError("Give sql or steps.")
    if request.steps and all(dataset.current for dataset in inputs.values()):
        write_script(_rules(inputs), request.steps)
    return request.origin()


def script_of(inputs: Inputs, steps: list[Step]) -> ScriptRead:
    rules, fault = _rules(inputs), None
    try:
        script = write_script(rules, steps)
    except StepError as error:
        fault = StepFault(step=error.number, message=error.reason)
        script = write_script(rules, steps[: error.number - 1])
    columns = [
        [
            StepColumn(name=name, kind=rule.kind or "text", values=list(rule.values[:_MOST_VALUES]))
            for name, rule in stage.items()
        ]
        for stage in script.columns
    ]
    return ScriptRead(sql=script.sql, columns=columns, fault=fault)


def _rules(inputs: Inputs) -> dict[str, Rules]:
    return {alias: rules_of(each.current or each.latest) for alias, each in inputs.items()}


def rules_of(version: DatasetVersion) -> Rules:
    return load_reading(version).columns


def describe(db: Session, version: DatasetVersion) -> PreparationRead:
    dataset = version.dataset
    origin = version.origin or dataset.origin
    ids = origin.inputs if isinstance(origin, PreparedOrigin) else {}
    # A corrected or restored version was not run itself, so find the run by the file that they
    # share.
    runs = select(PreparedVersion).join(DatasetVersion).filter_by(dataset_id=dataset.id)
    runs = runs.where(
        DatasetVersion.file_id == version.file_id, DatasetVersion.number <= version.number
    )
    run = db.scalar(runs.order_by(DatasetVersion.number.desc()).limit(1))
    numbers = run.input_versions if run else {}
    return PreparationRead(
        inputs=[
            InputRead(alias=alias, id=one, name=found.name, version=numbers.get(alias))
            for alias, one in ids.items()
            if (found := db.get(Dataset, one))
        ],
        sql=run.sql if run else getattr(origin, "sql", None),
        findings=run.findings if run else [],
        used_by=list(map(LinkedDataset.model_validate, users_of(db, dataset))),
    )
