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
    header = [*header, *[("", "", "")] * grid.shape[1]][: grid.shape[1]]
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
    is_filled = grid.occupancy()[n_header:] == FILLED
    kept = np.flatnonzero(is_filled.any(axis=0) | [bool(name) for name, _, _ in header])
    names = [header[at][0] for at in kept]
    body = grid.select(np.flatnonzero(is_filled.any(axis=1)) + n_header, kept)
    return Sheet(names, body, declared, target, stores_numbers=True, markers=_MISSING)


def _header(request: Request) -> tuple[str, int, Header] | None:
    """Return the separator, the header's last line and what it says, if it is one of Orange's."""
    head = request.text.head[:10]
    separator = request.options.separator or max("\t,;", key="".join(head).count)
    rows = [[*map(str.strip, row)] for row in csv.reader(head, delimiter=separator)]
    width = max(map(len, rows))
    filled = [(at, row + [""] * (width - len(row))) for at, row in enumerate(rows) if any(row)]
    for (top, names), (at, types), (after, roles) in zip(
        filled, filled[1:], filled[2:], strict=False
    ):
        if not _are_types_and_roles(types, roles) and after > at + 1:
            after, roles = at + 1, [""] * width  # No column has a role.
        # Under a title, letters such as c and d are likelier to be data.
        if _are_types_and_roles(types, roles) and (not top or max(map(len, types + roles)) > 3):
            return separator, after + 1, list(zip(names, types, roles, strict=True))
    names = rows[0]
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
