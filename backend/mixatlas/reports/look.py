"""The colours of slides and workbooks, which are always on white."""

from mixatlas.segments.crosstab import Mark

INK, QUIET, RULE, PANEL, ACCENT = "#1c2330", "#586274", "#d9dee5", "#f3f5f8", "#0b7480"
WHITE, GREY = "#ffffff", "#c5cad3"
TINTS: dict[Mark | None, str] = {"higher": "#fbe0c8", "lower": "#d6e6f4", None: WHITE}


def ink_on(colour: str) -> str:
    """Return the colour of text that can be read on a background."""
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else WHITE
