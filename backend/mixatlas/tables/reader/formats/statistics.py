"""SPSS, Stata and SAS, with their labels, missing values and levels of measurement."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.data.kinds import Kind
from mixatlas.errors import ReadError
from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas.tables.reader.columns.choices import tick_rule
from mixatlas.tables.reader.columns.labels import fold
from mixatlas.tables.reader.columns.scales import MOST_STEPS, is_non_answer, scale_order
from mixatlas.tables.reader.formats.arrow import UNPACKED
from mixatlas.tables.reader.grid import TEXT, cell_text
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import ColumnRule

_STARTS = {
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb"(?s).{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[h-s][\x01\x02]\x01[\x00\x01]",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
"""How each kind of file starts, under the name of its reader in pyreadstat."""
_PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_SECOND, _DAY = 1e6, 86_400e6
_DATE_FORMATS = {
    "SPSS": [(r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", "1582-10-14", _SECOND)],
    "Stata": [(r"%-?t[cC]", "1960", _SECOND / 1000), (r"%-?t?d", "1960", _DAY)],
    "SAS": [
        (r"(?:NL)?DAT(?:ETIME|EAMPM|M)|MDYAMPM|(?:[BE]|IS)8601D[TNZ]", "1960", _SECOND),
        (r"(?:NL|WEEK|WORD)?DAT|MMDDYY|DDMMYY|YYM|MONYY|YYQ|JULIAN|\w+8601DA", "1960", _DAY),
    ],
}
"""The display formats that make a number a date, each with its zero and its microseconds."""
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}
_CLOCK_FORMAT = re.compile(r"[DM]?TIME|HHMM|MMSS|TOD|\w+8601TM")


def recognises(request: Request) -> bool:
    return _kind_of_file(request) is not None


def _kind_of_file(request: Request) -> str | None:
    start = request.source.start
    return next((kind for kind, pattern in _STARTS.items() if re.match(pattern, start)), None)


def read(request: Request) -> Sheet:
    if not (kind := _kind_of_file(request)):
        raise ReadError("The file is not one of SPSS, Stata or SAS.")
    limits, package = request.limits, _PACKAGES[kind]
    load = partial(_load, request, kind)
    about = load(metadataonly=True)[1]
    check_shape(about.number_rows or 0, about.number_columns, limits)
    # These formats may be compressed, so check their unpacked size.
    if kind == "sas7bdat" or request.source.starts_with(b"$FL3"):
        size = (about.number_rows or 0) * sum(about.variable_storage_width.values())
        check_bytes(size, limits.unpacked_bytes, UNPACKED)
    # Some files do not state their number of rows.
    most = min(limits.rows, limits.cells // max(about.number_columns, 1))
    columns, about = load(row_limit=most + 1)
    arrays, declared = [], {}
    for name in about.column_names:
        is_text = about.readstat_variable_types[name] == "string"
        array = pa.array(columns.pop(name), TEXT if is_text else pa.float64(), from_pandas=True)
        if about.readstat_variable_types[name] == "float":
            array = array.cast(pa.float32())
        if not is_text:
            array = _in_time(array, about.original_variable_types[name] or "", package)
        array, declared[name] = _labelled(array, name, about)
        arrays.append(pa.chunked_array([array]))
    labels = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Sheet(about.column_names, arrays, declared, stores_numbers=True, labels=labels)


def _load(request: Request, kind: str, **options: Any) -> tuple[dict[str, Any], Any]:
    import pyreadstat  # Slow to import, and most files do not need it.

    reader: Callable[..., Any] = getattr(pyreadstat, f"read_{kind}")
    options |= {"user_missing": True} if kind == "sav" else {}
    options |= {"encoding": request.options.encoding} if kind != "por" else {}
    file = io.BytesIO(request.source.data)
    try:
        return reader(file, output_format="dict", disable_datetime_conversion=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ReadError(
            f"The {_PACKAGES[kind]} file is damaged, or its encoding must be set: {error}."
        ) from error


def _in_time(array: pa.Array, display: str, package: str) -> pa.Array:
    """Turn numbers into dates, times or durations, where their display format says so."""
    numbers = array.to_numpy(zero_copy_only=False).astype(float, copy=False)
    if months := _STATA_MONTHS.get(display[:3]):
        firsts = np.datetime64("1960-01") + (numbers * months).astype("m8[M]")
        return pa.array(firsts.astype("M8[us]"))
    for pattern, zero, unit in _DATE_FORMATS[package]:
        if re.match(pattern, display):
            return pa.array(np.datetime64(zero, "us") + np.rint(numbers * unit).astype("m8[us]"))
    if not _CLOCK_FORMAT.match(display):
        return array
    since = pa.array(np.rint(numbers * _SECOND).astype("m8[us]"))
    is_duration = display.startswith(("D", "M")) or ((numbers < 0) | (numbers >= 86_400)).any()
    return since if is_duration else since.cast(pa.int64()).cast(pa.time64("us"))


def _labelled(array: pa.Array, name: str, about: Any) -> tuple[pa.Array, ColumnRule]:
    """Replace codes by their labels if they are categories, and say which values are missing."""
    labels = about.variable_value_labels.get(name, {})
    ranges, measure = about.missing_ranges.get(name, ()), about.variable_measure.get(name)
    is_text = array.type == TEXT
    is_coded = labels or ranges or (measure in ("nominal", "ordinal") and not is_text)
    if not is_coded or pa.types.is_temporal(array.type):
        return array, ColumnRule(kind=None)
    # Stata's missing values .a to .z have labels too, but were read as missing already.
    labels = {c: text.strip() for c, text in labels.items() if isinstance(c, str) == is_text}
    labels = {code: text for code, text in labels.items() if text != cell_text(code)}
    present = [code for code in array.unique().drop_null().to_pylist() if code != ""]
    codes = sorted({*present, *labels})
    missing = {code for code in codes if any(r["lo"] <= code <= r["hi"] for r in ranges)}
    missing |= {end for r in ranges for end in r.values() if is_text or np.isfinite(end)}
    refusals = {code for code, text in labels.items() if is_non_answer(text)}
    answers = set(present) - missing - refusals
    is_few = 0 < len(answers) <= MOST_STEPS and measure in ("nominal", "ordinal")
    is_few = is_few and (is_text or not any(code % 1 for code in answers))
    is_labelled = labels.keys() - missing - refusals and answers <= labels.keys()
    if not is_few and not is_labelled:
        return array, ColumnRule(
            kind=None, markers=tuple(map(cell_text, sorted(missing | refusals)))
        )

    texts = {code: labels.get(code) or cell_text(code) for code in codes}
    positions = pc.index_in(array, pa.array(codes, array.type))
    array = pa.DictionaryArray.from_arrays(positions, pa.array(texts.values(), TEXT))
    if codes == [1] and labels and array.null_count:
        return array, tick_rule("1", texts[1])
    scale = scale_order(frozenset(texts[code] for code in codes if code not in missing))
    # Labels on only the lowest and highest answers mark a scale.
    is_anchored = len(answers) > 3 and labels.keys() & answers == {min(answers), max(answers)}
    kind: Kind = "ordered" if measure == "ordinal" or scale or is_anchored else "categorical"
    missing |= refusals if kind == "ordered" else set()
    values = dict.fromkeys(text for code, text in texts.items() if code not in missing)
    markers = [texts.get(code) or cell_text(code) for code in sorted(missing)]
    return array, ColumnRule(
        kind=kind,
        markers=tuple(text for text in dict.fromkeys(markers) if text not in values),
        values=tuple(values),
        codes={fold(cell_text(code)): text for code, text in labels.items() if text},
    )
