"""The bytes of a file, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np

from mixatlas._core.archive import File
from mixatlas.errors import LimitError, MixatlasError, ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables.limits import check_bytes, check_text

Buffer = bytes | memoryview

_CHUNK = 2**20
_KEPT = 2**26
"""How much is unpacked into memory before the whole is known to be within the limits."""
_LONGEST_LINE = 2**28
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
class Source:
    """An unpacked file."""

    data: Buffer
    name: str
    members: tuple[str, ...] = ()
    """The files of the zip archive that this one came from."""

    def starts_with(self, *signatures: bytes) -> bool:
        return bytes(self.data[:16]).startswith(signatures)


def open_source(file: File, name: str | None, member: str | None, limits: Limits) -> Source:
    """Load a path or a binary file, and unpack it if it is compressed."""
    is_path = isinstance(file, str | PathLike)
    source = Source(_load(file, limits), name or (str(file) if is_path else ""))
    try:
        if source.starts_with(b"PK\x03\x04"):
            source = _unzip(source, member, limits)
        for signatures, unpacker in _PACKINGS.items():
            if source.starts_with(*signatures):
                data = _unpack(partial(_reopen, unpacker, source.data), limits)
                source = replace(source, data=data)
        if source.starts_with(b"PK\x03\x04"):
            _check_workbook(source.data, limits)
    except MixatlasError:
        raise
    except _DAMAGED as error:
        raise ReadError(f"The archive is damaged, cut short or locked: {error}.") from error
    if not re.search(rb"\S", source.data):
        raise ReadError("The file is empty.")
    return source


def count_bytes(data: Buffer, marks: bytes) -> np.ndarray:
    """Count each of some bytes, several times faster than ``bytes.count`` does."""
    chunks = np.array_split(np.frombuffer(data, np.uint8), len(data) // _CHUNK + 1)
    return np.array([sum(np.count_nonzero(chunk == mark) for chunk in chunks) for mark in marks])


def _load(file: File, limits: Limits) -> Buffer:
    if not isinstance(file, str | PathLike):
        return _read_all(file, limits)
    try:
        with Path(file).open("rb") as stream:
            return _read_all(stream, limits)
    except OSError as error:
        raise ReadError(f"Cannot open {file}: {error.strerror}.") from error


def _read_all(stream: Any, limits: Limits) -> Buffer:
    if not stream.seekable():
        data = stream.read(limits.file_bytes + 1)
        check_bytes(len(data), limits.file_bytes, "The file is")
        return data
    size = stream.seek(0, io.SEEK_END)
    check_bytes(size, limits.file_bytes, "The file is")
    stream.seek(0)
    # NumPy asks for large pages, which fill four times as fast as those of ``bytes``.
    buffer = np.empty(size, np.uint8).data
    filled = 0
    while count := stream.readinto(buffer[filled:]):
        filled += count
    return buffer[:filled]


def _reopen(unpacker: Callable[[IO[bytes]], IO[bytes]], data: Buffer) -> IO[bytes]:
    return unpacker(io.BytesIO(data))


def _unpack(reopen: Callable[[], IO[bytes]], limits: Limits) -> bytes:
    """Measure a large stream without keeping it, so that refusing it takes no memory."""
    kept, size, counts = [], 0, np.zeros(5, np.int64)
    with reopen() as stream:
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            counts += count_bytes(chunk, b"\n\r,;\t")
            check_bytes(size, limits.unpacked_bytes, "Unpacked, the file is")
            check_text(counts[:2].max(), counts[2:].max(), limits)
            if size > _LONGEST_LINE * (counts[:2].max() + 1):
                raise LimitError("Unpacked, the file has a line past the limit of 256 MiB.")
            if size <= _KEPT:
                kept.append(chunk)
    if size <= _KEPT:
        return b"".join(kept)
    with reopen() as stream:
        return stream.read(size)


def _unzip(source: Source, member: str | None, limits: Limits) -> Source:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return source
        if "[Content_Types].xml" in archive.namelist():
            raise ReadError("The file is a document or a presentation, not a table.")
        files = {info.filename: info for info in archive.infolist() if _is_content(info)}
        if not files:
            raise ReadError("The zip archive holds no files.")
        if member not in files:
            member = max(files, key=lambda name: _likeness_to_a_table(files[name]))
        check_bytes(files[member].file_size, limits.unpacked_bytes, "Unpacked, the file is")
        return Source(_unpack(partial(archive.open, member), limits), member, tuple(files))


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
        # The sizes are only declared; a part that is larger fails its checksum.
        if part := archive.testzip():
            raise zipfile.BadZipFile(f"{part} fails its checksum")
