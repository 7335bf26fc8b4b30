"""Explorers of stored analyses, and the saving of their segments."""

from functools import partial
from typing import NamedTuple

from sqlalchemy.orm import Session

from mixatlas._core import wording
from mixatlas.scoring.model import Model
from mixatlas.segments import Digest, Explorer, Segmentation
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result, require_result
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.caching import cached
from mixatlas_server.datasets.contents import table_by_id
from mixatlas_server.explorer import clashes, revisions, schemas, trees
from mixatlas_server.explorer.models import SegmentationRevision, TreeRevision


@cached(key=require_result)
def _suggested(analysis: Analysis) -> Explorer:
    assert analysis.digest_id
    assert analysis.version.last_part_id
    table = partial(table_by_id, analysis.version.last_part_id)
    return Explorer(load_result(analysis), table, digest=Digest.load(open_blob(analysis.digest_id)))


@cached(key=lambda _db, analysis, revision, count: (analysis.id, revision, count))
def _segmentation(
    db: Session, analysis: Analysis, revision: int, count: int | None
) -> Segmentation:
    if count:
        return explorer_at(db, analysis, revision).recut(count).segmentation
    if revision == 0:
        return _suggested(analysis).segmentation
    return Segmentation(**SegmentationRevision.numbered(db, analysis.id, revision).segmentation)


def explorer_at(
    db: Session, analysis: Analysis, revision: int | None = None, count: int | None = None
) -> Explorer:
    """Return an explorer with a revision of the segments, by default the latest.

    With ``count``, those are cut anew into so many, and nothing is saved.
    """
    if revision is None:
        revision = SegmentationRevision.latest_number(db, analysis.id)
    explorer = _suggested(analysis).about(analysis.options.positive)
    return explorer.using(_segmentation(db, analysis, revision, count))


class Edits(NamedTuple):
    """The revisions of the parts of an analysis that people edit."""

    segments: int
    tree: int

    @classmethod
    def latest(cls, db: Session, analysis: Analysis) -> "Edits":
        parts = SegmentationRevision, TreeRevision
        return cls(*(part.latest_number(db, analysis.id) for part in parts))


def model_of(db: Session, analysis: Analysis) -> Model:
    """Return the model with the saved segments and tree."""
    return model_at(db, analysis, Edits.latest(db, analysis))


@cached(key=lambda _db, analysis, edits: (analysis.id, analysis.options.positive, edits))
def model_at(db: Session, analysis: Analysis, edits: Edits) -> Model:
    tree = trees.saved(db, analysis, edits.tree).tree
    return Model.of(explorer_at(db, analysis, edits.segments), tree)


def choose_positive(db: Session, user: User, analysis: Analysis, positive: str) -> None:
    """Make a class the one of interest, for the whole team. The caller commits."""
    load_result(analysis).about(positive)  # Refuses a class that the target lacks.
    if positive != analysis.options.positive:
        analysis.options = analysis.options.model_copy(update={"positive": positive})
        record(db, user, f"made “{positive}” the class of interest in “{analysis.name}”", analysis)


def edit(db: Session, user: User, analysis: Analysis, change: schemas.Edit) -> int:
    """Apply an edit to the latest segments, unless it clashes, and return the new revision."""

    def build(revision: int) -> SegmentationRevision:
        seen, latest = (_segmentation(db, analysis, n, None) for n in (change.revision, revision))
        clashes.check_edit(change, seen, latest)
        explorer = explorer_at(db, analysis, revision, change.count)
        segmentation, description = _apply(db, analysis, explorer.segmentation, change)
        clashes.check_losses(seen, latest, segmentation)
        if change.count:
            cut = f"cut the map into {wording.count(change.count, 'segment')}"
            description = f"{cut} and {description}" if description else cut
        state = explorer.edited(segmentation).segmentation.model_dump()
        return SegmentationRevision(segmentation=state, change=description)

    saved = revisions.append(db, user, analysis, SegmentationRevision, change.revision, build)
    return saved.revision


def _apply(
    db: Session, analysis: Analysis, old: Segmentation, change: schemas.Edit
) -> tuple[Segmentation, str]:
    match change:
        case schemas.Recut():
            return old, ""
        case schemas.RenameSegment(segment=segment, name=name):
            to = f"to “{name}”" if name else "as suggested"
            return old.rename(segment, name), f"renamed segment {segment} {to}"
        case schemas.AnnotateSegment(segment=segment):
            return old.annotate(segment, change.note), f"changed the note on segment {segment}"
        case schemas.LabelColumns(labels=labels):
            return old.label(labels), f"labelled {wording.count(len(labels), 'column')}"
        case schemas.MergeSegments(segments=segments):
            numbers = wording.listing([str(segment) for segment in sorted(set(segments))])
            return old.merge(segments), f"merged segments {numbers}"
        case schemas.SplitSegment():
            return old.split(change.units), f"split off segment {old.next_id}"
        case schemas.RestoreSegments(to=revision):
            # Ids that were handed out meanwhile may be in someone's export, so they stay used.
            restored = _segmentation(db, analysis, revision, None).model_copy(
                update={"next_id": old.next_id}
            )
            what = f"segments of revision {revision}" if revision else "suggested segments"
            return restored, f"restored the {what}"
