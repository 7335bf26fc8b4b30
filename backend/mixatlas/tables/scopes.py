"""Which reading options belong to a whole dataset, and which to one of its files."""

from typing import Any

from mixatlas.options.reading import BY_COLUMN, ReadOptions

OF_DATASET = frozenset({*BY_COLUMN, "missing", "stand_ins", "unify_case"})
"""What values mean. Every other option says how one file was saved."""
NOTATION = frozenset({"decimal", "day_first"})
"""How a file writes numbers and dates. A correction sets them for every file."""
ANOTHER_TABLE = frozenset({"format", "sheet", "transpose"})
"""The options that take another table from the same file."""
_ROW_COUNTS = ("skip_rows", "header_rows", "skip_footer")


def of_dataset(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in OF_DATASET}


def of_file(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in OF_DATASET}


def of_layout(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that can only be set for one file at a time."""
    return {name: value for name, value in of_file(options).items() if name not in NOTATION}


def changed_file(options: ReadOptions, change: dict[str, Any]) -> ReadOptions:
    """Change a file's options. Rows that were counted in one sheet say nothing about another."""
    if "sheet" in change and change["sheet"] != options.sheet:
        options = options.changed(dict.fromkeys(_ROW_COUNTS))
    return options.changed(change)
