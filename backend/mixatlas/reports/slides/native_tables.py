"""Native tables. Cells are written as XML, since python-pptx has no borders and is slow by cell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.util import Pt

from mixatlas.reports.look import INK, RULE, WHITE
from mixatlas.reports.slides.deck import Box, solid
from mixatlas.reports.text_fit import BOLD, fit

_PAD_X, _PAD_Y, _SMALLEST = 4, 1, 9
_BORDERS = "".join(f'<a:ln{side} w="0"><a:noFill/></a:ln{side}>' for side in "LR") + "".join(
    f'<a:ln{side} w="{Pt(0.5)}">{solid(RULE)}</a:ln{side}>' for side in "TB"
)


class Entry(NamedTuple):
    text: str
    align: str = "l"
    """As in the file format: l, ctr or r."""
    fill: str = WHITE
    colour: str = INK
    bold: bool = False
    span: int = 1


def add_grid(
    slide: Slide,
    box: Box,
    widths: Sequence[float],
    heights: Sequence[float],
    rows: Sequence[Sequence[Entry]],
    size: int,
) -> None:
    """Add a table, header first, at the top of a box. ``widths`` are scaled to fill the box."""
    widths = [width * box.width / sum(widths) for width in widths]
    place = box._replace(height=sum(heights)).emu
    shape = slide.shapes.add_table(1, len(widths), *place)
    table, (element,) = shape.table, shape.element.xpath(".//a:tbl")
    table.horz_banding = False
    for at, width in enumerate(widths):
        table.columns[at].width = Pt(width)
    element.remove(element.tr_lst[0])
    # The header, and each column below it, gets one size of type: what its fullest cell needs.
    placed = [list(_placed(row, widths, height)) for row, height in zip(rows, heights, strict=True)]
    sizes: dict[int | None, int] = defaultdict(lambda: size)
    for at, cells in enumerate(placed):
        for column, entry, room in cells:
            group = column if at else None
            sizes[group] = fit([entry.text], *room, sizes[group], min(size, _SMALLEST))[1]
    for at, (cells, height) in enumerate(zip(placed, heights, strict=True)):
        xml = "".join(_cell(entry, room, sizes[c if at else None]) for c, entry, room in cells)
        element.append(parse_xml(f'<a:tr {nsdecls("a")} h="{Pt(height)}">{xml}</a:tr>'))


def _placed(
    row: Sequence[Entry], widths: list[float], height: float
) -> Iterator[tuple[int, Entry, tuple[float, float]]]:
    """Yield each entry with its first column, and the width and height that its text may take."""
    column = 0
    for entry in row:
        width = sum(widths[column : column + entry.span]) - 2 * _PAD_X
        yield column, entry, (width * (BOLD if entry.bold else 1), height - 2 * _PAD_Y)
        column += entry.span


def _cell(entry: Entry, room: tuple[float, float], size: int) -> str:
    (text,), _ = fit([entry.text], *room, size, size)
    style = f'sz="{100 * size}" b="{entry.bold:d}"'
    run = f"<a:r><a:rPr {style}>{solid(entry.colour)}</a:rPr><a:t>{escape(text)}</a:t></a:r>"

    def tag(merging: str, content: str) -> str:
        return (
            f'<a:tc {merging}><a:txBody><a:bodyPr/><a:p><a:pPr algn="{entry.align}"/>'
            f"{content}<a:endParaRPr {style}/></a:p></a:txBody>"
            f'<a:tcPr anchor="ctr" marL="{Pt(_PAD_X)}" marR="{Pt(_PAD_X)}" marT="{Pt(_PAD_Y)}" '
            f'marB="{Pt(_PAD_Y)}">{_BORDERS}{solid(entry.fill)}</a:tcPr></a:tc>'
        )

    first = tag(f'gridSpan="{entry.span}"', run if text else "")
    return first + tag('hMerge="1"', "") * (entry.span - 1)
