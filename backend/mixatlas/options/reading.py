"""How to read a file, and how much of one to accept."""

from typing import Any, Literal

from pydantic import Field

from mixatlas._core.records import Record, validated
from mixatlas.data.kinds import Kind

FORMATS = (
    *("excel", "parquet", "arrow", "statistics"),
    *("jsonl", "arff", "geo", "orange", "sompak", "markdown", "delimited"),
)
"""Modules of mixatlas.tables.reader.formats, tried in this order. The last takes any text."""
DecimalMark = Literal[".", ","]
BY_COLUMN = ("kinds", "markers", "orders", "lists")
"""The options that name columns."""


class ReadOptions(Record):
    """How to read a file. Whatever is left out is worked out from the file."""

    format: str | None = Field(None, examples=list(FORMATS))
    """The file's format, such as delimited, excel or jsonl."""
    sheet: str | None = None
    """The sheet of a workbook, or the file inside a zip archive."""
    encoding: str | None = None
    """The text encoding, such as utf-8, cp1252 or shift_jis."""
    separator: str | None = Field(None, min_length=1, max_length=1)
    """The character between cells. A space stands for any run of spaces."""
    skip_rows: int | None = Field(None, ge=0)
    """How many rows lie above the header."""
    header_rows: int | None = Field(None, ge=0, le=10)
    """How many rows hold the columns' names; 0 if there are none."""
    skip_footer: int | None = Field(None, ge=0)
    """How many rows at the end, such as notes and totals, are not data. 0 keeps subtotals too."""
    ragged: Literal["pad", "skip"] | None = None
    """For rows with too few or too many cells: pad them with missing cells, or skip them."""
    transpose: bool | None = None
    """Turn rows into columns, named by the first column, as for genes in rows."""
    decimal: DecimalMark | None = None
    """The decimal mark."""
    day_first: bool | None = None
    """Whether 01/02/2024 is 1 February."""
    missing: list[str] | None = None
    """Further values that mean missing in every column."""
    stand_ins: bool | None = None
    """Whether to read an unmistakable stand-in, such as -200 in many columns, as missing."""
    unify_case: bool | None = None
    """Whether to join spellings that differ only in case, spacing or a last point."""
    kinds: dict[str, Kind] | None = None
    """Kinds by column: numeric, categorical, ordered, date, identifier or text."""
    markers: dict[str, list[str]] | None = None
    """By column, the values that mean missing, in place of those that were worked out."""
    orders: dict[str, list[str]] | None = None
    """The categories from lowest to highest, by column."""
    lists: dict[str, str] | None = None
    """By column, what separates the options of a multiple choice. Each gets a yes/no column."""

    def stated(self) -> dict[str, Any]:
        """Return the options that are set."""
        return self.model_dump(exclude_none=True)

    def changed(self, change: dict[str, Any]) -> "ReadOptions":
        """Return these options with some set anew, or unset by None."""
        return validated(ReadOptions, merge(self.model_dump(), change))


def merge(fields: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    """Update ``fields``. An option that goes by column keeps the columns that are not named."""
    for name, value in change.items():
        if isinstance(value, dict):
            fields[name] = fields.get(name) or {}
            fields[name].update(value)
        else:
            fields[name] = value
    return fields


class Limits(Record):
    """The largest input that is read."""

    file_bytes: int = 32 * 2**30
    unpacked_bytes: int = 64 * 2**30
    rows: int = 100_000_000
    columns: int = 60_000
    cells: int = 2_500_000_000
    loaded_bytes: int = 4 * 2**30
    """The size, packed or unpacked, of a file that is loaded whole rather than read in batches."""
    loaded_cells: int = 500_000_000

    def when_loaded(self) -> "Limits":
        """Return the limits of a file that is loaded whole."""
        return self.model_copy(
            update={
                "file_bytes": min(self.file_bytes, self.loaded_bytes),
                "unpacked_bytes": min(self.unpacked_bytes, self.loaded_bytes),
                "cells": min(self.cells, self.loaded_cells),
            }
        )
