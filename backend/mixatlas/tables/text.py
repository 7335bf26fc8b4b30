"""Bytes as text."""

import io
import re
from dataclasses import dataclass
from functools import cached_property

import chardet
import numpy as np
import pyarrow as pa

from mixatlas.errors import ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables.findings import Remark
from mixatlas.tables.limits import check_text
from mixatlas.tables.reading import Reading
from mixatlas.tables.source import Buffer, count_bytes

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp949": "Korean",
}
# Offered, but never guessed: chardet takes a Western file with one degree sign for Big5.
_OFFERED = _WINDOWS | {"cp950": "Traditional Chinese", "euc_jp": "Japanese, Unix"}


@dataclass(frozen=True)
class Text:
    """A file as UTF-8."""

    utf8: Buffer
    encoding: str
    n_lines: int
    remarks: list[Remark]

    def lines(self) -> io.TextIOWrapper:
        """Return the lines one by one, whatever ends them."""
        return io.TextIOWrapper(pa.BufferReader(self.utf8), "utf-8")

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


def decode(data: Buffer, given: str | None, like: Reading, limits: Limits) -> Text:
    earlier = like.options.encoding
    if like.given.encoding not in (*_UNICODE, *_OFFERED):  # Not a name that chardet can weigh.
        given = given or like.given.encoding
    is_ascii = np.frombuffer(data, np.int8).min() > 0
    telling = bytes(data[: 2**16] if is_ascii else data)
    encoding = given or _detect(telling, earlier)
    utf8 = data if is_ascii and encoding == "ascii" else _recoded(data, encoding)
    n_ends = count_bytes(utf8, b"\n")[0] or count_bytes(utf8, b"\r")[0]
    n_lines = int(n_ends) + (utf8[-1:] not in (b"\n", b"\r"))
    check_text(n_lines, 0, limits)
    is_guess = not given and encoding in _WINDOWS and encoding != earlier
    return Text(utf8, encoding, n_lines, [_guess_remark(utf8, encoding)] if is_guess else [])


def _recoded(data: Buffer, encoding: str) -> bytes:
    try:
        # Neither a byte-order mark nor the padding of fixed-width exports is text.
        return str(data, encoding).removeprefix("\ufeff").replace("\0", "").encode()
    except LookupError as error:
        raise ReadError(f"There is no text encoding named {encoding!r}.") from error
    except UnicodeError as error:
        line = count_bytes(data[: getattr(error, "start", 0)], b"\n")[0] + 1
        raise ReadError(f"Line {line:,} is not {encoding} text. Set the encoding.") from error


def _detect(data: bytes, earlier: str | None) -> str:
    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=[*_UNICODE, *([earlier] if earlier in _OFFERED else _WINDOWS)],
        compat_names=False,
        no_match_encoding=None,
    )
    if found["encoding"] is None:
        media = found["mime_type"] or ""
        what = "an image" if media.startswith("image/") else "binary data"
        raise ReadError(f"The file is not a table: it holds {what} ({media or 'unknown type'}).")
    return found["encoding"]


def _guess_remark(utf8: Buffer, encoding: str) -> Remark:
    found = re.search(rb"[\x80-\xff][^,;\t\r\n\"]{0,30}", utf8)
    start, stop = found.span() if found else (0, 0)
    before = re.split(rb"[,;\t\r\n\"]", bytes(utf8[max(start - 20, 0) : start]))[-1]
    example = (before + utf8[start:stop]).decode(errors="ignore")
    return Remark(
        f"The file does not state its encoding, and was read as {_WINDOWS[encoding]} "
        f"({encoding}). If {example!r} looks wrong, choose another",
        level="hint",
        offers={label: {"encoding": name} for name, label in _OFFERED.items() if name != encoding},
    )
