"""Make text fit its box. Slides and sheets do not reflow, and no font is here to measure."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

LINE_HEIGHT = 1.2
GAP = 0.6
"""The space between paragraphs, in ems."""
BOLD = 0.94
"""How much of a box's width to count on for bold type."""

_MOST_CHARACTERS = 1200  # No box holds more, so longer text is cut before it is measured.
# XML cannot hold these, and a line break would undo the fitting.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def clean(text: str) -> str:
    """Return text on one line, with a space for each run of control characters."""
    return _UNPRINTABLE.sub(" ", text).strip()


def abridge(text: str, length: int) -> str:
    """Shorten text by cutting out its middle, since similar labels often differ only at the end."""
    if len(text) <= length:
        return text
    n_first = max(length - 1, 0) * 2 // 5
    head, tail = text[:n_first], text[len(text) - max(length - 1 - n_first, 0) :]
    # Drop the parts of words, unless they are all that there is.
    head = head if text[n_first] == " " else re.sub(r"(?<=\S) \S{1,8}$", "", head)
    tail = tail if text[-len(tail) - 1] == " " else re.sub(r"^\S{1,8} (?=\S)", "", tail)
    return f"{head.rstrip()}…{tail.lstrip()}"


def fit(
    paragraphs: Sequence[str], width: float, height: float, size: int, smallest: int
) -> tuple[list[str], int]:
    """Return the paragraphs and a type size at which they fit a box. All lengths are in points.

    The type shrinks first. If ``smallest`` is still too large, the longest paragraphs are abridged.
    """
    whole = texts = [abridge(clean(text), _MOST_CHARACTERS) for text in paragraphs]
    length = max(map(len, texts), default=0)
    while height_of(texts, width, size) > height and length > 1:
        if size > smallest:
            size -= 1
        else:
            length -= 1 + length // 25
            texts = [abridge(text, length) for text in whole]
    return texts, size


def height_of(paragraphs: Sequence[str], width: float, size: int) -> float:
    lines = sum(_n_lines(text, width / size) for text in paragraphs)
    return size * (LINE_HEIGHT * lines + GAP * (len(paragraphs) - 1))


def _n_lines(text: str, ems: float) -> int:
    lines, used = 1, 0.0
    for word in text.split(" "):
        width = _width(word)
        if used and used + width > ems:
            lines, used = lines + 1, 0.0
        broken, rest = divmod(used + width, ems)
        lines, used = lines + int(broken), rest + 0.28
    return lines


@lru_cache(maxsize=4096)
def _width(word: str) -> float:
    """Return a word's width in ems: a little more than it takes in Arial."""
    return sum(map(_character_width, word))


def _character_width(character: str) -> float:
    if character in "fijlrtI.,:;!'()[]/-“”":
        return 0.33
    if character in "mwMW%@…▲▼" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.74 if character.isupper() else 0.58
