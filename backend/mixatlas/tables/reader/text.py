"""Bytes as text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import chardet
import numpy as np
import pyarrow as pa

from mixatlas.errors import ReadError
from mixatlas.tables.reader.source import Buffer, Source, count_bytes

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows saves. Given all that it knows, chardet takes a Western degree sign for Big5.
_CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030"]
_WINDOW = 2**19
_START_BYTES = 2**23

Bytes = TypeVar("Bytes", bound=Buffer)


class Text:
    """Whole lines as UTF-8."""

    def __init__(self, utf8: Buffer) -> None:
        self.utf8 = utf8

    def lines(self) -> io.TextIOWrapper:
        """Return the lines one by one, whatever ends them."""
        return io.TextIOWrapper(pa.BufferReader(self.utf8), "utf-8")

    @cached_property
    def n_lines(self) -> int:
        n_ends = count_bytes(self.utf8, b"\n")[0] or count_bytes(self.utf8, b"\r")[0]
        return int(n_ends) + (self.utf8[-1:] not in (b"\n", b"\r"))

    def from_line(self, number: int) -> bytes:
        """Return the lines from one on, counting from 1."""
        data = np.frombuffer(self.utf8, np.uint8)
        is_end = data == ord("\n")
        is_end[:-1] |= (data[:-1] == ord("\r")) & ~is_end[1:]
        return bytes(self.utf8[np.flatnonzero(is_end)[number - 2] + 1 if number > 1 else 0 :])


class FileText(Text):
    """A file, decoded by ``encoding`` or else by chardet's choice. UTF-8 is only checked."""

    def __init__(self, source: Source, encoding: str | None, earlier: str | None) -> None:
        self._source = source
        with _refusing_faults(encoding):
            self.encoding = encoding or _detected(source, earlier)
        self.start = self.utf8 if source.is_loaded else next(self.pieces(_START_BYTES))[0]
        """Enough of the text to tell its format by."""

    @cached_property
    def utf8(self) -> Buffer:  # type: ignore[override]
        data = self._source.data
        with _refusing_faults(self.encoding):
            utf8 = data if self._is_utf8 else str(data, self.encoding).encode()
            return _checked(memoryview(utf8)[3:] if utf8[:3] == codecs.BOM_UTF8 else utf8)

    @cached_property
    def n_lines(self) -> int:
        return super().n_lines if self._source.is_loaded else self._source.survey.n_lines

    @property
    def _is_utf8(self) -> bool:
        return self.encoding in ("ascii", "utf-8", "utf-8-sig")

    def pieces(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Yield whole lines, about ``size`` bytes at a time, and whether they are the last.

        The last piece is at least a quarter as long as the others, so that it holds any footer.
        """
        with self._source.open() as stream, _refusing_faults(self.encoding):
            decoder = None if self._is_utf8 else codecs.getincrementaldecoder(self.encoding)()
            chunk, rest, mark = stream.read(size), b"", codecs.BOM_UTF8
            while chunk:
                if len(following := stream.read(size)) < size / 4:
                    chunk, following = chunk + following, b""
                text = rest + (decoder.decode(chunk, not following).encode() if decoder else chunk)
                text, mark, chunk = text.removeprefix(mark), b"", following
                end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1 if chunk else len(text)
                text, rest = text[:end], text[end:]
                if text or not chunk:
                    yield _checked(text), not chunk

    @cached_property
    def head(self) -> list[str]:
        """The first lines, which are enough to tell the format and the separator by."""
        head: list[str] = []
        size, lines = 0, Text(self.start).lines()
        while len(head) < 5 or (len(head) < 500 and size < 2**17):
            if not (line := lines.readline(2**23)):
                break
            head.append(line)
            size += len(line)
        return head or [""]


@contextmanager
def _refusing_faults(encoding: str | None) -> Iterator[None]:
    try:
        yield
    except (LookupError, UnicodeError, pa.ArrowInvalid) as error:
        raise ReadError(f"The file cannot be decoded as {encoding}. Set the encoding.") from error


def _checked(utf8: Bytes) -> Bytes:
    offsets = pa.py_buffer(np.array([0, len(utf8)]))
    pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(utf8)).validate(full=True)
    return utf8


def _detected(source: Source, earlier: str | None) -> str:
    """Show chardet the file from near its first byte that is not ASCII, however far down.

    A row to score shows little, so only clear evidence changes an ``earlier`` code page.
    """
    data = source.data if source.is_loaded else source.read(source.survey.plain_bytes, 4 * _WINDOW)
    signed = np.frombuffer(data, np.int8)
    starts = range(0, len(data), _WINDOW)
    start = next((at for at in starts if signed[at : at + _WINDOW].min() <= 0), 0)
    kept = [codecs.lookup(earlier).name] if earlier and earlier not in UNICODE else []
    best, *others = chardet.detect_all(
        bytes(data[start : start + 3 * _WINDOW]),
        ignore_threshold=True,
        max_bytes=2 * _WINDOW,
        include_encodings=UNICODE + _CODE_PAGES + kept,
        compat_names=False,
    )
    rival = max((r["confidence"] for r in others if r["encoding"] in kept), default=0)
    if kept and best["confidence"] < 10 * rival + 0.01:
        return kept[0]
    if not best["encoding"]:
        raise ReadError("The file is not a table: it holds an image or other binary data.")
    return best["encoding"]
