"""The entropy filter."""

from mixatlas.selection.experts.partition import PartitionFilter


class Entropy(PartitionFilter):
    """Counts against a subset the entropy of the class within its cells."""

    label = "Entropy"
    by_entropy = True


EXPERT = Entropy
