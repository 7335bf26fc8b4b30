"""Weka's ARFF, dense and sparse.

As in Weka, commas and spaces both separate values, % starts a comment anywhere outside quotes,
and a value that its attribute does not allow is an error.
"""

import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.errors import ReadError
from mixatlas.tables.findings import listed
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.reader.columns.date_spellings import FIRST_SHORT_YEAR, STAMP
from mixatlas.tables.reader.formats.arrow import declared_rule
from mixatlas.tables.reader.grid import TEXT, Grid, matches
from mixatlas.tables.reader.sheet import Request, Sheet

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|%.*|[^\s,{}%]+""")
_IS_PLAIN = re.compile(r"""[^\s'"{}%]*""").fullmatch
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|NaN|[-+]?Infinity|"
_DATE_FIELDS = {
    **{"yy": "%y", "y": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"},
    **{"E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "z": "%Z", "Z": "%z", "X": "%z"},
}
"""The letters of Java's date patterns, as Python writes them."""

Lines = Iterator[tuple[int, str]]


def recognises(request: Request) -> bool:
    return bool(re.match(rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*@relation\b", request.text.start))


def read(request: Request) -> Sheet:
    stripped = enumerate(map(str.strip, request.text.lines()), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names, types = _read_header(lines)
    check_shape(request.text.n_lines - len(names), len(names), request.limits, MARGIN)
    # A sparse row leaves out zeros, and the zero of a category is its first value.
    zeros = [_value(type_[1]) if type_[0] == "{" else "0" for type_ in types]
    grid = Grid.from_rows(((at, _row(at, line, zeros)) for at, line in lines), request.limits)
    if not min(grid.shape):
        return Sheet(names, grid)
    arrays = [
        pa.chunked_array([_typed(name, type_, grid.select(columns=[at]))])
        for at, (name, type_) in enumerate(zip(names, types, strict=True))
    ]
    declared = {n: declared_rule(a, a.type) for n, a in zip(names, arrays, strict=True)}
    target = next((name for name in reversed(names) if name.lower() == "class"), None)
    return Sheet(names, arrays, declared, target, stores_numbers=True)


def _read_header(lines: Lines) -> tuple[list[str], list[list[str]]]:
    """Return each attribute's name, and the tokens of its type."""
    names: list[str] = []
    types: list[list[str]] = []
    for number, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data":
            return names, types
        if keyword.lower() == "@attribute" and len(rest) > 1:
            while rest[1] == "{" and "}" not in rest and (more := next(lines, None)):
                rest += _tokens(more[1])
            if not re.match(r"(?i)numeric|real|integer|string|date|\{ ", " ".join(rest[1:3])):
                raise ReadError(f"Line {number:,} declares {rest[1]!r}, which is not supported.")
            names.append(_value(rest[0]))
            types.append([rest[1].lower(), *rest[2:]])
        elif keyword.lower() != "@relation":
            raise ReadError(f"Line {number:,} should be an @attribute or @data line.")
    raise ReadError("The ARFF file has no @data line.")


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if _IS_PLAIN(line) and len(row := line.split(",")) == len(zeros):
        return list(map(_value, row)) if "?" in line else row
    tokens = _tokens(line)
    # Drop the row's weight, which is written as {weight}.
    if len(tokens) > 3 and tokens[-3] == "{":
        del tokens[-3:]
    if tokens[:1] == ["{"]:
        row = zeros.copy()
        for position, token in zip(tokens[1:-1:2], tokens[2::2], strict=False):
            if not position.isdecimal() or float(position) >= len(row):
                raise ReadError(f"Line {number:,} names undeclared attribute {position}.")
            row[int(position)] = _value(token)
        return row
    if len(tokens) != len(zeros):
        raise ReadError(
            f"Line {number:,} has {len(tokens):,} values for {len(zeros):,} attributes."
        )
    return list(map(_value, tokens))


def _typed(name: str, type_: list[str], column: Grid) -> pa.Array:
    texts = column.flat()
    cells = pc.if_else(pc.equal(texts, ""), None, texts)
    if type_[0] == "string":
        return cells
    if type_[0] == "{":
        values = pa.array(dict.fromkeys(_value(t).strip() for t in type_[1:] if t != "}"), TEXT)
        array = pa.DictionaryArray.from_arrays(pc.index_in(cells, values), values)
    elif type_[0] == "date":
        array = _dates(cells, _value(type_[1]) if type_[1:] else "")
    else:
        try:
            return cells.cast(pa.float64())
        except pa.ArrowInvalid:
            array = pc.if_else(matches(texts, _NUMBER), cells, None).cast(pa.float64())
    if array.null_count > cells.null_count:
        row = pc.index(pc.and_(array.is_null(), cells.is_valid()), True).as_py()
        raise ReadError(
            f"Line {column.lines[row]:,} has {listed([cells[row].as_py()])}, which the "
            f"declaration of {listed([name])} does not allow."
        )
    return array


def _dates(cells: pa.Array, pattern: str) -> pa.Array:
    def field(found: re.Match[str]) -> str:
        return _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[0][0]) or found[0].strip("'")

    form = re.sub(r"'[^']*'|([A-Za-z])\1*", field, pattern.replace("%", "%%")) or "ISO8601"
    try:
        dates = pd.to_datetime(cells.to_pandas(), format=form, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise ReadError(f"The date pattern {pattern!r} is not supported.") from error
    if "%y" in form:
        dates = dates.where(
            dates.dt.year < FIRST_SHORT_YEAR + 100, dates - pd.DateOffset(years=100)
        )
    return pa.array(dates).cast(STAMP, safe=False)


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _value(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
