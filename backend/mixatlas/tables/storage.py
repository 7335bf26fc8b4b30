"""The layout of a typed table as one Parquet file, and the sizes of its batches.

Columns keep their names, in row groups with statistics, so that any Parquet reader can select and
filter them. The footer holds :class:`About`.
"""

from collections.abc import Sequence

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.tables.findings import Finding
from mixatlas.tables.packs import Pack
from mixatlas.tables.reading import Reading

BATCH_ROWS = 2**18
"""How many rows of a long table are worked on at a time."""
GROUP_ROWS = 2**15
"""The rows of a Parquet row group, all of which are decoded to get at one."""

ABOUT_KEY = b"mixatlas"
COUNTS_KEY = b"mixatlas value counts"
FORMAT = 2
_BATCH_CELLS = 2**23
_LEAST_BATCH_ROWS = 1024


class About(Record):
    """What a table holds besides its rows."""

    format: int = 1
    """In 1, the Parquet columns were numbered, and ``parts`` described each."""
    kinds: dict[str, Kind]
    findings: list[Finding]
    reading: Reading | None
    target: str | None
    packs: dict[str, Pack] = {}  # noqa: RUF012
    """By Parquet column, those that are not simply the table's column of that name."""
    originals: dict[str, Pack] = {}  # noqa: RUF012
    """By Parquet column, whose cells as written it holds."""
    categories: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """By column, the categories in order, unless they are the values of its rule."""
    parts: Sequence[Pack] = ()


def batch_rows(n_columns: int) -> int:
    """Return the rows of a batch, which are fewer in a wide table."""
    fitting = 2 ** (_BATCH_CELLS // max(n_columns, 1) or 1).bit_length() // 2
    return min(BATCH_ROWS, max(fitting, _LEAST_BATCH_ROWS))


def rule_values(about: About, name: str) -> tuple[str, ...]:
    rule = about.reading.columns.get(name) if about.reading else None
    return rule.values if rule else ()
