"""JSON Lines, and the usual ways to hold a table in one JSON value."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from mixatlas.errors import ReadError
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.reader.grid import Grid, cell_text
from mixatlas.tables.reader.sheet import Request, Sheet

_NUMBERS_AS_TEXT = json.JSONDecoder(parse_int=str, parse_float=str)
_COMMENT = ("//", "```")
_START = re.compile(rb'\s*+(?:(?://|```).*+\s*+)*+(?:\[\s*)?\{\s*(?:"(?:[^"\\]|\\.)*+"\s*:|\})')


def recognises(request: Request) -> bool:
    return bool(_START.match(request.text.start))


def read(request: Request) -> Sheet:
    names: dict[str, None] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, record in _records(request):
            if not isinstance(record, dict):
                raise ReadError(f"Record {number:,} is not a JSON object.")
            cells = _flattened(record, "")
            if not cells.keys() <= names.keys():
                names.update(dict.fromkeys(cells))
            yield number, [cells.get(name, "") for name in names]

    try:
        grid = Grid.from_rows(rows(), request.limits)
        "".join(names).encode()  # Keys, like cells, must contain no lone surrogate.
    except (RecursionError, UnicodeError) as error:
        raise ReadError("The JSON is nested too deeply, or holds broken characters.") from error
    return Sheet(list(names), grid, stores_numbers=True)


def _records(request: Request) -> Iterator[tuple[int, Any]]:
    text = request.text
    head = [line.strip() for line in text.head if line.strip() and not line.startswith(_COMMENT)]
    if len(head) > 1 and text.n_lines > 1 and re.fullmatch(r"\{.*\},?", head[0]):
        for number, line in enumerate(text.lines(), 1):
            if line.strip() and not line.startswith(_COMMENT):
                yield number, _decode(line.rstrip().removesuffix(","), number)
    else:
        whole = "".join("\n" if line.startswith(_COMMENT) else line for line in text.lines())
        value = _decode(whole.rstrip().removesuffix(","), 1)
        # A single row to score may hold a list of objects too, but its own keys are the columns.
        known = set(request.like.written)
        cells = value.items() if isinstance(value, dict) else ()
        n_known = sum(name in known and not isinstance(cell, list | dict) for name, cell in cells)
        is_row = n_known >= len(known) / 2 > 0
        yield from enumerate([value] if is_row else _rows(value, request.remarks), 1)


def _rows(value: Any, remarks: list[Remark]) -> Iterable[Any]:
    """Find the records in a value: a list, an API's answer, or one of pandas' orients."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    names, rows = value.get("columns", ()), value.get("data", ())
    width = len(names) if isinstance(names, list) and isinstance(rows, list) else 0
    if width and all(isinstance(row, list) and len(row) == width for row in rows):
        return (dict(zip(map(str, names), row, strict=True)) for row in rows)
    parts = list(value.values())
    if parts and all(isinstance(part, dict) for part in parts):
        keys = parts[0].keys()
        if all(map(str.isdigit, keys)) and all(part.keys() == keys for part in parts):
            return ({name: column[key] for name, column in value.items()} for key in keys)
        if all(map(str.isdigit, value)):
            return parts
    lists = [part for part in parts if isinstance(part, list) and part]
    if tables := [key for key, part in value.items() if _is_table(part)]:
        chosen = max(tables, key=lambda key: (key == "data", len(value[key])))
        if others := [other for other in value if other != chosen]:
            remarks.append(Remark(f"Read the list under {chosen!r}, and left out {listed(others)}"))
        return value[chosen]
    if len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return (dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True))
    return [value]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _decode(text: str, line: int) -> Any:
    try:
        # Numbers are quickest left as text, but in a list they would come to stand in quotes.
        return json.loads(text) if "[" in text[1:] else _NUMBERS_AS_TEXT.decode(text)
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise ReadError(
            f"Line {line:,} is not valid JSON: {getattr(error, 'msg', error)}. "
            "The file needs one object on each line, or one array of objects."
        ) from error


def _flattened(record: dict[str, Any], prefix: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in record.items():
        if type(value) is dict:
            cells |= _flattened(value, f"{prefix}{name}.")
        else:
            cells[prefix + name] = value if type(value) is str else cell_text(value)
    return cells
