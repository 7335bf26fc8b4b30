"""1-of-k coding: any two values differ in two 0/1 columns."""

from mixatlas.hierarchy.evidence import Evidence, Measured

APART = 2**0.5


def measure(evidence: Evidence) -> Measured:
    return Measured(evidence.flat().distances * APART, [])
