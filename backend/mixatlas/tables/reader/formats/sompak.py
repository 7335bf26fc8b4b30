"""SOM_PAK's .dat: the number of components, then rows of that many numbers and their labels."""

import re
from collections.abc import Iterable, Iterator

from mixatlas.errors import ReadError
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.sheet import Request, Sheet, unnamed
from mixatlas.tables.reading import ColumnRule

_FIRST_LINE = re.compile(r"\d{1,6}(?: (?:hexa|rect) .*)?")
_COMPONENT = re.compile(r"x|NaN|[-+]?\.?\d[-+.\deE]*")


def recognises(request: Request) -> bool:
    rows = [words for _, words in _rows(request.text.head)]
    if len(rows) < 2 or not _FIRST_LINE.fullmatch(" ".join(rows[0])):
        return False
    size = int(rows[0][0])
    is_row = len(rows[1]) >= size and all(map(_COMPONENT.fullmatch, rows[1][:size]))
    # A single column of whole numbers may start with a 1 too.
    return is_row and (size > 1 or (size == 1 and request.source.name.lower().endswith(".dat")))


def read(request: Request) -> Sheet:
    rows = _rows(request.text.lines())
    first = next(rows, (0, [""]))[1]
    if not _FIRST_LINE.fullmatch(" ".join(first)):
        raise ReadError("The file lacks SOM_PAK's first line: the number of components.")
    size = int(first[0])
    check_shape(0, size, request.limits)
    grid = Grid.from_rows((_cells(*row, size) for row in rows), request.limits)
    # The SOM Toolbox names the components in a comment.
    named = next((line.split()[1:] for line in request.text.head if line.startswith("#n ")), [])
    names = named if len(named) == size else [unnamed(at) for at in range(size)]
    declared = dict.fromkeys(names, ColumnRule())
    return Sheet([*names, "Label"][: grid.shape[1]], grid, declared, stores_numbers=True)


def _rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if (words := line.split()) and not line.startswith("#"):
            yield number, words


def _cells(number: int, words: list[str], size: int) -> tuple[int, list[str]]:
    if len(words) < size:
        raise ReadError(f"Line {number:,} has {len(words):,} of the {size:,} components.")
    label = [" ".join(words[size:])] if len(words) > size else []
    return number, ["" if word == "x" else word for word in words[:size]] + label
