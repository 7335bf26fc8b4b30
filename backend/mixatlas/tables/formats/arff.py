"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator

from mixatlas.errors import ReadError
from mixatlas.tables.grid import Grid
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.reading import ColumnRule
from mixatlas.tables.sheet import Request, Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_SPARSE = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,]+)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ColumnRule()

Lines = Iterator[tuple[int, str]]


def recognises(request: Request) -> bool:
    return bool(re.match(rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*@relation\b", request.text.utf8))


def read(request: Request) -> Sheet:
    stripped = enumerate(map(str.strip, request.text.lines()), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names, rules = _read_header(lines)
    check_shape(request.text.n_lines - len(names), len(names), request.limits, MARGIN)
    # A sparse row leaves out zeros, and the zero of a category is its first value.
    zeros = [rule.values[0] if rule and rule.values else "0" for rule in rules]
    grid = Grid.from_rows(((at, _row(at, line, zeros)) for at, line in lines), request.limits)
    declared = {name: rule for name, rule in zip(names, rules, strict=True) if rule}
    target = next((name for name in reversed(names) if name.lower() == "class"), None)
    return Sheet(names, grid, declared, target, stores_numbers=True)


def _read_header(lines: Lines) -> tuple[list[str], list[ColumnRule | None]]:
    names: list[str] = []
    rules: list[ColumnRule | None] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            return names, rules
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            rules.append(_rule(attribute[2], number))
        elif not line.lower().startswith("@relation"):
            raise ReadError(f"Line {number:,} should be an @attribute or @data line.")
    raise ReadError("The ARFF file has no @data line.")


def _rule(type_: str, line: int) -> ColumnRule | None:
    if type_.startswith("{"):
        values = dict.fromkeys(_values(type_[1:].rpartition("}")[0]))
        return ColumnRule(kind="categorical", values=tuple(filter(None, values)))
    if re.match("(?i)numeric|real|integer", type_):
        return _NUMERIC
    if order := re.match(r"(?i:date)\s+['\"]?([dM])", type_):
        return ColumnRule(kind=None, day_first=order[1] == "d")
    if re.match("(?i)string|date", type_):
        return None
    raise ReadError(f"Line {line:,} declares the type {type_!r}, which is not supported.")


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        row = zeros.copy()
        for position, value in _SPARSE.findall(re.sub(r"\}(?:\s*,\s*\{.*\})?$", "", line[1:])):
            if int(position) >= len(row):
                raise ReadError(
                    f"Line {number:,} names attribute {position}, which is not declared."
                )
            row[int(position)] = _unquoted(value.strip())
        return row
    row = _values(line)
    if len(row) == len(zeros) + 1 and row[-1][:1] in ("", "{"):  # A row's weight.
        row.pop()
    if len(row) != len(zeros):
        row = [_unquoted(value) for value in re.findall(rf"{_QUOTED}|[^\s,]+", line.split("%")[0])]
    if len(row) != len(zeros):
        raise ReadError(f"Line {number:,} has {len(row):,} values for {len(zeros):,} attributes.")
    return row


def _values(text: str) -> list[str]:
    values = _VALUE.findall(text)[:-1] if "'" in text or '"' in text else text.split(",")
    return [_unquoted(value.strip()) for value in values]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return "" if value == "?" else value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1]).strip()
