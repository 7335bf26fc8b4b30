"""Ask for a version that is made by running a dataset's origin. It takes effect at the commit."""

from sqlalchemy.orm import Session

from mixatlas.options.reading import ReadOptions
from mixatlas_server.accounts.models import User
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.origins import Origin
from mixatlas_server.datasets.service import add_version, new_dataset, take_turn
from mixatlas_server.errors import Conflict
from mixatlas_server.projects.models import Project


def create(
    db: Session,
    user: User,
    project: Project,
    name: str,
    origin: Origin,
    options: ReadOptions | None = None,
) -> DatasetVersion:
    """Add a dataset that has an origin, and queue its first run."""
    dataset = new_dataset(db, user, project, name)
    dataset.adopt(origin)
    change = options.stated() if options else {}
    return add_version(db, user, dataset, "refresh", change, filename=name, mode="replace")


def refresh(
    db: Session,
    user: User | None,
    dataset: Dataset,
    origin: Origin | None = None,
    replace: bool = False,
) -> DatasetVersion:
    """Queue a run of the dataset's origin, which appends if it can, unless told to ``replace``.

    Given an ``origin``, that runs instead, and becomes the dataset's if the run succeeds.
    """
    take_turn(db, dataset)
    if dataset.origin is None:
        raise Conflict(f"“{dataset.name}” has nothing to refresh: its rows are uploaded.")
    mode = "replace" if replace else "append"
    fields = {"filename": dataset.name, "mode": mode, "origin": origin}
    # Until a first run succeeds, only its version holds the reading options that were given.
    change = {} if dataset.current or origin else dataset.latest.change
    return add_version(db, user, dataset, "refresh", change, **fields)
