"""From a map to an answer: segments, profiles, rules and unusual rows."""

from mixatlas.insights.crosstab import crosstab_of
from mixatlas.insights.digest import Digest
from mixatlas.insights.explorer import Explorer, Profile, SegmentProfile
from mixatlas.insights.markers import markers_of
from mixatlas.insights.segmentation import Segment, Segmentation
from mixatlas.insights.survival import survival_of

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
