"""Decide whether an edit of the segments still means what it did when its author began it.

``seen`` is the segmentation that the author was looking at, and ``latest`` the one saved now.
"""

from mixatlas.segments import Segmentation
from mixatlas.segments.segmentation import Segment
from mixatlas_server.explorer import schemas
from mixatlas_server.explorer.revisions import Clash


def check_edit(change: schemas.Edit, seen: Segmentation, latest: Segmentation) -> None:
    """Refuse an edit if the rows, name or note that it is about have changed."""
    if change.count and seen.units != latest.units:
        raise Clash("changed the segments’ borders")
    match change:
        case schemas.RenameSegment(segment=number):
            if old := _with_same_units(number, seen, latest, change.count):
                _check_name(old, latest.segment(number))
        case schemas.AnnotateSegment(segment=number):
            if old := _with_same_units(number, seen, latest, change.count):
                _check_note(old, latest.segment(number))
        case schemas.MergeSegments(segments=numbers):
            for number in numbers:
                _with_same_units(number, seen, latest, change.count)
        case schemas.SplitSegment(units=units):
            moved = {unit for unit, old in enumerate(seen.units) if old != latest.units[unit]}
            if not moved.isdisjoint(units):
                raise Clash("moved some of these units to another segment")
        case schemas.RestoreSegments() if seen != latest:
            raise Clash("changed the segments")


def check_losses(seen: Segmentation, latest: Segmentation, edited: Segmentation) -> None:
    """Refuse an edit that removes a segment whose name or note its author has not seen."""
    before, kept = {each.id: each for each in seen.segments}, {*edited.units}
    for segment in latest.segments:
        if segment.id not in kept:
            old = before.get(segment.id, Segment(id=segment.id, colour=segment.colour))
            _check_name(old, segment)
            _check_note(old, segment)


def _with_same_units(
    number: int, seen: Segmentation, latest: Segmentation, count: int | None
) -> Segment | None:
    """Return a segment as its author saw it, or raise Clash if its units have changed since.

    Return None for a segment that exists only in the cut that the author was previewing.
    """
    if count and number not in seen.units:
        return None
    mask = seen.mask(number)
    if number not in latest.units:
        raise Clash(f"removed segment {number}")
    if (mask != latest.mask(number)).any():
        raise Clash(f"changed which rows are in segment {number}")
    return seen.segment(number)


def _check_name(old: Segment, new: Segment) -> None:
    if old.renamed != new.renamed or (new.renamed and old.name != new.name):
        raise Clash(f"renamed segment {new.id} to “{new.name}”")


def _check_note(old: Segment, new: Segment) -> None:
    if old.note != new.note:
        raise Clash(f"changed the note on segment {new.id}")
