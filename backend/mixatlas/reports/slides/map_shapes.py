"""The map as native shapes: one for each segment, which can be recoloured or moved."""

from collections.abc import Sequence

import numpy as np
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.shapetree import GroupShapes
from pptx.slide import Slide
from pptx.util import Pt

from mixatlas.figures.cells import discs, outlines
from mixatlas.figures.layers.segments import middles
from mixatlas.figures.layers.spots import radii
from mixatlas.reports.look import INK, RULE, WHITE
from mixatlas.reports.slides.deck import Box, rgb, set_text, solid, unpad
from mixatlas.segments import Explorer

_BADGE = 24
_MOST_SPOTS = 2500  # On a map with more units, the spots would be too small to see.


def add_map(slide: Slide, box: Box, explorer: Explorer) -> None:
    """Draw the segments with their numbers, and a spot on each unit for its rows."""
    som, segments = explorer.som, explorer.segmentation.segments
    positions = explorer.segmentation.positions()
    shapes = _add_regions(slide, box, explorer, positions, [each.colour for each in segments])
    for shape, segment in zip(shapes, segments, strict=True):
        shape.name = f"Segment {segment.id}"
    if len(explorer.hits) <= _MOST_SPOTS:
        filled = explorer.hits > 0
        spots = discs(som.positions_[filled], radii(explorer.hits)[filled], 14).reshape(-1, 2)
        _add_loops(shapes, _placed(spots, box, explorer), solid(WHITE, 0.3), "<a:noFill/>")
    for segment, (x, y) in zip(
        segments, _placed(middles(som, positions), box, explorer), strict=True
    ):
        place = Box(x - _BADGE / 2, y - _BADGE / 2, _BADGE, _BADGE)
        badge = shapes.add_shape(MSO_SHAPE.OVAL, *place.emu)
        badge.fill.solid()
        badge.fill.fore_color.rgb = rgb(WHITE)
        badge.line.fill.background()
        frame = badge.text_frame
        unpad(frame)
        frame.paragraphs[0].alignment = PP_ALIGN.CENTER
        set_text(frame.paragraphs[0], str(segment.id), 12, INK, bold=True)


def add_locator(slide: Slide, box: Box, explorer: Explorer, units: np.ndarray, colour: str) -> None:
    """Draw a small map that shows where a mask of units lies."""
    _add_regions(slide, box, explorer, units.astype(int), [RULE, colour])


def _add_regions(
    slide: Slide, box: Box, explorer: Explorer, groups: np.ndarray, colours: Sequence[str]
) -> GroupShapes:
    group = slide.shapes.add_group_shape()
    group.name = "Map"
    for at, loops in outlines(explorer.som, groups).items():
        _add_loops(group.shapes, _placed(loops, box, explorer), solid(colours[at]), solid(WHITE))
    return group.shapes


def _placed(points: np.ndarray, box: Box, explorer: Explorer) -> np.ndarray:
    """Take points of the map, where y points up, to the slide, with the map centred in a box."""
    low, high = explorer.som.positions_.min(axis=0), explorer.som.positions_.max(axis=0)
    size = np.array([box.width, box.height])
    scale = (size / (high - low + 1.2)).min()
    return (points - (low + high) / 2) * (scale, -scale) + (box.left, box.top) + size / 2


def _add_loops(shapes: GroupShapes, points: np.ndarray, fill: str, line: str) -> None:
    """Add one shape of closed loops, each of which ends in NaN.

    python-pptx's freeform builder takes time in the square of the points, so the path is XML.
    """
    low = np.nanmin(points, axis=0)
    place = Box(*low, *np.nanmax(points, axis=0) - low).emu
    steps, verb = [], "moveTo"
    for x, y in ((points - low) * Pt(1)).tolist():
        if np.isnan(x):
            steps.append("<a:close/>")
        else:
            steps.append(f'<a:{verb}><a:pt x="{x:.0f}" y="{y:.0f}"/></a:{verb}>')
        verb = "moveTo" if np.isnan(x) else "lnTo"
    properties = shapes.add_shape(MSO_SHAPE.RECTANGLE, *place).element.spPr
    properties[1:] = parse_xml(
        f"<a:spPr {nsdecls('a')}><a:custGeom><a:pathLst>"
        f'<a:path w="{place[2]}" h="{place[3]}">{"".join(steps)}</a:path></a:pathLst></a:custGeom>'
        f'{fill}<a:ln w="{Pt(1.25)}">{line}</a:ln></a:spPr>'
    )
