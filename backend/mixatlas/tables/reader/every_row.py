"""Read a file to score, so that each of its rows comes back as it was sent.

A long file is read in batches. The first settles how each column is written, and the others are
handed on as plain data, so that they can be typed in any process.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.archive import File, State
from mixatlas._core.progress import Progress, silent
from mixatlas._core.wording import count
from mixatlas.errors import ReadError
from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.tables.findings import Finding, Remark, to_findings
from mixatlas.tables.reader.decide import type_sheet
from mixatlas.tables.reader.find import find_sheet, start_over
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.input_file import InputFile
from mixatlas.tables.reader.read import check_named_columns
from mixatlas.tables.reader.sheet import Request, Sheet, StartOver
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.table import Table

Result = TypeVar("Result")


class Batch(NamedTuple):
    """Some rows of a file."""

    table: Table
    """As values. After a text file's first batch, only in the columns that were asked for."""
    cells: pd.DataFrame
    """As the file has them, in every column."""


@dataclass(frozen=True)
class BatchReader:
    """Types the later batches of a file as its first was typed."""

    options: ReadOptions
    like: Reading
    """The rules of the columns to type."""

    def __call__(self, packed: State) -> Batch:
        sheet = wanted = _unpacked(packed)
        if isinstance(sheet.cells, Grid):
            places = [at for at, name in enumerate(sheet.names) if name in self.like.columns]
            names = [sheet.names[at] for at in places]
            wanted = replace(sheet, names=names, cells=sheet.cells.select(columns=places))
        request = Request(InputFile(b"", ""), self.options, Limits(), self.like, ReadOptions())
        table = type_sheet(wanted, request)
        for name, rule in table.reading.columns.items() if table.reading else ():
            first = self.like.columns.get(name, rule)
            ways = zip(
                (first.decimal, first.day_first), (rule.decimal, rule.day_first), strict=True
            )
            if any(None not in pair and len(set(pair)) > 1 for pair in ways):
                raise _WrittenOtherwise(name, rule)
        return Batch(table, _cells(sheet, table))

    def to_state(self) -> State:
        return {name: value.model_dump(mode="json") for name, value in vars(self).items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(ReadOptions(**state["options"]), Reading(**state["like"]))


class _WrittenOtherwise(ReadError):
    """A later batch proves another decimal mark or day order than the first was read with."""

    def __init__(self, name: str, rule: ColumnRule) -> None:
        what = "decimal mark" if rule.kind == "numeric" else "order of day and month"
        super().__init__(f"Column {name!r} changes its {what} part of the way down the file.")
        self.name, self.rule = name, rule


class EveryRow(NamedTuple):
    """The rows below a file's header, in order."""

    first: Batch
    """All of them, unless the file is long."""
    rest: Iterator[State]
    """The other batches, for ``reader``. Each is JSON with arrays and Arrow tables."""
    reader: BatchReader
    last_findings: list[Finding]
    """What was found about a long file as a whole. Filled once ``rest`` has ended."""

    def sizes(self) -> Iterator[int]:
        """Yield the number of rows in each batch, without typing it. This uses up ``rest``."""
        yield self.first.table.n_rows
        yield from (len(each["arrays" if "arrays" in each else "lines"]) for each in self.rest)


def read_every_row(
    file: File,
    options: ReadOptions,
    use: Callable[[EveryRow], Result],
    *,
    filename: str | None = None,
    like: Reading | None = None,
    limits: Limits,
    streams: bool = True,
    progress: Progress = silent,
) -> Result:
    """Return what ``use`` makes of the rows below a file's header.

    No row is left out for having empty cells or looking like a note or a total, unless ``options``
    say so. If a later batch shows that the earlier ones were misread, an exception passes through
    ``use``, which is then called again from the first row. So it must publish nothing itself.
    """
    # First read the file in the usual way, so that it raises the same questions, such as about
    # uneven lines.
    sheet, request = find_sheet(file, options, filename, like or Reading(), limits, streams)
    n_usual, was_long = sheet.shape[0], bool(sheet.batches)
    offers = [offer for remark in request.remarks for offer in remark.offers.values()]
    pads = {"skip_footer": 0} in offers or request.options.ragged == "skip"
    if pads or (was_long and isinstance(sheet.cells, Grid)):
        keep = {"skip_footer": 0} | ({"ragged": "pad"} if pads else {}) | options.stated()
        request = replace(request, options=request.options.changed(keep), given=ReadOptions(**keep))
        sheet, request = start_over(request, StartOver())
    if not was_long and (n_more := sheet.shape[0] - n_usual):
        text = f"Scored {count(n_more, 'row')} that may be notes, totals or uneven lines"
        request.remarks.insert(0, Remark(text, level="hint"))
    corrected: set[str] = set()
    while True:
        try:
            return use(_every_row(sheet, request, progress))
        except StartOver as reason:
            sheet, request = start_over(request, reason)
        except _WrittenOtherwise as found:
            if found.name in corrected:
                raise
            corrected.add(found.name)
            rules = request.like.columns | {found.name: found.rule}
            request = replace(request, like=request.like.model_copy(update={"columns": rules}))
            sheet, request = start_over(request, StartOver(filled=request.filled))


def _every_row(sheet: Sheet, request: Request, progress: Progress) -> EveryRow:
    last_findings: list[Finding] = []
    batches = sheet.batches() if sheet.batches else iter([sheet])
    head = _with_empty_rows(next(batches), request)
    # Of a long file, the layout's remarks come only with the last batch.
    said = [] if sheet.batches else _layout_remarks(request)
    table = type_sheet(head, replace(request, remarks=said))
    check_named_columns(request.given, table.kinds)
    assert table.reading
    known = [name for name in table.kinds if name in request.like.columns]
    is_partly_typed = known and isinstance(head.cells, Grid)
    like = table.reading.only(known) if is_partly_typed else table.reading

    def rest() -> Iterator[State]:
        n_rows = table.n_rows
        for batch in batches:
            progress(min(n_rows / sheet.n_lines, 1))
            n_rows += batch.shape[0]
            yield _packed(_with_empty_rows(batch, request))
        if sheet.batches:
            last_findings.extend(to_findings(_layout_remarks(request)))

    first = Batch(table, _cells(head, table))
    return EveryRow(first, rest(), BatchReader(request.options, like), last_findings)


def _with_empty_rows(sheet: Sheet, request: Request) -> Sheet:
    """Put back the rows of empty cells: they are rows of which nothing is known."""
    keeps = sheet.spaced and not request.options.transpose
    return replace(sheet, cells=sheet.spaced) if sheet.spaced and keeps else sheet


def _layout_remarks(request: Request) -> list[Remark]:
    return [remark for remark in request.remarks if "empty row" not in remark.text]


def _cells(sheet: Sheet, table: Table) -> pd.DataFrame:
    if not isinstance(sheet.cells, Grid):
        return table.as_written()[sheet.names]
    flat, height = sheet.cells.flat(), sheet.shape[0]
    is_filled = pc.binary_length(flat).to_numpy() > 0
    validity = pa.py_buffer(np.packbits(is_filled, bitorder="little"))
    texts = pa.Array.from_buffers(flat.type, len(flat), [validity, *flat.buffers()[1:]])
    columns = (pd.array(texts.slice(at * height, height), "str") for at in range(len(sheet.names)))
    return pd.DataFrame(dict(zip(sheet.names, columns, strict=True)), copy=False)


def _packed(sheet: Sheet) -> State:
    """Return a batch as plain data. Cells of text take a byte each beside their letters."""
    state: State = {
        "names": sheet.names,
        "declared": [[name, rule.model_dump(mode="json")] for name, rule in sheet.declared.items()],
        "separator": sheet.separator,
        "markers": sheet.markers,
    }
    if not isinstance(sheet.cells, Grid):
        return state | {"arrays": pa.table(sheet.cells, sheet.names)}
    flat = sheet.cells.flat()
    lengths = pc.binary_length(flat).to_numpy()
    return state | {
        "letters": np.frombuffer(flat.buffers()[2] or b"", np.uint8)[: lengths.sum()],
        "lengths": lengths.astype(np.min_scalar_type(lengths.max())),
        "lines": sheet.cells.lines,
    }


def _unpacked(state: State) -> Sheet:
    names = state["names"]
    if "arrays" in state:
        cells = state["arrays"].columns
    else:
        lengths, lines = state["lengths"], state["lines"]
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
        flat = pa.LargeStringArray.from_buffers(
            len(lengths), pa.py_buffer(offsets), pa.py_buffer(state["letters"])
        )
        starts = np.arange(len(names)) * len(lines)
        columns = pa.chunked_array([flat.slice(start, len(lines)) for start in starts])
        cells = Grid(columns, np.arange(len(lines)), starts, lines)
    declared = {name: ColumnRule(**rule) for name, rule in state["declared"]}
    markers = tuple(state["markers"])
    return Sheet(names, cells, declared, separator=state["separator"], markers=markers)
