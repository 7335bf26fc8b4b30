"""Orange's tables: three rows of names, types and roles, or one row of names such as cD#class."""

import csv
import re

import numpy as np

from mixatlas.errors import ReadError
from mixatlas.kinds import Kind
from mixatlas.tables.formats.delimited import read_grid
from mixatlas.tables.grid import FILLED
from mixatlas.tables.reading import ColumnRule
from mixatlas.tables.sheet import Request, Sheet

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], "numeric"),
    **dict.fromkeys(["d", "discrete", "categorical"], "categorical"),
    **dict.fromkeys(["t", "time"], "date"),
    **dict.fromkeys(["s", "string", "text"], "text"),
}
_MISSING = ("?", "~", ".", "nan", "NA")
_ROLE = re.compile(r"(?:(?:class|c|meta|m|ignore|i|weight|w|(?:\\ |\S)+=(?:\\ |\S)*)(?: +|$))*+")
_PREFIXED = re.compile(r"([cmiw]?[CNDTS]|[CNDTS][cmiw]|[cmiw])#(\w.*)")

Header = list[tuple[str, str, str]]
"""Each column's name, type and roles."""


def recognises(request: Request) -> bool:
    return _header(request) is not None


def read(request: Request) -> Sheet:
    if not (found := _header(request)):
        raise ReadError("An Orange file starts with rows of names, types and roles.")
    separator, n_header, header = found
    grid = read_grid(request, separator)
    header += [("", "", "")] * (grid.shape[1] - len(header))
    declared, target = {}, None
    for name, type_, role in header:
        flags = set(role.split())
        if flags & {"class", "c"}:
            target = target or name
        if flags & {"meta", "m", "ignore", "i", "weight", "w"}:
            declared[name] = ColumnRule(kind="text")
        elif type_ in _KINDS:
            declared[name] = ColumnRule(kind=_KINDS[type_])
        elif type_:
            values = dict.fromkeys(v.replace("\\ ", " ") for v in re.split(r"(?<!\\) +", type_))
            declared[name] = ColumnRule(kind="categorical", values=tuple(values))
    rows = np.flatnonzero((grid.occupancy() == FILLED).any(axis=1))
    names = [name for name, _, _ in header]
    body = grid.select(rows[rows >= n_header])
    return Sheet(names, body, declared, target, stores_numbers=True, markers=_MISSING)


def _header(request: Request) -> tuple[str, int, Header] | None:
    """Return the separator, the header's height and what it says, if it is one of Orange's."""
    head = request.text.head
    separator = request.options.separator or max("\t,;", key=head[0].count)
    rows = [[*map(str.strip, row)] for row in csv.reader(head[:3], delimiter=separator)]
    names, types, roles = [row + [""] * (len(rows[0]) - len(row)) for row in [*rows, [], []][:3]]
    if len(head) > 3 and _are_types_and_roles(types, roles):
        return separator, 3, list(zip(names, types, roles, strict=False))
    # An earlier version may know a column by its whole name.
    found = [None if name in request.like.columns else _PREFIXED.fullmatch(name) for name in names]
    if not any(found):
        return None
    parts = [(at[2], at[1]) if at else (name, "") for name, at in zip(names, found, strict=True)]
    header = [(n, re.sub("[a-z]", "", f).lower(), re.sub("[A-Z]", "", f)) for n, f in parts]
    return separator, 1, header


def _are_types_and_roles(types: list[str], roles: list[str]) -> bool:
    return (
        len(types) > 1
        and (any(type_ in _KINDS for type_ in types) or "class" in roles)
        and all(type_ in _KINDS or " " in type_ or not type_ for type_ in types)
        and all(map(_ROLE.fullmatch, roles))
        # Rows of single letters may be data, in which every cell is filled.
        and (not all(roles) or max(map(len, roles)) > 1)
    )
