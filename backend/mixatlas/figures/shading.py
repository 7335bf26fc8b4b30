"""A colour and a label for each unit, with the legend that explains them."""

from collections.abc import Callable, Sequence

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.wording import round_steps

_LEVELS = 33


def ramp(*stops: str, levels: int = _LEVELS) -> list[str]:
    """Return colours that pass evenly through ``stops``."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    at, known = np.linspace(0, 1, levels), np.linspace(0, 1, len(stops))
    mixed = np.array([np.interp(at, known, channel) for channel in channels]).round().T
    return ["#" + bytes(colour).hex() for colour in mixed.astype(np.uint8)]


# Lightness runs one way along each ramp, or each arm, so that order survives colour blindness.
# None reaches white or black, so that the map stands out from a light and from a dark page.
GREYS = ramp("#eceef2", "#b9bfca", "#7f8796", "#474e5c")
VALUES = ramp("#f3f0bb", "#b4dfb0", "#5fc0b9", "#2d97bd", "#2b67ab", "#333f8c")
HEAT = ramp("#faebcd", "#f8bf86", "#ee875f", "#cb5262", "#933069", "#5c2664")
DIVERGING = ramp("#245f9e", "#6ba3cf", "#bcd6e6", "#eceae6", "#f6cb9c", "#e58a45", "#ad4612")
NEUTRAL = "#9aa2b0"
NO_VALUE = -1


class Key(Record):
    label: str
    colour: str


class LegendTick(Record):
    label: str
    position: float
    """From 0 at the palette's first colour to 1 at its last."""


class Shading(Record):
    """How to paint the cells. Labels are plain text."""

    title: str
    """What the colours show."""
    palette: list[str]
    shades: list[int]
    """For each unit, a position in ``palette``, or -1 where it has no value."""
    labels: list[str]
    """For each unit, its value in words; empty where it has none."""
    ticks: list[LegendTick]
    """If there are any, the palette is a scale."""
    legend: list[Key]
    """What the colours that are on no scale stand for."""


def graded(
    title: str,
    values: np.ndarray,
    labels: list[str],
    palette: list[str],
    write: Callable[[float], str],
    limits: tuple[float, float] | None = None,
    finest: float = 0.0,
) -> Shading:
    """Shade numbers, NaN for none, along a scale whose ticks ``write`` puts into words.

    Without ``limits``, the scale ignores the few most extreme units, which share its end colours.
    """
    known = values[~np.isnan(values)]
    if not known.size:
        return flat(title, np.full(len(values), NO_VALUE), labels, [], [])
    low, high = limits or (
        np.quantile(known, 0.02, method="lower"),
        np.quantile(known, 0.98, method="higher"),
    )
    if low == high:
        low, high = known.min(), known.max()
    width = (high - low) or 1.0
    marks = round_steps(low, high, 6, finest)
    levels = np.rint(np.clip((values - low) / width, 0, 1) * (len(palette) - 1))
    return Shading(
        title=title,
        palette=palette,
        shades=np.nan_to_num(levels, nan=NO_VALUE).astype(int).tolist(),
        labels=labels,
        ticks=[
            LegendTick(label=write(mark), position=(mark - low) / width)
            for mark in (marks if len(marks) > 1 else np.unique([low, high]))
        ],
        legend=[],
    )


def flat(
    title: str, shades: np.ndarray, labels: list[str], palette: Sequence[str], keys: list[Key]
) -> Shading:
    return Shading(
        title=title, palette=palette, shades=shades.tolist(), labels=labels, ticks=[], legend=keys
    )


def written(values: np.ndarray, write: Callable[[float], str]) -> list[str]:
    """Return each unit's label, which is empty for NaN."""
    return [write(value) if value == value else "" for value in values.tolist()]
