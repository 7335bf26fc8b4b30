"""Read files into typed tables."""

from mixatlas.tables.table import Table

__all__ = ["Table"]
