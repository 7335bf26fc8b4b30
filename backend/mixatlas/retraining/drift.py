"""How new rows differ from those that a map was made from."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from mixatlas.coding import MISSING_LABEL, POOLED_LABEL, Coding, factorize, quantile_bins
from mixatlas.errors import ColumnError
from mixatlas.insights import Explorer
from mixatlas.insights.bins import finite_numbers
from mixatlas.kinds import MAPPABLE, MEASURED, Kind
from mixatlas.retraining.distance import columns_for
from mixatlas.retraining.report import ColumnShift, Drift, NewValues, Shift
from mixatlas.retraining.rows import generator
from mixatlas.retraining.shift import measure_shift
from mixatlas.som import GMixSOM
from mixatlas.stats import sample_rows
from mixatlas.tables import Table
from mixatlas.wording import amount, count, listing

MAX_ROWS = 50_000
MAX_COLUMNS = 200

_N_BINS = 10
_MAX_VALUES = 24
_MAX_NAMED = 4
_PROBE_UNITS = 100
_PROBE_TEST_SHARE = 0.3
_UNCHANGED = {"psi": 0.0, "shifted": False}

Measure = Callable[[str, np.ndarray, np.ndarray, Sequence[str]], Shift]


def find_drift(current: Explorer, table: Table, incoming: np.ndarray) -> Drift:
    """Compare the rows of ``table`` at the positions ``incoming`` with the current map's own."""
    old, som, options = current.table, current.som, current.analysis.options
    earlier = _independent(old, np.arange(len(old.frame)), options.groups)
    later = _independent(table, incoming, options.groups)
    roles = dict.fromkeys(som.columns_, "map") | {options.target: "target"}
    kinds = {
        name: kind
        for name, kind in sorted(old.kinds.items(), key=lambda item: item[0] not in roles)
        if kind == table.kinds.get(name) and (kind in MAPPABLE or name in roles)
    }
    names = list(kinds)[:MAX_COLUMNS]
    measure = partial(measure_shift, n_tests=len(names) + 3)
    columns = []
    for name in names:
        sides = old.frame[name].take(earlier), table.frame[name].take(later)
        shift = measure(name, *_binned(*sides, kinds[name]))
        columns.append(ColumnShift(**dict(shift), role=roles.get(name, "other")))
    columns.sort(key=lambda column: (not column.shifted, -column.psi))

    before, after = columns_for(som, old).take(earlier), columns_for(som, table).take(later)
    units = current.analysis.units[earlier], som.predict(after)
    positions = current.segmentation.positions()
    places = positions[units[0]], positions[units[1]]
    labels = [segment.name for segment in current.segmentation.segments]
    segments = measure("Segment sizes", *places, labels)
    fit, link = _fit(before, after, measure), None
    if options.target in kinds:
        link = _link(current, earlier, table.frame[options.target].take(later), places[1], measure)

    alarming = [f"“{c.name}”" for c in columns if c.shifted and c.role != "other"]
    alarming = alarming or [s.name.lower() for s in (segments, fit, link) if s and s.shifted]
    aside = [f"“{c.name}”" for c in columns if c.shifted and c.role == "other"]
    return Drift(
        drifting=bool(alarming),
        sentence=_sentence(alarming, aside, len(later)),
        rows_before=len(earlier),
        rows_after=len(later),
        columns=columns,
        segments=segments,
        fit=fit,
        link=link,
        units_before=np.bincount(units[0], minlength=som.n_units_).tolist(),
        units_after=np.bincount(units[1], minlength=som.n_units_).tolist(),
        new_values=[
            found
            for name in names
            if kinds[name] not in MEASURED
            and (found := _new_values(old.frame[name], table.frame[name]))
        ],
    )


def _independent(table: Table, rows: np.ndarray, groups: str | None) -> np.ndarray:
    """Sample the rows, with one from each group, since the tests take rows as independent."""
    if groups is not None:
        rows = generator().permutation(rows)
        rows = rows[~table.frame[groups].take(rows).duplicated().to_numpy()]
    return rows[sample_rows(len(rows), MAX_ROWS)]


def _binned(
    before: pd.Series, after: pd.Series, kind: Kind, n_bins: int = _N_BINS
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Give both sides the same bins, chosen without regard to which side a row is on."""
    if kind in MEASURED:
        numbers = np.concatenate([finite_numbers(side, kind) for side in (before, after)])
        codes, edges = quantile_bins(numbers, n_bins)
        scale = np.diff(edges).min() if len(edges) > 1 else None
        ends = [amount(edge, kind, scale) for edge in edges]
        labels = [f"over {low}, up to {high}" for low, high in pairwise(ends)]
        labels = [f"up to {ends[0]}", *labels, f"over {ends[-1]}"] if ends else ["known"]
    else:
        counts = _value_counts(before) + _value_counts(after)
        common = {value for value, _ in counts.most_common(_MAX_VALUES)}
        coding = Coding(
            name="",
            kind="categorical",
            values=tuple(value for value in counts if value in common),
            pooled=tuple(counts.keys() - common),
        )
        codes = np.concatenate([coding.encode(side) for side in (before, after)])
        labels = [*coding.values, POOLED_LABEL]
    codes = np.where(codes < 0, len(labels), codes)
    return codes[: len(before)], codes[len(before) :], [*labels, MISSING_LABEL]


def _fit(before: Table, after: Table, measure: Measure) -> Shift:
    """Compare errors on a small map of some earlier rows, for the others and for the new rows.

    The current map cannot do this: it fits its own rows better than any others, drift or none.
    """
    name, nothing = "Combinations of values", np.empty(0, int)
    tested = generator().random(len(before.frame)) < _PROBE_TEST_SHARE
    if min(tested.sum(), (~tested).sum()) < _N_BINS:
        return measure(name, nothing, nothing, [])
    try:
        size = min(_PROBE_UNITS, len(tested) // _N_BINS + 2)
        probe = GMixSOM(max_units=size).fit(before.take(~tested))
    except ColumnError:  # Nothing varies in these few rows.
        return measure(name, nothing, nothing, [])
    errors = [probe.assign(rows).errors for rows in (before.take(tested), after)]
    limits = np.quantile(np.concatenate(errors), (0.25, 0.5, 0.75, 0.9))
    old, new = (np.searchsorted(limits, side) for side in errors)
    shift = measure(name, old, new, ["typical", "usual", "less usual", "unusual", "very unusual"])
    # Rows that the two versions share fit better, which is no drift.
    return shift if new.mean() > old.mean() else shift.model_copy(update=_UNCHANGED)


def _link(
    current: Explorer, earlier: np.ndarray, values: pd.Series, places: np.ndarray, measure: Measure
) -> Shift:
    """Compare the rows that have a target by their segment and target together."""
    # Rows whose target shaped the map follow its segments more closely than new rows can.
    earlier, known = earlier[current.analysis.unbiased[earlier]], values.notna().to_numpy()
    old, segmentation = current.table, current.segmentation
    sides = old.frame[values.name].take(earlier), values[known]
    before, after, classes = _binned(*sides, old.kinds[values.name], n_bins=3)
    return measure(
        "The target within segments",
        segmentation.positions()[current.analysis.units[earlier]] * len(classes) + before,
        places[known] * len(classes) + after,
        [f"{segment.name}: {value}" for segment in segmentation.segments for value in classes],
    )


def _value_counts(series: pd.Series) -> Counter[str]:
    codes, labels = factorize(series)
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    return +Counter(dict(zip(labels, counts.tolist(), strict=True)))


def _new_values(before: pd.Series, after: pd.Series) -> NewValues | None:
    known = _value_counts(before)
    new = Counter({value: n for value, n in _value_counts(after).items() if value not in known})
    if not new:
        return None
    commonest = [value for value, _ in new.most_common(_N_BINS)]
    return NewValues(column=before.name, n_values=len(new), rows=new.total(), commonest=commonest)


def _sentence(alarming: list[str], aside: list[str], n_rows: int) -> str:
    def some(names: list[str]) -> str:
        more = [f"{len(names) - _MAX_NAMED} more"] if len(names) > _MAX_NAMED else []
        return listing(names[:_MAX_NAMED] + more)

    found = f"The new rows differ from the earlier ones in {some(alarming)}."
    sentence = found if alarming else f"No drift on the map shows in {count(n_rows, 'row')}."
    return f"{sentence} Off the map, they differ in {some(aside)}." if aside else sentence
