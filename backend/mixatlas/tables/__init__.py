"""Read files into typed tables."""

from mixatlas.tables.read import read_table
from mixatlas.tables.reading import Finding, Reading
from mixatlas.tables.summary import ColumnSummary
from mixatlas.tables.table import Table
from mixatlas.tables.versions import append, conform, schema_changes

__all__ = [
    "ColumnSummary",
    "Finding",
    "Reading",
    "Table",
    "append",
    "conform",
    "read_table",
    "schema_changes",
]
