"""What each cell could be: a number in some spelling, a date, a missing marker or a word."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.data.kinds import LARGEST_NUMBER
from mixatlas.tables.reader.columns.date_spellings import STAMP, date_pattern
from mixatlas.tables.reader.grid import TEXT, matches

# A cell's traits, as bits.
BLANK = 1 << 0
MARKER = 1 << 1  # n/a and its like
WORD = 1 << 2  # Not a number, though it may be a DATE.
DATE = 1 << 3
WHOLE = 1 << 4  # 1234: the same with either decimal mark
POINT = 1 << 5  # 12.5 or 1,234,567: a number only with a decimal point
COMMA = 1 << 6  # 12,5 or 1.234.567: only with a decimal comma
EITHER_POINT = 1 << 7  # 1.234: the point may mark decimals or thousands
EITHER_COMMA = 1 << 8  # 1,234: the comma may mark decimals or thousands
CODE = 1 << 9  # Digits that a number would not keep: 02100, +4930123456, or more than fifteen.
UNIT = 1 << 10
FRACTION = 1 << 11  # Not a whole number, when read with a decimal point.
HUGE = 1 << 12  # Too large for a float to hold each whole number.
NUMBER = WHOLE | POINT | COMMA | EITHER_POINT | EITHER_COMMA

SURE_MARKERS = r"\?|n/a|#n/a|<na>|null|\(null\)|nan|nat|\\n|#[a-z/0]+[!?]|#nv|#{3,}"
"""In lower case, what means missing among categories too."""
NON_ANSWERS = (
    r"(?:i )?(?:(?:don['’]?t|do not|can['’]?t|cannot) (?:know|say|remember|choose)\b.*|dk"
    r"|(?:would )?(?:prefer|rather) not\b.*|not sure|unsure|not applicable"
    r"|does(?: not|n['’]t) apply|no (?:answer|opinion|response)|refus(?:ed|al)"
    r"|declined? to \w+|.*\(n/a\))"
)
"""In lower case, what respondents choose instead of answering."""
_MARKERS = (
    rf"{SURE_MARKERS}|{NON_ANSWERS}|na|n\.a\.?|n\.d\.?|none|nil|missing|unknown"
    r"|not available|[-–—.?*]+"
    r"|[-+]?(?:inf|infinity|∞|nan)|:(?: [a-z]{1,2})?|0000-00-00(?: 00:00:00)?"
)
_CURRENCY = (
    r"(?:US|[ACR]|AU|CA|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|kr\.?|zł|Kč|円|元"
)
UNITS = (
    r"%|[kmμµ]?g|lbs?|oz|[kcmμµ]m|mi|ft|m[lL]|ms|sec|min|hrs?|°[CF]?|kWh?|[kMG]?Hz|mph|km/h|m/s"
    r"|[KMGT]B|(?:hour|day|week|month|year|yr)s?"
)
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_PLAIN = rf"-?(?:0|[1-9]\d{{0,14}})(?:\.\d+)?{_EXPONENT}"
_WRITTEN = (
    rf"^(?P<before>[-+( ]*(?:{_CURRENCY})?[-+( ]*)"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?{_EXPONENT})"
    rf"(?P<after>[-) ]*(?:{_CURRENCY}|{UNITS}| [mslLhtWV])?[-) ]*)$"
)
_FEW_BYTES = 4000
_SIGNS = {"|": 1, "+|": 1, "-|": -1, "|-": -1, "(|)": -1}


@dataclass(frozen=True)
class Scan:
    """The traits and possible values of some cells."""

    traits: np.ndarray
    point: np.ndarray
    """Each cell's number if the decimal mark is a point, or NaN."""
    comma: np.ndarray
    units: np.ndarray
    """Each cell's position in ``unit_names``."""
    unit_names: list[str]


def scan(texts: pa.Array) -> Scan:
    """Work out the traits of every cell, with no loop over them."""
    plain = matches(texts, _PLAIN)
    if plain.all():
        return _scan_plain(texts)
    rest = texts.filter(~plain).dictionary_encode()
    easy, codes = _scan_plain(texts.filter(plain)), rest.indices.to_numpy()
    if rest.dictionary.nbytes <= _FEW_BYTES:
        words, places = np.unique(
            rest.dictionary.to_numpy(zero_copy_only=False), return_inverse=True
        )
        hard, codes = _scan_few(tuple(words)), places[codes]
    else:
        hard = _scan_written(rest.dictionary)
    order = np.empty(len(texts), np.intp)
    order[plain] = np.arange(len(easy.traits))
    order[~plain] = codes + len(easy.traits)
    traits, point, comma, units = (
        np.concatenate([getattr(easy, name), getattr(hard, name)])[order]
        for name in ("traits", "point", "comma", "units")
    )
    return Scan(traits, point, comma, units, hard.unit_names)


def scan_alike(cells: pa.Array, sample: pa.Array) -> Scan | None:
    """Scan one column several times as fast if it is all of a kind, as a sample suggests it is.

    The traits are coarser, but lead to the same reading: once a cell has proved the decimal point,
    or words are the great majority, the spelling of each other cell no longer matters.
    """
    found = scan(sample).traits
    seen = int(np.bitwise_or.reduce(found[found > MARKER]))
    blank = pc.equal(cells, "")
    markers = sample.filter(found == MARKER).unique()
    gaps = pc.or_(blank, pc.is_in(cells, markers)) if len(markers) else blank
    # A failed cast is slow for each cell that fails, hence the sample.
    try:
        point = _cast_alike(pc.if_else(gaps, None, cells), seen, sample.filter(found > MARKER))
    except pa.ArrowInvalid:
        return None
    if point is None:
        return None
    traits = np.full(len(cells), seen, np.uint16)
    others = np.flatnonzero(gaps if seen & WORD else ~(np.abs(point) <= LARGEST_NUMBER))
    traits[others] = np.where(blank.take(others), BLANK, MARKER)
    return Scan(traits, point, point, np.zeros(len(cells), np.int16), [""])


def _cast_alike(cells: pa.Array, seen: int, sample: pa.Array) -> np.ndarray | None:
    """Return the cells' numbers, or None if they are not all what the sample's traits say."""
    if seen == WORD | DATE:
        sample.cast(STAMP)
        cells.cast(STAMP)
    if seen & ~DATE == WORD:
        is_varied = len(sample.unique()) > 0.99 * len(sample)
        return np.broadcast_to(np.nan, len(cells)) if is_varied else None
    if seen & ~(WHOLE | EITHER_POINT) == POINT | FRACTION:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if (
        seen != WHOLE
        or pc.any(pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))).as_py()
    ):
        return None
    point = cells.cast(pa.int64()).to_numpy(zero_copy_only=False).astype(float)
    return None if (np.abs(point) >= 1e15).any() else point


def _scan_plain(texts: pa.Array) -> Scan:
    point = texts.cast(pa.float64()).to_numpy()
    dot = pc.find_substring(texts, ".").to_numpy()
    size = np.abs(point)
    either = (pc.binary_length(texts).to_numpy() - dot == 4) & (size >= 1) & (size < 1000)
    traits = np.where(dot < 0, np.uint16(WHOLE), np.uint16(POINT))
    comma = np.where(dot < 0, point, np.nan)
    either = np.flatnonzero(either & (dot > 0))
    traits[either] = EITHER_POINT
    comma[either] = np.rint(point[either] * 1000)
    return _finished(Scan(traits, point, comma, np.zeros(len(texts), np.int16), [""]))


@lru_cache(maxsize=128)
def _scan_few(texts: tuple[str, ...]) -> Scan:
    """Spare compiling the patterns for the same few categories in batch after batch."""
    return _scan_written(pa.array(texts, TEXT))


def _scan_written(texts: pa.Array) -> Scan:
    texts = _in_ascii(texts)
    point, comma = np.full((2, len(texts)), np.nan)
    found = Scan(
        np.full(len(texts), WORD, np.uint16), point, comma, np.zeros(len(texts), np.int16), [""]
    )
    # Compiling the patterns takes longer than the rest of a small column of words does.
    if pc.any(pc.match_substring_regex(texts, r"\d|-$|^-")).as_py():
        _scan_digits(texts, found)
    found.traits[matches(texts, f"(?i:{_MARKERS})")] = MARKER
    found.traits[pc.binary_length(texts).to_numpy() == 0] = BLANK
    return _finished(found)


def _scan_digits(texts: pa.Array, found: Scan) -> None:
    traits, point, comma, units = found.traits, found.point, found.comma, found.units
    # An accountant's zero is a currency sign and a dash.
    zero = matches(texts, rf"(?:{_CURRENCY}) *-+|-+ *(?:{_CURRENCY})")
    point[zero] = comma[zero] = 0

    written = np.flatnonzero(matches(texts, _WRITTEN))
    if len(written):
        parts = pc.extract_regex(texts.take(written), _WRITTEN)
        affixes = pc.binary_join_element_wise(
            parts.field("before"), parts.field("after"), pa.scalar("|", TEXT)
        ).dictionary_encode()
        divisors, positions = _read_affixes(affixes.dictionary.to_pylist(), found.unit_names)
        which = affixes.indices.to_numpy()
        units[written] = positions[which]
        point[written] = _parse(parts.field("digits"), ".", ",", divisors[which])
        comma[written] = _parse(parts.field("digits"), ",", ".", divisors[which])

    traits[:] = np.select(
        [point == comma, np.isnan(point) & np.isnan(comma), np.isnan(comma), np.isnan(point)],
        [WHOLE, WORD, POINT, COMMA],
        np.where(np.abs(point) < np.abs(comma), EITHER_POINT, EITHER_COMMA),
    )
    traits[(units > 0) & (traits != WORD)] |= UNIT
    traits[matches(texts, r"0\d+|-?\d{16,}|\+\d{9,}")] |= CODE
    # This pattern is slow to prepare, and every date has three digits or is like Jan-24.
    if len(words := np.flatnonzero((traits == WORD) & matches(texts, r"(?:\D*\d){3}.*|.*-\d\d"))):
        traits[words[matches(texts.take(words), date_pattern())]] = WORD | DATE


def _finished(found: Scan) -> Scan:
    size = np.abs(found.point)
    found.traits[...] |= (np.floor(size) < size) * np.uint16(FRACTION)
    found.traits[size > 2**53] |= HUGE
    size = np.fmax(size, np.abs(found.comma))
    # A long code is text, so it is never too large.
    is_vast = (size > LARGEST_NUMBER) & (found.traits & CODE == 0)
    found.traits[is_vast | (size == np.inf)] = MARKER
    return found


def _in_ascii(texts: pa.Array) -> pa.Array:
    """Replace full-width digits, typographic signs and no-break spaces."""
    if pc.all(pc.string_is_ascii(texts)).as_py() is not False:
        return texts
    # Normalising would turn 10² into 102.
    texts = pc.if_else(matches(texts, r".*\p{No}.*"), texts, pc.utf8_normalize(texts, "NFKC"))
    return pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")


def _read_affixes(affixes: list[str], unit_names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each affix's divisor, which holds the sign, and its unit's position."""
    divisors, positions = [], []
    for affix in affixes:
        unit = re.sub(r"[-+()| ]", "", affix)
        unit = unit.removesuffix("s") if len(unit) > 2 and "/" not in unit else unit
        if unit not in unit_names:
            unit_names.append(unit)
        sign = _SIGNS.get(re.sub(r"[^-+()|]", "", affix), np.nan)
        divisors.append(sign * (100 if unit == "%" else 1))
        positions.append(unit_names.index(unit))
    return np.array(divisors, float), np.array(positions, np.int16)


def _parse(digits: pa.Array, decimal: str, group: str, divisors: np.ndarray) -> np.ndarray:
    thousands = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    valid = matches(digits, rf"(?:\d*|{thousands})(?:[{decimal}]\d*)?{_EXPONENT}")
    digits = digits.filter(valid)
    for old, new in ((group, ""), (" ", ""), ("'", ""), (decimal, ".")):
        digits = pc.replace_substring(digits, old, new)
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = digits.cast(pa.float64()).to_numpy()
    numbers /= divisors
    # Dividing 7.1 by 100 misses 0.071 by a bit, which rounding restores.
    shares = (np.abs(divisors) == 100) & (np.abs(numbers) < 1000)
    numbers[shares] = numbers[shares].round(12)
    return numbers
