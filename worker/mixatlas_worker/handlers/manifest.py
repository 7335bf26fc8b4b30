"""Build a version's manifest, its list of parts, by applying one change to the newest one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import UUID

import pandas as pd

from mixatlas._core.progress import Progress, span
from mixatlas.errors import MixatlasError, ReadError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables import AmbiguityError, Reading, Table, parts, scopes
from mixatlas.tables.reader.find import find_sheet
from mixatlas.tables.reader.read import check_named_columns
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import stored_reading, stored_table
from mixatlas_server.datasets.manifests import parts_of
from mixatlas_server.datasets.models import DatasetPart, DatasetVersion
from mixatlas_server.datasets.service import only_file
from mixatlas_server.errors import Conflict
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.part_files import NewFile, digest_of, sheets_in, size_of
from mixatlas_worker.handlers.part_tables import Found, PartTable, store_batches, store_sheet

Change = dict[str, Any]


class Manifest:
    """Parts in order, and the settings by which they are read.

    Its methods store tables but write no rows: the parts that they make have not been added to the
    session, and parts that exist are never altered.
    """

    def __init__(self, job: JobContext, version: DatasetVersion, base: DatasetVersion | None):
        self._job, self._version = job, version
        self.file = version.file_id and NewFile(version.filename, version.file_id)
        """The file that is being added or changed. A refresh has none until it has fetched one."""
        self._progress: Progress = partial(job.progress, "Reading the file")
        self.parts = parts_of(job.db, base)
        self.settings = ReadOptions(**scopes.of_dataset(base.options.stated() if base else {}))
        self.basis_id = base.basis_id if base else None
        self.target = base.target if base else version.target
        self.digests: dict[UUID, str] = {}
        """By file, those that have been worked out."""
        self.twin: DatasetPart | None = None
        """The part that already held the file to append."""

    @property
    def reading(self) -> Reading:
        return stored_reading(self.parts[-1].table_id)

    @contextmanager
    def taking(self, file: NewFile, position: int, n_files: int) -> Iterator[None]:
        """Let ``replace`` or ``append`` add one of the files that a refresh has fetched."""
        whole = partial(self._job.progress, "Reading the rows")
        self.file, self._progress = file, span(whole, position / n_files, (position + 1) / n_files)
        with _naming(self._new_part(ReadOptions()), n_files > 1):
            yield

    def consists_of(self, files: list[NewFile]) -> bool:
        """Tell whether the parts were read from files with just these bytes, in this order."""
        return len(files) == len(self.parts) and all(
            digest_of(file.id) == self._digest(part)
            for file, part in zip(files, self.parts, strict=True)
        )

    def start_like(self, reading: Reading) -> None:
        """Drop the parts, and have the next one read by the rules of ``reading``."""
        self.parts = []
        self._keep_as_basis(reading)

    def replace(self, change: Change) -> None:
        """Make the version's file the only part. It is read like the parts that go."""
        if self._version.afresh:
            self.settings, self.basis_id = ReadOptions(), None
        elif self.parts:
            self._keep_as_basis(self.reading)
        self.parts = []
        self.settings = self.settings.changed(scopes.of_dataset(change))
        part = self._new_part(ReadOptions(**scopes.of_file(change)))
        self._add_found(part, self._find_new(part, **change))

    def append(self, change: Change) -> None:
        """Add the version's file after the others, unless it is one of them."""
        if (changed := self.settings.changed(scopes.of_dataset(change))) != self.settings:
            self.settings = changed
            self._read_from(0, {}, span(self._progress, 0, 0.5))
            self._progress = span(self._progress, 0.5, 1)
        part = self._new_part(ReadOptions(**scopes.of_file(change)))
        part.digest = self.digests[part.file_id] = digest_of(part.file_id)
        may_repeat = self._version.duplicate or self._version.action == "refresh"
        twins = (
            [] if may_repeat else [each for each in self.parts if self._has_same_bytes(each, part)]
        )
        # The same file was read before, so reuse the answers given then.
        if twins and not scopes.of_file(change):
            part.options = twins[-1].options.changed({"sheet": None})
        sheets = () if part.options.sheet else sheets_in(NewFile(part.filename, part.file_id))
        if len(sheets) > 1:
            chosen = parts.sheet_to_append(partial(self._find_new, part, **change), sheets)
            part.options = part.options.changed({"sheet": chosen})
        sheet, request = self._find_new(part, **change)
        settled = request.settled
        for twin in twins:
            before = stored_reading(twin.table_id).options
            if (before.sheet, before.skip_rows) == (settled.get("sheet"), settled.get("skip_rows")):
                self.twin = twin
                return
        self._add_found(part, (sheet, request))

    def correct(self, change: Change) -> None:
        """Read the files again. A change of layout is made to the version's file alone."""
        layout, afresh = scopes.of_layout(change), self._version.afresh
        notation = {name: change[name] for name in scopes.NOTATION & change.keys()}
        options = {part.file_id: part.options.changed(notation) for part in self.parts}
        at = self._position() if layout or afresh else None
        if at is not None:
            own = self.parts[at].options
            # Forget the file's options, except the sheet where the dataset has several files.
            if afresh:
                own = ReadOptions(sheet=own.sheet if len(self.parts) > 1 else None)
                self.settings, self.basis_id = ReadOptions(), None
            own = options[self.parts[at].file_id] = scopes.changed_file(own, layout | notation)
            was = self.parts[at].options
            if at == 0 and any(getattr(own, o) != getattr(was, o) for o in scopes.ANOTHER_TABLE):
                self.basis_id = None
        self.settings = self.settings.changed(scopes.of_dataset(change))
        before = self.reading
        start = at if at and layout == change and not afresh else 0
        self._read_from(start, options, self._progress, free=at)
        if "encoding" in layout:
            renamed = parts.with_renamed_columns(self.settings, before, self.reading)
            if renamed != self.settings:
                self.settings = renamed
                self._read_from(0, {}, span(self._progress, 0.9, 1))

    def remove(self) -> None:
        """Take out the version's file. The others keep the rows that they have."""
        at = self._position()
        if len(self.parts) == 1:
            raise Conflict(only_file(self.parts[0]))
        if at == 0:
            self._keep_as_basis(stored_reading(self.parts[0].table_id))
        later, self.parts = self.parts[at + 1 :], self.parts[:at]
        for part in later:
            self.parts.append(self._copy(part))

    def check(self, change: Change) -> None:
        """Refuse a change that names a column which the table does not have."""
        check_named_columns(ReadOptions(**change), self.reading.columns)
        self.settings = parts.with_whole_orders(self.settings, self.reading)

    def _position(self) -> int:
        files = [part.file_id for part in self.parts]
        if self._version.file_id not in files:
            raise Conflict(f"“{self._version.filename}” is no longer part of the table.")
        return files.index(self._version.file_id)

    def _like(self) -> Reading:
        """Return the reading that the next part follows."""
        if self.parts:
            return self.reading
        return parts.without_settings(stored_reading(self.basis_id)) if self.basis_id else Reading()

    def _keep_as_basis(self, reading: Reading) -> None:
        """Store a reading without its rows, which can then be deleted."""
        self.basis_id = self._job.store(Table(pd.DataFrame(), {}, reading=reading).save)

    def _has_same_bytes(self, old: DatasetPart, new: DatasetPart) -> bool:
        """Compare two files by size, and by digest only if their sizes are equal."""
        if not old.digest and size_of(old.file_id) != size_of(new.file_id):
            return False
        return self._digest(old) == new.digest

    def _digest(self, part: DatasetPart) -> str:
        self.digests[part.file_id] = part.digest or digest_of(part.file_id)
        return self.digests[part.file_id]

    def _new_part(self, options: ReadOptions) -> DatasetPart:
        assert self.file
        return DatasetPart(
            dataset_id=self._version.dataset_id,
            previous_id=self.parts[-1].id if self.parts else None,
            filename=self.file.name,
            file_id=self.file.id,
            options=options,
        )

    def _copy(self, part: DatasetPart) -> DatasetPart:
        """Return a part like ``part`` that follows the present ones."""
        copy = self._new_part(part.options)
        for field in ("filename", "file_id", "digest", "table_id", "first_row", "n_rows"):
            setattr(copy, field, getattr(part, field))
        return copy

    def _find(self, part: DatasetPart, options: ReadOptions) -> Found:
        file, limits = open_blob(part.file_id), settings().limits
        return find_sheet(file, options, part.filename, self._like(), limits, streams=True)

    def _find_new(self, part: DatasetPart, **change: Any) -> Found:
        standing = parts.options_for_new_file(self.settings, self._like())
        stated = ReadOptions(**change).stated()
        return self._find(part, standing.changed(part.options.stated()).changed(stated))

    def _read_from(
        self,
        start: int,
        options: dict[UUID, ReadOptions],
        progress: Progress,
        free: int | None = None,
    ) -> None:
        """Read the parts from ``start`` on again. Only the one at ``free`` may change its rows."""
        old, self.parts = self.parts, self.parts[:start]
        for at, stored in enumerate(old[start:], start):
            part = self._copy(stored)
            part.options = options.get(part.file_id, part.options)
            share = span(progress, at / len(old), (at + 0.9) / len(old))
            with _naming(part, len(old) > 1):
                self._add(part, self._read_again(part, at == free, share))

    def _read_again(self, part: DatasetPart, is_free: bool, progress: Progress) -> PartTable:
        options = self.settings.changed(part.options.stated())
        if is_free:
            return store_sheet(self._job, self.parts, self._find(part, options), progress)
        # An earlier release may have found other rows in the file, and those are the ones to keep.
        found = None
        with suppress(ReadError):
            found = self._find(part, options)
        if found and (found[0].batches or found[0].shape[0] == part.n_rows):
            stored = store_sheet(self._job, self.parts, found, progress)
            if stored.n_rows == part.n_rows:
                return stored
        table = stored_table([part], [])
        again = parts.read_again(table, options, self._like(), settings().limits)
        return store_batches(self._job, self.parts, [again])

    def _add_found(self, part: DatasetPart, found: Found) -> None:
        self._add(part, store_sheet(self._job, self.parts, found, span(self._progress, 0.05, 0.9)))

    def _add(self, part: DatasetPart, stored: PartTable) -> None:
        """Give ``part`` its rows, and put it last."""
        part.table_id, part.first_row, part.n_rows = stored.table_id, 0, stored.n_rows
        self.target = stored.target or self.target
        self.parts.append(part)


@contextmanager
def _naming(part: DatasetPart, is_one_of_many: bool) -> Iterator[None]:
    """Say in an error which file it is about."""
    try:
        yield
    except MixatlasError as error:
        if is_one_of_many:
            error.args = (f"In “{part.filename}”: {error}",)
            if isinstance(error, AmbiguityError):
                error.question = f"In “{part.filename}”: {error.question}"
        raise
