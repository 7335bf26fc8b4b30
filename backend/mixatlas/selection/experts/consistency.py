"""The consistency filter."""

from mixatlas.selection.experts.partition import PartitionFilter


class Consistency(PartitionFilter):
    """Counts against a subset the rows that are not of their cell's majority class."""

    label = "Consistency"
    by_entropy = False


EXPERT = Consistency
