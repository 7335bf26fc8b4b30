"""The colours of each column's component plane, for a client to draw as small multiples."""

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.figures.layers import plane, target
from mixatlas.figures.shading import Shading
from mixatlas.segments import Explorer


class MapColumn(Record):
    """A column that can be shown across the map."""

    column: str
    kind: Kind
    on_map: bool
    is_target: bool
    values: list[str]
    """The categories or classes whose share can be shown."""


class Plane(MapColumn, Shading):
    pass


def column_names(explorer: Explorer, search: str = "") -> list[str]:
    """List the columns whose name contains ``search``: the target, those on the map, the rest."""
    outcomes, tallies, wanted = explorer.outcomes, explorer.digest.tallies, search.casefold()
    first = [outcomes.target.name] if outcomes else []
    names = dict.fromkeys([*first, *explorer.som.columns_, *tallies.columns])
    found = [name for name in names if wanted in name.casefold()]
    return sorted(found, key=lambda name: name.casefold() != wanted) if wanted else found


def map_column(explorer: Explorer, name: str) -> MapColumn:
    outcomes, tallies = explorer.outcomes, explorer.digest.tallies
    if outcomes and name == outcomes.target.name:
        kind = "numeric" if outcomes.target.kind == "numeric" else "categorical"
        values = outcomes.target.labels
        return MapColumn(column=name, kind=kind, on_map=False, is_target=True, values=values)
    position = tallies.position(name)
    counted = tallies.kinds[position] in ("categorical", "ordered")
    return MapColumn(
        column=name,
        kind=tallies.kinds[position],
        on_map=name in explorer.som.columns_,
        is_target=False,
        values=tallies.labels[tallies.bins(position)] if counted else [],
    )


def plane_of(explorer: Explorer, name: str) -> Plane:
    """Return the very colours and labels of the column's full-size plane."""
    column = map_column(explorer, name)
    shading = target.shading(explorer) if column.is_target else plane.shading(explorer, name)
    return Plane(**dict(column), **dict(shading))
