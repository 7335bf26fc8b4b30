"""Bytes as text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import chardet
import numpy as np
import pyarrow as pa

from mixatlas.errors import ReadError
from mixatlas.tables.reader.input_file import Buffer, InputFile, check_line, count_bytes

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows saves. Given all that it knows, chardet takes a Western degree sign for Big5.
_CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030"]
_SAMPLE_BYTES = 2**20
_START_BYTES = 2**23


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

    def __init__(self, source: InputFile, encoding: str | None, earlier: str | None) -> None:
        self._source = source
        self.n_lines = source.survey.n_lines
        self.encoding = encoding or _detected(source, earlier)
        self._is_utf8 = self.encoding in ("ascii", "utf-8", "utf-8-sig")
        self._codec = "utf-8" if self._is_utf8 else self.encoding
        with _refusing_faults(self.encoding):
            start = source.read(0, _START_BYTES).decode(self._codec, "replace")
            self.start = start.removeprefix("\ufeff").encode()
            """Enough of the text to tell its format by. It may end in the middle of a line."""

    @cached_property
    def utf8(self) -> Buffer:  # type: ignore[override]
        data = self._source.data
        with _refusing_faults(self.encoding):
            utf8 = data if self._is_utf8 else str(data, self._codec).encode()
            offsets = pa.py_buffer(np.array([0, len(utf8)]))
            pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(utf8)).validate(full=True)
        return memoryview(utf8)[3:] if utf8[:3] == codecs.BOM_UTF8 else utf8

    def pieces(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Yield whole lines, about ``size`` bytes at a time, and whether they are the last.

        The last piece is at least a quarter as long as the others, so that it holds any footer.
        """
        with self._source.open() as stream, _refusing_faults(self.encoding):
            decoder = codecs.getincrementaldecoder(self._codec)()
            chunk, rest, mark = stream.read(size), b"", codecs.BOM_UTF8
            while chunk:
                if len(following := stream.read(size)) < size / 4:
                    chunk, following = chunk + following, b""
                text = rest + decoder.decode(chunk, not following).encode()
                text, mark, chunk = text.removeprefix(mark), b"", following
                end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1 if chunk else len(text)
                text, rest = text[:end], text[end:]
                check_line(len(rest))
                if text or not chunk:
                    yield text, not chunk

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
def _refusing_faults(encoding: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, UnicodeError, pa.ArrowInvalid) as error:
        raise ReadError(f"The file cannot be decoded as {encoding}. Set the encoding.") from error


def _detected(source: InputFile, earlier: str | None) -> str:
    """Ask chardet, which weighs only the first 16 KB: so show it the file from where ASCII ends.

    A row to score shows little, so only clear evidence changes an ``earlier`` code page.
    """
    kept = [codecs.lookup(earlier).name] if earlier and earlier not in UNICODE else []
    best, *others = chardet.detect_all(
        source.read(source.survey.plain_bytes, _SAMPLE_BYTES + 1),
        ignore_threshold=True,
        # The sample is a byte longer, which tells chardet that its last letter may be cut.
        max_bytes=_SAMPLE_BYTES,
        include_encodings=UNICODE + _CODE_PAGES + kept,
        compat_names=False,
    )
    rival = max((r["confidence"] for r in others if r["encoding"] in kept), default=0)
    if kept and best["confidence"] < 10 * rival + 0.01:
        return kept[0]
    if not best["encoding"]:
        raise ReadError("The file is not a table: it holds an image or other binary data.")
    return best["encoding"]
