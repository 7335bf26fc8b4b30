"""Each row's results for a long table, in a file from which a block is read at a time."""

import io
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import IO, NamedTuple, Self
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from mixatlas._core.archive import File, State
from mixatlas._core.compute import row_blocks
from mixatlas.data.kinds import MEASURED
from mixatlas.segments.shortlist import Results, Shortlist
from mixatlas.som import GMixSOM
from mixatlas.tables import Table
from mixatlas.tables.stored import Part, StoredTable
from mixatlas.tables.table_file import TableFile

RESULTS = {"units": "<u2", "pockets": "u1", "misfits": "<f4", "distances": "<f4", "held_out": "?"}
"""The type in which each result is stored: 12 bytes a row. A map has at most 10,000 units."""

_FOLDER = "rows/"
_SAMPLE, _LISTED = f"{_FOLDER}sample.parquet", f"{_FOLDER}listed.parquet"


class RowResults(NamedTuple):
    units: np.ndarray
    misfits: np.ndarray
    held_out: np.ndarray
    """A mask of the rows from which the claims about the target come."""


@dataclass(frozen=True)
class Placement:
    """The results of all rows, and the cells of the sample and of the shortlist."""

    n_rows: int
    block_rows: int
    shortlist: Shortlist
    sizes: np.ndarray
    """Units x pockets: the rows."""
    pocket_numbers: np.ndarray
    """For each stored pocket, its number in the list; 0 if held-out rows did not bear it out."""
    archive: ZipFile

    @property
    def blocks(self) -> list[slice]:
        return row_blocks(self.n_rows, self.block_rows)

    def read(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        """Return one of the ``RESULTS`` of the rows at some positions."""
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(self.n_rows))
        rows = np.asarray(rows)
        if rows.dtype not in (np.int32, np.int64):
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        if (listed := self.shortlist.find(rows)) is not None:
            return self.shortlist.rows[name][listed]
        order = None if (rows[:-1] <= rows[1:]).all() else np.argsort(rows)
        rising = rows if order is None else rows[order]
        if not 0 <= rising[0] <= rising[-1] < self.n_rows:
            raise IndexError(f"The position of a row must be from 0 to {self.n_rows - 1:,}.")
        found = np.empty(len(rows), RESULTS[name])
        for number, block in enumerate(self.blocks):
            own = slice(*np.searchsorted(rising, np.array([block.start, block.stop], rows.dtype)))
            if own.start < own.stop:
                values = np.frombuffer(self.archive.read(_member(name, number)), RESULTS[name])
                found[own if order is None else order[own]] = values[rising[own] - block.start]
        return found

    def open_sample(self) -> Table:
        """Return the sample as a stored table, whose compressed file is held in memory."""
        file = TableFile(partial(pa.BufferReader, self.archive.read(_SAMPLE)))
        return StoredTable([Part(file, 0, file.n_rows)], [])

    def listed_cells(self, positions: np.ndarray, columns: list[str]) -> Table | None:
        """Return the rows at some positions, or None unless all are on the shortlist."""
        listed = self.shortlist.find(positions)
        return None if listed is None else self._listed.take(listed, columns)

    @cached_property
    def _listed(self) -> Table:
        return Table.load(io.BytesIO(self.archive.read(_LISTED)))

    def to_state(self) -> State:
        """Return all but the :meth:`members`."""
        names = "n_rows", "block_rows", "sizes", "pocket_numbers"
        return {name: getattr(self, name) for name in names} | {"shortlist": vars(self.shortlist)}

    def members(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each file that must be stored beside the state."""
        names = (name for name in self.archive.namelist() if name.startswith(_FOLDER))
        return ((name, self.archive.read(name)) for name in names)

    @classmethod
    def from_state(cls, state: State, file: File) -> Self:
        """``file`` is a zip that holds the members. It must stay open."""
        parts: State = {"shortlist": Shortlist(**state["shortlist"]), "archive": ZipFile(file)}
        return cls(**state | parts)


class PlacementWriter:
    """Takes the results of a table's blocks in order, and keeps them in a temporary file."""

    def __init__(self, block_rows: int, shortlist: Shortlist) -> None:
        self._block_rows, self._shortlist, self._n_rows = block_rows, shortlist, 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._archive = ZipFile(self._file, "w")
        self._cleanup = weakref.finalize(self, _close, self._archive, self._file)

    def add(self, results: Results) -> None:
        for name in RESULTS:
            member = _member(name, self._n_rows // self._block_rows)
            self._archive.writestr(member, results[name].tobytes())
        positions = self._n_rows + np.arange(len(results["units"]))
        self._shortlist = self._shortlist.offered(results | {"positions": positions})
        self._n_rows += len(positions)

    def finish(
        self, table: Table, sample: Table, sizes: np.ndarray, pocket_numbers: np.ndarray
    ) -> Placement:
        listed = table.take(self._shortlist.rows["positions"])
        for member, rows in ((_SAMPLE, sample), (_LISTED, listed)):
            replace(rows, originals={}, findings=[]).save(file := io.BytesIO())
            self._archive.writestr(member, file.getbuffer())
        self._archive.close()
        finished = ZipFile(self._file)
        # From here on, the temporary file is closed when its reader is freed.
        self._cleanup.detach()
        weakref.finalize(finished, self._file.close)
        parts = self._shortlist, sizes, pocket_numbers, finished
        return Placement(self._n_rows, self._block_rows, *parts)


def distances_from_units(som: GMixSOM, table: Table, errors: np.ndarray) -> np.ndarray:
    """Return how untypical of its unit each row is: its error, and more for each missing number.

    A missing number adds nothing to the error, yet a row is not typical for being unknown.
    """
    distances, start = errors.astype(np.float32), 0
    weights = {name: w for name, w in som.column_weights_.items() if table.kinds[name] in MEASURED}
    for batch in table.batches(weights) if weights else ():
        own, start = distances[start : start + batch.n_rows], start + batch.n_rows
        for name, weight in weights.items():
            own[batch.frame[name].isna().to_numpy()] += weight**2
    return distances


def _close(archive: ZipFile, file: IO[bytes]) -> None:
    with file:
        archive.close()


def _member(name: str, block: int) -> str:
    return f"{_FOLDER}{name}/{block}"
