"""Bytes as text."""

import io
from dataclasses import dataclass
from functools import cached_property

import chardet
import numpy as np
import pyarrow as pa

from mixatlas.errors import ReadError
from mixatlas.tables.source import Buffer, count_bytes

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows saves. Given all that it knows, chardet takes a Western degree sign for Big5.
CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030"]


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
    """Decode by ``encoding``, or else by chardet's choice.

    A row to score is too little to guess from, so an ``earlier`` code page is the only one offered.
    """
    if not encoding and np.frombuffer(data, np.int8).min() > 0:
        return Text(data, "ascii")  # Most large files have nothing to decode.
    among = _UNICODE + CODE_PAGES
    if earlier and not earlier.lower().startswith(("ascii", "utf")):
        among = [*_UNICODE, earlier]
    try:
        if not encoding:
            encoding = chardet.detect(
                bytes(data), max_bytes=len(data), include_encodings=among, compat_names=False
            )["encoding"]
        text = str(data, encoding) if encoding else ""
    except (LookupError, ValueError) as error:
        raise ReadError(f"The file cannot be decoded: {error}. Set the encoding.") from error
    if not encoding:
        raise ReadError("The file is not a table: it holds an image or other binary data.")
    # Neither a byte-order mark nor the padding of fixed-width exports is text.
    return Text(text.removeprefix("\ufeff").replace("\0", "").encode(), encoding)
