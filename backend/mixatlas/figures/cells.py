"""The shapes on a map. All are in data coordinates, so they fit at any size and zoom."""

from typing import Any, Literal, Self

import numpy as np

from mixatlas._core.records import Record
from mixatlas.som import GMixSOM

Trace = dict[str, Any]

LARGE_MAP = 800
"""Beyond this many units, drawing favours speed over detail that is too fine to see."""


class Geometry(Record):
    """Where the cells lie, in the coordinates of every map figure. y points up."""

    lattice: Literal["hex", "rect"]
    positions: list[tuple[float, float]]
    """Each unit's centre."""
    corners: list[tuple[float, float]]
    """Offsets from a centre, anticlockwise. Side k runs from corner k to the next."""
    neighbours: list[list[int]]
    """For each unit, the unit across each side, or -1."""

    @classmethod
    def of(cls, som: GMixSOM) -> Self:
        return cls(
            lattice=som.lattice,
            positions=som.positions_.round(4).tolist(),
            corners=corners(som.neighbours_.shape[1]).round(4).tolist(),
            neighbours=som.neighbours_.tolist(),
        )


def corners(n_sides: int) -> np.ndarray:
    """Return the corners of a cell whose side 0 faces east, and whose neighbours lie 1 away."""
    return _on_circle((np.arange(n_sides) - 0.5) / n_sides) / (2 * np.cos(np.pi / n_sides))


def outlines(som: GMixSOM, groups: np.ndarray, bleed: float = 0.0) -> dict[int, np.ndarray]:
    """Return the closed outlines of each group of units, as points with NaN between loops.

    Touching cells of a group become one shape, which leaves no seams and far fewer points.
    Outer loops run anticlockwise and holes clockwise, so any fill rule leaves the holes open.
    Each shape is grown by ``bleed``.
    """
    neighbours = som.neighbours_
    n_sides = neighbours.shape[1]
    is_edge = (neighbours < 0) | (groups[neighbours] != groups[:, None])
    units, sides = np.nonzero(is_edge)
    points = som.positions_[units] + corners(n_sides)[sides]

    # To find the border's next edge, turn about this edge's end through the group's units.
    next_units, next_sides = units, (sides + 1) % n_sides
    while (inner := ~is_edge[next_units, next_sides]).any():
        next_units = np.where(inner, neighbours[next_units, next_sides], next_units)
        next_sides = np.where(inner, (next_sides + n_sides // 2 + 1) % n_sides, next_sides)
    following = (is_edge.cumsum() - 1)[next_units * n_sides + next_sides]
    before, after = _on_circle(sides / n_sides), _on_circle(next_sides / n_sides)
    points[following] += bleed * (before + after) / (1 + (before * after).sum(axis=1))[:, None]
    following = following.tolist()

    paths: dict[int, list[int]] = {}
    for start, group in enumerate(groups[units].tolist()):
        if following[start] >= 0:
            path, edge = paths.setdefault(group, []), start
            while following[edge] >= 0:
                path.append(edge)
                following[edge], edge = -1, following[edge]
            path += [start, -1]
    points = np.vstack([points, (np.nan, np.nan)])
    return {group: points[path] for group, path in sorted(paths.items())}


def stroke(points: np.ndarray, colour: str, width: float) -> Trace:
    """Return a trace that joins points, lifting the pen at each NaN."""
    x, y = np.ascontiguousarray(points.reshape(-1, 2).T, np.float32)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": {"color": colour, "width": width, "simplify": False},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def fill(points: np.ndarray, colour: str, rim: str | None = None) -> Trace:
    """Return a trace that fills loops. A rim costs an SVG element for each loop; a fill is one."""
    trace = stroke(points, rim or colour, 0.8) | {"fill": "toself", "fillcolor": colour}
    return trace if rim else trace | {"mode": "none"}


def in_one_loop(trace: Trace) -> Trace:
    """Join the loops of a fill without a rim, since Plotly spends time on each.

    The path walks from loop to loop and back the same way, which encloses no area. It keeps to
    the axes, because antialiasing leaves a trace of a slanted walk.
    """
    x, y = trace["x"].copy(), trace["y"].copy()
    if trace["mode"] != "none" or not len(x):
        return trace
    gaps = np.flatnonzero(np.isnan(x))
    starts = np.r_[0, gaps[:-1] + 1]
    x[gaps], y[gaps] = x[starts], y[np.r_[starts[1:], starts[-1]]]
    path = np.r_[0 : len(x), np.column_stack([starts, gaps]).ravel()[::-1]]
    return trace | {"x": x[path], "y": y[path]}


def roundness(n_units: int) -> int:
    """Return how many corners make a disc look round on a map of this size."""
    return int(np.clip(500 / n_units**0.5, 10, 48))


def discs(centres: np.ndarray, radii: np.ndarray, n_corners: int) -> np.ndarray:
    ring = _on_circle(np.r_[0:n_corners, 0, np.nan] / n_corners)
    return centres[:, None] + radii[:, None, None] * ring


def wedges(
    centres: np.ndarray, radii: np.ndarray, starts: np.ndarray, shares: np.ndarray, n_corners: int
) -> np.ndarray:
    """Return slices of pies, clockwise from the top, with ``n_corners`` steps to a whole turn."""
    n_steps = np.ceil(shares * n_corners).astype(int)
    lengths = n_steps + 4  # The centre, the arc, the centre again, and a gap.
    owner = np.repeat(np.arange(len(shares)), lengths)
    step = np.arange(lengths.sum()) - (lengths.cumsum() - lengths)[owner] - 1
    turns = 0.25 - starts[owner] - shares[owner] * step / n_steps[owner]
    reach = np.where((step < 0) | (step > n_steps[owner]), 0, radii[owner])
    reach[lengths.cumsum() - 1] = np.nan
    return centres[owner] + reach[:, None] * _on_circle(turns)


def crosses(centres: np.ndarray, reach: float = 0.1) -> np.ndarray:
    strokes = np.array([(-1, -1), (1, 1), (0, 0), (-1, 1), (1, -1), (np.nan, np.nan)])
    return centres[:, None] + reach * strokes


def _on_circle(turns: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], axis=-1)
