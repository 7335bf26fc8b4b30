"""Refuse input that is past a limit, before memory is spent on it."""

from mixatlas.errors import LimitError
from mixatlas.options.reading import Limits

MARGIN = 1000
"""Room for titles, notes and empty rows or columns, until the table itself has been found."""


def check_bytes(size: int, limit: int, subject: str) -> None:
    if size > limit:
        amount = f"{limit / 2**20:,g} MiB" if limit >= 2**20 else f"{limit:,} bytes"
        raise LimitError(f"{subject} larger than the limit of {amount}.")


def check_shape(n_rows: int, n_columns: int, limits: Limits, margin: int = 0) -> None:
    n_cells = max(n_rows - margin, 0) * n_columns
    for name, count, limit in (
        ("rows", n_rows - margin, limits.rows),
        ("columns", n_columns - margin, limits.columns),
        ("cells", n_cells, limits.cells),
    ):
        if count > limit:
            raise LimitError(f"The table has more than the limit of {limit:,} {name}.")


def check_text(n_lines: int, n_separators: int, limits: Limits) -> None:
    """Refuse text by its counts of line ends and separators alone."""
    # Some formats spend a line on each column.
    margin = MARGIN + limits.columns
    check_shape(n_lines - margin, 0, limits)
    if n_separators > limits.cells + MARGIN * margin:
        raise LimitError(f"The table has more than the limit of {limits.cells:,} cells.")
