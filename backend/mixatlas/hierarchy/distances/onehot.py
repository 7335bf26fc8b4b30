"""1-of-k coding: any two values differ in two 0/1 columns."""

from mixatlas.hierarchy.evidence import Evidence, Measured

APART = 2**0.5  # The distance between two different 0/1 codes.


def measure(evidence: Evidence) -> Measured:
    """Put every two values equally far apart."""
    return Measured(evidence.flat().distances * APART, [])
