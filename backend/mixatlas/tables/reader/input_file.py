"""The bytes of a file, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import pyarrow as pa

from mixatlas._core.archive import File
from mixatlas.errors import LimitError, MixatlasError, ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables.limits import check_bytes, check_text

Buffer = bytes | memoryview
Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_CHUNK = 2**20
KEPT_BYTES = 2**26
"""A file up to this size is loaded at once. A larger one is measured first."""
LONGEST_LINE = 2**28
_PACKINGS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\0",): lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".data", ".xlsx", ".parquet", ".arrow", ".feather", ".jsonl"),
    *(".arff", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
}


@dataclass(frozen=True)
class Survey:
    """What one pass over a file's bytes shows."""

    size: int
    n_lines: int
    plain_bytes: int
    """How many of its first bytes are ASCII, rounded down to whole KiB. 0 if all are."""


@dataclass(frozen=True)
class InputFile:
    """An unpacked file, whose bytes are in memory or can be read from the start again."""

    content: Buffer | Opener
    name: str
    members: tuple[str, ...] = ()
    """The files of the zip archive that this one came from."""
    limits: Limits = Limits()  # noqa: RUF009
    unpacked: Survey | None = None
    """Set if the file was compressed."""

    @property
    def is_loaded(self) -> bool:
        return not callable(self.content)

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Open the bytes. Only the stream that was opened last may be read."""
        return self.content() if callable(self.content) else _in_memory(self.content)

    @cached_property
    def size(self) -> int:
        if self.unpacked:
            return self.unpacked.size
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    @cached_property
    def data(self) -> Buffer:
        """All the bytes, within the limit of what is loaded."""
        if not callable(self.content):
            return self.content
        subject = "Unpacked, the file is" if self.unpacked else "The file is"
        check_bytes(self.size, self.limits.loaded_bytes, subject)
        # NumPy asks for large pages, which fill four times as fast as those of ``bytes``.
        buffer, filled = np.empty(self.size, np.uint8).data, 0
        with self.open() as stream:
            while count := stream.readinto(buffer[filled : filled + KEPT_BYTES]):  # type: ignore[attr-defined]
                filled += count
        return buffer[:filled]

    @cached_property
    def survey(self) -> Survey:
        return self.unpacked or _surveyed(self.open, self.limits)[0]

    def read(self, start: int, size: int) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            return stream.read(size)

    @cached_property
    def start(self) -> bytes:
        return self.read(0, 100)

    def starts_with(self, *signatures: bytes) -> bool:
        return self.start.startswith(signatures)

    def loaded(self) -> "InputFile":
        return replace(self, content=self.data)


def open_source(
    file: File, name: str | None, member: str | None, limits: Limits, streams: bool = False
) -> InputFile:
    """Open a path or a binary file, compressed or not. Unless it ``streams``, load it."""
    is_path = isinstance(file, str | PathLike)
    source = InputFile(
        _content(file, limits), name or (str(file) if is_path else ""), limits=limits
    )
    check_bytes(source.size, limits.file_bytes, "The file is")
    source = source.loaded() if source.size <= KEPT_BYTES else source
    try:
        if source.starts_with(b"PK\x03\x04"):
            source = _unzip(source, member)
        for signatures, unpacker in _PACKINGS.items():
            if source.starts_with(*signatures):
                source = _unpacked(source, unpacker)
        if source.starts_with(b"PK\x03\x04"):
            source = source.loaded()
            _check_workbook(source.data, limits.when_loaded())
    except MixatlasError:
        raise
    except _DAMAGED as error:
        raise ReadError(f"The archive is damaged, cut short or locked: {error}.") from error
    source = source if streams else source.loaded()
    if source.is_loaded and not re.search(rb"\S", source.data):
        raise ReadError("The file is empty.")
    return source


def check_line(size: float) -> None:
    if size > LONGEST_LINE:
        raise LimitError("The file has a line past the limit of 256 MiB.")


def count_bytes(data: Buffer, marks: bytes) -> np.ndarray:
    """Count each of some bytes, several times faster than ``bytes.count`` does."""
    chunks = np.array_split(np.frombuffer(data, np.uint8), len(data) // _CHUNK + 1)
    return np.array([sum(np.count_nonzero(chunk == mark) for chunk in chunks) for mark in marks])


def _content(file: Any, limits: Limits) -> Buffer | Opener:
    if isinstance(file, str | PathLike):
        with _opened(file) as stream:  # It may be a pipe, which can only be read once.
            return partial(_opened, file) if stream.seekable() else _content(stream, limits)
    if file.seekable():
        return partial(_rewound, file)
    data = file.read((limit := limits.when_loaded().file_bytes) + 1)
    check_bytes(len(data), limit, "The file is")
    return data


def _in_memory(data: Buffer) -> IO[bytes]:
    return io.BytesIO(data) if isinstance(data, bytes) else pa.BufferReader(data)


def _opened(path: str | PathLike[str]) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise ReadError(f"Cannot open {path}: {error.strerror}.") from error


@contextmanager
def _rewound(file: IO[bytes]) -> Iterator[IO[bytes]]:
    file.seek(0)
    yield file


def _unpacked(source: InputFile, unpacker: Callable[[IO[bytes]], IO[bytes]]) -> InputFile:
    @contextmanager
    def reopen() -> Iterator[IO[bytes]]:
        with source.open() as packed, unpacker(packed) as stream:
            yield stream

    survey, data = _surveyed(reopen, source.limits, is_packed=True)
    return replace(source, content=reopen if data is None else data, unpacked=survey)


def _surveyed(
    reopen: Opener, limits: Limits, is_packed: bool = False
) -> tuple[Survey, bytes | None]:
    """Measure a stream, and keep it only if it is small, so that refusing it takes no memory."""
    kept, size, plain_bytes, counts = [], 0, None, np.zeros(5, np.int64)
    marks, is_open = b"\n\r,;\t" if is_packed else b"\n\r", False
    with reopen() as stream:
        while chunk := stream.read(_CHUNK):
            if plain_bytes is None and not chunk.isascii():
                first = size + int(np.argmax(np.frombuffer(chunk, np.uint8) > 127))
                plain_bytes = first - first % 1024
            size, is_open = size + len(chunk), chunk[-1] not in b"\n\r"
            counts[: len(marks)] += count_bytes(chunk, marks)
            check_text(int(counts[:2].max()), int(counts[2:].max()), limits)
            if is_packed:
                check_bytes(size, limits.unpacked_bytes, "Unpacked, the file is")
                check_line(size / (counts[:2].max() + 1))
                kept += [chunk] if size <= KEPT_BYTES else []
    survey = Survey(size, int(counts[:2].max()) + is_open, plain_bytes or 0)
    return survey, b"".join(kept) if size <= KEPT_BYTES else None


def _unzip(source: InputFile, member: str | None) -> InputFile:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        files = {info.filename: info for info in archive.infolist() if _is_content(info)}
    if _WORKBOOK_PARTS & set(names):
        return source
    if "[Content_Types].xml" in names:
        raise ReadError("The file is a document or a presentation, not a table.")
    if not files:
        raise ReadError("The zip archive holds no files.")
    name = member if member in files else max(files, key=lambda n: _likeness_to_a_table(files[n]))
    check_bytes(files[name].file_size, source.limits.unpacked_bytes, "Unpacked, the file is")
    unpacked = _unpacked(source, partial(_member, name))
    return replace(unpacked, name=name, members=tuple(files))


def _member(name: str, archive: IO[bytes]) -> IO[bytes]:
    return zipfile.ZipFile(archive).open(name)


def _is_content(info: zipfile.ZipInfo) -> bool:
    """Tell a user's file from the folders and hidden files that macOS and Office add."""
    parts = PurePosixPath(info.filename).parts
    return not info.is_dir() and not any(part.startswith((".", "__MACOSX", "~$")) for part in parts)


def _likeness_to_a_table(info: zipfile.ZipInfo) -> tuple[bool, int]:
    suffixes = PurePosixPath(info.filename.lower()).suffixes
    return not _TABLE_SUFFIXES.isdisjoint(suffixes), info.file_size


def _check_workbook(data: Buffer, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not _WORKBOOK_PARTS & set(archive.namelist()):
            raise ReadError("The archive holds another archive. Unpack it first.")
        size = sum(info.file_size for info in archive.infolist())
        check_bytes(size, limits.unpacked_bytes, "Unpacked, the workbook is")
        # A zip may understate a size, but then that part fails its checksum.
        if part := archive.testzip():
            raise zipfile.BadZipFile(f"{part} fails its checksum")
