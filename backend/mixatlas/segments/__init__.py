"""From a map to an answer: segments, profiles, rules and unusual rows."""

from mixatlas.segments.crosstab import crosstab_of
from mixatlas.segments.digest import Digest
from mixatlas.segments.explorer import Explorer, Profile, SegmentProfile
from mixatlas.segments.markers import markers_of
from mixatlas.segments.segmentation import Segment, Segmentation
from mixatlas.segments.survival import survival_of

__all__ = [
    "Digest",
    "Explorer",
    "Profile",
    "Segment",
    "SegmentProfile",
    "Segmentation",
    "crosstab_of",
    "markers_of",
    "survival_of",
]
