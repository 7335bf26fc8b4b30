"""Explorers of stored analyses, and the saving of their segments."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache, partial
from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas.insights import Digest, Explorer, Segmentation
from mixatlas.insights.wording import count, listing
from mixatlas.model import Model
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result, require_result
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import table_by_id
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.explorer import schemas
from mixatlas_server.explorer.models import SegmentationRevision

_STALE = (
    "Someone has changed the segments since you opened them. "
    "Reload to see the change, then make yours again."
)


@dataclass
class _Loaded:
    """What is kept in memory for an analysis that is in use."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    """A screen opens with several requests at once, which should wait for one load."""
    suggested: Explorer | None = None
    models: dict[int, Model] = field(default_factory=dict)
    """By revision; only the latest is kept."""


@lru_cache(maxsize=8)
def _loaded(result_id: UUID) -> _Loaded:
    return _Loaded()


def revisions_of(analysis: Analysis) -> Select[tuple[SegmentationRevision]]:
    """Select the saved segmentations, newest first."""
    query = select(SegmentationRevision).filter_by(analysis_id=analysis.id)
    return query.order_by(SegmentationRevision.revision.desc())


def current(db: Session, analysis: Analysis) -> tuple[Explorer, int]:
    """Return an explorer with the saved segments, and their revision."""
    explorer, saved = _suggested(analysis), db.scalar(revisions_of(analysis).limit(1))
    if saved is None:
        return explorer, 0
    return explorer.using(Segmentation(**saved.segmentation)), saved.revision


def model_of(db: Session, analysis: Analysis) -> Model:
    """Return the model with the saved segments."""
    explorer, revision = current(db, analysis)
    loaded = _loaded(require_result(analysis))
    model = loaded.models.get(revision) or Model.of(explorer)
    loaded.models = {revision: model}
    return model


def edit(db: Session, user: User, analysis: Analysis, change: schemas.Edit) -> Explorer:
    """Apply an edit and commit it as the next revision, or refuse it if it is stale."""
    explorer, revision = current(db, analysis)
    if change.revision != revision:
        raise Conflict(_STALE)
    if change.count:
        explorer = explorer.recut(change.count)
    segmentation, description = _apply(db, analysis, explorer.segmentation, change)
    explorer = explorer.edited(segmentation)
    db.add(
        SegmentationRevision(
            project_id=analysis.project_id,
            analysis_id=analysis.id,
            revision=revision + 1,
            segmentation=explorer.segmentation.model_dump(),
            change=description,
            user_id=user.id,
        )
    )
    record(db, user, f"{description} in “{analysis.name}”", analysis)
    try:
        db.commit()
    except IntegrityError as error:
        raise Conflict(_STALE) from error
    return explorer


def _apply(
    db: Session, analysis: Analysis, old: Segmentation, change: schemas.Edit
) -> tuple[Segmentation, str]:
    match change:
        case schemas.Recut():
            return old, f"cut the map into {count(change.count, 'segment')}"
        case schemas.RenameSegment(segment=segment, name=name):
            to = f"to “{name}”" if name else "after its rule"
            return old.rename(segment, name), f"renamed segment {segment} {to}"
        case schemas.AnnotateSegment(segment=segment):
            return old.annotate(segment, change.note), f"changed the note on segment {segment}"
        case schemas.MergeSegments(segments=segments):
            return old.merge(
                segments
            ), f"merged segments {listing([*map(str, sorted({*segments}))])}"
        case schemas.SplitSegment():
            return old.split(change.units), f"split off segment {old.next_id}"
        case schemas.RestoreSegments(to=revision):
            # Ids that were handed out meanwhile may be in someone's export, so they stay used.
            restored = _at(db, analysis, revision).model_copy(update={"next_id": old.next_id})
            what = f"segments of revision {revision}" if revision else "suggested segments"
            return restored, f"restored the {what}"


def _at(db: Session, analysis: Analysis, revision: int) -> Segmentation:
    if revision == 0:
        return _suggested(analysis).segmentation
    saved = db.scalar(revisions_of(analysis).filter_by(revision=revision))
    if saved is None:
        raise NotFound(f"The segments have no revision {revision}.")
    return Segmentation(**saved.segmentation)


def _suggested(analysis: Analysis) -> Explorer:
    loaded = _loaded(require_result(analysis))
    with loaded.lock:
        if loaded.suggested is None:
            assert analysis.digest_id
            assert analysis.version.table_id
            table = partial(table_by_id, analysis.version.table_id)
            digest = Digest.load(open_blob(analysis.digest_id))
            loaded.suggested = Explorer(load_result(analysis), table, digest=digest)
        return loaded.suggested
