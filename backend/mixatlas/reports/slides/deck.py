"""A presentation in the product's look, and the text on its slides."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Length, Pt

from mixatlas.reports.look import ACCENT, INK, QUIET
from mixatlas.reports.text_fit import BOLD, GAP, abridge, clean, fit, height_of

_TITLE_ONLY = 5  # Among the layouts of python-pptx's template.
_BULLET_INDENT = 16
_NO_SHADOW = "<a:effectStyle><a:effectLst/></a:effectStyle>"


class Box(NamedTuple):
    """A place on a slide, in points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def below(self, points: float) -> "Box":
        """Return what is left of the box after its first ``points``."""
        return self._replace(top=self.top + points, height=self.height - points)


SLIDE = Box(0, 0, 960, 540)
BODY = Box(40, 106, 880, 370)
_KICKER, _TITLE = Box(40, 20, 880, 16), Box(40, 37, 880, 60)
_FOOTNOTE, _FOOTER, _NUMBER = Box(40, 480, 880, 34), Box(40, 517, 800, 12), Box(860, 517, 60, 12)


class Deck:
    def __init__(self, title: str) -> None:
        self.title = title
        self.presentation = presentation = Presentation()
        presentation.slide_width, presentation.slide_height = SLIDE.emu[2:]
        presentation.element.sldSz.attrib.pop("type")  # The template calls itself 4:3.
        self._layout = presentation.slide_layouts[_TITLE_ONLY]
        self._restyle()
        about = presentation.core_properties
        about.title, about.comments = abridge(clean(title), 255), ""
        about.author = about.last_modified_by = "Mixatlas"
        about.created = about.modified = datetime.now(UTC)

    def add(self, kicker: str, title: str, *footnotes: str, corner: float = 0) -> Slide:
        """Add a slide with a small heading above its title, and any footnotes.

        ``corner`` is the width to keep free beside the title.
        """
        slide = self.presentation.slides.add_slide(self._layout)
        shape, box = slide.shapes.title, _TITLE._replace(width=_TITLE.width - corner)
        (text,), size = fit([title], BOLD * box.width, box.height, 24, 18)
        shape.left, shape.top, shape.width, shape.height = box.emu
        set_text(shape.text_frame.paragraphs[0], text, size, INK, bold=True)
        write(slide, _KICKER, kicker, 12, ACCENT, bold=True)
        if footnote := " ".join(filter(None, footnotes)):
            write(slide, _FOOTNOTE, footnote, 10, QUIET, anchor=MSO_ANCHOR.BOTTOM)
        write(slide, _FOOTER, self.title, 9, QUIET)
        number = add_frame(slide, _NUMBER)
        number.paragraphs[0].alignment = PP_ALIGN.RIGHT
        _last_paragraph(slide).append(_slide_number(len(self.presentation.slides)))
        return slide

    def _restyle(self) -> None:
        """Fit the template's master to a wide slide, so that slides added later match these."""
        master = self.presentation.slide_master
        for layout in list(master.slide_layouts):
            if layout.name != self._layout.name:
                master.slide_layouts.remove(layout)
        title, *others = master.placeholders
        for shape, box in zip(
            [title, *others], [_TITLE, BODY, _FOOTER, _FOOTER, _NUMBER], strict=True
        ):
            shape.left, shape.top, shape.width, shape.height = box.emu
        unpad(title.text_frame)
        title.text_frame.vertical_anchor = MSO_ANCHOR.TOP
        (style,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
        style.set("algn", "l")
        style.find("{*}defRPr").attrib.update({"sz": "2400", "b": "1"})
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        xml = theme.blob.decode().replace('typeface="Calibri"', 'typeface="Arial"')
        for name, colour in (("dk1", INK), ("accent1", ACCENT)):
            entry = f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>'
            xml = re.sub(f"<a:{name}>.*?</a:{name}>", entry, xml, count=1, flags=re.DOTALL)
        xml = re.sub("<a:effectStyle>.*?</a:effectStyle>", _NO_SHADOW, xml, flags=re.DOTALL)
        theme.blob = xml.encode()


def write(
    slide: Slide,
    box: Box,
    text: str | Sequence[str],
    size: int,
    colour: str = INK,
    *,
    bold: bool = False,
    bullets: bool = False,
    anchor: MSO_ANCHOR = MSO_ANCHOR.TOP,
) -> float:
    """Put one or more paragraphs in a box, making them fit. Return the height that they take."""
    width = box.width * (BOLD if bold else 1) - _BULLET_INDENT * bullets
    paragraphs = [text] if isinstance(text, str) else text
    paragraphs, size = fit(paragraphs, width, box.height, size, max(9, size * 3 // 4))
    height = height_of(paragraphs, width, size)
    if anchor == MSO_ANCHOR.TOP:
        box = box._replace(height=height)
    frame = add_frame(slide, box)
    frame.vertical_anchor = anchor
    for at, words in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.space_before = Pt(GAP * size if at else 0)
        set_text(paragraph, words, size, colour, bold)
        if bullets:
            style = _last_paragraph(slide).get_or_add_pPr()
            style.attrib.update(
                {"marL": str(Pt(_BULLET_INDENT)), "indent": str(-Pt(_BULLET_INDENT))}
            )
            style.append(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'))
    return height


def add_frame(slide: Slide, box: Box) -> TextFrame:
    frame = slide.shapes.add_textbox(*box.emu).text_frame
    unpad(frame)
    return frame


def set_text(paragraph: Any, text: str, size: int, colour: str, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text = re.sub(r"(?<= )-(?=\d)", "−", text)  # A line may break after a hyphen.
    run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, rgb(colour)


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def solid(colour: str, opacity: float = 1) -> str:
    """Return the XML of a fill."""
    alpha = f'<a:alpha val="{round(100_000 * opacity)}"/>' if opacity < 1 else ""
    return f'<a:solidFill><a:srgbClr val="{colour[1:]}">{alpha}</a:srgbClr></a:solidFill>'


def unpad(frame: TextFrame) -> None:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(0)
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE


def _last_paragraph(slide: Slide) -> Any:
    """Return the XML of the paragraph just added, for what python-pptx has no property for."""
    return slide.shapes[-1].element.xpath(".//a:p")[-1]


def _slide_number(number: int) -> Any:
    """Return a field, which follows its slide when slides are moved."""
    return parse_xml(
        f'<a:fld {nsdecls("a")} id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum">'
        f'<a:rPr sz="900">{solid(QUIET)}</a:rPr><a:t>{number}</a:t></a:fld>'
    )
