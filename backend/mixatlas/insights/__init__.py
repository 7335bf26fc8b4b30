"""From a map to an answer: segments, profiles, rules and unusual rows."""

from mixatlas.insights.digest import Digest
from mixatlas.insights.explorer import Explorer, Profile, SegmentProfile
from mixatlas.insights.segmentation import Segment, Segmentation

__all__ = ["Digest", "Explorer", "Profile", "Segment", "SegmentProfile", "Segmentation"]
