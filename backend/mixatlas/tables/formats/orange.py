"""Orange's .tab: tabs, under three rows of names, types and roles."""

import re

import numpy as np

from mixatlas.errors import ReadError
from mixatlas.kinds import Kind
from mixatlas.tables.formats.delimited import read_grid
from mixatlas.tables.grid import FILLED
from mixatlas.tables.reading import ColumnRule
from mixatlas.tables.sheet import Request, Sheet

_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(["c", "continuous"], "numeric"),
    **dict.fromkeys(["d", "discrete"], "categorical"),
    **dict.fromkeys(["t", "time"], "date"),
    **dict.fromkeys(["s", "string", "text", ""]),
}
_RULES = {kind: ColumnRule(kind=kind) for kind in _KINDS.values()}
_ROLE = re.compile(r"(?:(?:class|c|meta|m|ignore|i|weight|w|(?:\\ |\S)+=(?:\\ |\S)*)(?: +|$))*+")


def recognises(request: Request) -> bool:
    if len(request.text.head) < 4:
        return False
    types, roles = ([*map(str.strip, line.split("\t"))] for line in request.text.head[1:3])
    return (
        len(types) > 1
        and any(_KINDS.get(type_) for type_ in types)
        and all(type_ in _KINDS or " " in type_ for type_ in types)
        and all(map(_ROLE.fullmatch, roles))
        # Rows of single letters may be data, in which every cell is filled.
        and (not all(roles) or len(roles) < len(types) or max(map(len, roles)) > 1)
    )


def read(request: Request) -> Sheet:
    grid = read_grid(request, "\t")
    if grid.shape[0] < 4:
        raise ReadError("An Orange file needs rows of names, types and roles, and then data.")
    names, types, roles = (grid.row(at) for at in range(3))
    declared, target = {}, None
    for name, type_, role in zip(names, types, roles, strict=True):
        flags = set(role.split())
        if flags & {"class", "c"}:
            target = target or name
        if flags & {"meta", "m", "ignore", "i", "weight", "w"}:
            declared[name] = ColumnRule(kind="text", markers=("?",))
        elif type_ not in _KINDS:
            values = (value.replace("\\ ", " ") for value in re.split(r"(?<!\\) +", type_))
            declared[name] = ColumnRule(kind="categorical", values=tuple(dict.fromkeys(values)))
        elif kind := _KINDS[type_]:
            declared[name] = _RULES[kind]
    rows = np.flatnonzero((grid.occupancy() == FILLED).any(axis=1))
    return Sheet(names, grid.select(rows[rows >= 3]), declared, target, stores_numbers=True)
