"""Columns of categories, identifiers and free text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core import memo
from mixatlas.data.counters import are_row_numbers
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError
from mixatlas.tables.findings import Offers, as_kind, listed
from mixatlas.tables.reader.columns.column import Known, TextColumn, TypedColumn, as_originals
from mixatlas.tables.reader.columns.scales import MOST_STEPS, is_non_answer, scale_order
from mixatlas.tables.reader.columns.traits import (
    BLANK,
    FRACTION,
    MARKER,
    NUMBER,
    SURE_MARKERS,
    WORD,
)
from mixatlas.tables.reader.grid import TEXT, gather
from mixatlas.tables.reading import ColumnRule

_CODE_NAME = re.compile(
    r"(?:^|[\W_])(?i:id|uuid|guid|sku|isbn|ssn|iban|zip|zip_?code|post(?:al)?[ _]?code"
    r"|(?:customer|user|order|account|invoice|patient|sample|row|phone)[ _]?(?:id|no|nr|number))"
    r"\.?$|[a-z](?:Id|ID)$|^(?i:id)[ _]"
)
_COUNTER_NAME = re.compile(
    r"(?i)|#|no\.?|nr\.?|s\.? ?no\.?|number|row|rowname|row.names|index|idx|key|instant|record|case"
    r"|serial|\w*id|unnamed: 0|column 1|\.\.\.1"
)
_SUBJECT = (
    r"cust(?:omer)?|client|user|member|subscriber|acc(?:oun)?t|order|invoice|policy|contract|loan"
    r"|patient|emp(?:loyee)?|student|respondent|participant|subject|ticket|kunden?"
)
_KEY_NAME = re.compile(rf"(?i)(?:{_SUBJECT}|.*(?:num(?:[bm]er)?|no|nbr|nr|key|code|ref|#|id))\.?")
_DIGITS, _DECIMAL = re.compile(r"(\d+)"), re.compile(r"-?\d+(\.\d+)?")
_WHOLE_WITH_ZEROS, _WORD_AND_STOP = re.compile(r"(-?\d+)\.0+"), re.compile(r"\w\w\.")
_TRUTHS = {"true": 1, "1": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "0": 0, "no": 0, "f": 0, "n": 0}
_FEW = 20
MOST_CATEGORIES = 100_000
"""A column with more distinct values is an identifier, however often each recurs."""


def kind_of_whole_numbers(column: Known, numbers: np.ndarray) -> Kind | None:
    """Tell measurements from identifiers, by the column's name. None for other codes.

    A name such as "customer_id" or "zip" settles it. One such as "CLIENTNUM" or "row" needs
    numbers that never repeat.
    """
    name = column.name
    is_code, is_counter = _CODE_NAME.search(name), _COUNTER_NAME.fullmatch(name)
    is_key = _KEY_NAME.fullmatch(name) and not re.search(r"(?i)(?:pa|b|ac|lip|flu)id$", name)
    is_phone = "phone" in name.lower()
    if not (is_code or is_counter or is_key or is_phone) or (np.floor(numbers) < numbers).any():
        return "numeric"
    # Phone numbers must also be large, since the name alone would match "calls by phone".
    if is_code or (is_phone and np.fmin.reduce(numbers) > 1e6):
        return None
    is_filled = ~np.isnan(numbers)
    n_rows, values = column.count(is_filled), np.unique(numbers[is_filled])
    n_values = len(values) + column.n_unseen
    counts_rows = is_counter and len(values) and are_row_numbers(n_rows, n_values, np.ptp(values))
    is_unique = n_rows > _FEW and n_values - 1 >= min(0.99 * (n_rows - 1), MOST_CATEGORIES)
    return "identifier" if counts_rows or (is_key and is_unique) else "numeric"


def holds_scale(column: TextColumn) -> bool:
    if column.block.codes is None and len(column.sample().unique()) > MOST_STEPS + 1:
        return False
    texts = column.distinct[1][: MOST_STEPS + 2].to_pylist()
    return bool(scale_order(frozenset(texts).difference(["", *column.markers])))


def label_kind(column: TextColumn) -> Kind:
    """Decide whether a column's words are categories, identifiers or free text."""
    is_tall = column.block.codes is None and column.height > 2 * MOST_CATEGORIES
    head: Any = column.cells[: 2 * MOST_CATEGORIES].unique() if is_tall else ()
    # If the first cells show more than enough values, there is no need to count them all.
    texts = head if len(head) > 1.5 * MOST_CATEGORIES else column.distinct[1]
    n_rows = column.count(np.ones(column.height, bool))
    if column.seen & (BLANK | MARKER):
        gaps = column.traits & (BLANK | MARKER) > 0
        texts = texts.filter(pc.invert(pc.is_in(texts, column.cells.filter(gaps).unique())))
        n_rows -= column.count(gaps)
    n_values = len(texts) + column.n_unseen
    is_named = bool(_CODE_NAME.search(column.name))
    if n_values <= min(_FEW, n_rows / 2):
        return "categorical"
    sample = texts[:200]
    is_prose = _is_prose(sample)
    is_telling = n_rows >= 8 or is_named or column.name.lower() == "name"
    if n_values > MOST_CATEGORIES or (n_values >= 0.95 * n_rows and is_telling):
        # As an identifier, an amount would link the rows in which it is equal by chance.
        return "text" if is_prose or (_holds_amounts(column) and not is_named) else "identifier"
    if is_named and n_values > 5 * _FEW:
        return "identifier"
    is_varied = n_values > n_rows / 2 and len(set(map(fold, sample.to_pylist()))) > _FEW
    if is_named and is_varied:
        return "identifier"
    return "text" if is_varied or (is_prose and n_values > _FEW) else "categorical"


def _holds_amounts(column: TextColumn) -> bool:
    """Whether a column holds only numbers, with fractions, though its file declares it as text."""
    return bool(column.declared and column.seen & FRACTION and not column.seen & WORD)


def _is_prose(texts: pa.Array) -> bool:
    return pc.mean(pc.count_substring(texts, " ")).as_py() >= 6


def read_text(column: TextColumn, kind: Kind, is_quiet: bool = False) -> TypedColumn:
    """Keep cells as they were typed."""
    missing = column.traits == BLANK
    if column.markers:
        missing |= column.marked()
        column.report_missing(missing)
    cells = pc.if_else(missing, None, column.cells) if missing.any() else column.cells
    if not (is_quiet or column.asked_kind or column.stored):
        what = "an identifier" if kind == "identifier" else "free text"
        what = "housekeeping" if column.known_kind == "text" else what
        offers = {"Read as categories": as_kind(column.name, "categorical")}
        if not column.seen & WORD:
            offers["Read as numbers"] = as_kind(column.name, "numeric")
        if column.known_kind is None and _holds_amounts(column):
            text = "holds numbers, but is stored as text, and so is kept off the map"
            column.say(text, level="hint", offers=offers)
        else:
            column.say(f"read as {what}, and so kept off the map", offers=offers)
    rule = ColumnRule(kind=kind, markers=column.markers)
    originals = column.originals(missing) if column.markers else None
    return TypedColumn(pd.array(cells, dtype="str"), rule, column.remarks, originals=originals)


def read_nothing(column: TextColumn) -> TypedColumn:
    """Leave the kind of an empty column open, for a later version to settle."""
    column.say("no cell holds a value")
    nulls = pd.array(pa.nulls(column.height, TEXT), dtype="str")
    return TypedColumn(
        nulls,
        ColumnRule(kind=None),
        column.remarks,
        originals=column.originals(column.traits != BLANK),
    )


def read_categories(column: TextColumn, kind: Kind) -> TypedColumn:
    """Read cells as categories: blank missing markers, unify spellings, and order the values."""
    codes, distinct = column.distinct
    written = distinct.to_pylist()
    known = _known_values(column)
    markers = column.markers + _worked_out_markers(column, kind, written)
    texts = [
        "" if text in markers or cell in markers else text
        for cell, text in zip(written, _decoded(column, written, known), strict=True)
    ]
    spelled = _spellings(column, list(filter(None, dict.fromkeys(texts))), known)
    values = _in_order(column, kind, set(spelled.values()), known)
    if any(cell and not text for cell, text in zip(written, texts, strict=True)):
        offers: Offers = {"Keep as a category": {"markers": {column.name: []}}}
        column.report_missing(np.array([not text for text in texts])[codes], offers=offers)
    if kind == "ordered" and not known and not column.asked_kind:
        offers = {"Read as categories": as_kind(column.name, "categorical")}
        column.say(f"ordered from {listed(values[:1])} to {listed(values[-1:])}", offers=offers)

    positions = {value: position for position, value in enumerate(values)}
    recode = np.array([positions[spelled[text]] if text else -1 for text in texts])
    dtype, rule = _described(kind, values, markers)
    if column.rule and column.rule.codes:
        rule = rule.model_copy(update={"codes": column.rule.codes})
    small = recode.astype(np.min_scalar_type(-len(values) - 2))
    categories = pd.Categorical.from_codes(gather(small, codes).copy(), dtype=dtype, validate=False)
    is_changed = np.array(
        [cell != spelled.get(text, "") for cell, text in zip(written, texts, strict=True)]
    )
    originals = (
        as_originals(pc.if_else(is_changed, distinct, None).take(codes))
        if is_changed.any()
        else None
    )
    return TypedColumn(categories, rule, column.remarks, originals=originals)


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Return what the spellings of one category or name have in common."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).replace("’", "'")
    if whole := _WHOLE_WITH_ZEROS.fullmatch(folded):
        return whole[1]
    return folded[:-1] if _WORD_AND_STOP.fullmatch(folded[-3:]) else folded


def in_natural_order(values: Iterable[str]) -> tuple[str, ...]:
    """Sort numbers by value, and texts so that "week 2" precedes "week 10"."""
    return tuple(sorted(values, key=_natural_key))


@lru_cache(maxsize=4096)
def _natural_key(text: str) -> tuple[float, str, str]:
    parts = _DIGITS.split(text)
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return float(text) if _DECIMAL.fullmatch(text) else np.inf, "".join(parts), text


@memo.by_categories(lambda made: len(made[1].values))
def _described(
    kind: Kind, values: tuple[str, ...], markers: tuple[str, ...]
) -> tuple[pd.CategoricalDtype, ColumnRule]:
    """Build these once for the thousands of like columns of a wide table."""
    dtype = pd.CategoricalDtype(pd.Index(values, dtype="str"), ordered=kind == "ordered")
    return dtype, ColumnRule(kind=kind, markers=markers, values=values)


def _decoded(column: TextColumn, texts: list[str], known: tuple[str, ...]) -> list[str]:
    """Replace the texts that stand for a known category: its code, or TRUE for 1 and the like."""
    meanings = column.rule.codes if column.rule else {}
    by_truth = {_TRUTHS.get(fold(value)): value for value in known[:3]}
    if by_truth.keys() == {0, 1} and len(known) == 2:
        meanings = {word: by_truth[truth] for word, truth in _TRUTHS.items()} | meanings
    if not meanings:
        return texts
    return [text if text in known else meanings.get(fold(text), text) for text in texts]


def _worked_out_markers(column: TextColumn, kind: Kind, texts: list[str]) -> tuple[str, ...]:
    if column.settled or not column.seen & MARKER or column.name in (column.options.markers or ()):
        return ()
    known = {*_known_values(column), *column.markers}
    candidates = [text for text in column.texts(column.traits == MARKER) if text not in known]
    if kind == "ordered" and (column.seen & WORD or not column.seen & NUMBER):
        return tuple(filter(is_non_answer, candidates))
    if column.declared and not column.stored:
        return ()
    if column.seen & NUMBER and not column.seen & WORD:
        return tuple(candidates)
    markers = [text for text in candidates if re.fullmatch(SURE_MARKERS, text.lower())]
    if "NA" in candidates:
        others = {text for text in (*texts, *known) if text and text not in candidates}
        # Among country, state and region codes, NA is Namibia or North America.
        codes = [text for text in others - {"YES", "NO"} if re.fullmatch("[A-Z]{2,5}", text)]
        if len(codes) <= len(others) / 2 or others <= {"TRUE", "FALSE"}:
            markers.append("NA")
        else:
            offers = {"Read as missing": {"markers": {column.name: [*markers, "NA"]}}}
            column.say("'NA' was kept as a code like the others", level="hint", offers=offers)
    return tuple(markers)


def _known_values(column: TextColumn) -> tuple[str, ...]:
    if order := (column.options.orders or {}).get(column.name):
        return tuple(dict.fromkeys(order))
    rule = column.stored if column.stored and column.stored.values else column.declared
    return rule.values if rule else ()


def _spellings(column: TextColumn, texts: list[str], known: tuple[str, ...]) -> dict[str, str]:
    """Map each text to the known or else the commonest spelling of its category."""
    spelled = {text: text for text in texts}
    if spelled.keys() <= set(known):
        return spelled
    groups: dict[str, list[str]] = {}
    # 02100 loses its zero in a spreadsheet, or as a number in JSON.
    has_zeros = known and known[0].startswith("0") and all(map(str.isdigit, known))
    width = len(known[0]) if has_zeros and len(set(map(len, known))) == 1 else 0
    for text in dict.fromkeys([*known, *texts]):
        key = fold(text)
        groups.setdefault(key.zfill(width) if key.isdigit() else key, []).append(text)
    mixed = [group for group in groups.values() if len(group) > 1]
    mixed = [group for group in mixed if not _are_codes(group, groups.keys())]
    is_declared = column.declared and not column.stored and not column.options.unify_case
    if not mixed or is_declared or column.options.unify_case is False:
        return spelled
    counts = Counter(
        dict(zip(column.distinct[1].to_pylist(), column.count_distinct(), strict=True))
    )
    settled = set(known)
    for group in mixed:
        best = max(group, key=lambda text: (text in settled, counts[text]))
        spelled |= {text: best for text in group if text in spelled and text not in settled}
    if changed := [text for text in texts if spelled[text] != text]:
        column.say(
            f"spellings of one category were joined: {listed(changed)} "
            f"became {listed(list(dict.fromkeys(spelled[text] for text in changed)))}",
            cells=sum(counts[text] for text in changed),
            offers={"Keep spellings apart": {"unify_case": False}},
        )
    return spelled


def _are_codes(spellings: list[str], folded: Iterable[str]) -> bool:
    """Tell whether case carries meaning, as in the genotypes AA, Aa and aa, or in mW and MW."""
    key = fold(spellings[0])
    if re.fullmatch(r"(?:([a-z])[/|]?\1)+", key):
        return True
    if len(key) == 1 and key.isalpha():
        return not set(folded) <= set("ynmft")
    is_odd = any(text[0].islower() and not text.islower() for text in spellings)
    return len(key) <= 2 and is_odd and key != "no"


def _in_order(
    column: TextColumn, kind: Kind, values: set[str], known: tuple[str, ...]
) -> tuple[str, ...]:
    new = in_natural_order(values.difference(known))
    if kind == "ordered" and (scale := scale_order(frozenset([*known, *new]))):
        is_set = column.name in (column.options.orders or ())
        is_set = is_set or bool(column.rule and column.rule.kind == "ordered")
        if not is_set or tuple(value for value in scale if value in known) == known:
            return scale
    if not new or not known:
        return known or new
    if kind == "categorical" or known == in_natural_order(known):
        return in_natural_order([*known, *new])
    if column.name not in (column.options.orders or ()):
        column.say(f"the new categories {listed(new)} were put last in the order", level="hint")
        return (*known, *new)
    raise ColumnError(
        f"The order of column {column.name!r} has no place for {listed(new)}. "
        "Give the whole order, or read the column as categories."
    )
