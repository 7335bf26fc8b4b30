"""Numbers, dates and lists as a person would write them."""

import math
from collections.abc import Sequence

import numpy as np

_MILLISECONDS_A_DAY = 86_400_000
_ROUNDING = 1e-7
_FURTHEST_DAY = 1e10  # A typed threshold may be any number, but a date may not.


def amount(value: float, kind: str = "numeric", scale: float | None = None) -> str:
    """Write a number, or a date in days since 1970, finely enough to compare across ``scale``."""
    scale = scale or abs(value) or 1.0
    if kind == "date":
        return _moment(value)[: -len(" 00:00:00.000" if scale > 2 else ":00.000")]
    if abs(value) >= 1e15 or scale < 1e-6:
        return f"{value:.4g}"
    text = f"{value:z{_separator(value)}.{max(0, 2 - math.floor(math.log10(3 * scale)))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(edge: float, kind: str) -> str:
    """Write a threshold without rounding it, so that a rule holds as it reads."""
    if kind == "date":
        return _moment(edge).removesuffix(".000").removesuffix(":00").removesuffix(" 00:00")
    return f"{edge:z{_separator(edge)}.15g}"


def _separator(value: float) -> str:
    """Leave four digits ungrouped, since they may be a year."""
    return "," if abs(value) >= 10_000 else ""


def _moment(days: float) -> str:
    days = min(max(days, -_FURTHEST_DAY), _FURTHEST_DAY)
    return str(np.datetime64(round(days * _MILLISECONDS_A_DAY), "ms")).replace("T", " ")


def span_text(low: float | None, high: float | None, kind: str, whole: bool = False) -> str:
    """Write the range from ``low`` up to but excluding ``high``. Either end may be open."""
    dated = kind == "date"
    if high is None:
        return "known" if low is None else f"{exact(low, kind)} or {'later' if dated else 'more'}"
    last = exact(high - whole, kind)
    if low is None:
        if whole:
            return f"{last} or {'earlier' if dated else 'less'}"
        return f"{'before' if dated else 'under'} {last}"
    first = exact(low, kind)
    if whole:
        return first if first == last else f"{first} to {last}"
    return f"{first} to {'before' if dated else 'under'} {last}"


def percent(share: float, *, fine: bool = False) -> str:
    """Write a share as a percentage, with enough digits to tell it from 0% and 100%.

    ``fine`` adds a decimal to shares under a tenth, for rates that are set side by side.

    Examples
    --------
    >>> percent(0.44), percent(0.0027), percent(0.9996), percent(0.014, fine=True)
    ('44%', '0.27%', '99.96%', '1.4%')
    """
    margin = min(share, 1 - share)
    if not _ROUNDING < margin < (0.1 if fine and share < 0.5 else 0.01):
        return f"{share:z.0%}"
    decimals = 1 - math.floor(math.log10(100 * margin))
    return f"{100 * share:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_names(names: Sequence[str], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    rest = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listing([*map(repr, names[:most]), *rest])


def printable(text: str) -> str:
    """Escape control characters, so that a file's text cannot command a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def round_steps(low: float, high: float, at_most: int, finest: float = 0.0) -> np.ndarray:
    """Return the multiples of a round step between two numbers, for ticks and bin edges."""
    rough = max((high - low) / at_most, finest)
    if not 0 < rough < math.inf:
        return np.array([low])
    power = math.floor(math.log10(rough))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= rough)
    multiples = np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    return np.array([float(f"{multiple * step:.15g}") for multiple in multiples])
