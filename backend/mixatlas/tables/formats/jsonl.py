"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mixatlas.errors import ReadError
from mixatlas.tables.grid import Grid
from mixatlas.tables.sheet import Request, Sheet, cell_text

_DECODER = json.JSONDecoder(parse_int=str)
_START = re.compile(rb'\s*+(?:(?://|```).*+\s*+)*+(?:\[\s*)?\{\s*(?:"(?:[^"\\]|\\.)*+"\s*:|\})')


def recognises(request: Request) -> bool:
    return bool(_START.match(request.text.utf8))


def read(request: Request) -> Sheet:
    positions: dict[str, int] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, record in _records(request):
            if not isinstance(record, dict):
                raise ReadError(f"Record {number:,} is not a JSON object.")
            cells = dict(_flattened(record, ""))
            for name in cells:
                positions.setdefault(name, len(positions))
            yield number, [cells.get(name, "") for name in positions]

    try:
        grid = Grid.from_rows(rows(), request.limits)
        "".join(positions).encode()  # Like the cells, the names must have no lone surrogate.
    except (RecursionError, UnicodeError) as error:
        raise ReadError("The JSON is nested too deeply, or holds broken characters.") from error
    return Sheet(list(positions), grid, stores_numbers=True)


def _records(request: Request) -> Iterator[tuple[int, Any]]:
    if re.match(rb"\s*\[", request.text.utf8):
        yield from enumerate(_decode(str(request.text.utf8, "utf-8"), 1), 1)
        return
    for number, line in enumerate(request.text.lines(), 1):
        if line.strip() and not line.startswith(("//", "```")):
            record = _decode(line.rstrip().removesuffix(","), number)
            if request.text.n_lines == 1 and (rows := _rows_of_columns(record)):
                yield from enumerate(rows, 1)
            else:
                yield number, record


def _rows_of_columns(record: Any) -> Iterator[dict[str, Any]] | None:
    """Turn what pandas writes by default, {"a": {"0": 1.5, "1": 2}}, into rows."""
    columns = list(record.values()) if isinstance(record, dict) else []
    if not columns or not all(isinstance(column, dict) for column in columns):
        return None
    keys = columns[0].keys()
    if not all(map(str.isdigit, keys)) or any(column.keys() != keys for column in columns):
        return None
    return ({name: column[key] for name, column in record.items()} for key in keys)


def _decode(text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ReadError(
            f"Line {line + error.lineno - 1:,} is not valid JSON: {error.msg}. "
            "The file needs one object on each line, or one array of objects."
        ) from error


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, cell_text(value)
