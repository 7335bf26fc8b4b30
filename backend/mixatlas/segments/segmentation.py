"""Which units form which segment. Edits return a new segmentation, and keep ids and colours."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Annotated, Self

import numpy as np
import scipy
from pydantic import Field, StringConstraints

from mixatlas._core.records import Record
from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import MAX_SEGMENTS
from mixatlas.segments.conditions import Condition

MAX_NOTE = 4000

# From Tol's muted and light sets, which are made for colour-blind readers. They differ from the
# first colours of classes, so that a segment is not mistaken for a class.
_COLOURS = (
    *("#44aa99", "#aa4499", "#ddcc77", "#88ccee", "#cc6677", "#117733"),
    *("#5f55b3", "#bbcc33", "#ee8866", "#ffaabb", "#999933", "#882255"),
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=120)]
Note = Annotated[str, StringConstraints(max_length=MAX_NOTE)]


class Segment(Record):
    """A segment's id, colour, name and note. The :class:`Segmentation` knows its units.

    Examples
    --------
    >>> halves = Segmentation.of(regions=np.array([0, 1]), hits=np.array([9, 5]))
    >>> segment = halves.rename(2, "Students").segment(2)
    >>> segment.name, segment.renamed
    ('Students', True)
    """

    id: int
    """From 1. It stays with the segment through edits, and is never given to another."""
    colour: str
    name: Name = ""
    renamed: bool = False
    """Whether a person chose the name. If not, it says what sets the segment apart."""
    note: Note = ""


class Segmentation(Record):
    """Which units of a map form which segment. An edit returns a new segmentation.

    Give the result to :meth:`Explorer.edited`, which names any segment whose units changed.

    Examples
    --------
    >>> halves = Segmentation.of(regions=np.array([0, 0, 1, 1]), hits=np.array([9, 9, 5, 5]))
    >>> halves.split([3]).units
    [1, 1, 2, 3]
    >>> halves.rename(2, "Students").merge([1, 2]).segment(1).name
    'Students'
    """

    units: list[int]
    """The id of each unit's segment."""
    segments: list[Segment]
    next_id: int
    name_rules: dict[str, list[Condition]] = Field(default_factory=dict)
    """The conditions behind each suggested name."""
    labels: dict[str, str] = Field(default_factory=dict)
    """By column, a short label that people gave it, for names, tables and slides."""

    @classmethod
    def of(cls, regions: np.ndarray, hits: np.ndarray) -> Self:
        """Number ``regions``, each unit's from 0, in order of size. They have no names yet."""
        return cls(units=[], segments=[], next_id=1)._with_regions(regions, hits, {})

    def segment(self, segment_id: int) -> Segment:
        """Return the segment with an id, or raise MixatlasError."""
        for segment in self.segments:
            if segment.id == segment_id:
                return segment
        raise MixatlasError(f"There is no segment {segment_id}.")

    def mask(self, segment_id: int) -> np.ndarray:
        """Return a mask of the units of one segment."""
        return np.fromiter(self.units, int) == self.segment(segment_id).id

    def positions(self) -> np.ndarray:
        """Return each unit's segment as a position in ``segments``."""
        return np.searchsorted([segment.id for segment in self.segments], self.units)

    def rename(self, segment_id: int, name: str) -> Self:
        """Name a segment. An empty name brings the suggested one back."""
        return self._changed(segment_id, name=name, renamed=bool(name.strip()))

    def annotate(self, segment_id: int, note: str) -> Self:
        """Replace a segment's note."""
        return self._changed(segment_id, note=note)

    def label(self, labels: Mapping[str, str]) -> Self:
        """Give some columns short labels. An empty one brings the column's name back."""
        given = {
            name: " ".join(label.split()) for name, label in (self.labels | dict(labels)).items()
        }
        return self.model_copy(update={"labels": {name: to for name, to in given.items() if to}})

    def merge(self, segment_ids: Iterable[int]) -> Self:
        """Join segments into the first, which gains their notes and the first chosen name."""
        parts = [self.segment(segment_id) for segment_id in dict.fromkeys(segment_ids)]
        if len(parts) < 2:
            raise MixatlasError("Choose at least two segments to merge.")
        kept = parts[0].id
        name = next((part.name for part in parts if part.renamed), "")
        notes = "\n\n".join(part.note for part in parts if part.note)
        if len(notes) > MAX_NOTE:
            raise MixatlasError(
                f"The merged note would be over {MAX_NOTE:,} characters. Shorten the notes first."
            )
        units = np.where(np.isin(self.units, [part.id for part in parts]), kept, self.units)
        return self._with_units(units).rename(kept, name).annotate(kept, notes)

    def split(self, units: Iterable[int]) -> Self:
        """Make a new segment of some units, whichever segments they were in."""
        chosen = unit_mask(units, len(self.units))
        if any((chosen == self.mask(segment.id)).all() for segment in self.segments):
            raise MixatlasError("These units already are one segment.")
        return self._with_units(np.where(chosen, self.next_id, self.units))

    def redraw(self, regions: np.ndarray, hits: np.ndarray) -> Self:
        """Adopt new regions of the same map. Each segment passes to the one most like it."""
        shared = np.zeros((regions.max() + 1, len(self.segments)))
        np.add.at(shared, (regions, self.positions()), hits)
        heirs = {
            region: self.segments[position].id
            for region, position in zip(*scipy.optimize.linear_sum_assignment(-shared), strict=True)
            if shared[region, position]
        }
        return self._with_regions(regions, hits, heirs)

    def _with_regions(self, regions: np.ndarray, hits: np.ndarray, ids: dict[int, int]) -> Self:
        by_size = np.argsort(-np.bincount(regions, hits), kind="stable")
        new = [region for region in by_size.tolist() if region not in ids]
        ids = ids | dict(zip(new, count(self.next_id)))
        return self._with_units(np.array([ids[region] for region in regions]))

    def _with_units(self, units: np.ndarray) -> Self:
        """Drop the segments that have no unit left, and give new ids the first free colours."""
        ids = np.unique(units).tolist()
        if len(ids) > MAX_SEGMENTS:
            raise MixatlasError(f"A map can have at most {MAX_SEGMENTS} segments.")
        segments = [segment for segment in self.segments if segment.id in ids]
        for new_id in ids[len(segments) :]:
            taken = [segment.colour for segment in segments]
            colour = min(_COLOURS, key=taken.count)
            segments.append(Segment(id=new_id, colour=colour))
        next_id = max(self.next_id, ids[-1] + 1)
        return type(self)(
            **dict(self) | {"units": units.tolist(), "segments": segments, "next_id": next_id}
        )

    def _changed(self, segment_id: int, **changes: str | bool) -> Self:
        changed = Segment(**dict(self.segment(segment_id)) | changes)
        segments = [changed if old.id == segment_id else old for old in self.segments]
        return self.model_copy(update={"segments": segments})


def unit_mask(units: Iterable[int], n_units: int) -> np.ndarray:
    """Return a mask of some units, or say which does not exist."""
    mask = np.zeros(n_units, bool)
    for unit in units:
        if not 0 <= unit < n_units:
            raise MixatlasError(f"There is no unit {unit}; the map has 0 to {n_units - 1}.")
        mask[unit] = True
    if not mask.any():
        raise MixatlasError("Choose at least one unit.")
    return mask
