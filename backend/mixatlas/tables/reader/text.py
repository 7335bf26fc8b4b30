"""Bytes as text."""

import codecs
import io
from dataclasses import dataclass
from functools import cached_property

import chardet
import numpy as np
import pyarrow as pa

from mixatlas.errors import ReadError
from mixatlas.tables.reader.source import Buffer, count_bytes

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows saves. Given all that it knows, chardet takes a Western degree sign for Big5.
_CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030"]
_WINDOW = 2**19


@dataclass(frozen=True)
class Text:
    """A file as UTF-8."""

    utf8: Buffer
    encoding: str
    """The one that it was saved in."""

    def lines(self) -> io.TextIOWrapper:
        """Return the lines one by one, whatever ends them."""
        return io.TextIOWrapper(pa.BufferReader(self.utf8), "utf-8")

    @cached_property
    def n_lines(self) -> int:
        n_ends = count_bytes(self.utf8, b"\n")[0] or count_bytes(self.utf8, b"\r")[0]
        return int(n_ends) + (self.utf8[-1:] not in (b"\n", b"\r"))

    @cached_property
    def head(self) -> list[str]:
        """The first lines, which are enough to tell the format and the separator by."""
        head: list[str] = []
        size, lines = 0, self.lines()
        while len(head) < 5 or (len(head) < 500 and size < 2**17):
            if not (line := lines.readline(2**23)):
                break
            head.append(line)
            size += len(line)
        return head or [""]


def decode(data: Buffer, encoding: str | None, earlier: str | None) -> Text:
    """Decode by ``encoding``, or else by chardet's choice. UTF-8 is checked, but not copied."""
    try:
        if not (encoding := encoding or _detected(data, earlier)):
            raise ReadError("The file is not a table: it holds an image or other binary data.")
        is_utf8 = encoding in ("ascii", "utf-8") and data[:3] != codecs.BOM_UTF8
        utf8 = data if is_utf8 else str(data, encoding).removeprefix("\ufeff").encode()
        offsets = pa.py_buffer(np.array([0, len(utf8)]))
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(utf8)).validate(full=True)
    except (LookupError, UnicodeError, pa.ArrowInvalid) as error:
        raise ReadError(f"The file cannot be decoded as {encoding}. Set the encoding.") from error
    return Text(utf8, encoding)


def _detected(data: Buffer, earlier: str | None) -> str | None:
    """Show chardet the file from near its first byte that is not ASCII, however far down.

    A row to score shows little, so only clear evidence changes an ``earlier`` code page.
    """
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
    return kept[0] if kept and best["confidence"] < 10 * rival + 0.01 else best["encoding"]
