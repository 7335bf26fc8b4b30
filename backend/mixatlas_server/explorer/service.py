"""Explorers of stored analyses, and the saving of their segments."""

from functools import partial
from threading import Condition
from typing import Any
from uuid import UUID

from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from mixatlas.errors import LimitError
from mixatlas.insights import Digest, Explorer, Segmentation
from mixatlas.mining import Tree
from mixatlas.model import Model, ScoredRow
from mixatlas.wording import count, listing
from mixatlas_server.accounts.models import User
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result, require_result
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import table_by_id
from mixatlas_server.errors import NotFound
from mixatlas_server.explorer import revisions, schemas
from mixatlas_server.explorer.models import SegmentationRevision
from mixatlas_server.mining import service as trees
from mixatlas_server.settings import settings


def current(db: Session, analysis: Analysis) -> tuple[Explorer, int]:
    """Return an explorer with the saved segments, and their revision."""
    explorer = _suggested(analysis)
    saved = db.scalar(SegmentationRevision.newest_first(analysis.id).limit(1))
    if saved is None:
        return explorer, 0
    return explorer.using(Segmentation(**saved.segmentation)), saved.revision


def model_of(db: Session, analysis: Analysis) -> Model:
    """Return the model with the saved segments and tree."""
    (explorer, revision), built = current(db, analysis), trees.saved(db, analysis)
    return _model(explorer, built.tree, analysis.id, revision, built.revision)


def score(db: Session, analysis: Analysis, rows: list[dict[str, Any]]) -> list[ScoredRow]:
    if len(rows) > (limit := settings().max_scoring_rows):
        raise LimitError(f"A request may score {limit:,} rows; this one has {len(rows):,}.")
    return model_of(db, analysis).score_records(rows)


def edit(db: Session, user: User, analysis: Analysis, change: schemas.Edit) -> Explorer:
    """Apply an edit and commit it as the next revision, or refuse it if it is stale."""
    explorer, revision = current(db, analysis)
    if change.revision != revision:
        raise revisions.stale(SegmentationRevision)
    if change.count:
        explorer = explorer.recut(change.count)
    segmentation, description = _apply(db, analysis, explorer.segmentation, change)
    explorer = explorer.edited(segmentation)
    state = explorer.segmentation.model_dump()
    row = SegmentationRevision(revision=revision + 1, segmentation=state, change=description)
    revisions.commit(db, user, analysis, row)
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
    saved = db.scalar(SegmentationRevision.newest_first(analysis.id).filter_by(revision=revision))
    if saved is None:
        raise NotFound(f"The segments have no revision {revision}.")
    return Segmentation(**saved.segmentation)


# With a condition, the several requests that open a screen wait for one load.
@cached(LRUCache(8), key=require_result, condition=Condition())
def _suggested(analysis: Analysis) -> Explorer:
    assert analysis.digest_id
    assert analysis.version.table_id
    table = partial(table_by_id, analysis.version.table_id)
    return Explorer(load_result(analysis), table, digest=Digest.load(open_blob(analysis.digest_id)))


@cached(LRUCache(8), key=lambda _explorer, _tree, *identity: identity, condition=Condition())
def _model(
    explorer: Explorer, tree: Tree | None, analysis_id: UUID, *revision_numbers: int
) -> Model:
    return Model.of(explorer, tree)
