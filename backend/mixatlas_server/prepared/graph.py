"""Which of a project's datasets are made from which."""

from collections.abc import Iterable, Mapping, Set
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas._core.wording import listing
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.models import ACTIVE, Job

Graph = dict[UUID, set[UUID]]
"""By prepared dataset, its inputs."""


def graph_of(db: Session, project_id: UUID) -> Graph:
    """Return the inputs that each prepared dataset has, or will have if its edit succeeds."""
    # Read pending edits before origins: one that succeeds in between is then seen twice, and not
    # missed.
    edits = (
        select(DatasetVersion.dataset_id, DatasetVersion.origin)
        .join(Job, Job.subject_id == DatasetVersion.id)
        .where(Job.project_id == project_id, Job.state.in_(ACTIVE))
    )
    saved = select(Dataset.id, Dataset.origin).filter_by(project_id=project_id)
    graph: Graph = {}
    for query in (edits, saved.where(Dataset.origin.is_not(None))):
        for dataset_id, origin in db.execute(query):
            if isinstance(origin, PreparedOrigin):
                graph.setdefault(dataset_id, set()).update(origin.inputs.values())
    return graph


def _reached(links: Mapping[UUID, Set[UUID]], start: Iterable[UUID]) -> set[UUID]:
    found, waiting = set(), list(start)
    while waiting:
        if (one := waiting.pop()) not in found:
            found.add(one)
            waiting += links.get(one, ())
    return found


def _in_order(graph: Graph, ids: Set[UUID]) -> list[UUID]:
    """Put each dataset after its inputs, in one order for all callers, who lock them in it."""
    # Two edits that are sent at once can close a cycle for a moment, until their jobs refuse it.
    n_behind = {one: len(_reached(graph, [one])) for one in ids}
    return sorted(ids, key=lambda one: (n_behind[one], one))


def upstream(graph: Graph, inputs: Iterable[UUID]) -> list[UUID]:
    """Return ``inputs`` and all that they are made from, each after its own inputs."""
    return _in_order(graph, _reached(graph, inputs))


def downstream(graph: Graph, dataset_id: UUID) -> list[UUID]:
    """Return all that is made from a dataset, directly or not, each after its own inputs."""
    users: Graph = {}
    for user, inputs in graph.items():
        for one in inputs:
            users.setdefault(one, set()).add(user)
    return _in_order(graph, _reached(users, users.get(dataset_id, ())))


def refuse_a_cycle(graph: Graph, dataset: Dataset, origin: PreparedOrigin) -> None:
    if dataset.id in _reached(graph, origin.inputs.values()):
        raise Conflict(
            f"“{dataset.name}” cannot be made from itself, or from what is made from it."
        )


def users_of(db: Session, dataset: Dataset) -> list[Dataset]:
    """Return the datasets that have this one as an input."""
    ids = [
        user for user, inputs in graph_of(db, dataset.project_id).items() if dataset.id in inputs
    ]
    return list(db.scalars(select(Dataset).where(Dataset.id.in_(ids)).order_by(Dataset.name)))


def why_an_input(db: Session, dataset: Dataset) -> str | None:
    """Say why a dataset cannot be deleted, if others are made from it."""
    names = [f"“{user.name}”" for user in users_of(db, dataset)]
    if not names:
        return None
    those = (
        "that, or edit its preparation" if len(names) == 1 else "those, or edit their preparations"
    )
    return f"“{dataset.name}” is an input of {listing(names)}. First delete {those}."
