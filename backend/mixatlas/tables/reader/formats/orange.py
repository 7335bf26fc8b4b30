"""Orange's tables: three rows of names, types and roles, or one row of names such as cD#class."""

import csv
import re

import numpy as np

from mixatlas.data.kinds import Kind
from mixatlas.errors import ReadError
from mixatlas.tables.findings import AmbiguityError, Remark, listed
from mixatlas.tables.reader.formats.delimited import read_grid
from mixatlas.tables.reader.grid import FILLED, matches
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import ColumnRule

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
        raise ReadError("The file lacks Orange's first rows: names, types and roles.")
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
    rows = np.flatnonzero(is_filled.any(axis=1)) + n_header
    if len(fences := rows[matches(grid.select(rows, [0]).flat(), "```")]):
        text = f"Left out the code fence on line {grid.lines[fences[0]]:,}, and all below it"
        request.remarks.append(Remark(text))
        rows = rows[rows < fences[0]]
    is_used = is_filled[rows - n_header].any(axis=0)
    kept = np.flatnonzero(is_used | [bool(name) for name, _, _ in header])
    names, body = [header[at][0] for at in kept], grid.select(rows, kept)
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
        _refuse_strays(names, types, roles, at + 1)
    names = rows[0]
    # An earlier version may know a column by its whole name.
    found = [None if name in request.like.columns else _PREFIXED.fullmatch(name) for name in names]
    if not any(found):
        return None
    parts = [(at[2], at[1]) if at else (name, "") for name, at in zip(names, found, strict=True)]
    header = [(n, re.sub("[a-z]", "", f).lower(), re.sub("[A-Z]", "", f)) for n, f in parts]
    return separator, 1, header


def _refuse_strays(names: list[str], types: list[str], roles: list[str], line: int) -> None:
    """Stop at a header that is Orange's in most columns, and would otherwise be read as data."""
    strays, known = [], []
    for name, type_, role in zip(names, types, roles, strict=True):
        if not _is_type(type_) or not _ROLE.fullmatch(role):
            strays.append((name, role if _is_type(type_) else type_))
        elif type_ in _KINDS or role == "class":
            known.append(type_ + role)
    # Single letters such as c and d may be data.
    is_spelt = any(len(words) > 3 for words in known) or (line == 2 and not any(roles))
    if 0 < len(strays) < len(known) and is_spelt:
        name, word = strays[0]
        raise AmbiguityError(
            f"Lines {line} and {line + 1} look like Orange's types and roles, "
            f"but {listed([word])} in column {name!r} is neither.",
            {"Read as plain rows": {"format": "delimited", "header_rows": 1}},
            "Correct or clear that cell, or set format to 'delimited'.",
        )


def _is_type(cell: str) -> bool:
    """Tell whether a cell names a type, lists a column's values, or leaves the type open."""
    return cell in _KINDS or " " in cell or not cell


def _are_types_and_roles(types: list[str], roles: list[str]) -> bool:
    return (
        len(types) > 1
        and (any(type_ in _KINDS for type_ in types) or "class" in roles)
        and all(map(_is_type, types))
        and all(map(_ROLE.fullmatch, roles))
        # Rows of single letters may be data, in which every cell is filled.
        and (not all(roles) or max(map(len, roles)) > 1)
    )
